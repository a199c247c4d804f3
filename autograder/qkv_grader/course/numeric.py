"""A question that is answered with a number, or a row of them. Each student may have their own."""

import ast
import functools
import math
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from types import CodeType
from typing import Any

from qkv.checking.drawing import draw, listed, read_id
from qkv.checking.typed_numbers import read_numbers, written
from qkv_grader.errors import UserError

# Its groups are the label, and the explanation with any further lines.
REMARK = re.compile(
    r"(?m)^(# *(?:Key|Wrong)(?: +`[^`\n]+`)? *: +)"
    r"(.+(?:\n#(?!#| *(?:Key|Wrong|Tolerance) *[`:]).*)*)"
)
DRAWING_CALL = "own_numbers"

_TOLERANCE = re.compile(r"(?mi)^# *Tolerance *: *(.*)")
_LABEL = re.compile(r"(?mi)^# *(?:Key|Wrong) *[`:]")
# So that a difference of exactly the tolerance passes, whatever floats make of it.
_ROUNDING = 1e-13


class FormulaFailure(UserError):
    question_id = ""


@dataclass(frozen=True)
class Instance:
    """One student's version of the question."""

    given: dict[str, Any]
    key: list[float]
    wrong: list[list[float]]
    tolerance: float

    def which(self, typed: Sequence[float]) -> int | None:
        """0 for the key, or else the number of the first diagnosed wrong value that it is."""
        values = enumerate([self.key, *self.wrong])
        return next((at for at, one in values if is_within(typed, one, self.tolerance)), None)

    def rounded(self, values: Sequence[float]) -> list[float]:
        """To one digit more than the tolerance needs."""
        digits = 1 - math.floor(math.log10(self.tolerance)) if self.tolerance else 12
        return [round(value, max(digits, 0)) for value in values]

    @property
    def key_text(self) -> str:
        return written(self.rounded(self.key))


@dataclass(frozen=True)
class Numeric:
    question_id: str
    # What the source's answer cell assigns: the key, or for drawn numbers that of the source's id.
    example: str
    # Python expressions. The key's comes first, then each diagnosed wrong value's.
    formulas: tuple[str, ...]
    tolerance: float = 0.0
    # The call that draws each student's numbers, if any.
    drawing: str = ""

    @property
    def is_drawn(self) -> bool:
        return bool(self.drawing)

    @property
    def several(self) -> bool:
        return _is_row(self.example)

    @property
    def rule(self) -> tuple[str, float]:
        """What decides whether an answer is right, given the numbers."""
        return ast.unparse(ast.parse(self.formulas[0].strip())), self.tolerance

    def instance(self, student_id: Any = "") -> Instance:
        import numpy as np

        def softmax(scores: Any) -> Any:
            powers = np.exp(scores - np.max(scores, axis=-1, keepdims=True))
            return powers / powers.sum(axis=-1, keepdims=True)

        def drawn(name: str, /, **choices: Any) -> dict[str, Any]:
            return draw(read_id(student_id), name, **choices)

        given: dict[str, Any] = {}
        scope = {"math": math, "np": np, "softmax": softmax}
        formula, values = self.drawing, []
        try:
            given = (
                eval(_compiled(formula), {**scope, DRAWING_CALL: drawn}) if self.is_drawn else {}
            )
            scope |= {name: np.array(v) if isinstance(v, list) else v for name, v in given.items()}
            for formula in self.formulas:
                values.append(np.ravel(eval(_compiled(formula), scope)).astype(float).tolist())
                if not np.isfinite(values[-1]).all():
                    raise ArithmeticError("its value is not finite")
        except Exception as error:
            numbers = f" with {', '.join(listed(given))}" if given else ""
            failure = FormulaFailure(f"{self.question_id}: `{formula}` fails{numbers}: {error}")
            failure.question_id = self.question_id
            raise failure from error
        return Instance(given, values[0], values[1:], self.tolerance)

    def comments(self, explanations: Sequence[str]) -> list[str]:
        """The lines below the assignment in the source's answer cell."""
        key = f"Key `{self.formulas[0]}`" if self.is_drawn else "Key"
        labels = [key, *(f"Wrong `{formula}`" for formula in self.formulas[1:])]
        remarks = (f"# {label}: {text}" for label, text in zip(labels, explanations, strict=True))
        return [f"# Tolerance: {self.tolerance!r}", *remarks]


def is_within(typed: Sequence[float], values: Sequence[float], tolerance: float) -> bool:
    return len(typed) == len(values) and all(
        abs(one - value) <= tolerance + _ROUNDING * max(1, abs(value))
        for one, value in zip(typed, values, strict=True)
    )


def drawing_call(name: str, code: str) -> str:
    """`own_numbers("<name>", ...)` as it stands in a cell, without its layout."""
    if DRAWING_CALL not in code or name not in code:
        return ""
    for node in ast.walk(ast.parse(code)):
        match node:
            case ast.Call(function, [ast.Constant(first)]) if first == name:
                if ast.unparse(function).rpartition(".")[2] == DRAWING_CALL:
                    return ast.unparse(ast.Call(ast.Name(DRAWING_CALL), node.args, node.keywords))
    return ""


def read_numeric(name: str, cell: str, others: Iterable[str]) -> tuple[Numeric, list[str]]:
    """With its explanations, as comments. A flaw in the cell is a ValueError that names the fix."""
    remarks = REMARK.findall(cell)
    labels = [label.strip("# :").partition(" ")[0] for label, _ in remarks]
    formulas = [label.partition("`")[2].rpartition("`")[0].strip() for label, _ in remarks]
    is_in_order = labels == ["Key", *["Wrong"] * (len(_LABEL.findall(cell)) - 1)]
    if not is_in_order or not all(formulas[1:]):
        raise ValueError(
            f"{name} needs one line `# Key: <why>`, and after it may have lines "
            "# Wrong `<value>`: <why>"
        )
    try:
        drawing = next(filter(None, (drawing_call(name, code) for code in others)), "")
        assigned = re.findall(rf"(?m)^{re.escape(name)}\s*=\s*([^#\n]*)", cell)[0].strip()
        example = read_numbers(assigned, _is_row(assigned))
        for formula in filter(None, formulas):
            ast.parse(formula, mode="eval")
    except SyntaxError as error:
        raise ValueError(f"{name} has a syntax error in `{(error.text or '').strip()}`.") from None
    except ValueError:
        example = []
    if not example:
        raise ValueError(f"{name} needs a number as its key, such as `{name} = 0.25`.")
    if bool(drawing) != bool(formulas[0]):
        raise ValueError(
            f'{name} needs both or neither of: a demonstration with {DRAWING_CALL}("{name}", ...), '
            "and a formula, as in # Key `2 * n`: <why>"
        )
    formulas[0] = formulas[0] or written(example)
    numeric = Numeric(name, written(example), tuple(formulas), _tolerance(name, cell), drawing)
    return numeric, [explanation for _, explanation in remarks]


@functools.lru_cache(maxsize=1024)
def _compiled(formula: str) -> CodeType:
    return compile(formula, "<formula>", "eval")


def _is_row(text: str) -> bool:
    try:
        return len(read_numbers(text)) > 1
    except ValueError:
        return True


def _tolerance(name: str, cell: str) -> float:
    found = _TOLERANCE.search(cell)
    try:
        (tolerance,) = read_numbers(found[1].lstrip("± ") if found else 0)
    except ValueError:
        tolerance = -1
    if tolerance < 0:
        raise ValueError(f"{name} needs a plain number as its tolerance: `# Tolerance: 0.005`.")
    return tolerance
