"""Drivers that tell tiled attention from the plain formula by the memory that it holds.

The budget is the size of the one matrix that tiling avoids. Whatever holds that matrix is over it,
and with ten tiles to a side, even a whole row or column of tiles takes only a tenth.
"""

import contextlib
import sys
import tracemalloc
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

WIDTH = 2
ROWS_SHOWN = 4


def on_long_text(answer: Callable[..., Any], n_tokens: int, tile: int, seed: int) -> dict[str, Any]:
    """Call your function on random Q, K and V, watch its memory, and keep a few output rows."""
    output, fits = _measured(answer, n_tokens, tile, seed)
    rows = output[:: n_tokens // ROWS_SHOWN] if getattr(output, "ndim", 0) else output
    return {"within the budget": fits, "rows": rows}


def on_long_causal_text(answer: Callable[..., Any], n_tokens: int, tile: int) -> dict[str, Any]:
    """Call your function on random Q, K and V with causal=True, and watch its memory."""
    return {"within the budget": _measured(answer, n_tokens, tile, 0, True)[1]}


def _measured(
    answer: Callable[..., Any], n_tokens: int, tile: int, seed: int, *causal: bool
) -> tuple[Any, bool]:
    Q, K, V = np.random.default_rng(seed).normal(size=(3, n_tokens, WIDTH))
    # What a first call imports or sets up is not the method's memory.
    answer(*(part[: 2 * tile].copy() for part in (Q, K, V)), tile, *causal)
    sizes: list[int] = []
    with _noting_tensors(sizes), _noting_peak(sizes):
        output = answer(Q, K, V, tile, *causal)
    return output, max(sizes) < n_tokens**2 * Q.itemsize


@contextlib.contextmanager
def _noting_peak(sizes: list[int]) -> Iterator[None]:
    """The most that NumPy and Python hold at once. A learner's own tracing is left running."""
    with contextlib.ExitStack() as stack:
        if not tracemalloc.is_tracing():
            tracemalloc.start()
            stack.callback(tracemalloc.stop)
        tracemalloc.reset_peak()
        before, _ = tracemalloc.get_traced_memory()
        yield
        sizes.append(tracemalloc.get_traced_memory()[1] - before)


def _noting_tensors(sizes: list[int]) -> contextlib.AbstractContextManager[Any]:
    """tracemalloc does not see torch's memory, so the largest tensor is noted as it is made."""
    torch: Any = sys.modules.get("torch")
    if torch is None:
        return contextlib.nullcontext()
    sizes.append(0)

    class Noting(torch.overrides.TorchFunctionMode):
        def __torch_function__(
            self, function: Any, types: Any, args: Any = (), kwargs: Any = None
        ) -> Any:
            result = function(*args, **kwargs or {})
            if isinstance(result, torch.Tensor):
                sizes[0] = max(sizes[0], result.untyped_storage().nbytes())
            return result

    return Noting()
