"""Wrong answers for the training step and the residual update."""

from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor, nn
from torch.optim import Optimizer

from qkv.mistakes import EXTRA_RESULT, NO_GRADIENT
from qkv_grader.authoring import Mistake, wrong


def flat(model: nn.Module, tokens: Tensor, payloads: Tensor, targets: Tensor) -> list[Tensor]:
    return [model(tokens, payloads)[0].flatten(0, 1), targets.flatten()]


def loss_of(model: nn.Module, *batch: Tensor) -> Tensor:
    logits, targets = flat(model, *batch)
    return F.cross_entropy(logits, targets)


def descend(optimizer: Optimizer, loss: Tensor) -> float:
    optimizer.zero_grad()
    loss.backward()
    optimizer.step()
    return loss.item()


NO_ZERO_GRAD = Mistake(
    "no-zero-grad",
    "Your first step is right, but each later one also uses the gradients of the steps before.",
    "Backward adds to `.grad`, and the optimizer's step does not clear it. A call needs its "
    "brackets, too.",
)
DOUBLE_SOFTMAX = Mistake(
    "softmax-before-cross-entropy",
    "Softmax is applied twice: once by you, and again inside the cross-entropy.",
    "`F.cross_entropy` takes raw logits.",
)
NO_UPDATE = Mistake(
    "no-update",
    "Your loss is right, but the call does not move the parameters by this batch's gradient.",
    "Backward must come before the optimizer's step, and nothing may clear `.grad` between the "
    "two. Check that both are really called, with brackets.",
)
SUMMED = Mistake(
    "loss-not-averaged",
    "Your loss is a sum over at least one axis, so it grows with the amount of data.",
    "The formula is a mean over all B·n tokens.",
)
CLASS_AXIS = Mistake(
    "classes-on-wrong-axis",
    "The cross-entropy takes your token axis for the classes.",
    "It expects the classes on axis 1. Merge the batch and token axes first.",
)
CLASSES_RESHAPED = Mistake(
    "logits-reshaped-not-transposed",
    "You bring the classes to axis 1 by a reshape, which mixes the logits of different tokens.",
    "A reshape can merge neighbouring axes. It cannot swap two.",
)
EIGHT_CLASSES = Mistake(
    "fixed-class-count",
    "Your step assumes 8 classes.",
    "Take their number from the last axis of the logits.",
)
NO_LOG = Mistake(
    "loss-without-log-softmax",
    "Your loss picks the right class's entry, but not from log-probabilities.",
    "The formula has both a softmax and a logarithm. `F.nll_loss` applies neither.",
)
LOG_OF_ZERO = Mistake(
    "log-of-softmax",
    "Your loss is right for small logits, and infinite, NaN or capped for large ones.",
    "A tiny probability rounds to 0 before the logarithm sees it. Use a call that does both "
    "steps at once.",
)
LOSS_AFTER = Mistake(
    "loss-after-step",
    "Your update is right, but the loss that you return is from after it.",
    "Return the one that you differentiated. One forward pass is enough.",
)
NO_LOSS = Mistake(
    "loss-not-returned",
    "Your update is right, but the function returns None.",
    "Return the loss, so that the caller can draw the learning curve.",
)
LOSS_METHOD = Mistake(
    "loss-item-not-called",
    "Your update is right, but you return a method in place of a number.",
    "A call needs its brackets.",
)
OWN_UPDATE = Mistake(
    "optimizer-bypassed",
    "You take a plain SGD step, whatever optimizer is passed in.",
    "Adam and others have their own rule. Let the given optimizer move the parameters.",
)
WRONG_TARGETS = Mistake(
    "payloads-as-targets",
    "Your loss compares the logits with the payloads.",
    "That rewards a token for repeating its own payload. Use the targets.",
)
LAST_TOKEN = Mistake(
    "loss-on-last-token",
    "Your loss counts only the last token of each sequence.",
    "Every token has a target, and all of them count equally.",
)
PAIR_AS_LOGITS = Mistake(
    "pair-used-as-logits",
    "You treat what the model returns as a tensor, but it is a pair.",
    "The logits are its first part.",
)


@wrong("train_step", NO_ZERO_GRAD)
def never_clears(model: nn.Module, optimizer: Optimizer, *batch: Tensor) -> float:
    loss = loss_of(model, *batch)
    loss.backward()
    optimizer.step()
    return loss.item()


@wrong("train_step", DOUBLE_SOFTMAX)
def softmax_first(model: nn.Module, optimizer: Optimizer, *batch: Tensor) -> float:
    logits, targets = flat(model, *batch)
    return descend(optimizer, F.cross_entropy(logits.softmax(-1), targets))


