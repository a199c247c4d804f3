"""Wrong answers to `halves_to_neighbours`."""

import numpy as np

from qkv.mistakes import CHANGES_ARGUMENTS
from qkv_grader.authoring import edits_of


def halves_to_neighbours(W: np.ndarray, n_heads: int) -> np.ndarray:
    columns = np.arange(W.shape[1]).reshape(n_heads, 2, -1)
    order = columns.transpose(0, 2, 1).ravel()
    return W[:, order]


convert = edits_of(halves_to_neighbours)
convert.wrong(
    "conversion-backwards",
    "You convert the other way, from neighbours to halves.",
    "For a head of width 4 the two ways agree, so try width 6. Old column 3 must land in column 1.",
    backwards={"n_heads, 2, -1": "n_heads, -1, 2"},
)
convert.wrong(
    "conversion-ignores-heads",
    "You pair the two halves of the whole matrix, across the heads.",
    "RoPE works inside each head. The halves are those of one head's d_k columns.",
    one_wide_head={"n_heads, 2, -1": "1, 2, -1"},
)
convert.wrong(
    "conversion-mixes-heads",
    "Columns of different heads end up mixed together.",
    "Each head is one run of d_k columns, before the conversion and after it.",
    heads_last={"0, 2, 1": "2, 1, 0"},
)
convert.wrong(
    "conversion-moves-nothing",
    "Your columns come back in the order that they had.",
    "A reshape alone keeps the order of the numbers. Something must move between the cutting and "
    "the joining.",
    only_reshapes={"columns.transpose(0, 2, 1)": "columns"},
)
convert.wrong(
    "conversion-swaps-partners",
    "In each of your pairs, the column from the second half comes first.",
    "That reverses the direction of the turn. The first half supplies the even columns.",
    second_half_first={"columns.transpose": "columns[:, ::-1].transpose"},
)
convert.wrong(
    "conversion-of-rows",
    "You reorder the rows of W.",
    "Code written for torch's `Linear` does, as that stores W transposed. Here a query's features "
    "come from the columns.",
    rows={"W.shape[1]": "W.shape[0]", "W[:, order]": "W[order]"},
)
convert.wrong(
    "conversion-first-head-only",
    "Your conversion does not reach every head.",
    "Head h starts at column h · d_k, and each needs the same reordering from there.",
    no_offset={"W[:, order]": "W[:, order % (W.shape[1] // n_heads)]"},
)
convert.wrong(CHANGES_ARGUMENTS, in_place={"return W[:, order]": "W[:] = W[:, order]\nreturn W"})
