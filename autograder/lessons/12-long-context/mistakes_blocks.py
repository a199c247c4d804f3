"""Wrong ways to summarise a block of scores, and to merge two summaries."""

import numpy as np

from qkv.mistakes import CHANGES_ARGUMENTS, SWAPPED_RESULTS
from qkv_grader.authoring import Mistake, edits_of

Array = np.ndarray
Summary = tuple[Array, Array, Array]

INFINITY_MINUS_INFINITY = Mistake(
    "empty-row-gives-nan",
    "A query with no allowed key gives NaN.",
    "Its top is -inf, and -inf minus -inf is NaN. In such a row, subtract a finite number instead.",
)
STAND_IN_RETURNED = Mistake(
    "empty-row-top-is-finite",
    "For a query with no allowed key, you return a top of 0.",
    "A later merge would take that for a real score. A stand-in is only for the subtraction: "
    "return the true top, -inf.",
)
ONE_TOP = Mistake(
    "one-top-for-all-rows",
    "You use one largest score for all the queries.",
    "Each query has a softmax of its own, and so a top of its own.",
)
DIVIDED_EARLY = Mistake(
    "mix-already-divided",
    "You divide the mix by the total.",
    "More keys may follow, so the total is not final. A summary keeps the two apart.",
)


def summarize_block(S: Array, V: Array) -> Summary:
    top = S.max(axis=1, keepdims=True)
    shift = np.where(top > -np.inf, top, 0)
    powers = np.exp(S - shift)
    total = powers.sum(axis=1, keepdims=True)
    mix = powers @ V
    return top, total, mix


summarizing = edits_of(summarize_block)
summarizing.wrong(INFINITY_MINUS_INFINITY, unguarded={"S - shift": "S - top"})
summarizing.wrong(STAND_IN_RETURNED, returns_the_shift={"(top, total, mix)": "(shift, total, mix)"})
summarizing.wrong(
    ONE_TOP, over_the_block={"S.max(axis=1, keepdims=True)": "np.full((len(S), 1), S.max())"}
)
summarizing.wrong(DIVIDED_EARLY, normalises={"powers @ V": "powers @ V / np.maximum(total, 1)"})
summarizing.wrong(
    "powers-not-shifted",
    "You take `exp` of the scores as they are.",
    "The total and the mix are measured from the top. Subtract it first.",
    no_shift={"S - shift": "S"},
)
summarizing.wrong(
    "total-of-scores",
    "Your total adds up scores, not their powers.",
    "The total is the softmax's denominator, so it comes after `exp`.",
    sums_scores={"powers.sum": "S.sum"},
    sums_shifted_scores={"powers.sum": "(S - shift).sum"},
)
summarizing.wrong(
    "mix-of-scores",
    "Your mix weights the values by the scores, not by their powers.",
    "The total and the mix are made of the same powers.",
    scores_times_values={"powers @ V": "S @ V"},
)
summarizing.wrong(
    "summary-down-the-columns",
    "You take a maximum or a sum down the columns.",
    "A query is a row, so both run along the keys of that row.",
    sums_columns={"powers.sum(axis=1, keepdims=True)": "powers.sum(axis=0, keepdims=True)"},
)
summarizing.wrong(
    "top-never-negative",
    "Your top is never below 0.",
    "All of a row's scores may be negative, and the top is then negative too.",
    floored={"S.max(axis=1, keepdims=True)": "S.max(axis=1, keepdims=True, initial=0)"},
)
summarizing.wrong(
    "summary-not-in-columns",
    "Your top or total is a flat array, where the exercise asks for a column.",
    "With the shape (n_q, 1), each number lines up with its own row. See `keepdims`.",
    flat_total={"powers.sum(axis=1, keepdims=True)": "powers.sum(axis=1)"},
    both_flat={"(top, total, mix)": "(top[:, 0], total[:, 0], mix)"},
)
summarizing.wrong(
    CHANGES_ARGUMENTS,
    shifts_in_place={"powers = np.exp(S - shift)": "S -= shift\npowers = np.exp(S)"},
)


