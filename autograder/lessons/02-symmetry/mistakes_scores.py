"""Wrong answers to `gram_scores`."""

import numpy as np

from qkv.mistakes import CHANGES_ARGUMENTS
from qkv_grader.authoring import edits_of


def gram_scores(X: np.ndarray) -> np.ndarray:
    d = X.shape[-1]
    products = X @ X.swapaxes(-1, -2)  # (..., n, n)
    return products / d**0.5


scores = edits_of(gram_scores)
PRODUCT = "X @ X.swapaxes(-1, -2)"

scores.wrong(
    "no-scaling",
    "You do not scale the dot products.",
    "Look at what the formula divides by.",
    unscaled={"/ d**0.5": ""},
)
scores.wrong(
    "gram-divides-by-width",
    "You divide the dot products by d itself.",
    "Check that you take the square root, and that you divide by it only once. Scaling X "
    "before the product scales both factors.",
    by_width={"d**0.5": "d"},
)
scores.wrong(
    "gram-multiplies-by-scale",
    "Your dot products are multiplied by √d.",
    "Scaling is there to make the scores of wide vectors smaller. Check the operator, or the "
    "sign of the exponent.",
    times_root={"products /": "products *"},
)
scores.wrong(
    "gram-scale-from-wrong-axis",
    "You divide by the square root of a size that is not always d, such as the number of tokens.",
    "d is the number of features. It is the last axis of X, whatever batch axes come first.",
    by_tokens={"X.shape[-1]": "X.shape[-2]"},
    by_first_axis={"X.shape[-1]": "len(X)"},
    by_second_axis={"X.shape[-1]": "X.shape[1]"},
    by_size={"X.shape[-1]": "X.size"},
)
scores.wrong(
    "inexact-scale",
    "Something in your scaling is rounded, halved or fixed in the code.",
    "Divide exactly, by the square root of the input's own width. Try a width of 3 by hand, and "
    "mind that a power binds tighter than a division.",
    floor_division={"products /": "products //"},
    whole_root={"d**0.5": "int(d**0.5)"},
    power_before_half={"d**0.5": "d**1/2"},
    width_of_the_lesson={"X.shape[-1]": "32"},
    width_of_the_example={"d**0.5": "2"},
)
COLUMNS = {PRODUCT: "X.swapaxes(-1, -2) @ X"}
scores.wrong(
    "gram-of-features",
    "You take dot products between the columns of X, so you compare features instead of tokens.",
    "Tokens are rows, and the result is (n, n). Which factor needs the transpose?",
    columns=COLUMNS,
    unscaled_columns=COLUMNS | {"/ d**0.5": ""},
    columns_scaled_by_tokens=COLUMNS | {"X.shape[-1]": "X.shape[-2]"},
)
scores.wrong(
    "gram-not-transposed",
    "Your product does not pair one token's features with another's.",
    "You need a matrix product whose second factor holds the tokens as columns. Print that factor "
    "to see whether it does.",
    untransposed={PRODUCT: "X @ X"},
    entry_by_entry={PRODUCT: "X * X"},
    entry_by_entry_with_transpose={"X @": "X *"},
    reshaped={"swapaxes(-1, -2)": "reshape(*X.shape[:-2], d, X.shape[-2])"},
)
scores.wrong(
    "gram-batch-axes",
    "Your function does not carry batch axes along, or assumes a particular number of them.",
    "Exchange only the last two axes, as `swapaxes` can, counting from the end. The `@` operator "
    "carries any batch axes along.",
    all_axes_reversed={PRODUCT: "X @ X.T"},
    all_axes_reversed_with_dot={PRODUCT: "np.dot(X, X.T)"},
    first_axes_swapped={PRODUCT: "X @ X.swapaxes(0, 1)"},
    with_dot={PRODUCT: "np.dot(X, X.swapaxes(-1, -2))"},
    one_batch_axis={PRODUCT: "X @ X.transpose(0, 2, 1)"},
    one_batch_axis_or_none={PRODUCT: "X @ (X.T if X.ndim == 2 else X.transpose(0, 2, 1))"},
    einsum_without_batch_axes={PRODUCT: "np.einsum('id,jd->ij', X, X)"},
    shape_unpacked={"d = X.shape[-1]": "n, d = X.shape"},
    transposed_as_in_torch={"swapaxes": "transpose"},
    einsum_with_one_batch_axis={PRODUCT: "np.einsum('bid,bjd->bij', X, X)"},
    axes_counted_from_the_front={PRODUCT: "X @ X.swapaxes(1, 2)"},
)
scores.wrong(
    "gram-diagonal-removed",
    "You leave out the diagonal of the scores.",
    "A token scores itself too, by the same formula.",
    other_tokens_only={"return products": "return products * (1 - np.eye(X.shape[-2]))"},
)
scores.wrong(
    "gram-one-triangle",
    "You fill in only one triangle of the scores.",
    "The matrix is symmetric, but it still needs every entry. There is no mask here.",
    upper_triangle={"return products": "return np.triu(products)"},
    lower_triangle={"return products": "return np.tril(products)"},
)
scores.wrong(
    "weights-for-scores",
    "You return weights: a softmax has been applied to the scores.",
    "This exercise stops after the scaling. A mask may still have to go in before the softmax.",
    softmax_included={
        "return products / d**0.5": """
            S = products / d**0.5
            powers = np.exp(S - S.max(axis=-1, keepdims=True))
            return powers / powers.sum(axis=-1, keepdims=True)
        """
    },
)
UNIT_LENGTHS = {"products =": "X = X / np.linalg.norm(X, axis=-1, keepdims=True)\nproducts ="}
scores.wrong(
    "cosine-scores",
    "You divide by the vectors' lengths, which gives cosines.",
    "Attention keeps the lengths. The only divisor depends on the number of features, not on "
    "their values.",
    cosines=UNIT_LENGTHS | {"/ d**0.5": ""},
    scaled_cosines=UNIT_LENGTHS,
)
scores.wrong(
    CHANGES_ARGUMENTS, scaled_in_place={"products =": "X /= d**0.25\nproducts =", "/ d**0.5": ""}
)
