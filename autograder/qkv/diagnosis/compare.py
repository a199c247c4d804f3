"""The first useful difference between two results: type, shape and finiteness, then values."""

import functools
from typing import Any

import numpy as np

from qkv.language import tr
from qkv.running.calls import Call, Outcome
from qkv.running.values import Opaque, TensorData, arrays_in

SINGLE_TOLERANCE = 1e-4
DOUBLE_TOLERANCE = 1e-6
# A score of size s carries a rounding error near s * eps, which exp turns into a relative one.
ROUNDING_STEPS = 8


def agrees(got: Outcome, expected: Outcome, case: Call) -> bool:
    return got.error is None and difference(got.value, expected.value, case) is None


def difference(got: Any, expected: Any, case: Call) -> str | None:
    """A sentence on how `got` differs from `expected`, or None where it does not."""
    if isinstance(expected, dict):
        if not isinstance(got, dict) or got.keys() != expected.keys():
            return _wrong_form(got, expected)
        return _first_among({key: (got[key], expected[key]) for key in expected}, case)
    if isinstance(expected, list | tuple):
        if isinstance(got, np.ndarray) and got.ndim == 1:
            got = [np.asarray(entry) for entry in got]
        if not isinstance(got, list | tuple) or len(got) != len(expected):
            return _wrong_form(got, expected)
        pairs = enumerate(zip(got, expected, strict=True), 1)
        return _first_among({tr("Part {n}").format(n=n): pair for n, pair in pairs}, case)
    if is_numeric(expected):
        if not is_numeric(got) or np.shape(got) != np.shape(expected):
            return _wrong_form(got, expected)
        if np.ndim(expected) and type(got) is not type(expected):
            return _wrong_form(got, expected)
        return _numeric_difference(np.asarray(got), np.asarray(expected), case)
    same = type(got) is type(expected) and got == expected
    return None if same else _wrong_form(got, expected)


def has_form(got: Any, expected: Any) -> bool:
    """Whether containers, types and shapes agree, whatever the numbers."""
    if isinstance(expected, dict):
        same_keys = isinstance(got, dict) and got.keys() == expected.keys()
        return same_keys and all(has_form(got[key], part) for key, part in expected.items())
    if isinstance(expected, list | tuple):
        same_length = isinstance(got, list | tuple) and len(got) == len(expected)
        return same_length and all(map(has_form, got, expected))
    if not is_numeric(expected):
        return type(got) is type(expected)
    same_type = type(got) is type(expected) or not np.ndim(expected)
    return is_numeric(got) and same_type and np.shape(got) == np.shape(expected)


def is_numeric(value: Any) -> bool:
    return isinstance(value, bool | int | float | np.ndarray)


def narrowed(got: Any, expected: Any) -> bool:
    """Whether a float64 result came back with fewer bits."""
    return any(g < e == 8 for g, e in _float_widths(got, expected))


def widened(got: Any, expected: Any) -> bool:
    return any(g > e for g, e in _float_widths(got, expected))


def describe(value: Any) -> str:
    if isinstance(value, np.ndarray) and value.ndim:
        if isinstance(value, TensorData):
            return tr("a tensor of shape {shape}").format(shape=value.shape)
        return tr("a NumPy array of shape {shape}").format(shape=value.shape)
    if is_numeric(value):
        return tr("a single value")
    if isinstance(value, list | tuple):
        return tr("a tuple or list of length {n}").format(n=len(value))
    if isinstance(value, dict):
        return tr("a dict with the keys {keys}").format(keys=str(list(value))[:200])
    if isinstance(value, str):
        return repr(tr(value))[:200]
    return value.description[:200] if isinstance(value, Opaque) else repr(value)[:200]


def _float_widths(got: Any, expected: Any) -> list[tuple[int, int]]:
    pairs = zip(arrays_in(got), arrays_in(expected), strict=False)
    return [(g.itemsize, e.itemsize) for g, e in pairs if g.dtype.kind == e.dtype.kind == "f"]


def _first_among(pairs: dict[str, tuple[Any, Any]], case: Call) -> str | None:
    for label, (got, expected) in pairs.items():
        if found := difference(got, expected, case):
            return f"{label}: {found}"
    return None


def _wrong_form(got: Any, expected: Any) -> str:
    return tr("Expected {expected}, got {got}.").format(
        expected=describe(expected), got=describe(got)
    )


def _numeric_difference(got: np.ndarray, expected: np.ndarray, case: Call) -> str | None:
    if got.dtype == expected.dtype and got.tobytes() == expected.tobytes():
        return None
    kind, wanted = got.dtype.kind, expected.dtype.kind
    complex_for_real = kind == "c" and wanted != "c"
    if complex_for_real or (expected.ndim and (kind == "b") != (wanted == "b")):
        return tr("Expected the dtype {expected}, got {got}.").format(
            expected=expected.dtype, got=got.dtype
        )
    if wanted in "fc":
        with np.errstate(all="ignore"):
            wrong = _out_of_tolerance(got, expected, case)
    else:
        wrong = np.asarray(got != expected)
    if not wrong.any():
        return None
    index = tuple(int(i) for i in np.unravel_index(wrong.argmax(), wrong.shape))
    digits = digits_apart(got[index], expected[index])
    shown = {"expected": _number(expected[index], digits), "got": _number(got[index], digits)}
    if not expected.ndim:
        return tr("Expected {expected}, got {got}.").format(**shown)
    return tr("At {index}, expected {expected}, got {got}.").format(index=list(index), **shown)


def _out_of_tolerance(got: np.ndarray, expected: np.ndarray, case: Call) -> np.ndarray:
    single = _is_single(got) or _is_single(expected) or _has_single_input(case)
    eps = float(np.finfo(np.float32 if single else np.float64).eps)
    base = SINGLE_TOLERANCE if single else DOUBLE_TOLERANCE
    size = np.abs(expected).max(where=np.isfinite(expected), initial=case.floor)
    allowed = max(base, ROUNDING_STEPS * eps * case.scale) * size
    close = np.abs(got - expected) <= allowed
    if not close.all():
        close |= (got == expected) | (np.isnan(got) & np.isnan(expected))
    if case.exact_zeros:
        close &= (expected != 0) | (got == 0)
    return np.asarray(~close)


def _is_single(array: np.ndarray) -> bool:
    return array.dtype.kind == "f" and array.itemsize < 8


@functools.lru_cache(maxsize=256)
def _has_single_input(case: Call) -> bool:
    return any(map(_is_single, arrays_in([case.args, case.kwargs])))


def digits_apart(got: Any, expected: Any) -> int:
    """How many digits show that two numbers differ, with one more to say by how much."""
    apart = (n for n in range(3, 17) if _number(got, n) != _number(expected, n))
    return next(apart, 16) + 1


def _number(value: Any, digits: int) -> str:
    if not isinstance(value, np.floating):
        return str(value)
    return f"{value:.0f}" if 10**digits <= abs(value) < 1e9 else f"{value:.{digits}g}"
