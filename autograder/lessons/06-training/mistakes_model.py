"""Wrong answers for PointerModel. Each overrides one step of a sound base class."""

from typing import Any

import torch
from torch import Tensor, nn

from qkv.mistakes import NO_GRADIENT
from qkv_grader.authoring import Mistake, wrong
from qkv_grader.authoring.torch_mistakes import (
    BIAS,
    CONSTANT_START,
    MISSING_ATTRIBUTE,
    NO_SUPER,
    UNREGISTERED,
)


class Model(nn.Module):
    head: Any

    def __init__(self, head: nn.Module, n_tokens: int, n_classes: int, d: int, d_out: int) -> None:
        super().__init__()
        self.head = head
        self.token_embedding: Any = nn.Embedding(n_tokens, d)
        self.payload_embedding = nn.Embedding(n_classes, d)
        self.readout: Any = nn.Linear(d_out, n_classes, bias=False)

    def embed(self, tokens: Tensor, payloads: Tensor) -> Tensor:
        return self.token_embedding(tokens) + self.payload_embedding(payloads)

    def read(self, output: Tensor, X: Tensor) -> Tensor:
        return self.readout(output)

    def forward(self, tokens: Tensor, payloads: Tensor) -> Any:
        X = self.embed(tokens, payloads)
        output, weights = self.head(X)
        return self.read(output, X), weights


NORMALISED_LOGITS = Mistake(
    "softmax-on-logits",
    "Your model returns probabilities, or their logarithms, in place of logits.",
    "Return the read-out's result as it is. The loss applies the softmax itself.",
)
ONE_EMBEDDING = Mistake(
    "embedding-left-out",
    "Only one of the two embeddings reaches the head.",
    "Each vector must say both which token it is and which payload it carries.",
)
WRONG_TABLE = Mistake(
    "wrong-embedding-table",
    "Tokens or payloads are looked up in the other's table.",
    "Token 3 and payload 3 are unrelated. Each kind has a table of its own.",
)
MULTIPLIED = Mistake(
    "embeddings-multiplied",
    "You multiply the two embeddings.",
    "Compare how you combine them with the formula for X.",
)
CONCATENATED = Mistake(
    "embeddings-concatenated",
    "The vectors that reach the head have twice the width `d`.",
    "Putting the two embeddings side by side does that. Compare with the formula for X.",
)
PAIR_READ = Mistake(
    "pair-into-readout",
    "You give the read-out all that the head returns, but that is a pair.",
    "Only its first part, the output, goes through the read-out.",
)
EXTRA_RESIDUAL = Mistake(
    "residual-in-pointer-model",
    "You add X to the head's output before the read-out.",
    "This small model has no residual path. The read-out sees the head's output alone.",
)
HEAD_SKIPPED = Mistake(
    "head-skipped",
    "Your logits come straight from the embeddings.",
    "The read-out must get the head's output, or no token learns anything from another.",
)
NO_READOUT = Mistake(
    "readout-skipped",
    "You return the head's output in place of the logits.",
    "Pass it through the read-out, to get one score for each class.",
)
LOGITS_ALONE = Mistake(
    "logits-without-weights",
    "Your logits are right, but the head's weights do not come with them.",
    "Return both, as a pair.",
)
WRONG_SIZE = Mistake(
    "layer-of-wrong-size",
    "One of your layers is built from the wrong size, which shows when the four sizes differ.",
    "Compare the shape of each table and of the read-out with the rules.",
)


@wrong("PointerModel", UNREGISTERED)
class HeadInAList(Model):
    def __init__(self, head: nn.Module, *sizes: int) -> None:
        super().__init__(head, *sizes)
        del self.head
        self.layers = [head]
        self.head = self.layers[0].__call__


@wrong("PointerModel", UNREGISTERED)
class PlainReadout(Model):
    def __init__(self, head: nn.Module, n_tokens: int, n_classes: int, d: int, d_out: int) -> None:
        super().__init__(head, n_tokens, n_classes, d, d_out)
        del self.readout
        self.readout = torch.randn(d_out, n_classes)

    def read(self, output: Tensor, X: Tensor) -> Tensor:
        return output @ self.readout


@wrong("PointerModel", MISSING_ATTRIBUTE)
class ReadoutMadeInForward(Model):
    def __init__(self, head: nn.Module, *sizes: int) -> None:
        super().__init__(head, *sizes)
        del self.readout
        self.n_classes = sizes[1]

    def read(self, output: Tensor, X: Tensor) -> Tensor:
        return nn.Linear(output.shape[-1], self.n_classes, bias=False)(output)


