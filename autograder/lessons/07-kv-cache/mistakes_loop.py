"""Wrong decoding loops."""

from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor

from qkv import mistakes
from qkv_grader.authoring import Mistake, wrong

from .steps import Step


def _run(step: Step, chunks: Iterable[Tensor]) -> tuple[list[Tensor], Any]:
    cache, outputs = None, []
    for chunk in chunks:
        output, cache = step(chunk, cache)
        outputs.append(output)
    return outputs, cache


def _decode(step: Step, chunks: Iterable[Tensor]) -> tuple[Tensor, Any]:
    outputs, cache = _run(step, chunks)
    return torch.cat(outputs, dim=1), cache


FORGETS = Mistake(
    "loop-forgets-cache",
    "Every chunk starts with the cache None, so it sees nothing of the chunks before it.",
    "Keep the cache that `step` returns, and pass it to the next call.",
)


@wrong("decode_in_chunks", FORGETS)
def always_none(step: Step, X: Tensor, chunk_size: int) -> Any:
    return _decode(lambda chunk, cache: step(chunk, None), X.split(chunk_size, dim=1))


@wrong("decode_in_chunks", FORGETS)
def cache_thrown_away(step: Step, X: Tensor, chunk_size: int) -> Any:
    return _decode(lambda chunk, cache: (step(chunk, None)[0], None), X.split(chunk_size, dim=1))


DOUBLES = Mistake(
    "loop-joins-caches",
    "You join each new cache to the old one, so early tokens are stored more than once.",
    "The cache that `step` returns already holds the whole past.",
)


@wrong("decode_in_chunks", DOUBLES)
def joins_caches(step: Step, X: Tensor, chunk_size: int) -> Any:
    def joining(chunk: Tensor, old: Any) -> Any:
        output, new = step(chunk, old)
        if old is not None:
            new = tuple(torch.cat(pair, dim=2) for pair in zip(old, new, strict=True))
        return output, new

    return _decode(joining, X.split(chunk_size, dim=1))


REFEEDS = Mistake(
    "loop-feeds-tokens-again",
    "You pass some tokens to `step` more than once.",
    "Each chunk starts where the one before it ended. The earlier tokens are in the cache.",
)


@wrong("decode_in_chunks", REFEEDS)
def growing_prefix(step: Step, X: Tensor, chunk_size: int) -> Any:
    return _decode(step, [X[:, : i + chunk_size] for i in range(0, X.shape[1], chunk_size)])


@wrong("decode_in_chunks", REFEEDS)
def sliding_window(step: Step, X: Tensor, chunk_size: int) -> Any:
    return _decode(step, [X[:, i : i + chunk_size] for i in range(X.shape[1])])


LEFTOVER = Mistake(
    "loop-drops-last-chunk",
    "The tokens at the end are lost when they do not fill a whole chunk.",
    "`T // chunk_size` rounds down. A shorter last chunk needs its call too.",
)