@wrong("train_step", NO_UPDATE)
def clears_before_stepping(model: nn.Module, optimizer: Optimizer, *batch: Tensor) -> float:
    loss = loss_of(model, *batch)
    loss.backward()
    optimizer.zero_grad()
    optimizer.step()
    return loss.item()


@wrong("train_step", NO_UPDATE)
def steps_first(model: nn.Module, optimizer: Optimizer, *batch: Tensor) -> float:
    loss = loss_of(model, *batch)
    optimizer.step()
    optimizer.zero_grad()
    loss.backward()
    return loss.item()


@wrong("train_step", SUMMED)
def sums_everything(model: nn.Module, optimizer: Optimizer, *batch: Tensor) -> float:
    return descend(optimizer, loss_of(model, *batch) * batch[0].numel())


@wrong("train_step", SUMMED)
def sums_over_tokens(model: nn.Module, optimizer: Optimizer, *batch: Tensor) -> float:
    return descend(optimizer, loss_of(model, *batch) * batch[0].shape[1])


@wrong("train_step", SUMMED)
def sums_over_sequences(model: nn.Module, optimizer: Optimizer, *batch: Tensor) -> float:
    return descend(optimizer, loss_of(model, *batch) * len(batch[0]))


@wrong("train_step", CLASS_AXIS)
def not_flattened(model: nn.Module, optimizer: Optimizer, *batch: Tensor) -> float:
    return descend(optimizer, F.cross_entropy(model(*batch[:2])[0], batch[2]))


@wrong("train_step", NO_LOG)
def nll_of_logits(model: nn.Module, optimizer: Optimizer, *batch: Tensor) -> float:
    logits, targets = flat(model, *batch)
    return descend(optimizer, F.nll_loss(logits, targets))


@wrong("train_step", NO_LOG)
def nll_of_probabilities(model: nn.Module, optimizer: Optimizer, *batch: Tensor) -> float:
    logits, targets = flat(model, *batch)
    return descend(optimizer, F.nll_loss(logits.softmax(-1), targets))


@wrong("train_step", LOG_OF_ZERO)
def log_after_softmax(model: nn.Module, optimizer: Optimizer, *batch: Tensor) -> float:
    logits, targets = flat(model, *batch)
    return descend(optimizer, F.nll_loss(logits.softmax(-1).log(), targets))


@wrong("train_step", LOG_OF_ZERO)
def log_of_picked(model: nn.Module, optimizer: Optimizer, *batch: Tensor) -> float:
    logits, targets = flat(model, *batch)
    return descend(optimizer, -logits.softmax(-1).gather(1, targets[:, None]).log().mean())


@wrong("train_step", LOSS_AFTER)
def evaluates_again(model: nn.Module, optimizer: Optimizer, *batch: Tensor) -> float:
    descend(optimizer, loss_of(model, *batch))
    return loss_of(model, *batch).item()


@wrong("train_step", NO_LOSS)
def returns_nothing(model: nn.Module, optimizer: Optimizer, *batch: Tensor) -> None:
    descend(optimizer, loss_of(model, *batch))


@wrong("train_step", OWN_UPDATE)
def always_sgd(model: nn.Module, optimizer: Optimizer, *batch: Tensor) -> float:
    own = torch.optim.SGD(model.parameters(), optimizer.param_groups[0]["lr"])
    return descend(own, loss_of(model, *batch))


@wrong("train_step", WRONG_TARGETS)
def learns_the_payloads(model: nn.Module, optimizer: Optimizer, *batch: Tensor) -> float:
    return descend(optimizer, loss_of(model, *batch[:2], batch[1]))


@wrong("train_step", LAST_TOKEN)
def last_token_only(model: nn.Module, optimizer: Optimizer, *batch: Tensor) -> float:
    return descend(optimizer, F.cross_entropy(model(*batch[:2])[0][:, -1], batch[2][:, -1]))


@wrong("train_step", PAIR_AS_LOGITS)
def reshapes_pair(model: nn.Module, optimizer: Optimizer, *batch: Tensor) -> Tensor:
    return model(*batch[:2]).reshape(batch[2].numel(), -1)


@wrong("train_step", PAIR_AS_LOGITS)
def views_pair(model: nn.Module, optimizer: Optimizer, *batch: Tensor) -> Tensor:
    return model(*batch[:2]).view(batch[2].numel(), -1)


@wrong("train_step", PAIR_AS_LOGITS)
def flattens_pair(model: nn.Module, optimizer: Optimizer, *batch: Tensor) -> Tensor:
    return model(*batch[:2]).flatten(0, 1)


