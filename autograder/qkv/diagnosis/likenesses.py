"""Ways in which a wrong value can be like the right one."""

from collections.abc import Callable

import numpy as np

from qkv import mistakes
from qkv.diagnosis.steps import close
from qkv.mistakes import Mistake
from qkv.running.calls import Call


def is_scaled(value: np.ndarray, right: np.ndarray, case: Call) -> bool:
    if value.shape != right.shape or len(np.unique(right)) < 2 or "b" in value.dtype.kind:
        return False
    largest = np.where(np.isfinite(right), np.abs(right), 0).argmax()
    with np.errstate(all="ignore"):
        factor = value.flat[largest] / right.flat[largest]
        return bool(np.isfinite(factor) and factor != 0) and close(value / factor, right, case)


def is_transposed(value: np.ndarray, right: np.ndarray, case: Call) -> bool:
    return value.ndim > 1 and close(value.swapaxes(-1, -2), right, case)


def is_reordered(value: np.ndarray, right: np.ndarray, case: Call) -> bool:
    return close(np.sort(value, axis=None), np.sort(right, axis=None), case)


LIKENESSES: list[tuple[Mistake, Callable[[np.ndarray, np.ndarray, Call], bool]]] = [
    (mistakes.STEP_TRANSPOSED, is_transposed),
    (mistakes.STEP_REORDERED, is_reordered),
    (mistakes.STEP_SCALED, is_scaled),
    (mistakes.STEP_SHAPE, lambda value, right, case: value.size != right.size),
]
