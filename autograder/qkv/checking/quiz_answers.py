"""Reading a quiz answer as people type it."""

import numbers
import re
import unicodedata
from typing import Any

from qkv.language import tr

OPTIONS = (1, 2, 3, 4)


def read_answer(value: Any) -> list[int]:
    """The chosen options in order, none for no answer. Anything unclear is a ValueError."""
    if value is None:
        return []
    if isinstance(value, str):
        text = unicodedata.normalize("NFKC", value).strip().strip("[](){}")
        parts = [part.strip("'\"") for part in re.split(r"[\s,、;]+", text) if part]
        if not all(re.fullmatch(r"0*[1-4](\.0*)?", part) for part in parts):
            raise ValueError(value)
        return sorted({int(float(part)) for part in parts})
    if isinstance(value, list | tuple | set | frozenset):
        return sorted({option for part in value for option in read_answer(part)})
    if isinstance(value, bool) or not isinstance(value, numbers.Real) or value not in OPTIONS:
        raise ValueError(value)
    return [int(float(value))]


def how_to_answer(question_id: str) -> str:
    return tr(
        "Answer with an option's number from 1 to 4, as in `{name} = 2`. "
        "Where several apply, use a list, as in `{name} = [1, 3]`."
    ).format(name=question_id)
