"""Wrong answers to `train_step`."""

import torch  # noqa: F401
import torch.nn.functional as F
from torch import Tensor, nn
from torch.optim import Optimizer

from qkv_grader.authoring import edits_of


def train_step(
    model: nn.Module, optimizer: Optimizer, tokens: Tensor, payloads: Tensor, targets: Tensor
) -> float:
    B, n = tokens.shape
    logits = model(tokens, payloads)[0]  # (B, n, n_classes)
    rows = logits.flatten(0, 1)
    labels = targets.flatten()
    loss = F.cross_entropy(rows, labels)
    optimizer.zero_grad()
    loss.backward()
    optimizer.step()
    return loss.item()


step = edits_of(train_step)

LOSS = "F.cross_entropy(rows, labels)"
step.wrong(
    "pair-used-as-logits",
    "You treat what the model returns as a tensor, but it is a pair.",
    "The logits are its first part.",
    pair_flattened={"[0]": ""},
    pair_reshaped={"[0]": "", "flatten(0, 1)": "reshape(B * n, -1)"},
    pair_viewed={"[0]": "", "flatten(0, 1)": "view(B * n, -1)"},
)
step.wrong(
    "classes-on-wrong-axis",
    "The cross-entropy takes your token axis for the classes.",
    "It expects the classes on axis 1. Merge the batch and token axes first.",
    not_flattened={LOSS: "F.cross_entropy(logits, targets)"},
)
step.wrong(
    "logits-reshaped-not-transposed",
    "You bring the classes to axis 1 without swapping axes, which mixes different tokens' logits.",
    "Changing the shape can merge neighbouring axes. It cannot swap two.",
    reshaped_to_swap={LOSS: "F.cross_entropy(logits.reshape(B, -1, n), targets)"},
)
step.wrong(
    "fixed-class-count",
    "Your step assumes 8 classes.",
    "Take their number from the last axis of the logits.",
    rows_of_eight={"flatten(0, 1)": "reshape(-1, 8)"},
)
step.wrong(
    "payloads-as-targets",
    "Your loss compares the logits with the payloads.",
    "That rewards a token for repeating its own payload. Use the targets.",
    payloads_learnt={"targets.flatten()": "payloads.flatten()"},
)
step.wrong(
    "loss-on-last-token",
    "Your loss counts only the last token of each sequence.",
    "Every token has a target, and all of them count equally.",
    last_token_only={LOSS: "F.cross_entropy(logits[:, -1], targets[:, -1])"},
)
step.wrong(
    "softmax-before-cross-entropy",
    "Softmax is applied twice: once by you, and again inside the cross-entropy.",
    "The cross-entropy takes raw logits.",
    softmax_first={LOSS: "F.cross_entropy(rows.softmax(-1), labels)"},
)
step.wrong(
    "loss-without-log-softmax",
    "Your loss is not taken from log-probabilities.",
    "The formula has both a softmax and a logarithm. Check that the logits pass through each of "
    "them once.",
    nll_of_logits={LOSS: "F.nll_loss(rows, labels)"},
    nll_of_probabilities={LOSS: "F.nll_loss(rows.softmax(-1), labels)"},
)
step.wrong(
    "log-of-softmax",
    "For large logits your loss is infinite, NaN or capped.",
    "A tiny probability rounds to 0 before the logarithm sees it. Use a call that does both "
    "steps at once.",
    log_after_softmax={LOSS: "F.nll_loss(rows.softmax(-1).log(), labels)"},
    log_of_picked={LOSS: "-rows.softmax(-1).gather(1, labels[:, None]).log().mean()"},
)
step.wrong(
    "loss-not-averaged",
    "Your loss is a sum over at least one axis, so it grows with the amount of data.",
    "The formula is a mean over all B·n tokens.",
    summed_over_everything={LOSS: f"{LOSS} * B * n"},
    summed_over_tokens={LOSS: f"{LOSS} * n"},
    summed_over_sequences={LOSS: f"{LOSS} * B"},
)
step.wrong(
    "no-zero-grad",
    "Each step also uses the gradients of the steps before it.",
    "Backward adds to `.grad`, and the optimizer's step does not clear it. Check that something "
    "really does, on every call.",
    never_cleared={"optimizer.zero_grad()": ""},
)
step.wrong(
    "no-update",
    "Your step does not move the parameters by this batch's gradient.",
    "Backward must come before the optimizer's step, and nothing may clear `.grad` between the "
    "two. Check that both are really called, with brackets.",
    cleared_before_stepping={
        "optimizer.zero_grad()": "loss.backward()",
        "loss.backward()": "optimizer.zero_grad()",
    },
    stepped_first={
        "optimizer.zero_grad()": "optimizer.step()\noptimizer.zero_grad()",
        "optimizer.step()": "",
    },
)
step.wrong(
    "optimizer-bypassed",
    "You take a plain SGD step, whatever optimizer is passed in.",
    "Adam and others have their own rule. Let the given optimizer move the parameters.",
    always_sgd={
        "optimizer.step()": "torch.optim.SGD(model.parameters(), optimizer.defaults['lr']).step()"
    },
)
step.wrong(
    "loss-after-step",
    "The loss that you return is from after the update.",
    "Return the one that you differentiated. One forward pass is enough.",
    evaluated_again={
        "loss.item()": "F.cross_entropy(model(tokens, payloads)[0].mT, targets).item()"
    },
)
step.wrong(
    "loss-not-returned",
    "Your function returns None.",
    "Return the loss, so that the caller can draw the learning curve.",
    nothing_returned={"return loss.item()": ""},
)
step.wrong(
    "loss-item-not-called",
    "You return a method in place of a number.",
    "A call needs its brackets.",
    item_without_brackets={"loss.item()": "loss.item"},
)
