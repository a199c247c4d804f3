"""The steps that attention has in every lesson. Those that yield steps also return a value."""

import math
from collections.abc import Generator
from typing import Any

import numpy as np

from qkv.diagnosis.steps import Step
from qkv_grader.authoring.steps import step

Array = np.ndarray
Leading = Generator[Step, None, Array]


def in_heads(x: Array, n_heads: int) -> Array:
    return x.reshape(*x.shape[:2], n_heads, -1).swapaxes(1, 2)


def projections(**values: Array) -> Step:
    return step(
        "the projections",
        "Each is the input times its own matrix, with the input on the left.",
        False,
        **values,
    )


def heads(Q: Array, K: Array, V: Array) -> Step:
    return step(
        "the split into heads",
        "Cut each token's row into one run of columns for each head, and only then move the "
        "heads in front of the tokens.",
        Q=Q,
        K=K,
        V=V,
    )


def dot_products(Q: Array, K: Array) -> Step:
    return step(
        "the dot products",
        "Entry (i, j) is the dot product of query i with key j.",
        products=Q @ K.swapaxes(-1, -2),
    )


def scaling(**values: Any) -> Step:
    return step(
        "the scaled scores",
        "Each dot product is divided, once, by the square root of its number of terms.",
        **values,
    )


def masking(scores: Array, allowed: Array) -> Step:
    return step(
        "the masked scores",
        "Before the softmax, a blocked score must fall below every other, and an allowed one "
        "stay as it is.",
        optional=True,
        masked=np.where(allowed, scores, -np.inf),
    )


def weights_of(Q: Array, K: Array, allowed: Array | None = None) -> Leading:
    yield dot_products(Q, K)
    scores = Q @ K.swapaxes(-1, -2) / math.sqrt(Q.shape[-1])
    yield scaling(scores=scores)
    if allowed is not None and not allowed.all():
        yield masking(scores, allowed)
        scores = np.where(allowed, scores, -np.inf)
    powers = np.exp(scores - scores.max(axis=-1, keepdims=True))
    weights = np.nan_to_num(powers / powers.sum(axis=-1, keepdims=True))
    yield step(
        "the weights",
        "One softmax of the scores shares out a total of 1 among each query's allowed keys.",
        weights=weights,
    )
    return weights


def mixing(**values: Any) -> Step:
    return step("the mix of the values", "Row i of the weights mixes the rows of V.", **values)


def through_the_heads(
    Q: Array, K: Array, V: Array, allowed: Array | None
) -> Generator[Step, None, None]:
    mixed = (yield from weights_of(Q, K, allowed)) @ V
    yield mixing(heads=mixed)
    by_token = mixed.swapaxes(1, 2)
    yield step(
        "the joined heads",
        "Move the heads back behind the tokens, and only then lay each token's heads end to end.",
        joined=by_token.reshape(*by_token.shape[:2], -1),
    )
    yield step(
        "the result",
        "The joined heads go through the output projection. Then return what the exercise lists.",
    )
