"""A call of an answer that is watched or changed, to find out what is wrong with it."""

import contextlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from qkv.running.calls import Call, Noted, Outcome, observe, perform
from qkv.running.forms import Form, adapted
from qkv.running.own_code import Start
from qkv.running.tracing import Rewrite, traced


@dataclass(frozen=True, eq=False)
class Experiment:
    form: Form
    # The functions to which the rest applies.
    starts: tuple[Start, ...] = ()
    rewrites: tuple[Rewrite, ...] = ()
    # The items of `Replacements`.
    replaced: tuple[tuple[tuple[int, int], tuple[np.ndarray, bool]], ...] = ()
    notes_values: bool = False
    # The call is made twice, and the second counts.
    twice: bool = False

    def to_plain(self) -> dict[str, Any]:
        return {**vars(self), "form": vars(self.form)}

    @classmethod
    def from_plain(cls, data: dict[str, Any]) -> "Experiment":
        return cls(**{**data, "form": Form(**data["form"])})


def conduct(
    answer: Callable[..., Any], case: Call, experiment: Experiment, shortcuts: Sequence[str] = ()
) -> dict:
    """As `perform`. The reply is plain data, for `read_reply`."""
    callee = adapted(answer, experiment.form)
    replaced = dict(experiment.replaced)
    changes = experiment.starts, experiment.rewrites, replaced, experiment.notes_values
    for _ in range(1 + experiment.twice):
        with contextlib.ExitStack() as stack:
            try:
                noted = (
                    stack.enter_context(traced(answer, *changes)).noted if any(changes[1:]) else []
                )
            except (SyntaxError, RecursionError):
                return perform(_cannot_be_changed, case) | {"noted": []}
            reply = perform(callee, case, shortcuts) | {"noted": noted}
    return reply


def read_reply(case: Call, reply: dict) -> Outcome:
    noted = tuple(
        Noted(int(site), int(visit), int(line), np.asarray(value))
        for site, visit, line, value in reply["noted"]
        if isinstance(value, float | np.ndarray)
    )
    return replace(observe(case, reply), noted=noted)


def run_experiment(
    answer: Callable[..., Any], case: Call, experiment: Experiment, shortcuts: Sequence[str] = ()
) -> Outcome:
    return read_reply(case, conduct(answer, case, experiment, shortcuts))


def _cannot_be_changed(*args: Any, **kwargs: Any) -> None:
    raise SyntaxError("the changed code does not compile")