def merge_blocks(first: Summary, second: Summary) -> Summary:
    top_a, total_a, mix_a = first
    top_b, total_b, mix_b = second
    top = np.maximum(top_a, top_b)
    shift = np.where(top > -np.inf, top, 0)
    a = np.exp(top_a - shift)
    b = np.exp(top_b - shift)
    total = a * total_a + b * total_b
    mix = a * mix_a + b * mix_b
    return top, total, mix


MIX_NOT_RESCALED = Mistake(
    "mix-not-rescaled",
    "A mix is added without being moved to the new top.",
    "It is made of the same powers as its total, and needs the same factor.",
)
TOTAL_NOT_RESCALED = Mistake(
    "total-not-rescaled",
    "A total is added without being moved to the new top.",
    "Sums that were measured from different tops cannot be added as they are.",
)
NOTHING_RESCALED = Mistake(
    "blocks-not-rescaled",
    "You add a block's total and mix as they are, although the top has changed.",
    "Either block may have the smaller top. Its total and its mix must then shrink.",
)

merging = edits_of(merge_blocks)
merging.wrong(
    MIX_NOT_RESCALED,
    old_mix={"a * mix_a": "mix_a"},
    both_mixes={"a * mix_a + b * mix_b": "mix_a + mix_b"},
)
merging.wrong(TOTAL_NOT_RESCALED, both_totals={"a * total_a + b * total_b": "total_a + total_b"})
merging.wrong(
    NOTHING_RESCALED,
    only_the_first={"np.exp(top_b - shift)": "1"},
    neither={"np.exp(top_a - shift)": "1", "np.exp(top_b - shift)": "1"},
)
merging.wrong(
    "factor-upside-down",
    "The block with the smaller top grows, where it should shrink.",
    "A factor is never above 1. Check the order of your subtraction.",
    reversed_difference={"top_a - shift": "shift - top_a", "top_b - shift": "shift - top_b"},
)
merging.wrong(
    "factors-swapped",
    "Each block gets the other block's factor.",
    "The block that holds the new top stays as it is, and the other one shrinks.",
    crossed={"top_a - shift": "top_b - shift", "top_b - shift": "top_a - shift"},
)
merging.wrong(
    "mix-taken-for-an-output",
    "You weight each mix by its total.",
    "A mix has not been divided by its total, so it already carries that weight.",
    weighted={"a * mix_a + b * mix_b": "a * total_a * mix_a + b * total_b * mix_b"},
)
merging.wrong(
    "factor-overflows",
    "You take `exp` of a top by itself, which overflows or vanishes when the top is far from 0.",
    "Subtract first, so that `exp` sees only a difference.",
    quotient={
        "np.exp(top_a - shift)": "np.exp(top_a) / np.exp(shift)",
        "np.exp(top_b - shift)": "np.exp(top_b) / np.exp(shift)",
    },
)
merging.wrong(INFINITY_MINUS_INFINITY, unguarded_merge={"np.where(top > -np.inf, top, 0)": "top"})
merging.wrong(STAND_IN_RETURNED, keeps_the_shift={"(top, total, mix)": "(shift, total, mix)"})
merging.wrong(
    ONE_TOP,
    over_both={"np.maximum(top_a, top_b)": "np.full_like(top_a, max(top_a.max(), top_b.max()))"},
    max_for_maximum={"np.maximum(top_a, top_b)": "np.max([top_a, top_b])"},
)
merging.wrong(
    DIVIDED_EARLY, finishes={"(top, total, mix)": "(top, total, mix / np.maximum(total, 1))"}
)
merging.wrong(SWAPPED_RESULTS, total_first={"(top, total, mix)": "(total, top, mix)"})
merging.wrong(
    CHANGES_ARGUMENTS,
    rescales_in_place={"mix = a * mix_a + b * mix_b": "mix_a *= a\nmix = mix_a + b * mix_b"},
)
