"""Wrong ways to work through attention tile by tile."""

import math

import numpy as np

from qkv_grader.authoring import Mistake, edits_of, wrong

from .mistakes_blocks import MIX_NOT_RESCALED

Array = np.ndarray

WHOLE_MATRIX = Mistake(
    "holds-whole-matrix",
    "Your function holds as much memory as the whole matrix of scores.",
    "Slice Q and K before you multiply them, and let each tile go once it is merged.",
)


def tiled_attention(Q: Array, K: Array, V: Array, tile: int, causal: bool = False) -> Array:
    n_q, n_k = len(Q), len(K)
    query_at = np.arange(n_q) + (n_k - n_q)
    key_at = np.arange(n_k)
    output = np.zeros((n_q, V.shape[1]))
    for row in range(0, n_q, tile):
        rows = slice(row, row + tile)
        top, total, mix = -np.inf, 0.0, 0.0
        for column in range(0, n_k, tile):
            columns = slice(column, column + tile)
            S = Q[rows] @ K[columns].T / math.sqrt(Q.shape[1])
            if causal:
                allowed = key_at[columns] <= query_at[rows, None]
                S = np.where(allowed, S, -np.inf)
            new_top = np.maximum(top, S.max(axis=1, keepdims=True))
            powers = np.exp(S - new_top)
            factor = np.exp(top - new_top)
            total = factor * total + powers.sum(axis=1, keepdims=True)
            mix = factor * mix + powers @ V[columns]
            top = new_top
        output[rows] = mix / total
    return output


@wrong("tiled_attention", WHOLE_MATRIX)
def the_plain_formula(Q: Array, K: Array, V: Array, tile: int, causal: bool = False) -> Array:
    S = Q @ K.T / math.sqrt(Q.shape[1])
    if causal:
        S = np.where(np.tri(len(S), len(K), len(K) - len(Q), dtype=bool), S, -np.inf)
    powers = np.exp(S - S.max(axis=1, keepdims=True))
    return powers @ V / powers.sum(axis=1, keepdims=True)


# Not an edit: as one wrong step it would earn partial marks, and so would the plain formula.
@wrong("tiled_attention", WHOLE_MATRIX)
def slices_the_whole(Q: Array, K: Array, V: Array, tile: int, causal: bool = False) -> Array:
    scores = Q @ K.T / math.sqrt(Q.shape[1])
    outputs = []
    for row in range(0, len(Q), tile):
        S = scores[row : row + tile]
        if causal:
            S = np.where(np.tri(len(S), len(K), len(K) - len(Q) + row, dtype=bool), S, -np.inf)
        powers = np.exp(S - S.max(axis=1, keepdims=True))
        outputs.append(powers @ V / powers.sum(axis=1, keepdims=True))
    return np.vstack(outputs)


ALLOWED = "key_at[columns] <= query_at[rows, None]"
tiling = edits_of(tiled_attention)
tiling.wrong(
    "holds-whole-mask",
    "With `causal=True`, your function holds as much memory as the whole matrix of scores.",
    "A mask for the whole text grows just as the scores do. Make each tile's mask from the "
    "positions of its own queries and keys.",
    slices_a_whole_mask={
        "key_at = np.arange(n_k)": "whole = np.tri(n_q, n_k, n_k - n_q) if causal else None",
        ALLOWED: "whole[rows, columns]",
    },
)
tiling.wrong(MIX_NOT_RESCALED, running_mix={"factor * mix": "mix"})
tiling.wrong(
    "softmax-in-each-tile",
    "You finish a softmax in each tile, and add or average the outputs.",
    "Tiles with higher scores deserve more of the weight. Merge the summaries, and divide once.",
    averages_tiles={
        "factor * total + powers.sum(axis=1, keepdims=True)": "total + 1",
        "factor * mix + powers @ V[columns]": (
            "mix + powers @ V[columns] / np.maximum(powers.sum(axis=1, keepdims=True), 1e-30)"
        ),
    },
)
tiling.wrong(
    "only-the-last-tile",
    "A query's output comes from its last tile of keys alone.",
    "Merge each tile's summary into the running one, and keep the result for the next tile.",
    overwrites={"factor * total +": "", "factor * mix +": ""},
)
tiling.wrong(
    "running-top-not-the-largest",
    "Your answer goes wrong when one tile's scores lie far above or below another's.",
    "The running top must be the largest score so far. Compare it with each new tile's top.",
    first_top_stays={
        "np.maximum(top, S.max(axis=1, keepdims=True))": (
            "top if column else S.max(axis=1, keepdims=True)"
        )
    },
)
tiling.wrong(
    "tile-masked-with-a-number",
    "With `causal=True`, a later key gets weight when the allowed scores are very low.",
    "A real score can be lower than a large negative number. Mask with `-np.inf`.",
    minus_ten_thousand={"np.where(allowed, S, -np.inf)": "np.where(allowed, S, -1e4)"},
)
tiling.wrong(
    "tiles-never-divided",
    "You return the mix without dividing it by the total.",
    "After a query's last tile, one division turns its summary into its output.",
    returns_the_mix={"mix / total": "mix"},
)
tiling.wrong(
    "tiles-not-scaled",
    "Your scores are not divided by √d_k.",
    "`summarize_block` takes scores that are already scaled. d_k is the number of columns of Q.",
    unscaled={"/ math.sqrt(Q.shape[1])": ""},
)
tiling.wrong(
    "last-tile-dropped",
    "You leave out the last tile when it is smaller than the others.",
    "Whole-number division rounds down. Let the starts run to the end: a slice stops there itself.",
    whole_tiles_only={
        "range(0, n_q, tile)": "range(0, n_q // tile * tile, tile)",
        "range(0, n_k, tile)": "range(0, n_k // tile * tile, tile)",
    },
)
tiling.wrong(
    "triangle-in-every-tile",
    "Every tile gets the same triangular mask, wherever it lies.",
    "Compare positions in the whole text, not in the tile. A tile below the diagonal is wholly "
    "allowed, and one above it wholly masked.",
    local_positions={ALLOWED: "np.tri(*S.shape, dtype=bool)"},
)
tiling.wrong(
    "tile-queries-at-the-start",
    "With fewer queries than keys, you place the queries at the start of the text.",
    "They are its last positions, as after a cache, so the last query sees every key.",
    no_offset={"+ (n_k - n_q)": ""},
)
tiling.wrong(
    "diagonal-tile-not-masked",
    "Within a tile on the diagonal, a query sees the keys after it.",
    "Skipping the later tiles is not enough. A tile that the diagonal crosses needs a mask.",
    whole_tiles_or_none={ALLOWED: "column <= query_at[rows][-1]"},
)
tiling.wrong(
    "causal-has-no-effect",
    "`causal=True` has no effect on your result.",
    "Set the scores of later keys to -inf in each tile, before you summarise it.",
    never_masks={"if causal:": "if False:"},
)
tiling.wrong(
    "running-top-starts-at-zero",
    "A query whose scores are all far below 0 gets NaN.",
    "If the running top starts at 0, all its powers round to 0. Before any key, the top is -inf.",
    starts_at_zero={"(-np.inf, 0.0, 0.0)": "(0.0, 0.0, 0.0)"},
)
