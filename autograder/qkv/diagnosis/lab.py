"""Running an answer again, as it stands or with some of its faults put right."""

import contextlib
import functools
import math
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, Self

import numpy as np

from qkv.diagnosis.slips import conformed
from qkv.diagnosis.steps import step_called
from qkv.diagnosis.trials import Trial
from qkv.running.calls import Call, Outcome
from qkv.running.experiments import Experiment, run_experiment
from qkv.running.forms import Form
from qkv.running.own_code import OwnCode, read_here
from qkv.running.tracing import Rewrite
from qkv.running.values import TensorData, arrays_in

PATIENCE_SECONDS = 4


class Graft(NamedTuple):
    """On this visit to this site, a step's value takes the place of the answer's own."""

    site: int
    visit: int
    name: str
    # Where the step has several right values.
    choice: int = 0
    # The answer's own is only off by a factor. Undoing that keeps whatever else it holds.
    by_factor: bool = False
    # The step before it. Where that goes wrong too, the graft is left out and so hides nothing.
    follows: str = ""


@dataclass(frozen=True)
class Variant:
    form: Form = field(default_factory=Form)
    rewrites: tuple[Rewrite, ...] = ()
    grafts: tuple[Graft, ...] = ()

    def plus(self, rewrites: Sequence[Rewrite] = (), grafts: Sequence[Graft] = ()) -> "Variant":
        return Variant(self.form, (*self.rewrites, *rewrites), (*self.grafts, *grafts))


class OutOfTime(Exception):
    """The answer is too slow for so many calls."""


class Lab:
    def __init__(self, code: OwnCode, run: Callable[[Call, Experiment], Outcome]) -> None:
        self.code, self.run = code, run
        self._done: dict[tuple[Call, Variant, bool], Trial] = {}
        self._seconds_left = math.inf

    @classmethod
    def here(cls, answer: Callable[..., Any]) -> Self:
        """For an answer in this very process."""
        return cls(read_here(answer), functools.partial(run_experiment, answer))

    @contextlib.contextmanager
    def for_a_while(self) -> Iterator[None]:
        """For what bears on no mark. It counts CPU time, so that a busy machine changes nothing."""
        self._seconds_left = PATIENCE_SECONDS
        try:
            yield
        finally:
            self._seconds_left = math.inf

    def trial(self, like: Trial, variant: Variant, noting: bool = False) -> Trial:
        """The same call again."""
        key = (like.case, variant, noting)
        if key not in self._done:
            got = self.outcome(like, variant, noting or bool(variant.grafts))
            trial = replace(like, got=got, counts=True)
            apt = tuple(one for one in variant.grafts if _has_its_step_before(trial, one, variant))
            is_whole = apt == variant.grafts
            self._done[key] = (
                trial if is_whole else self.trial(like, replace(variant, grafts=apt), True)
            )
        known = self._done[key]
        return known if known.rule == like.rule else replace(known, rule=like.rule)

    def trials(self, before: Sequence[Trial], variant: Variant) -> Sequence[Trial]:
        """The same calls again, but for those that the change itself may have made wrong."""
        if variant == Variant():
            return before
        return [self._unless_spoilt(trial, variant) for trial in before]

    def spares(self, trials: Sequence[Trial], variant: Variant, but_for_nan: bool = False) -> bool:
        """Whether each trial that is right stays so."""
        right = (one for one in trials if one.right and one.counts)
        kept = (one for one in right if not (variant.grafts and one.is_on_gradients))
        after = (self.trial(trial, variant) for trial in kept)
        return all(trial.right or (but_for_nan and trial.has_nan) for trial in after)

    def _unless_spoilt(self, before: Trial, variant: Variant) -> Trial:
        # A value that is put in has no gradient, and a mend may take away a guard against NaN.
        if before.counts and not (variant.grafts and before.is_on_gradients):
            after = self.trial(before, variant)
            was_finite = not before.has_nan and (variant.grafts or not before.got.error)
            is_new_error = after.got.error and not before.got.error and not before.has_nan
            if not (is_new_error or (was_finite and after.has_nan)):
                return after
        return replace(before, got=before.expected, counts=False)

    def outcome(self, like: Trial, variant: Variant, noting: bool, twice: bool = False) -> Outcome:
        values = {name: right for step in like.steps for name, right in step.values.items()}
        replaced = tuple(
            ((one.site, one.visit), (_as_argument(values[one.name], one, like.case), one.by_factor))
            for one in variant.grafts
            if one.name in values
        )
        experiment = Experiment(
            variant.form, self.code.starts, variant.rewrites, replaced, noting, twice
        )
        if self._seconds_left < 0:
            raise OutOfTime
        started = time.thread_time()
        got = self.run(like.case, experiment)
        self._seconds_left -= time.thread_time() - started
        # These numbers come from the answer's process, where they could be made to carry an input.
        sites, lines = range(len(self.code.nodes)), self.code.answers_lines
        noted = tuple(one for one in got.noted if one.site in sites and one.line in lines)
        value = conformed(got.value, like.expected.value, variant.form)
        return replace(got, value=value, noted=noted)


def _has_its_step_before(trial: Trial, graft: Graft, variant: Variant) -> bool:
    step = step_called(graft.follows, trial.steps)
    return not step or {*trial.sightings.missing(step)} <= {one.name for one in variant.grafts}


def _as_argument(choices: list[np.ndarray], graft: Graft, case: Call) -> np.ndarray:
    """A tensor where the exercise is given tensors."""
    in_torch = any(isinstance(one, TensorData) for one in arrays_in([case.args, case.kwargs]))
    value = choices[graft.choice % len(choices)]
    return np.array(value, order="C").view(TensorData if in_torch else np.ndarray)
