from typing import Any

import numpy as np

from . import lacking
from .special import entr

__getattr__ = lacking(__name__)


def entropy(pk: Any, *, base: float | None = None, axis: int = 0) -> Any:
    nats = entr(pk / np.sum(pk, axis=axis, keepdims=True)).sum(axis=axis)
    return nats / np.log(base) if base else nats
