"""Reading a number, or a row of them, as people type it. Arithmetic is read, never run."""

import ast
import math
import numbers
import operator
import re
import unicodedata
from collections.abc import Callable, Sequence
from typing import Any

# What an input method or a word processor gives in place of Python's signs.
SIGNS = str.maketrans("。−ー‐–×÷、「」", ".----*/,[]")
WITH_THOUSANDS = r"-?[1-9]\d{0,2}(?:,\d{3})+(?:\.\d*)?"

_MAX_TEXT = 200
_NUMBER = r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?"
_OPERATORS: dict[type, Callable[..., Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv,
    ast.Mod: operator.mod,
    ast.Pow: math.pow,
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
}
_NAMES: dict[str, Any] = {
    **{
        name: getattr(math, name)
        for name in ("sqrt", "exp", "log", "log2", "sin", "cos", "pi", "e")
    },
    **{"abs": abs, "int": int, "float": float, "float32": float, "float64": float},
    "round": lambda number, digits=0: round(number, int(digits)),
}


def read_numbers(value: Any, several: bool = False) -> list[float]:
    """Empty for no answer. Anything unclear, or one number in place of several, is a ValueError."""
    try:
        found = _numbers(value, several)
    except (SyntaxError, TypeError, ArithmeticError, LookupError, RecursionError) as error:
        raise ValueError(value) from error
    if not all(map(math.isfinite, found)) or (found and several != (len(found) > 1)):
        raise ValueError(value)
    return found


def written(values: Sequence[float], digits: int = 15) -> str:
    """As a student would type them. Whole numbers keep every digit."""
    parts = [str(int(one)) if one == int(one) else f"{one:.{digits}g}" for one in values]
    return parts[0] if len(parts) == 1 else f"({', '.join(parts)})"


def _numbers(value: Any, several: bool) -> list[float]:
    value = value.tolist() if hasattr(value, "tolist") else value
    if value is None:
        return []
    if isinstance(value, list | tuple):
        return [number for part in value for number in _numbers(part, False)]
    if isinstance(value, str) and len(value) <= _MAX_TEXT:
        return _in_text(unicodedata.normalize("NFKC", value).strip(), several)
    if isinstance(value, bool) or not isinstance(value, numbers.Real):
        raise ValueError(value)
    return [float(value)]


def _in_text(text: str, several: bool) -> list[float]:
    # In a shape, as in 2 × 12 × 64, the sign only parts the sizes.
    text = re.sub(r"(?<=\d) *[x×] *(?=\d)", "," if several else "*", text).translate(SIGNS)
    if not several and re.fullmatch(WITH_THOUSANDS, text):
        return [float(text.replace(",", ""))]
    parts = [part for part in re.split(r"[\s,]+", text.strip("[]()")) if part]
    if all(re.fullmatch(_NUMBER, part) for part in parts) and (several or len(parts) < 2):
        return list(map(float, parts))
    node = ast.parse(text, mode="eval").body
    return list(map(_worked_out, node.elts if isinstance(node, ast.List | ast.Tuple) else [node]))


def _worked_out(node: ast.expr) -> float:
    """In floats, so that no power can take long."""
    match node:
        case ast.Constant(int() | float() as number) if not isinstance(number, bool):
            return float(number)
        case ast.BinOp(left, sign, right):
            return _OPERATORS[type(sign)](_worked_out(left), _worked_out(right))
        case ast.UnaryOp(sign, operand):
            return _OPERATORS[type(sign)](_worked_out(operand))
        case ast.Call(function, arguments, []):
            return float(_named(function)(*map(_worked_out, arguments)))
    return float(_named(node))


def _named(node: ast.expr) -> Any:
    """A bare `e` may be the student's own variable, so a constant needs its module."""
    module, _, name = ast.unparse(node).rpartition(".")
    if module not in ("math", "np", "numpy") and (module or not callable(_NAMES[name])):
        raise ValueError(name)
    return _NAMES[name]
