"""The steps of the exercises of 01-softmax."""

import numpy as np

from qkv_grader.authoring import Steps, step, steps_of
from qkv_grader.authoring.attention_steps import dot_products, masking, scaling

Array = np.ndarray


def normalising(x: Array, axis: int, *other_shifts: Array) -> Steps:
    """Another shift than the row's maximum is right too, as is none, until it loses weights."""
    x = x.astype(np.result_type(x, np.float32))
    shifts = [x.max(axis=axis, keepdims=True), *other_shifts, 0]
    powers = [np.nan_to_num(np.exp(x - shift), posinf=np.inf) for shift in shifts]
    weights = [np.nan_to_num(one / one.sum(axis=axis, keepdims=True)) for one in powers]
    yield step(
        "the exponentials",
        "Each entry becomes its exponential, after a shift that is the same for its whole row.",
        powers=[p for p, w in zip(powers, weights, strict=True) if np.allclose(w, weights[0])],
    )
    yield step(
        "the division by the totals",
        "Each exponential is divided by the total of its own row, and by nothing else.",
    )


@steps_of("softmax")
def softmax(x: Array, axis: int = -1) -> Steps:
    yield from normalising(x, axis, x.max())


@steps_of("scaled_scores")
def scaled_scores(Q: Array, K: Array) -> Steps:
    yield dot_products(Q, K)
    yield scaling()


@steps_of("masked_softmax")
def masked_softmax(scores: Array, mask: Array) -> Steps:
    yield masking(scores, mask)
    masked = np.where(mask, scores, -np.inf)
    yield from normalising(masked, -1, scores.max(axis=-1, keepdims=True))


@steps_of("row_entropy")
def row_entropy(weights: Array) -> Steps:
    terms = weights * np.log(np.where(weights > 0, weights, 1))
    yield step(
        "the terms p ln p",
        "Each weight is multiplied by its own natural logarithm, and a weight of 0 gives 0.",
        terms=[terms, -terms],
    )
    yield step("the sum", "A row's entropy is minus the sum of its terms.")
