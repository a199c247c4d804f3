"""Wrong answers to `decode_in_chunks`."""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor

from qkv.mistakes import MISSING_RESULT, NO_GRADIENT, NO_RETURN, SWAPPED_RESULTS
from qkv_grader.authoring import edits_of


def decode_in_chunks(step: Callable[..., Any], X: Tensor, chunk_size: int) -> tuple[Tensor, Any]:
    cache = None
    outputs = []
    starts = range(0, X.shape[1], chunk_size)
    chunks = [X[:, start : start + chunk_size] for start in starts]
    for chunk in chunks:
        output, cache = step(chunk, cache)
        outputs.append(output)
    joined = torch.cat(outputs, dim=1)  # (B, T, d_model)
    return joined, cache


loop = edits_of(decode_in_chunks)

loop.wrong(
    "loop-forgets-cache",
    "Every chunk starts with the cache None, so it sees nothing of the chunks before it.",
    "Keep the cache that `step` returns, and pass it to the next call.",
    always_none={"step(chunk, cache)": "step(chunk, None)"},
    cache_thrown_away={"output, cache =": "output, _ ="},
)
loop.wrong(
    "loop-joins-caches",
    "You join each new cache to the old one, so early tokens are stored more than once.",
    "The cache that `step` returns already holds the whole past.",
    joins_caches={
        "output, cache = step(chunk, cache)": """
            output, new = step(chunk, cache)
            if cache is not None:
                new = tuple(torch.cat(pair, dim=2) for pair in zip(cache, new))
            cache = new
        """
    },
)
loop.wrong(
    "loop-feeds-tokens-again",
    "You pass some tokens to `step` more than once.",
    "Each chunk starts where the one before it ended. The earlier tokens are in the cache.",
    growing_prefix={"start : start + chunk_size": ": start + chunk_size"},
    sliding_window={"range(0, X.shape[1], chunk_size)": "range(X.shape[1])"},
)
loop.wrong(
    "loop-drops-last-chunk",
    "The tokens at the end are lost when they do not fill a whole chunk.",
    "A shorter last chunk needs its call too. Count your calls for five tokens in chunks of two.",
    whole_chunks_only={"in chunks": "in chunks[: X.shape[1] // chunk_size]"},
)
loop.wrong(
    "loop-empty-chunk",
    "When `chunk_size` divides T, you make one more call, with no tokens.",
    "Stop as soon as every token has been passed.",
    one_call_too_many={"X.shape[1]": "X.shape[1] + 1"},
)
loop.wrong(
    "loop-ignores-chunk-size",
    "The chunks that you pass do not have `chunk_size` tokens.",
    "It is the number of tokens in a chunk, not the number of chunks. Print the shape of each "
    "chunk that you pass.",
    all_at_once={"in chunks": "in [X]"},
    one_by_one={"in chunks": "in X.split(1, dim=1)"},
    size_as_count={"in chunks": "in X.chunk(chunk_size, dim=1)"},
)
loop.wrong(
    "loop-cuts-wrong-axis",
    "You measure or cut X along an axis that does not count tokens.",
    "X is (B, T, d_model), so its first axis counts samples. Both count and cut along the second.",
    cuts_samples={"in chunks": "in X.split(chunk_size)"},
    counts_samples={"X.shape[1]": "len(X)"},
    counts_tokens_but_cuts_samples={"X[:, start": "X[start"},
)
loop.wrong(
    "loop-joins-outputs-wrongly",
    "The outputs of your calls are not joined along the token axis.",
    "The result is one tensor with the shape of X. Name the axis to join along, and add no new "
    "one.",
    joined_as_samples={"outputs, dim=1": "outputs"},
    joined_as_features={"dim=1": "dim=-1"},
    stacked={"torch.cat": "torch.stack"},
    left_in_a_list={"torch.cat(outputs, dim=1)": "outputs"},
)
loop.wrong(
    "loop-keeps-last-output",
    "You return the output of the last chunk only.",
    "A call gives outputs for its own tokens alone. Collect them all.",
    last_output={"torch.cat(outputs, dim=1)": "outputs[-1]"},
)
loop.wrong(
    "loop-returns-early",
    "You stop after the first chunk.",
    "Check that every chunk gets its call before the function returns.",
    returns_inside_loop={"outputs.append(output)": "return output, cache"},
)
loop.wrong(MISSING_RESULT, output_alone={"joined, cache": "joined"})
loop.wrong(SWAPPED_RESULTS, cache_first={"joined, cache": "cache, joined"})
loop.wrong(NO_GRADIENT, detached={"joined, cache": "joined.detach(), cache"})
loop.wrong(NO_RETURN, no_return={"return joined, cache": "pass"})
