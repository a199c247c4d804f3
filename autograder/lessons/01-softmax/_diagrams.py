"""The lesson's sentence on its way from queries and keys to an output, and under a mask."""

import numpy as np
from scipy.special import softmax

from qkv_grader.authoring.diagrams import (
    Picture,
    diagram,
    matrix,
    op,
    picture,
    row,
    then,
    verbatim,
)

WORDS = [verbatim(word) for word in ("cats", "chase", "mice")]
QUERIES = np.array([[3, 0, 0, 0], [0, 2, 0, 2], [2, 0, 1, 0]])
KEYS = np.array([[0, 1, 1, 0], [1, 0, 0, 0], [0, 1, 0, 1]])
VALUES = np.array([[2, 0], [0, 2], [4, 4]])
SCORES = QUERIES @ KEYS.T / 2


@diagram
def scores() -> Picture:
    Q = matrix(
        3,
        4,
        "$Q$",
        r"$n_q \times d_k$",
        "Q",
        values=QUERIES.tolist(),
        row_labels=WORDS,
        lit_rows=[1],
    )
    K = matrix(
        4,
        3,
        r"$K^\top$",
        r"$d_k \times n_k$",
        "K",
        values=KEYS.T.tolist(),
        column_labels=WORDS,
        lit_columns=[2],
    )
    S = matrix(
        3,
        3,
        "$S$",
        r"$n_q \times n_k$",
        values=SCORES.tolist(),
        row_labels=WORDS,
        column_labels=WORDS,
        lit=[(1, 2)],
    )
    return picture(row(Q, op("×"), K, then(r"divide by $\sqrt{d_k}$"), S))


@diagram
def weighted_mean() -> Picture:
    weights = softmax(SCORES[1])
    raw = matrix(1, 3, "scores", "row 1 of $S$", values=[SCORES[1].tolist()], column_labels=WORDS)
    shares = matrix(
        1,
        3,
        "weights",
        "row 1 of $P$",
        "purple",
        values=[[f"{weight:.3f}" for weight in weights]],
        shade=[weights.tolist()],
        column_labels=WORDS,
    )
    V = matrix(
        3,
        2,
        "$V$",
        "a row for each key",
        "V",
        values=VALUES.tolist(),
        shade=[[weight] * 2 for weight in weights],
        row_labels=WORDS,
    )
    output = matrix(
        1, 2, "output", "a mix of the values", "V", values=[(weights @ VALUES).round(2).tolist()]
    )
    return picture(row(raw, then("softmax"), shares, op("×"), V, op("="), output))


@diagram
def mask() -> Picture:
    def is_later(query: int, key: int) -> bool:
        return key > query

    blocked = np.where(np.tri(3, dtype=bool), SCORES, -np.inf)
    weights = softmax(blocked, axis=-1)
    S = matrix(3, 3, "scores $S$", values=SCORES.tolist(), row_labels=WORDS, column_labels=WORDS)
    masked = matrix(
        3,
        3,
        "masked scores",
        r"later keys get $-\infty$",
        values=[
            [score if np.isfinite(score) else r"$-\infty$" for score in line] for line in blocked
        ],
        column_labels=WORDS,
        masked=is_later,
    )
    P = matrix(
        3,
        3,
        "weights $P$",
        "each row sums to 1",
        "purple",
        values=[[f"{weight:.3g}" for weight in line] for line in weights],
        shade=weights.tolist(),
        column_labels=WORDS,
        masked=is_later,
    )
    return picture(row(S, then("causal mask"), masked, then("softmax"), P))
