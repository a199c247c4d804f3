"""One call of an answer beside the reference's, and how far its likeness to a wrong one goes."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from qkv.diagnosis.compare import agrees, difference, has_form
from qkv.diagnosis.steps import Sightings, Step
from qkv.mistakes import Mistake
from qkv.running.calls import Call, Failure, Outcome
from qkv.running.values import arrays_in

# A typo raises these too, so sharing one with a wrong solution shows nothing.
TYPO_ERRORS = {"NameError", "UnboundLocalError", "NotImplementedError"}

Suspect = tuple[Mistake, Sequence[Outcome]]


@dataclass(frozen=True, eq=False)
class Trial:
    """One call under one rule, with the reference's outcome and the student's."""

    rule: str
    case: Call
    expected: Outcome
    got: Outcome
    steps: Sequence[Step] = ()
    # False where a change to the answer has spoilt the trial. It then passes, and proves nothing.
    counts: bool = True

    @cached_property
    def right(self) -> bool:
        return agrees(self.got, self.expected, self.case)

    @cached_property
    def right_parts(self) -> int:
        got, expected = parts_of(self.got.value), parts_of(self.expected.value)
        pairs = zip(got, expected, strict=True) if len(got) == len(expected) else ()
        return sum(difference(part, wanted, self.case) is None for part, wanted in pairs)

    @cached_property
    def sightings(self) -> Sightings:
        return Sightings(self.steps, self.got.noted, self.case)

    @cached_property
    def is_particular(self) -> bool:
        """Whether the wrong value is too particular to share by chance, as 0 or NaN could be."""
        if self.got.error or self.right:
            return False
        got, expected = parts_of(self.got.value), parts_of(self.expected.value)
        if len(got) == len(expected):
            pairs = zip(got, expected, strict=True)
            got = [part for part, wanted in pairs if difference(part, wanted, self.case)]
        arrays = [np.asarray(part) for part in got if isinstance(part, float)] + arrays_in(got)
        floats = [a for a in arrays if a.dtype.kind == "f" and np.isfinite(a).all()]
        fractions = any((np.abs(a - np.round(a)) > 1e-3).any() for a in floats)
        counts = any(type(part) is int and abs(part) > 1000 for part in got)
        whole = [a for a in (*arrays, *floats) if a.dtype.kind in "if" and np.isfinite(a).all()]
        return fractions or counts or any(len(np.unique(a)) > 3 for a in whole)

    def is_like(self, other: Outcome) -> bool:
        """Any two exceptions are alike."""
        if other not in self._likeness:
            if self.got.error or other.error:
                self._likeness[other] = bool(self.got.error and other.error)
            else:
                self._likeness[other] = difference(self.got.value, other.value, self.case) is None
        return self._likeness[other]

    def has_a_form_unlike(self, other: Outcome) -> bool:
        """Whether the result has the right form, and the other has not."""
        mine, its = (has_form(one.value, self.expected.value) for one in (self.got, other))
        return mine and not its and not other.error

    def is_as(self, other: Outcome) -> bool:
        return self.got.error == other.error and self.is_like(other)

    @property
    def is_on_gradients(self) -> bool:
        return isinstance(self.expected.value, dict) and "gradients" in self.expected.value

    @property
    def lacks_a_gradient(self) -> bool:
        gradients = self.got.value.get("gradients") if isinstance(self.got.value, dict) else None
        return isinstance(gradients, list) and any(one is None for one in gradients)

    @property
    def has_steps(self) -> bool:
        """The steps are of values, and say nothing of gradients."""
        return bool(self.steps) and not self.is_on_gradients

    @property
    def is_blank(self) -> bool:
        floats = [array for array in arrays_in(self.got.value) if array.dtype.kind == "f"]
        return bool(floats) and not any(np.nan_to_num(array).any() for array in floats)

    @property
    def has_nan(self) -> bool:
        return has_nan(self.got.value) and not has_nan(self.expected.value)

    def tells_of(self, other: Outcome) -> bool:
        """Whether failing this trial as the other does is evidence of the same cause."""
        got, known = self.got.error, other.error
        if got is None or known is None:
            return self.is_like(other)
        if got.kind in TYPO_ERRORS or got.kind != known.kind:
            return False
        return _wording(got) == _wording(known)

    @cached_property
    def _likeness(self) -> dict[Outcome, bool]:
        return {}


@dataclass(frozen=True)
class Evidence:
    """What an answer did. Its own words and values are shown for `shown` trials only."""

    name: str
    parameters: Sequence[str]
    shown: Sequence[Trial]
    hidden: Sequence[Trial] = ()
    # Rules that broke, in order. A hidden test can break one with a plain assert.
    broken: Sequence[str] = ()
    # By rule: what to name when it is the first to break and nothing more exact is known.
    causes: Mapping[str, Mistake] = field(default_factory=dict)
    # All of them, held or broken.
    rules: Sequence[str] = ()
    # The answer ran beside a solution, so nothing that it said is shown at all.
    quiet: bool = False

    @property
    def trials(self) -> list[Trial]:
        return [*self.shown, *self.hidden]

    @property
    def fits_only_examples(self) -> bool:
        if not self.shown or not all(trial.right for trial in self.shown):
            return False
        ordinary = [trial for trial in self.hidden if trial.rule == self.shown[0].rule]
        return len(ordinary) > 1 and not any(trial.right for trial in ordinary)


def has_nan(value: Any) -> bool:
    floats = [np.asarray(value)] if isinstance(value, float) else arrays_in(value)
    return any(np.isnan(array).any() for array in floats)


def parts_of(value: Any) -> list[Any]:
    if isinstance(value, dict):
        return list(value.values())
    return list(value) if isinstance(value, list | tuple) else [value]


def broken_rules(trials: Sequence[Trial]) -> list[str]:
    return list(dict.fromkeys(trial.rule for trial in trials if not trial.right))


def wrong_under(rule: str, trials: Sequence[Trial]) -> list[Trial]:
    return [trial for trial in trials if trial.rule == rule and not trial.right]


def wrong_under_first_rule(trials: Sequence[Trial]) -> list[Trial]:
    """The first that breaks."""
    return wrong_under(next(iter(broken_rules(trials)), ""), trials)


def raised_under(rule: str, trials: Sequence[Trial]) -> Failure | None:
    """On the first call that breaks it."""
    return next((trial.got.error for trial in wrong_under(rule, trials)), None)


def _wording(error: Failure) -> str:
    """As every Python has it. Examples may have been frozen by an older one than 3.14."""
    text = re.sub(r"(too many values to unpack \(expected \d+), got \d+", r"\1", error.text)
    return re.sub(r"(?m)^.*(?:division|modulo) by zero", "division by zero", text)