@wrong("train_step", CLASSES_RESHAPED)
def reshapes_to_swap(model: nn.Module, optimizer: Optimizer, *batch: Tensor) -> float:
    B, n = batch[2].shape
    return descend(optimizer, F.cross_entropy(model(*batch[:2])[0].reshape(B, -1, n), batch[2]))


@wrong("train_step", EIGHT_CLASSES)
def rows_of_eight(model: nn.Module, optimizer: Optimizer, *batch: Tensor) -> float:
    logits, targets = flat(model, *batch)
    return descend(optimizer, F.cross_entropy(logits.reshape(-1, 8), targets))


@wrong("train_step", LOSS_METHOD)
def item_without_brackets(model: nn.Module, optimizer: Optimizer, *batch: Tensor) -> Any:
    loss = loss_of(model, *batch)
    descend(optimizer, loss)
    return loss.item


IN_PLACE = Mistake(
    "in-place-residual",
    "You add into a tensor that the head has already read, so backward no longer has its input.",
    "`+=` and `add_` overwrite. Make a new tensor for the sum.",
)
NO_RESIDUAL = Mistake(
    "no-residual",
    "You return the head's contribution alone, so it replaces X.",
    "On the residual path, what came in is kept and the contribution is added to it.",
)
NO_W_O = Mistake(
    "residual-without-w-o",
    "You add the head's output to X without passing it through `W_o`.",
    "The output has width `d_v` and lives in the head's own space. `W_o` brings it back.",
)
W_O_ON_SUM = Mistake(
    "w-o-after-the-sum",
    "X goes through `W_o` as well.",
    "Only the head's output is projected. X reaches the sum untouched.",
)
W_O_TRANSPOSED = Mistake(
    "residual-w-o-transposed",
    "You multiply by the transpose of `W_o`.",
    "`W_o` is already `(d_v, d)`, the way that this course writes every projection.",
)
PAIR_AS_OUTPUT = Mistake(
    "pair-used-as-output",
    "You multiply what the head returns by `W_o`, but it is a pair.",
    "The head's output is its first part.",
)
CUT_PATH = Mistake(
    "residual-path-detached",
    "The values are right, but X gets its gradient along only one of the two paths.",
    "Look for `.detach()` or `.data`. Leaving X unchanged needs neither.",
)


@wrong("residual_update", IN_PLACE)
def plus_equals(X: Tensor, head: nn.Module, W_o: Tensor) -> Tensor:
    X += head(X)[0] @ W_o
    return X


@wrong("residual_update", IN_PLACE)
def plus_equals_on_a_clone(X: Tensor, head: nn.Module, W_o: Tensor) -> Tensor:
    return plus_equals(X.clone(), head, W_o)


@wrong("residual_update", NO_RESIDUAL)
def replaces(X: Tensor, head: nn.Module, W_o: Tensor) -> Tensor:
    return head(X)[0] @ W_o


@wrong("residual_update", NO_W_O)
def adds_raw_output(X: Tensor, head: nn.Module, W_o: Tensor) -> Tensor:
    return X + head(X)[0]


@wrong("residual_update", W_O_ON_SUM)
def projects_the_sum(X: Tensor, head: nn.Module, W_o: Tensor) -> Tensor:
    return (X + head(X)[0]) @ W_o


@wrong("residual_update", W_O_TRANSPOSED)
def transposes(X: Tensor, head: nn.Module, W_o: Tensor) -> Tensor:
    return X + head(X)[0] @ W_o.T


@wrong("residual_update", CUT_PATH)
def detaches_the_skip(X: Tensor, head: nn.Module, W_o: Tensor) -> Tensor:
    return X.detach() + head(X)[0] @ W_o


@wrong("residual_update", CUT_PATH)
def detaches_the_heads_input(X: Tensor, head: nn.Module, W_o: Tensor) -> Tensor:
    return X + head(X.detach())[0] @ W_o


@wrong("residual_update", NO_GRADIENT)
def detaches_everything(X: Tensor, head: nn.Module, W_o: Tensor) -> Tensor:
    return (X + head(X)[0] @ W_o).detach()


@wrong("residual_update", PAIR_AS_OUTPUT)
def multiplies_the_pair(X: Tensor, head: nn.Module, W_o: Tensor) -> Tensor:
    return X + head(X) @ W_o


@wrong("residual_update", EXTRA_RESULT)
def returns_the_weights_too(X: Tensor, head: nn.Module, W_o: Tensor) -> tuple[Tensor, Tensor]:
    output, weights = head(X)
    return X + output @ W_o, weights
