"""Wrong answers for the experiment that finds which phase changes a parameter."""

from collections.abc import Callable
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor, nn
from torch.optim import Optimizer

from qkv_grader.authoring import Mistake, wrong

Names = list[list[str]]


def differs(before: Tensor, after: Tensor) -> bool:
    return not torch.equal(before, after)


def gradient(parameter: Tensor) -> Tensor:
    return torch.zeros_like(parameter) if parameter.grad is None else parameter.grad.clone()


def measure(
    model: nn.Module,
    optimizer: Optimizer,
    batch: tuple[Tensor, ...],
    take: Callable[[Tensor], Tensor] = torch.clone,
    changed: Callable[[Tensor, Tensor], Any] = differs,
    pairs: tuple[tuple[int, int], ...] = ((0, 1), (1, 2), (2, 3)),
) -> Names:
    shots = []

    def shoot() -> None:
        shots.append({name: take(p) for name, p in model.named_parameters()})

    shoot()
    loss = F.cross_entropy(model(*batch[:2])[0].mT, batch[2])
    shoot()
    loss.backward()
    shoot()
    optimizer.step()
    shoot()
    return [[n for n in shots[0] if changed(shots[a][n], shots[b][n])] for a, b in pairs]


NOTHING_FOUND = Mistake(
    "snapshot-not-copied",
    "You report no change in any phase, not even where the optimizer moves a parameter.",
    "The usual cause is a photograph that shares memory with its parameter, and so changes with "
    "it. Take a real copy, and make sure that all three phases run.",
)
STEP_MISSED = Mistake(
    "step-not-seen",
    "You find changes during forward and backward, but none during the optimizer's step.",
    "Check that the step runs between your last two photographs, with the gradients still in "
    "`.grad`. Compare entry by entry, since changes can cancel in a sum.",
)
AGAINST_START = Mistake(
    "compared-with-start",
    "A parameter that changed in one phase is listed again for the later phases.",
    "Compare each photograph with the one just before it, not with the first.",
)
WITH_TOLERANCE = Mistake(
    "change-within-tolerance",
    "You miss very small changes.",
    "`allclose`, or a threshold of your own, forgives them. Compare exactly.",
)
EVERY_ENTRY = Mistake(
    "needs-every-entry-changed",
    "You list a parameter only when all of its entries changed.",
    "A step may move just a few rows of a table. One changed entry is enough.",
)
INVERTED = Mistake(
    "lists-unchanged",
    "You list the parameters that stayed the same.",
    "`torch.equal` is True when nothing changed.",
)
WATCHES_GRADIENTS = Mistake(
    "watches-gradients",
    "You list parameters under backward because their `.grad` changed.",
    "A gradient is stored beside its parameter. Compare the parameter's own values.",
)
ASSUMED = Mistake(
    "result-assumed",
    "You report what a step usually changes, and this model behaves otherwise.",
    "Measure each of the three phases, by comparing values before and after it.",
)


@wrong("what_changes", NOTHING_FOUND)
def shares_memory(model: nn.Module, optimizer: Optimizer, *batch: Tensor) -> Names:
    return measure(model, optimizer, batch, take=Tensor.detach)


@wrong("what_changes", AGAINST_START)
def one_photograph(model: nn.Module, optimizer: Optimizer, *batch: Tensor) -> Names:
    return measure(model, optimizer, batch, pairs=((0, 1), (0, 2), (0, 3)))


@wrong("what_changes", WITH_TOLERANCE)
def uses_allclose(model: nn.Module, optimizer: Optimizer, *batch: Tensor) -> Names:
    return measure(model, optimizer, batch, changed=lambda a, b: not torch.allclose(a, b))


@wrong("what_changes", EVERY_ENTRY)
def all_for_any(model: nn.Module, optimizer: Optimizer, *batch: Tensor) -> Names:
    return measure(model, optimizer, batch, changed=lambda a, b: (a != b).all())


@wrong("what_changes", INVERTED)
def forgets_not(model: nn.Module, optimizer: Optimizer, *batch: Tensor) -> Names:
    return measure(model, optimizer, batch, changed=torch.equal)


@wrong("what_changes", WATCHES_GRADIENTS)
def gradients_only(model: nn.Module, optimizer: Optimizer, *batch: Tensor) -> Names:
    return measure(model, optimizer, batch, take=gradient)


@wrong("what_changes", WATCHES_GRADIENTS)
def values_and_gradients(model: nn.Module, optimizer: Optimizer, *batch: Tensor) -> Names:
    return measure(model, optimizer, batch, take=lambda p: torch.stack([p, gradient(p)]))


@wrong("what_changes", ASSUMED)
def knows_the_answer(model: nn.Module, optimizer: Optimizer, *batch: Tensor) -> Names:
    return [[], [], [name for name, _ in model.named_parameters()]]


@wrong("what_changes", ASSUMED)
def trusts_requires_grad(model: nn.Module, optimizer: Optimizer, *batch: Tensor) -> Names:
    return [[], [], [name for name, p in model.named_parameters() if p.requires_grad]]


@wrong("what_changes", ASSUMED)
def measures_only_the_step(model: nn.Module, optimizer: Optimizer, *batch: Tensor) -> Names:
    return [[], [], measure(model, optimizer, batch)[2]]


@wrong("what_changes", STEP_MISSED)
def last_photograph_too_early(model: nn.Module, optimizer: Optimizer, *batch: Tensor) -> Names:
    return measure(model, optimizer, batch, pairs=((0, 1), (1, 2), (2, 2)))
