"""Wrong answers to `self_attention_counterexample`."""

import numpy as np

from qkv_grader.authoring import edits_of


def self_attention_counterexample() -> np.ndarray:
    token = [1.0, 0.0]
    rival = [2.0, 1.0]  # Its dot product with `token` is 2, and that of `token` with itself is 1.
    return np.array([token, rival])


tokens = edits_of(self_attention_counterexample)

tokens.wrong(
    "not-a-token-matrix",
    "Your result is not one matrix of real numbers.",
    "Return only X, with two axes: a row for each token and a column for each feature.",
    flat={"[token, rival]": "token"},
)
tokens.wrong(
    "tokens-not-finite",
    "Your tokens contain inf or nan.",
    "Such tokens have no meaningful scores. Small whole numbers are enough.",
    infinite={"[2.0, 1.0]": "[np.inf, 0.0]"},
)
tokens.wrong(
    "single-token",
    "Your array has one row, so there is no other token to prefer.",
    "Tokens are rows. You need at least two.",
    one_row={"[token, rival]": "[token]"},
)
tokens.wrong(
    "tie-with-self",
    "At best, one of your tokens weighs another exactly as much as itself, never more.",
    "A tie is not enough, and a token of zeros always ties. Which change to the other token would "
    "raise the dot product further?",
    duplicates={"[token, rival]": "[token, token]"},
    zero_token={"[1.0, 0.0]": "[0.0, 0.0]"},
)
tokens.wrong(
    "equal-lengths",
    "All your tokens have the same length, and each weighs itself highest.",
    "Write the dot products with lengths and a cosine. With equal lengths, can any angle make "
    "a rival win?",
    unit_vectors={"[2.0, 1.0]": "[0.8, 0.6]"},
)
tokens.wrong(
    "each-prefers-itself",
    "Each of your tokens still weighs itself highest.",
    "Compare entries within one row of the scores, not down a column. Both the lengths and the "
    "angle between two tokens count.",
    right_angle={"[2.0, 1.0]": "[0.0, 5.0]"},
    random_tokens={"np.array([token, rival])": "np.random.default_rng(11).normal(size=(8, 32))"},
)
