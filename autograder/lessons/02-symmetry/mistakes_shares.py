"""Wrong answers to `attention_shares`."""

import numpy as np

from qkv.mistakes import CHANGES_ARGUMENTS, SWAPPED_RESULTS
from qkv_grader.authoring import edits_of


def attention_shares(P: np.ndarray) -> tuple[float, float]:
    n = len(P)
    n_pairs = n * (n - 1)
    own = np.trace(P) / n
    off_diagonal = P.sum() - np.trace(P)
    other = off_diagonal / n_pairs
    return own, other


shares = edits_of(attention_shares)

shares.wrong(
    "off-diagonal-count",
    "You divide the sum of the weights off the diagonal by the wrong count.",
    "Count the entries off the diagonal of a 3 × 3 matrix by hand, and compare that with what you "
    "really divide by.",
    over_every_entry={"n * (n - 1)": "P.size"},
    over_one_row={"n * (n - 1)": "n - 1"},
    over_unordered_pairs={"n * (n - 1)": "n * (n - 1) / 2"},
    over_smaller_square={"n * (n - 1)": "(n - 1) ** 2"},
    over_all_but_one={"n * (n - 1)": "n * n - 1"},
    brackets_missing={"/ n_pairs": "/ n * (n - 1)"},
)
shares.wrong(
    "share-of-all-others",
    "Your share for the others is what a token gives all of them together.",
    "The exercise asks for the mean weight on one other token. How many others does each token "
    "have?",
    remainder={"off_diagonal / n_pairs": "1 - own"},
    mean_row_total={"/ n_pairs": "/ n"},
)
shares.wrong(
    "diagonal-included",
    "Your mean for the other tokens does not leave out exactly the diagonal weights.",
    "Each diagonal weight must leave the total once, and nothing else may. Print what is left for "
    "a 2 × 2 matrix.",
    mean_of_everything={"off_diagonal / n_pairs": "P.mean()"},
    total_over_pairs={"P.sum() - np.trace(P)": "P.sum()"},
    mean_taken_from_total={"P.sum() - np.trace(P)": "P.sum() - own"},
    vector_subtracted={"P.sum() - np.trace(P)": "(P - np.diag(P)).sum()"},
    mean_with_vector_subtracted={"off_diagonal / n_pairs": "(P - np.diag(P)).mean()"},
    identity_subtracted={"P.sum() - np.trace(P)": "(P - np.eye(n)).sum()"},
)
shares.wrong(
    "sums-for-means",
    "You return a sum where the exercise asks for a mean.",
    "Divide each sum by the number of weights that went into it.",
    both_sums={"/ n": "", "/ n_pairs": ""},
    diagonal_sum={"/ n": ""},
    other_sum={"/ n_pairs": ""},
)
shares.wrong(
    "diagonal-count",
    "Your diagonal sum is divided by the size of the whole matrix.",
    "There are only n diagonal weights among the n² entries. Divide by the number of weights that "
    "went into the sum.",
    both_over_every_entry={"/ n": "/ P.size", "/ n_pairs": "/ P.size"},
    diagonal_over_every_entry={"/ n": "/ P.size"},
    size_for_side={"len(P)": "P.size"},
)
shares.wrong(
    "one-triangle",
    "Your mean for the other tokens uses one side of the diagonal only.",
    "Weights need not be symmetric, even when the scores are. Use both sides.",
    above_the_diagonal={"off_diagonal / n_pairs": "P[np.triu_indices(n, 1)].mean()"},
    below_the_diagonal={"off_diagonal / n_pairs": "P[np.tril_indices(n, -1)].mean()"},
)
shares.wrong(
    "zero-weights-dropped",
    "Weights of 0 are left out of your mean.",
    "Choose the entries by their position, not by their value. A masked weight of 0 counts "
    "like any other.",
    positive_others={
        "P.sum() - np.trace(P)": "P - np.diag(np.diag(P))",
        "off_diagonal / n_pairs": "off_diagonal[off_diagonal > 0].mean()",
    },
)
shares.wrong(
    "assumes-rows-sum-to-one",
    "You assume that every row sums to 1.",
    "A fully blocked row sums to 0. Add up the weights that are really there.",
    remainder_shared_out={"off_diagonal / n_pairs": "(1 - own) / (n - 1)"},
)
shares.wrong(
    "shares-softmax-twice",
    "You apply a softmax to P before you take the means.",
    "The input already holds weights, not scores. Use them as they are.",
    weights_as_scores={"own =": "P = np.exp(P) / np.exp(P).sum(axis=-1, keepdims=True)\nown ="},
)
shares.wrong(
    "shares-brackets",
    "Your mean for the other tokens divides before it subtracts.",
    "Division comes before subtraction. Put brackets round the whole numerator and the whole "
    "denominator.",
    only_the_trace_divided={"off_diagonal / n_pairs": "P.sum() - np.trace(P) / n_pairs"},
)
shares.wrong(
    "diagonal-read-as-zero",
    "Your diagonal mean is always 0.",
    "If you clear the diagonal, take its mean first. A view of the diagonal changes when the "
    "matrix does.",
    view_of_cleared_diagonal={"np.trace(P) / n": "0.0"},
)
shares.wrong(
    "shares-not-reduced",
    "You return arrays of weights instead of two numbers.",
    "Each result is one mean over the whole matrix, not a value for each token.",
    one_pair_for_each_token={"own, other": "np.diag(P), (P.sum(axis=-1) - np.diag(P)) / (n - 1)"},
    weights_only_selected={"own, other": "np.diag(P), P[~np.eye(n, dtype=bool)]"},
)
shares.wrong(
    "shares-in-a-dict",
    "You return your results in a dict.",
    "Return them as a tuple, with the diagonal mean first.",
    named_shares={"own, other": "{'self': own, 'other': other}"},
)
shares.wrong(SWAPPED_RESULTS, others_first={"own, other": "other, own"})
shares.wrong(
    CHANGES_ARGUMENTS,
    diagonal_cleared={
        "off_diagonal = P.sum() - np.trace(P)": "np.fill_diagonal(P, 0)\noff_diagonal = P.sum()"
    },
)