@wrong("decode_in_chunks", LEFTOVER)
def whole_chunks_only(step: Step, X: Tensor, chunk_size: int) -> Any:
    return _decode(step, X.split(chunk_size, dim=1)[: X.shape[1] // chunk_size])


EMPTY = Mistake(
    "loop-empty-chunk",
    "When `chunk_size` divides T, you make one more call, with no tokens.",
    "Stop as soon as every token has been passed.",
)


@wrong("decode_in_chunks", EMPTY)
def one_call_too_many(step: Step, X: Tensor, chunk_size: int) -> Any:
    return _decode(step, [X[:, i : i + chunk_size] for i in range(0, X.shape[1] + 1, chunk_size)])


SIZE = Mistake(
    "loop-ignores-chunk-size",
    "The chunks that you pass do not have `chunk_size` tokens.",
    "It is the number of tokens in a chunk, not the number of chunks. In torch, `split` takes a "
    "size and `chunk` takes a count.",
)


@wrong("decode_in_chunks", SIZE)
def all_at_once(step: Step, X: Tensor, chunk_size: int) -> Any:
    return _decode(step, [X])


@wrong("decode_in_chunks", SIZE)
def one_by_one(step: Step, X: Tensor, chunk_size: int) -> Any:
    return _decode(step, X.split(1, dim=1))


@wrong("decode_in_chunks", SIZE)
def size_as_count(step: Step, X: Tensor, chunk_size: int) -> Any:
    return _decode(step, X.chunk(chunk_size, dim=1))


SLICE_AXIS = Mistake(
    "loop-cuts-wrong-axis",
    "You measure or cut X along an axis that does not count tokens.",
    "X is (B, T, d_model). `len(X)` and `X[a:b]` refer to the samples.",
)


@wrong("decode_in_chunks", SLICE_AXIS)
def cuts_samples(step: Step, X: Tensor, chunk_size: int) -> Any:
    return _decode(step, X.split(chunk_size))


@wrong("decode_in_chunks", SLICE_AXIS)
def counts_samples(step: Step, X: Tensor, chunk_size: int) -> Any:
    return _decode(step, [X[:, i : i + chunk_size] for i in range(0, len(X), chunk_size)])


@wrong("decode_in_chunks", SLICE_AXIS)
def counts_tokens_but_cuts_samples(step: Step, X: Tensor, chunk_size: int) -> Any:
    return _decode(step, [X[i : i + chunk_size] for i in range(0, X.shape[1], chunk_size)])


JOIN = Mistake(
    "loop-joins-outputs-wrongly",
    "The outputs of your calls are not joined along the token axis.",
    "The result is one tensor with the shape of X. `torch.cat` joins along axis 0 unless told "
    "otherwise.",
)


@wrong("decode_in_chunks", JOIN)
def joined_as_samples(step: Step, X: Tensor, chunk_size: int) -> Any:
    outputs, cache = _run(step, X.split(chunk_size, dim=1))
    return torch.cat(outputs), cache


@wrong("decode_in_chunks", JOIN)
def joined_as_features(step: Step, X: Tensor, chunk_size: int) -> Any:
    outputs, cache = _run(step, X.split(chunk_size, dim=1))
    return torch.cat(outputs, dim=-1), cache


@wrong("decode_in_chunks", JOIN)
def stacked(step: Step, X: Tensor, chunk_size: int) -> Any:
    outputs, cache = _run(step, X.split(chunk_size, dim=1))
    return torch.stack(outputs, dim=1), cache


@wrong("decode_in_chunks", JOIN)
def left_in_a_list(step: Step, X: Tensor, chunk_size: int) -> Any:
    outputs, cache = _run(step, X.split(chunk_size, dim=1))
    return outputs, cache


LAST = Mistake(
    "loop-keeps-last-output",
    "You return the output of the last chunk only.",
    "A call gives outputs for its own tokens alone. Collect them all.",
)


@wrong("decode_in_chunks", LAST)
def last_output(step: Step, X: Tensor, chunk_size: int) -> Any:
    outputs, cache = _run(step, X.split(chunk_size, dim=1))
    return outputs[-1], cache


EARLY = Mistake(
    "loop-returns-early",
    "You stop after the first chunk.",
    "Check how far your `return` is indented.",
)


@wrong("decode_in_chunks", EARLY)
def returns_inside_loop(step: Step, X: Tensor, chunk_size: int) -> Any:
    return _decode(step, [X[:, :chunk_size]])


@wrong("decode_in_chunks", mistakes.MISSING_RESULT)
def output_alone(step: Step, X: Tensor, chunk_size: int) -> Any:
    outputs, cache = _run(step, X.split(chunk_size, dim=1))
    return torch.cat(outputs, dim=1)


@wrong("decode_in_chunks", mistakes.SWAPPED_RESULTS)
def cache_first(step: Step, X: Tensor, chunk_size: int) -> Any:
    outputs, cache = _run(step, X.split(chunk_size, dim=1))
    return cache, torch.cat(outputs, dim=1)


@wrong("decode_in_chunks", mistakes.NO_GRADIENT)
def detached(step: Step, X: Tensor, chunk_size: int) -> Any:
    outputs, cache = _run(step, X.split(chunk_size, dim=1))
    return torch.cat(outputs, dim=1).detach(), cache


@wrong("decode_in_chunks", mistakes.NO_RETURN)
def no_return(step: Step, X: Tensor, chunk_size: int) -> Any:
    _decode(step, X.split(chunk_size, dim=1))
