"""Plain data: the only things that cross between a student's code and whoever checks it."""

import base64
import math
import numbers
import sys
from dataclasses import dataclass
from typing import Any

import numpy as np

MAX_DEPTH = 12
NUMERIC_KINDS = "biufc"


class TensorData(np.ndarray):
    """The numbers of a torch tensor, so that handling them needs no torch."""


@dataclass(frozen=True)
class Opaque:
    """Stands for an object that is not plain data. It equals no answer."""

    description: str


def plain(value: Any, depth: int = 0) -> Any:
    """Copy `value` into plain data. Arrays keep the order of their axes in memory."""
    if value is None or type(value) in (bool, float, str) or isinstance(value, Opaque):
        return value
    if depth > MAX_DEPTH:
        return Opaque("a deeply nested object")
    torch = sys.modules.get("torch")
    if torch is not None and isinstance(value, torch.Tensor):
        tensor = value.float() if value.dtype == torch.bfloat16 else value
        return np.array(tensor.numpy(force=True)).view(TensorData)
    if isinstance(value, np.ndarray | np.generic) and value.dtype.kind in NUMERIC_KINDS:
        array = np.array(value, dtype=float if value.dtype == np.longdouble else None)
        return array.view(TensorData) if isinstance(value, TensorData) else array
    if isinstance(value, numbers.Integral):
        return int(value) if int(value).bit_length() < 1000 else Opaque("a huge integer")
    if isinstance(value, numbers.Real):
        return float(value)
    if isinstance(value, list | tuple):
        parts = [plain(part, depth + 1) for part in value]
        return parts if isinstance(value, list) else tuple(parts)
    if isinstance(value, dict | set | frozenset) and all(type(key) is str for key in value):
        if isinstance(value, dict):
            return {key: plain(part, depth + 1) for key, part in value.items()}
        return sorted(value)
    return Opaque(type(value).__name__)


def live(value: Any) -> Any:
    """A fresh copy of plain data, with real tensors where the original had them."""
    if isinstance(value, TensorData):
        import torch

        return torch.from_numpy(np.array(value))
    if isinstance(value, np.ndarray):
        return np.array(value)
    if isinstance(value, list | tuple):
        return type(value)(live(part) for part in value)
    if isinstance(value, dict):
        return {key: live(part) for key, part in value.items()}
    return value


def identical(left: Any, right: Any) -> bool:
    """Whether two plain values are the same, bit for bit."""
    if left is right:
        return True
    if type(left) is not type(right):
        return False
    if isinstance(left, np.ndarray):
        same_form = left.shape == right.shape and left.dtype == right.dtype
        return same_form and left.tobytes() == right.tobytes()
    if isinstance(left, list | tuple):
        return len(left) == len(right) and all(map(identical, left, right))
    if isinstance(left, dict):
        return left.keys() == right.keys() and all(identical(left[k], right[k]) for k in left)
    return bool(left == right or (left != left and right != right))


def arrays_in(value: Any) -> list[np.ndarray]:
    if isinstance(value, np.ndarray):
        return [value]
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list | tuple):
        return [array for part in value for array in arrays_in(part)]
    return []


def encode(value: Any, buffers: list[bytes] | None = None) -> Any:
    """Plain data as JSON. Array bytes go into `buffers`, or inline as base64 without it."""
    if value is None or type(value) in (bool, int, str):
        return value
    if isinstance(value, np.ndarray):
        order = sorted(range(value.ndim), key=lambda axis: -abs(value.strides[axis]))
        stored = np.asarray(value).transpose(order)
        data: int | str
        if buffers is None:
            data = base64.b64encode(stored.tobytes()).decode("ascii")
        else:
            data = len(buffers)
            buffers.append(stored.tobytes())
        kind = "tensor" if isinstance(value, TensorData) else "array"
        return {kind: [value.dtype.str, list(stored.shape), order, data]}
    if isinstance(value, Opaque):
        return {"opaque": value.description}
    if isinstance(value, list):
        return [encode(part, buffers) for part in value]
    if isinstance(value, tuple):
        return {"tuple": [encode(part, buffers) for part in value]}
    if isinstance(value, dict):
        return {"dict": {key: encode(part, buffers) for key, part in value.items()}}
    if isinstance(value, float) and not math.isfinite(value):
        return {"float": repr(value)}
    return value


def decode(data: Any, buffers: list[bytes] | None = None) -> Any:
    """The inverse of `encode`. The input may be hostile: anything odd is a ValueError."""
    try:
        return _decode(data, buffers or [])
    except (TypeError, LookupError, AttributeError, RecursionError, OverflowError) as error:
        raise ValueError("malformed value") from error


def _decode(data: Any, buffers: list[bytes]) -> Any:
    if isinstance(data, list):
        return [_decode(part, buffers) for part in data]
    if not isinstance(data, dict):
        return data
    ((kind, body),) = data.items()
    if kind == "tuple":
        return tuple(_decode(part, buffers) for part in body)
    if kind == "dict":
        return {key: _decode(part, buffers) for key, part in body.items()}
    if kind == "float":
        return float(body)
    if kind == "opaque":
        return Opaque(str(body))
    dtype, shape, order, where = body
    if kind not in ("array", "tensor") or dtype[1] not in NUMERIC_KINDS or not dtype[2:].isdigit():
        raise ValueError("not a numeric array")
    raw = base64.b64decode(where) if isinstance(where, str) else buffers[where]
    stored = np.frombuffer(raw, dtype=dtype).reshape(shape)
    array = stored.transpose(sorted(range(len(order)), key=order.__getitem__))
    return array.view(TensorData) if kind == "tensor" else array
