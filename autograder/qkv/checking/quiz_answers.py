"""Reading a quiz answer as people type it."""

import numbers
import re
import unicodedata
from dataclasses import dataclass
from typing import Any

from qkv.checking.typed_numbers import read_numbers
from qkv.language import tr

OPTIONS = (1, 2, 3, 4)
FEWEST_OPTIONS, MOST_OPTIONS = 2, 6


@dataclass(frozen=True)
class Form:
    """How a question is answered. It tells nothing of the key."""

    # 0 where numbers are typed.
    options: int = len(OPTIONS)
    is_row: bool = False
    is_drawn: bool = False
    has_decimals: bool = False

    def read(self, value: Any) -> list[int] | list[float]:
        return read_answer(value, self.options) if self.options else self.numbers(value)

    def numbers(self, value: Any) -> list[float]:
        # Where decimals are asked for, the comma of `1,414` may be a decimal one.
        is_text = isinstance(value, str) and self.has_decimals and not self.is_row
        if is_text and re.fullmatch(r"-?\d+,\d+", unicodedata.normalize("NFKC", value).strip()):
            raise ValueError(value)
        return read_numbers(value, self.is_row)

    def advice(self, question_id: str) -> str:
        if self.options:
            return how_to_answer(question_id, self.options)
        one = tr("Type one number, as in `{name} = 0.25`: with a decimal point, and no unit or %.")
        row = tr("Type the numbers in brackets, as in `{name} = (2, 3)`.")
        limits = tr(
            "Arithmetic such as `3 * 2**10` is fine. Your variables and functions are not: grading "
            "reads this answer and runs none of it, so print the result and type that."
        )
        return f"{(row if self.is_row else one).format(name=question_id)}\n{limits}"


def read_answer(value: Any, options: int = len(OPTIONS)) -> list[int]:
    """The chosen options in order, none for no answer. Anything unclear is a ValueError."""
    if value is None:
        return []
    if isinstance(value, str):
        text = unicodedata.normalize("NFKC", value).strip().strip("[](){}")
        parts = [part.strip("'\"") for part in re.split(r"[\s,、;]+", text) if part]
        if not all(re.fullmatch(rf"0*[1-{options}](\.0*)?", part) for part in parts):
            raise ValueError(value)
        return sorted({int(float(part)) for part in parts})
    if isinstance(value, list | tuple | set | frozenset):
        return sorted({option for part in value for option in read_answer(part, options)})
    is_number = isinstance(value, numbers.Real) and not isinstance(value, bool)
    if not is_number or value not in range(1, options + 1):
        raise ValueError(value)
    return [int(float(value))]


def how_to_answer(question_id: str, options: int = len(OPTIONS)) -> str:
    return tr(
        "Answer with an option's number from 1 to {options}, as in `{name} = 2`. "
        "Where several apply, use a list, as in `{name} = [1, {other}]`."
    ).format(name=question_id, options=options, other=min(3, options))
