"""The steps of the exercises of 02-symmetry."""

import numpy as np

from qkv_grader.authoring import Steps, step, steps_of
from qkv_grader.authoring.attention_steps import dot_products, scaling

Array = np.ndarray


@steps_of("gram_scores")
def gram_scores(X: Array) -> Steps:
    yield dot_products(X, X)
    yield scaling()


@steps_of("asymmetry")
def asymmetry(S: Array) -> Steps:
    yield step("the gaps", "Each entry is compared with its mirror image.", gaps=[S - S.T, S.T - S])
    yield step("the largest gap", "The result is the size of the one largest gap.")


@steps_of("attention_shares")
def attention_shares(P: Array) -> Steps:
    yield step(
        "the share of the diagonal",
        "It is the mean of the n weights that tokens give themselves.",
        own=np.trace(P) / len(P),
    )
    yield step(
        "the share of the others", "It is the mean of the n(n − 1) weights off the diagonal."
    )
