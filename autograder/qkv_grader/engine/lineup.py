"""An exercise's catalogued answers, worked out further as a diagnosis comes to need them."""

import functools
from collections.abc import Sequence

from qkv.checking.examples import Example
from qkv.diagnosis.knowledge import Knowledge
from qkv.diagnosis.known import Edits
from qkv.diagnosis.lab import Lab, Variant
from qkv.diagnosis.step_faults import KnownStep, find_step_fault
from qkv.diagnosis.trials import Suspect, wrong_under_first_rule
from qkv.running.calls import Outcome, run
from qkv_grader.course.catalogue import CataloguedAnswer, together
from qkv_grader.engine.on_demand import OnDemand, Surroundings
from qkv_grader.errors import UserError


class Lineup:
    def __init__(
        self,
        right: Sequence[CataloguedAnswer],
        wrong: Sequence[CataloguedAnswer],
        suspects: Sequence[Suspect],
        public: Sequence[Example],
        hidden: Sequence[Example],
        beside_source: Surroundings,
    ) -> None:
        """`suspects` are the outcomes of `wrong`."""
        self.suspects = suspects
        self._right, self._wrong, self._beside_source = right, wrong, beside_source
        self._public, self._examples = public, [*public, *hidden]
        self.known_step = functools.cache(self._known_step)
        combine = functools.lru_cache(maxsize=2000)(self._combine)
        self.knowledge = Knowledge(suspects, self.known_step, combine)

    def edited(self) -> list[Sequence[Outcome]]:
        """The outcomes of those that are one edit away from a right answer."""
        pairs = zip(self._wrong, self.suspects, strict=True)
        return [outcomes for entry, (_, outcomes) in pairs if entry.edit]

    @functools.cached_property
    def is_current(self) -> bool:
        """False once the solution computes something else than the lesson's folder describes."""
        with self._beside_source():
            return not self._right or any(
                all(one.trial(run(entry.answer, one.case)).right for one in self._public)
                for entry in self._right
            )

    def _known_step(self, position: int) -> KnownStep | None:
        outcomes = self.suspects[position][1]
        trials = [one.trial(got) for one, got in zip(self._public, outcomes, strict=False)]
        wrong = wrong_under_first_rule(trials)
        if not any(trial.steps for trial in wrong):
            return None
        entry = self._wrong[position]
        with self._beside_source():
            answer = entry.as_handed_in()[entry.exercise]
            lab = Lab.here(answer)
            fault = find_step_fault(lab, Variant(), wrong)
        if not fault or fault.examples[0].sightings.has(fault.step):
            return None
        positions = {trial.case: at for at, trial in enumerate(trials)}
        examples = (positions[trial.case] for trial in fault.examples)
        values = dict(zip(examples, fault.values, strict=False))
        return KnownStep(fault.step.words, values)

    def _combine(self, edits: Edits) -> Sequence[Outcome] | None:
        if not (entry := together([self._wrong[at] for at in edits])):
            return None
        try:
            with self._beside_source():
                return OnDemand(entry.answer, self._examples, self._beside_source)
        except UserError:
            return None
