"""Wrong scores, softmax and output in `attention` and the two exercises that are built on it."""

import numpy as np

from qkv.mistakes import CHANGES_ARGUMENTS, LIBRARY_SHORTCUT
from qkv_grader.authoring import Mistake, edits_of, right

Array = np.ndarray
Pair = tuple[Array, Array]


# Under its exercise's name, marking would swap it for the reference in the two answers below.
@right("attention")
def attend(Q: Array, K: Array, V: Array, mask: Array | None = None) -> Pair:
    allowed = True if mask is None else mask
    d_k = Q.shape[-1]
    products = Q @ K.swapaxes(-1, -2)  # (..., n_q, n_k)
    scores = products / d_k**0.5
    masked = np.where(allowed, scores, -np.inf)
    powers = np.exp(masked - masked.max(axis=-1, keepdims=True))
    totals = powers.sum(axis=-1, keepdims=True)
    shares = powers / totals  # NaN in a row with nothing allowed
    weights = np.where(allowed, shares, 0)
    output = weights @ V
    return output, weights


def self_attention(X: Array, W_q: Array, W_k: Array, W_v: Array, causal: bool = False) -> Pair:
    mask = np.tri(X.shape[-2], dtype=bool) if causal else None
    return attend(X @ W_q, X @ W_k, X @ W_v, mask)


def cross_attention(
    X: Array, memory: Array, W_q: Array, W_k: Array, W_v: Array, mask: Array | None = None
) -> Pair:
    return attend(X @ W_q, memory @ W_k, memory @ W_v, mask)


all_three = edits_of(attend, self_attention, cross_attention)
attention_only = edits_of(attend)
attention_and_self = edits_of(attend, self_attention)
attention_and_cross = edits_of(attend, cross_attention)

# Pieces that several edits share.
ZEROING = "np.where(allowed, shares, 0)"
NAN_TO_ZERO = {ZEROING: "np.nan_to_num(shares)"}
TOTALS_GUARDED = {ZEROING: "powers / np.where(totals == 0, 1, totals)"}
UNSCALED = {"products / d_k**0.5": "products"}
KEYS_REVERSED = {"K.swapaxes(-1, -2)": "K.T"}
UNSHIFTED = {"masked - masked.max(axis=-1, keepdims=True)": "masked"}
ONE_SHIFT = {"max(axis=-1, keepdims=True)": "max()"}

# The dot products.
all_three.wrong(
    "query-key-swapped",
    "Queries and keys have changed places in your scores.",
    "Row i belongs to query i. Check the order of the product, and which matrix makes Q and "
    "which makes K.",
    keys_first={"Q @ K": "K @ Q"},
)
attention_only.wrong(
    "keys-not-transposed",
    "You multiply Q by a K whose keys have not become columns.",
    "A score is the dot product of a row of Q with a row of K. The last two axes of K have to "
    "change places.",
    untransposed={"K.swapaxes(-1, -2)": "K"},
    reshaped={"K.swapaxes(-1, -2)": "K.reshape(*K.shape[:-2], d_k, -1)"},
)
BATCH_TRANSPOSE = Mistake(
    "transpose-breaks-batches",
    "Your product of queries and keys assumes a particular number of axes.",
    "There may be no batch axis, or several. Swap just the last two axes of K, counted from the "
    "end.",
)
all_three.wrong(
    BATCH_TRANSPOSE,
    all_axes_reversed=KEYS_REVERSED,
    reversed_with_dot={"Q @ K.swapaxes(-1, -2)": "np.dot(Q, K.T)"},
)
attention_only.wrong(
    BATCH_TRANSPOSE,
    three_axes={"K.swapaxes(-1, -2)": "K.transpose(0, 2, 1)"},
    two_or_three_axes={"K.swapaxes(-1, -2)": "(K.T if K.ndim == 2 else K.transpose(0, 2, 1))"},
)

# The scaling.
all_three.wrong(
    "no-scaling",
    "You do not scale the dot products.",
    "One of the four steps is missing between the dot products and the softmax.",
    unscaled=UNSCALED,
)
all_three.wrong(
    "scale-without-root",
    "Your scores are divided by d_k itself, which flattens the weights.",
    "Look for a missing square root, or for scaling that happens twice.",
    by_d_k={"d_k**0.5": "d_k"},
)
WRONG_SIZE = Mistake(
    "scale-by-wrong-size",
    "Your scores are divided by the root of another size than d_k.",
    "d_k is the width of a query or key after projection: their last axis, with or without a "
    "batch. It is not the width of X or V, nor a number of tokens.",
)
all_three.wrong(
    WRONG_SIZE,
    by_d_v={"Q.shape[-1]": "V.shape[-1]"},
    by_d_model=UNSCALED | {"X @ W_q": "X @ W_q / X.shape[-1] ** 0.5"},
)
attention_and_self.wrong(WRONG_SIZE, by_query_axis_1={"Q.shape[-1]": "Q.shape[1]"})
attention_only.wrong(
    WRONG_SIZE,
    by_n_k={"Q.shape[-1]": "K.shape[-2]"},
    by_n_q={"Q.shape[-1]": "Q.shape[-2]"},
    by_key_axis_1={"Q.shape[-1]": "K.shape[1]"},
)
attention_only.wrong(
    "scale-multiplied",
    "Your scores are multiplied by √d_k, which sharpens the weights.",
    "Scaling is there to make large dot products smaller.",
    times_root={"/ d_k": "* d_k"},
)
attention_only.wrong(
    "scale-after-softmax",
    "You divide by √d_k after the softmax, not before it.",
    "It is the scores that are scaled. The order is scores, scale, mask, softmax.",
    scaled_late=UNSCALED | {"powers / totals": "powers / totals / d_k**0.5"},
)
attention_only.wrong(
    CHANGES_ARGUMENTS, scales_in_place=UNSCALED | {"products =": "Q /= d_k**0.5\nproducts ="}
)

