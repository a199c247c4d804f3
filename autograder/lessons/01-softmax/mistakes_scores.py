"""Wrong answers to `scaled_scores`."""

import numpy as np

from qkv.mistakes import CHANGES_ARGUMENTS, TRANSPOSED_RESULT
from qkv_grader.authoring import edits_of


def scaled_scores(Q: np.ndarray, K: np.ndarray) -> np.ndarray:
    d_k = Q.shape[-1]
    products = Q @ K.swapaxes(-1, -2)  # (..., n_query, n_key)
    return products / d_k**0.5


def unit(x: np.ndarray) -> np.ndarray:
    return x / np.linalg.norm(x, axis=-1, keepdims=True)


def row_softmax(x: np.ndarray) -> np.ndarray:
    powers = np.exp(x - x.max(axis=-1, keepdims=True))
    return powers / powers.sum(axis=-1, keepdims=True)


edits = edits_of(scaled_scores)

edits.wrong(
    "no-scaling",
    "You do not scale the dot products.",
    "Step 2 is missing. Look at what the formula divides by.",
    unscaled={"products / d_k**0.5": "products"},
)
edits.wrong(
    "divides-by-width",
    "You divide the dot products by d_k itself.",
    "The typical size of a dot product grows as the square root of the width. Check that you "
    "take the root, and that you divide by it only once.",
    by_width={"d_k**0.5": "d_k"},
)
edits.wrong(
    "multiplies-by-scale",
    "Your dot products are multiplied by √d_k.",
    "Scaling is there to make the scores of wide vectors smaller. Check the operator, or the "
    "sign of the exponent.",
    times_root={"products /": "products *"},
)
edits.wrong(
    "scale-from-wrong-axis",
    "You divide by the square root of a size that is not always d_k, such as the number of tokens.",
    "d_k is the number of features. It is the last axis of Q and of K as they come in, "
    "whatever batch axes come first.",
    by_queries={"Q.shape[-1]": "Q.shape[-2]"},
    by_keys={"Q.shape[-1]": "K.shape[-2]"},
    by_first_axis_of_queries={"Q.shape[-1]": "len(Q)"},
    by_first_axis_of_keys={"Q.shape[-1]": "len(K)"},
    by_second_axis_of_queries={"Q.shape[-1]": "Q.shape[1]"},
    by_second_axis_of_keys={"Q.shape[-1]": "K.shape[1]"},
    by_size={"Q.shape[-1]": "K.size"},
)
edits.wrong(
    "inexact-scale",
    "Something in your scaling is rounded, halved or fixed in the code.",
    "Divide exactly, by the square root of the input's own width. Try a width of 3 by hand, and "
    "mind that a power binds tighter than a division.",
    floor_division={"products /": "products //"},
    whole_root={"d_k**0.5": "int(d_k**0.5)"},
    power_before_half={"d_k**0.5": "d_k ** 1/2"},
    half_for_root={"d_k**0.5": "(d_k / 2)"},
    width_of_the_example={"d_k**0.5": "2"},
    width_of_the_paper={"d_k**0.5": "8"},
)
edits.wrong(
    "transposes-batch-axes",
    "With batch axes, the keys' axes end up in the wrong order.",
    "The tokens and the features are the last two axes, whatever comes first. Exchange just those "
    "two, as `swapaxes` can.",
    all_axes_reversed={"K.swapaxes(-1, -2)": "K.T"},
    all_axes_reversed_with_dot={"Q @ K.swapaxes(-1, -2)": "np.dot(Q, K.T)"},
    first_axes_swapped={"swapaxes(-1, -2)": "swapaxes(0, 1)"},
)
edits.wrong(
    "dot-mixes-batches",
    "With batch axes, every batch entry is scored against every other.",
    "Use a product that carries batch axes along, as the `@` operator does.",
    with_dot={"Q @ K.swapaxes(-1, -2)": "np.dot(Q, K.swapaxes(-1, -2))"},
)
edits.wrong(
    "fixed-number-of-axes",
    "Your function assumes a particular number of axes.",
    "There may be no batch axis, or several. Count axes from the end. `swapaxes` exchanges two "
    "without naming the others.",
    one_batch_axis={"swapaxes(-1, -2)": "transpose(0, 2, 1)"},
    one_batch_axis_or_none={"K.swapaxes(-1, -2)": "(K.T if K.ndim == 2 else K.transpose(0, 2, 1))"},
    einsum_with_one_batch_axis={"Q @ K.swapaxes(-1, -2)": "np.einsum('bqd,bkd->bqk', Q, K)"},
    einsum_without_batch_axes={"Q @ K.swapaxes(-1, -2)": "np.einsum('qd,kd->qk', Q, K)"},
    shape_unpacked={"d_k = Q.shape[-1]": "_, d_k = Q.shape"},
    transposed_as_in_torch={"swapaxes": "transpose"},
    axes_counted_from_the_front={"swapaxes(-1, -2)": "swapaxes(1, 2)"},
)
edits.wrong(
    "keys-not-transposed",
    "Your product does not pair each query's features with each key's features.",
    "Tokens are rows in both Q and K, so the keys have to become columns. Print your second "
    "factor: is each key a column of it?",
    untransposed={"K.swapaxes(-1, -2)": "K"},
    queries_transposed={"Q @ K.swapaxes(-1, -2)": "Q.swapaxes(-1, -2) @ K"},
    reshaped={"swapaxes(-1, -2)": "reshape(*K.shape[:-2], d_k, -1)"},
)
edits.wrong(
    "elementwise-product",
    "You multiply Q and K entry by entry, which does not pair every query with every key.",
    "Every query needs a score for every key. That takes a matrix product.",
    entry_by_entry={"Q @ K.swapaxes(-1, -2)": "Q * K"},
    entry_by_entry_with_transpose={"Q @ K": "Q * K"},
    row_by_row={"Q @ K.swapaxes(-1, -2)": "(Q * K).sum(axis=-1)"},
)
edits.wrong(
    "weights-for-scores",
    "You return weights: a softmax has been applied to the scores.",
    "This exercise stops after the scaling. A mask may still have to go in before the softmax.",
    softmax_included={"products / d_k**0.5": "row_softmax(products / d_k**0.5)"},
)
edits.wrong(
    "cosine-scores",
    "You divide by the vectors' lengths, which gives cosines.",
    "Attention keeps the lengths. The only divisor depends on the number of features, not on "
    "their values.",
    cosines={"Q @ K": "unit(Q) @ unit(K)", "products / d_k**0.5": "products"},
    scaled_cosines={"Q @ K": "unit(Q) @ unit(K)"},
)
edits.wrong(TRANSPOSED_RESULT, keys_as_rows={"Q @ K": "K @ Q"})
edits.wrong(
    CHANGES_ARGUMENTS,
    scaled_in_place={"products =": "Q /= d_k**0.5\nproducts =", "products / d_k**0.5": "products"},
)
