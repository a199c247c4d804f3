"""What is known of one wrong answer so far. Its marks and its diagnosis both draw on this."""

import functools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from qkv.diagnosis import probes
from qkv.diagnosis.findings import Findings
from qkv.diagnosis.habits import HABITS
from qkv.diagnosis.knowledge import Knowledge, Recogniser
from qkv.diagnosis.known import Explanation
from qkv.diagnosis.lab import Lab, Variant
from qkv.diagnosis.rewrites import find_cure
from qkv.diagnosis.slips import Slip, find_slips
from qkv.diagnosis.step_faults import StepFault, find_step_fault
from qkv.diagnosis.steps import SeenStep
from qkv.diagnosis.trials import Evidence, Trial, wrong_under, wrong_under_first_rule
from qkv.running.calls import Noted
from qkv.running.forms import Form

# Such as the three projections.
MAX_PLACES = 3


@dataclass(frozen=True)
class Stage:
    """The answer after so many mends. Only before the first are there hidden trials."""

    variant: Variant
    public: Sequence[Trial]
    hidden: Sequence[Trial]
    explanation: Explanation
    mends: int = 0

    @property
    def trials(self) -> list[Trial]:
        return [*self.public, *self.hidden]


class Inquiry:
    """It calls the answer on public examples only."""

    def __init__(self, evidence: Evidence, knowledge: Knowledge, lab: Lab) -> None:
        self.evidence, self.lab = evidence, lab
        self.catalogue = Recogniser(knowledge, evidence, lab.code)
        self.findings = Findings()
        # The catalogue accounts for every call, so that mends mostly serve to find lines.
        self.is_explained = False

    @functools.cached_property
    def slips(self) -> list[Slip]:
        return list(self.slips_beyond(Variant(), self.evidence.shown))

    @property
    def in_form(self) -> Variant:
        """The answer with its slips of form put right."""
        return Variant(self.slips[-1].form) if self.slips else Variant()

    @functools.cached_property
    def step_fault(self) -> StepFault | None:
        """In that form. It owes nothing to the catalogue."""
        return self.step_fault_of(self.in_form)

    @functools.cached_property
    def without_exception(self) -> Variant | None:
        """In that form, if one habit alone makes the first wrong example raise."""
        variant, habits = self.in_form, [habit for habit in HABITS if habit.raises]
        trials = self.lab.trials(self.evidence.shown, variant)
        for trial in [one for one in trials if not one.right][:1]:
            for _ in range(MAX_PLACES):
                if not (mend := find_cure(self.lab, variant, [trial], habits)):
                    return None
                variant, habits = variant.plus(mend.rewrites), [mend.habit]
                if (trial := self.lab.trial(trial, variant)).right:
                    return variant
        return None

    @property
    def is_unsteady(self) -> bool:
        """Then another call says nothing of the first."""
        return any(one.mistake in probes.UNSTEADY for one in self.findings)

    def slips_beyond(self, variant: Variant, trials: Sequence[Trial]) -> Iterator[Slip]:
        def again(trial: Trial, form: Form) -> Trial:
            return self.lab.trial(trial, replace(variant, form=form)) if trial.counts else trial

        form = replace(variant.form, parameters=tuple(self.evidence.parameters))
        return find_slips(trials, form, again)

    def step_fault_of(self, variant: Variant) -> StepFault | None:
        """Under the first rule that it breaks."""
        trials = self.lab.trials(self.evidence.shown, variant)
        return find_step_fault(self.lab, variant, wrong_under_first_rule(trials))

    def right_steps(self, rule: str) -> list[SeenStep]:
        """Those seen in each of this rule's wrong examples, up to the first that is faulty."""
        wrong = [trial for trial in wrong_under(rule, self.evidence.shown) if trial.has_steps]
        if not wrong or self.is_unsteady:
            return []
        seen = [self.lab.trial(trial, self.in_form, noting=True).sightings for trial in wrong]
        faulty = [one.step.words for one in self.findings.first_seen_under(rule) if one.step]
        found = []
        for step in seen[0].steps:
            if step.words in faulty or seen[0].has_part_of(step):
                break
            if step.values and all(name in one.found for one in seen for name in step.values):
                found.append((step, {n: self._line_of(seen[0].found[n]) for n in step.values}))
        return found

    def _line_of(self, seen: Noted) -> int:
        """A value that is unpacked is first seen where it is read, and belongs where it was set."""
        code = self.lab.code
        is_read_here = code.is_in_answers_cell(seen.site) and not code.is_filled(seen.site)
        return code.nodes[code.origin_of(seen.site)].lineno if is_read_here else seen.line
