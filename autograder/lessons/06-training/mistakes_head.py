"""Wrong answers for AttentionHead. Each overrides one step of a sound base class."""

import math
from typing import Any

import torch
from torch import Tensor, nn

from qkv.drivers.modules import HEAD_MATRICES
from qkv.mistakes import MISSING_RESULT, NO_GRADIENT, SWAPPED_RESULTS
from qkv_grader.authoring import Mistake, wrong
from qkv_grader.authoring.torch_mistakes import (
    BIAS,
    CONSTANT_START,
    MISSING_ATTRIBUTE,
    NO_SUPER,
    UNREGISTERED,
)

Pair = tuple[Tensor, Tensor]


class Head(nn.Module):
    W_q: Any
    W_k: Any
    W_v: Any

    def __init__(
        self, d: int, d_k: int, variant: str = "separate", block_self: bool = False
    ) -> None:
        super().__init__()
        self.d, self.d_k, self.variant, self.block_self = d, d_k, variant, block_self
        for name in self.names():
            setattr(self, name, self.matrix())

    def names(self) -> tuple[str, ...]:
        return HEAD_MATRICES[self.variant]

    def matrix(self) -> Any:
        return nn.Parameter(torch.randn(self.d, self.d_k))

    def times(self, X: Tensor, W: Any) -> Tensor:
        return W(X) if isinstance(W, nn.Linear) else X @ W

    def project(self, X: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        if self.variant == "none":
            return X, X, X
        Q = self.times(X, self.W_q)
        K = Q if self.variant == "tied" else self.times(X, self.W_k)
        return Q, K, K if self.variant == "shared_kv" else self.times(X, self.W_v)

    def score(self, Q: Tensor, K: Tensor) -> Tensor:
        return Q @ K.mT / math.sqrt(K.shape[-1])

    def block(self, scores: Tensor, itself: Tensor) -> Tensor:
        return self.normalise(scores.masked_fill(itself, -math.inf))

    def normalise(self, scores: Tensor) -> Tensor:
        return scores.softmax(-1)

    def forward(self, X: Tensor) -> Any:
        Q, K, V = self.project(X)
        scores, itself = self.score(Q, K), torch.eye(X.shape[1], dtype=torch.bool)
        weights = self.block(scores, itself) if self.block_self else self.normalise(scores)
        return weights @ V, weights


SPARE = Mistake(
    "spare-matrix",
    "At least one variant holds a matrix that it never uses.",
    "Create only the matrices that the table lists for the variant.",
)
NOT_TIED = Mistake(
    "copied-not-tied",
    "A variant that should use one parameter twice uses a second one.",
    "A copy, or a new `nn.Parameter` made from the same numbers, gets a gradient of its own. Use "
    "the very same parameter in both places.",
)
WRONG_PAIR = Mistake(
    "wrong-pair-shared",
    'In "tied" or "shared_kv", one of Q, K and V comes from the wrong matrix.',
    "Go through the table row by row, and compare it with what your `forward` computes.",
)
UNSCALED = Mistake(
    "head-unscaled",
    "Your scores are not scaled.",
    "Divide them by the square root of the keys' width before the softmax.",
)
WRONG_WIDTH = Mistake(
    "head-wrong-scale",
    "Your scores are divided by the wrong number.",
    "The divisor is the square root of the keys' actual width: `d_k`, except in the variant "
    '"none", where it is `d`.',
)
WRONG_AXIS = Mistake(
    "head-softmax-axis",
    "Your softmax does not run along the rows of the scores.",
    "Each query shares its weight among the keys, and they lie on the last axis.",
)
SWAPPED_QK = Mistake(
    "head-keys-as-rows",
    "Your scores have keys for rows and queries for columns.",
    "Row i belongs to the query of token i. Check the order of the product.",
)
BATCH_TRANSPOSED = Mistake(
    "head-transposes-the-batch-axis",
    "Your transpose of K reverses all three axes, the batch axis too.",
    "`.T` does that to a batch of matrices. Swap the last two axes only.",
)
RAW_SCORES = Mistake(
    "head-returns-scores",
    "Your output is right, but the second result holds the scores.",
    "Return the weights: what the softmax gives.",
)
OVERFLOW = Mistake(
    "head-softmax-overflows",
    "Large scores turn your weights into NaN.",
    "`exp` overflows in float32 above about 88. `torch.softmax` guards against that.",
)
BLOCK_IGNORED = Mistake(
    "block-self-ignored",
    "With `block_self=True`, tokens still attend to themselves, in at least one variant.",
    "Remember the setting in `__init__`, and use it for every variant. `masked_fill` returns a "
    "new tensor, so keep its result.",
)
ZERO_SCORE = Mistake(
    "diagonal-score-zero",
    "You set the diagonal scores to 0, and a score of 0 still earns weight.",
    "Softmax takes `exp` of each score. Which score does `exp` turn into 0?",
)
BLOCK_LATE = Mistake(
    "diagonal-blocked-late",
    "You remove the diagonal after the softmax, when it has already taken its share of the row.",
    "Block it in the scores, so that the other tokens share all of the weight.",
)
BLOCK_INVERTED = Mistake(
    "diagonal-mask-inverted",
    "With `block_self=True`, each token attends to itself alone.",
    "`masked_fill` writes where its mask is True.",
)
BLOCK_FINITE = Mistake(
    "diagonal-not-fully-blocked",
    "With very large or very negative scores, a blocked token gets weight again.",
    "A finite number can be beaten by the real scores. Use one that cannot.",
)
BLOCK_FLOAT = Mistake(
    "diagonal-mask-not-boolean",
    "The mask that you give to `masked_fill` holds floats.",
    "`torch.eye` makes floats unless you ask for another dtype.",
)
BLOCK_NAN = Mistake(
    "diagonal-times-infinity",
    "With `block_self=True` your weights are NaN.",
    "Zero times infinity is NaN. Write the blocked value in, instead of multiplying by a mask.",
)


@wrong("AttentionHead", UNREGISTERED)
class PlainTensors(Head):
    def matrix(self) -> Any:
        return torch.randn(self.d, self.d_k, requires_grad=True)


@wrong("AttentionHead", UNREGISTERED)
class DividedParameter(Head):
    def matrix(self) -> Any:
        return super().matrix() / math.sqrt(self.d)


@wrong("AttentionHead", MISSING_ATTRIBUTE)
class LayersInAList(Head):
    def names(self) -> tuple[str, ...]:
        self.layers = [nn.Linear(self.d, self.d_k, bias=False) for _ in super().names()]
        return ()


@wrong("AttentionHead", NO_SUPER)
class LayerBeforeSuper(Head):
    def __init__(self, d: int, d_k: int, **settings: Any) -> None:
        self.W_q = nn.Linear(d, d_k, bias=False)


@wrong("AttentionHead", NO_SUPER)
class ParameterBeforeSuper(Head):
    def __init__(self, d: int, d_k: int, **settings: Any) -> None:
        self.W_q = nn.Parameter(torch.randn(d, d_k))


@wrong("AttentionHead", BIAS)
class DefaultLinear(Head):
    def matrix(self) -> Any:
        return nn.Linear(self.d, self.d_k)


@wrong("AttentionHead", SPARE)
class AlwaysThreeMatrices(Head):
    def names(self) -> tuple[str, ...]:
        return HEAD_MATRICES["separate"]


@wrong("AttentionHead", SPARE)
class ThreeMatricesUnlessNone(Head):
    def names(self) -> tuple[str, ...]:
        return super().names() and HEAD_MATRICES["separate"]


@wrong("AttentionHead", CONSTANT_START)
class StartsAtZero(Head):
    def matrix(self) -> Any:
        return nn.Parameter(torch.zeros(self.d, self.d_k))


class CopiesMatrices(Head):
    copied: tuple[str, ...] = ("tied", "shared_kv")

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if self.variant == "tied":
            self.W_k = self.copy(self.W_q) if "tied" in self.copied else self.W_q
        if self.variant == "shared_kv":
            self.W_v = self.copy(self.W_k) if "shared_kv" in self.copied else self.W_k

    def copy(self, W: Tensor) -> Tensor:
        return nn.Parameter(W.detach().clone())

    def project(self, X: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        return (X, X, X) if self.variant == "none" else (X @ self.W_q, X @ self.W_k, X @ self.W_v)


@wrong("AttentionHead", NOT_TIED)
class CopiesBoth(CopiesMatrices):
    pass


@wrong("AttentionHead", NOT_TIED)
class CopiesKeysOnly(CopiesMatrices):
    copied = ("tied",)


@wrong("AttentionHead", NOT_TIED)
class WrapsTheSameMemory(CopiesMatrices):
    def copy(self, W: Tensor) -> Tensor:
        return nn.Parameter(W.data)


@wrong("AttentionHead", WRONG_PAIR)
class SharedValuesAreQueries(Head):
    def project(self, X: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        Q, K, V = super().project(X)
        return Q, K, Q if self.variant == "shared_kv" else V


@wrong("AttentionHead", WRONG_PAIR)
class TiesAllThree(Head):
    def project(self, X: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        Q, K, V = super().project(X)
        return Q, K, Q if self.variant == "tied" else V


@wrong("AttentionHead", UNSCALED)
class Unscaled(Head):
    def score(self, Q: Tensor, K: Tensor) -> Tensor:
        return Q @ K.mT


@wrong("AttentionHead", WRONG_WIDTH)
class AlwaysRootOfDk(Head):
    def score(self, Q: Tensor, K: Tensor) -> Tensor:
        return Q @ K.mT / math.sqrt(self.d_k)


@wrong("AttentionHead", WRONG_WIDTH)
class AlwaysRootOfD(Head):
    def score(self, Q: Tensor, K: Tensor) -> Tensor:
        return Q @ K.mT / math.sqrt(self.d)


@wrong("AttentionHead", WRONG_WIDTH)
class NoRoot(Head):
    def score(self, Q: Tensor, K: Tensor) -> Tensor:
        return Q @ K.mT / K.shape[-1]


@wrong("AttentionHead", WRONG_WIDTH)
class RootOfLength(Head):
    def score(self, Q: Tensor, K: Tensor) -> Tensor:
        return Q @ K.mT / math.sqrt(K.shape[1])


@wrong("AttentionHead", SWAPPED_QK)
class KeysFirst(Head):
    def score(self, Q: Tensor, K: Tensor) -> Tensor:
        return super().score(K, Q)


@wrong("AttentionHead", WRONG_AXIS)
class SoftmaxOverQueries(Head):
    def normalise(self, scores: Tensor) -> Tensor:
        return scores.softmax(1)


@wrong("AttentionHead", WRONG_AXIS)
class SoftmaxOverBatch(Head):
    def normalise(self, scores: Tensor) -> Tensor:
        return scores.softmax(0)


@wrong("AttentionHead", OVERFLOW)
class NaiveSoftmax(Head):
    def normalise(self, scores: Tensor) -> Tensor:
        return scores.exp() / scores.exp().sum(-1, keepdim=True)


@wrong("AttentionHead", RAW_SCORES)
class ReturnsScores(Head):
    def forward(self, X: Tensor) -> Pair:
        return super().forward(X)[0], self.score(*self.project(X)[:2])


@wrong("AttentionHead", NO_GRADIENT)
class UsesData(Head):
    def times(self, X: Tensor, W: Any) -> Tensor:
        return X @ W.data


@wrong("AttentionHead", BLOCK_IGNORED)
class NeverBlocks(Head):
    def block(self, scores: Tensor, itself: Tensor) -> Tensor:
        return self.normalise(scores)


@wrong("AttentionHead", BLOCK_IGNORED)
class BlocksOnlyWithoutProjections(Head):
    def block(self, scores: Tensor, itself: Tensor) -> Tensor:
        return super().block(scores, itself & (self.variant == "none"))


@wrong("AttentionHead", ZERO_SCORE)
class FillsZero(Head):
    def block(self, scores: Tensor, itself: Tensor) -> Tensor:
        return self.normalise(scores * ~itself)


@wrong("AttentionHead", BLOCK_LATE)
class ZeroesWeights(Head):
    def block(self, scores: Tensor, itself: Tensor) -> Tensor:
        return self.normalise(scores) * ~itself


@wrong("AttentionHead", BLOCK_LATE)
class ZeroesAndRenormalises(Head):
    def block(self, scores: Tensor, itself: Tensor) -> Tensor:
        weights = self.normalise(scores) * ~itself
        return weights / weights.sum(-1, keepdim=True)


@wrong("AttentionHead", BLOCK_INVERTED)
class KeepsOnlyDiagonal(Head):
    def block(self, scores: Tensor, itself: Tensor) -> Tensor:
        return super().block(scores, ~itself)


@wrong("AttentionHead", BLOCK_FINITE)
class SubtractsTenThousand(Head):
    def block(self, scores: Tensor, itself: Tensor) -> Tensor:
        return self.normalise(scores - 1e4 * itself)


@wrong("AttentionHead", BLOCK_NAN)
class AddsMaskTimesInfinity(Head):
    def block(self, scores: Tensor, itself: Tensor) -> Tensor:
        return self.normalise(scores + itself * -math.inf)


@wrong("AttentionHead", BLOCK_FINITE)
class FillsMinusTenThousand(Head):
    def block(self, scores: Tensor, itself: Tensor) -> Tensor:
        return self.normalise(scores.masked_fill(itself, -1e4))


@wrong("AttentionHead", BLOCK_FLOAT)
class FloatMask(Head):
    def block(self, scores: Tensor, itself: Tensor) -> Tensor:
        return super().block(scores, itself.float())


@wrong("AttentionHead", BATCH_TRANSPOSED)
class ReversesAllAxes(Head):
    def score(self, Q: Tensor, K: Tensor) -> Tensor:
        return Q @ K.permute(2, 1, 0) / math.sqrt(K.shape[-1])


@wrong("AttentionHead", MISSING_RESULT)
class OutputAlone(Head):
    def forward(self, X: Tensor) -> Tensor:
        return super().forward(X)[0]


@wrong("AttentionHead", SWAPPED_RESULTS)
class WeightsFirst(Head):
    def forward(self, X: Tensor) -> Pair:
        return super().forward(X)[::-1]