# The softmax.
DOWN_COLUMNS = Mistake(
    "softmax-over-queries",
    "Your weights are normalised along another axis than the keys.",
    "Each query shares out a total of 1 among the keys, which lie along the last axis of the "
    "scores.",
)
all_three.wrong(DOWN_COLUMNS, axis_0={"axis=-1": "axis=0"})
attention_only.wrong(DOWN_COLUMNS, down_columns={"axis=-1": "axis=-2"})
all_three.wrong(
    "softmax-axis-from-front",
    "You normalise along axis 1, which in a batch is not the axis of the keys.",
    "A batch axis moves the others along. Count the axis of the keys from the end.",
    axis_1={"axis=-1": "axis=1"},
)
all_three.wrong(
    "softmax-over-everything",
    "You normalise all the weights together, instead of each row.",
    "Each query shares out a total of 1 among the keys. Name the axis to normalise.",
    no_axis={"axis=-1": "axis=None"},
)
OVERFLOW = Mistake(
    "no-max-shift",
    "Large scores overflow or underflow: you take exp without shifting each row by its own "
    "maximum.",
    "Shifting a row changes none of its weights, and keeps exp in range. The imported softmax "
    "does that for you.",
)
all_three.wrong(OVERFLOW, unshifted=UNSHIFTED)
attention_only.wrong(
    OVERFLOW,
    unshifted_guarded=UNSHIFTED | TOTALS_GUARDED,
    unshifted_times_mask=TOTALS_GUARDED
    | {"np.exp(masked - masked.max(axis=-1, keepdims=True))": "np.exp(scores) * allowed"},
    unshifted_cleaned=UNSHIFTED | NAN_TO_ZERO,
    one_shift=ONE_SHIFT,
    one_shift_cleaned=ONE_SHIFT | NAN_TO_ZERO,
)
attention_only.wrong(
    "sum-drops-axis",
    "The totals of your rows line up with the columns instead of the rows.",
    "The totals need an axis of length 1 where the keys were. Keep that axis, or use the imported "
    "softmax.",
    no_keepdims={"sum(axis=-1, keepdims=True)": "sum(axis=-1)"},
)
attention_only.wrong(
    "no-softmax",
    "You mix the values with the scores themselves.",
    "Scores can be negative and have any sum. The values must be mixed by the weights.",
    scores_as_weights={"powers / totals": "scores"},
    mixes_scores={"weights @ V": "scores @ V"},
)

# The output, and what is returned.
all_three.wrong(
    "mixes-keys",
    "Your output is a mix of the keys, not of the values.",
    "Keys only decide where to look. Check what the weights are multiplied by, and how it was "
    "made.",
    mixes_keys={"weights @ V": "weights @ K"},
)
attention_only.wrong(
    "mixes-by-columns",
    "Your output uses the columns of the weights instead of their rows.",
    "Output i mixes the values by row i of the weights. That product needs no transpose.",
    mixes_by_columns={"weights @ V": "weights.swapaxes(-1, -2) @ V"},
)
attention_only.wrong(
    "dot-on-batches",
    "With a batch, one of your products pairs every sequence with every other.",
    "Use a product that treats leading axes as a batch, as the `@` operator does.",
    mixes_with_dot={"weights @ V": "np.dot(weights, V)"},
)
attention_only.wrong(
    "returns-scores",
    "You return the scores in place of the weights.",
    "Return what comes out of the softmax, not what goes in.",
    returns_scores={"output, weights": "output, masked"},
)
attention_and_cross.wrong(
    "weights-transposed",
    "The weights that you return are transposed.",
    "Return them with a row for each query and a column for each key.",
    turns_weights={"output, weights": "output, weights.swapaxes(-1, -2)"},
)
attention_only.wrong(
    "axes-squeezed",
    "Axes of length 1 disappear from your results.",
    "One query, one key or one feature is still an axis. Print the shape after each step to see "
    "where it goes.",
    squeezes={"output, weights": "output.squeeze(), weights.squeeze()"},
)


def fused_weights(Q: Array, K: Array, mask: Array | None) -> Array:
    import torch
    from torch.nn.functional import scaled_dot_product_attention as fused

    n_k = K.shape[-2]
    identity = np.broadcast_to(np.eye(n_k, dtype=K.dtype), (*K.shape[:-1], n_k))
    allowed = None if mask is None else torch.tensor(np.atleast_2d(mask))
    return fused(torch.tensor(Q), torch.tensor(K), torch.tensor(identity), allowed).numpy()


all_three.wrong(LIBRARY_SHORTCUT, calls_torch={ZEROING: "fused_weights(Q, K, mask)"})
