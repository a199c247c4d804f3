"""Wrong answers to `what_changes`."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn
from torch.optim import Optimizer

from qkv_grader.authoring import edits_of


def what_changes(
    model: nn.Module, optimizer: Optimizer, tokens: Tensor, payloads: Tensor, targets: Tensor
) -> tuple[list[str], list[str], list[str]]:
    at_start = photograph(model)
    logits, _ = model(tokens, payloads)
    loss = F.cross_entropy(logits.mT, targets)
    after_forward = photograph(model)
    loss.backward()
    after_backward = photograph(model)
    optimizer.step()
    after_step = photograph(model)
    by_forward = changed(at_start, after_forward)
    by_backward = changed(after_forward, after_backward)
    by_step = changed(after_backward, after_step)
    return by_forward, by_backward, by_step


def photograph(model: nn.Module) -> dict[str, Tensor]:
    return {name: p.detach().clone() for name, p in model.named_parameters()}


def changed(before: dict[str, Tensor], after: dict[str, Tensor]) -> list[str]:
    return [name for name in before if not torch.equal(before[name], after[name])]


def gradient(p: Tensor) -> Tensor:
    return torch.zeros_like(p) if p.grad is None else p.grad


experiment = edits_of(what_changes)

experiment.wrong(
    "snapshot-not-copied",
    "You report no change in any phase, not even where the optimizer moves a parameter.",
    "The usual cause is a photograph that shares memory with its parameter, and so changes "
    "with it. Take a real copy, and make sure that all three phases run.",
    memory_shared={".clone()": ""},
)
experiment.wrong(
    "step-not-seen",
    "You miss the changes that the optimizer's step makes.",
    "Check that the step runs between your last two photographs, with the gradients still in "
    "`.grad`, and that you compare entry by entry.",
    last_photograph_too_early={"after_step = photograph(model)": "after_step = after_backward"},
)
experiment.wrong(
    "compared-with-start",
    "A parameter that changed in one phase is listed again for the later phases.",
    "Compare each photograph with the one just before it, not with the first.",
    one_photograph={
        "changed(after_forward": "changed(at_start",
        "changed(after_backward": "changed(at_start",
    },
)
experiment.wrong(
    "change-within-tolerance",
    "You miss very small changes.",
    "Any tolerance forgives them. Compare exactly.",
    by_allclose={"torch.equal": "torch.allclose"},
)
experiment.wrong(
    "needs-every-entry-changed",
    "You list a parameter only when all of its entries changed.",
    "A step may move just a few rows of a table. One changed entry is enough.",
    all_for_any={
        "not torch.equal(before[name], after[name])": "(before[name] != after[name]).all()"
    },
)
experiment.wrong(
    "lists-unchanged",
    "You list the parameters that stayed the same.",
    "Check the direction of your test: a name belongs in a list when its two photographs differ.",
    without_not={"not torch.equal": "torch.equal"},
)
experiment.wrong(
    "watches-gradients",
    "You list parameters under backward because their `.grad` changed.",
    "A gradient is stored beside its parameter. Compare the parameter's own values.",
    gradients_only={"p.detach()": "gradient(p)"},
    values_and_gradients={"p.detach()": "torch.stack([p, gradient(p)])"},
)
RESULT = "by_forward, by_backward, by_step"
experiment.wrong(
    "result-assumed",
    "At least one of your lists says what usually changes, not what changed in this model.",
    "Measure each of the three phases, by comparing values before and after it.",
    every_name_under_step={RESULT: "[], [], list(at_start)"},
    requires_grad_trusted={
        RESULT: "[], [], [name for name, p in model.named_parameters() if p.requires_grad]"
    },
    only_step_measured={RESULT: "[], [], by_step"},
)