@wrong("PointerModel", NO_SUPER)
class HeadBeforeSuper(Model):
    def __init__(self, head: nn.Module, *sizes: int) -> None:
        self.head = head


@wrong("PointerModel", BIAS)
class ReadoutWithBias(Model):
    def __init__(self, head: nn.Module, n_tokens: int, n_classes: int, d: int, d_out: int) -> None:
        super().__init__(head, n_tokens, n_classes, d, d_out)
        self.readout = nn.Linear(d_out, n_classes)


@wrong("PointerModel", CONSTANT_START)
class TableOfZeros(Model):
    def __init__(self, head: nn.Module, *sizes: int) -> None:
        super().__init__(head, *sizes)
        nn.init.zeros_(self.token_embedding.weight)


@wrong("PointerModel", WRONG_SIZE)
class ReadoutFromD(Model):
    def __init__(self, head: nn.Module, n_tokens: int, n_classes: int, d: int, d_out: int) -> None:
        super().__init__(head, n_tokens, n_classes, d, d)


@wrong("PointerModel", WRONG_SIZE)
class PayloadRowsFromTokens(Model):
    def __init__(self, head: nn.Module, n_tokens: int, n_classes: int, d: int, d_out: int) -> None:
        super().__init__(head, n_tokens, n_tokens, d, d_out)


@wrong("PointerModel", NORMALISED_LOGITS)
class EndsInSoftmax(Model):
    def read(self, output: Tensor, X: Tensor) -> Tensor:
        return self.readout(output).softmax(-1)


@wrong("PointerModel", NORMALISED_LOGITS)
class EndsInLogSoftmax(Model):
    def read(self, output: Tensor, X: Tensor) -> Tensor:
        return self.readout(output).log_softmax(-1)


@wrong("PointerModel", EXTRA_RESIDUAL)
class AddsResidual(Model):
    def read(self, output: Tensor, X: Tensor) -> Tensor:
        return self.readout(X + output)


@wrong("PointerModel", HEAD_SKIPPED)
class ReadsEmbeddings(Model):
    def read(self, output: Tensor, X: Tensor) -> Tensor:
        return self.readout(X)


@wrong("PointerModel", NO_READOUT)
class ReturnsOutput(Model):
    def read(self, output: Tensor, X: Tensor) -> Tensor:
        return output


@wrong("PointerModel", LOGITS_ALONE)
class DropsWeights(Model):
    def forward(self, tokens: Tensor, payloads: Tensor) -> Tensor:
        return super().forward(tokens, payloads)[0]


@wrong("PointerModel", ONE_EMBEDDING)
class TokensOnly(Model):
    def embed(self, tokens: Tensor, payloads: Tensor) -> Tensor:
        return self.token_embedding(tokens)


@wrong("PointerModel", ONE_EMBEDDING)
class PayloadsOnly(Model):
    def embed(self, tokens: Tensor, payloads: Tensor) -> Tensor:
        return self.payload_embedding(payloads)


@wrong("PointerModel", WRONG_TABLE)
class OneTableForBoth(Model):
    def embed(self, tokens: Tensor, payloads: Tensor) -> Tensor:
        return self.token_embedding(tokens) + self.token_embedding(payloads)


@wrong("PointerModel", WRONG_TABLE)
class TablesSwapped(Model):
    def embed(self, tokens: Tensor, payloads: Tensor) -> Tensor:
        return super().embed(payloads, tokens)


@wrong("PointerModel", MULTIPLIED)
class MultipliesEmbeddings(Model):
    def embed(self, tokens: Tensor, payloads: Tensor) -> Tensor:
        return self.token_embedding(tokens) * self.payload_embedding(payloads)


@wrong("PointerModel", NO_GRADIENT)
class DetachesEmbeddings(Model):
    def embed(self, tokens: Tensor, payloads: Tensor) -> Tensor:
        return super().embed(tokens, payloads).detach()


@wrong("PointerModel", CONCATENATED)
class ConcatenatesEmbeddings(Model):
    def embed(self, tokens: Tensor, payloads: Tensor) -> Tensor:
        return torch.cat([self.token_embedding(tokens), self.payload_embedding(payloads)], -1)


@wrong("PointerModel", PAIR_READ)
class ReadsThePair(Model):
    def read(self, output: Tensor, X: Tensor) -> Tensor:
        return self.readout(self.head(X))
