"""What the catalogue offers to one inquiry."""

import functools
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from qkv.diagnosis.known import Combine, Explanation, Matcher
from qkv.diagnosis.step_faults import KnownStep, StepFault
from qkv.diagnosis.steps import close, step_called
from qkv.diagnosis.trials import Evidence, Suspect, Trial
from qkv.mistakes import Mistake
from qkv.running.own_code import OwnCode
from qkv.running.values import arrays_in


@dataclass(frozen=True)
class Knowledge:
    """The handout's cannot combine edits, since it holds no code."""

    suspects: Sequence[Suspect]
    # For the suspect at this position.
    known_step: Callable[[int], KnownStep | None] = lambda position: None
    combine: Combine | None = None


class Recogniser:
    """It passes over mistakes whose texts speak of code that the answer does not have."""

    def __init__(self, knowledge: Knowledge, evidence: Evidence, code: OwnCode) -> None:
        self._knowledge, self._rules, self._code = knowledge, evidence.rules, code
        self._ruled_out: set[Mistake] = set()
        self._trials = evidence.trials
        self._positions = {trial.case: at for at, trial in enumerate(evidence.shown)}

    def explain(self, trials: Sequence[Trial]) -> Explanation:
        known = self._knowledge
        return Matcher(trials, known.suspects, self._rules, known.combine, self._fits).explain()

    def is_catalogued(self, mistake: Mistake | None) -> bool:
        return any(mistake == other for other, _ in self._knowledge.suspects)

    def at_step(self, fault: StepFault) -> Mistake | None:
        """The one mistake that has the same wrong values at that step."""
        examples = list(zip(fault.examples, fault.values, strict=False))
        rule = fault.examples[0].rule
        right = [(at, one) for at, one in enumerate(self._trials) if one.rule == rule and one.right]
        matching = {
            mistake
            for (mistake, outcomes), known in (self._known_steps if examples else ())
            if known.words == fault.step.words and len(known.values) == len(examples)
            if all(self._has_values(known, *example) for example in examples)
            if all(trial.is_like(outcomes[at]) for at, trial in right)
        }
        return matching.pop() if len(matching) == 1 else None

    def rule_out(self, mistake: Mistake, trial: Trial) -> bool:
        """Drop a mistake if the answer is seen to have right each step at which that is made."""
        known = self._knowledge
        own = [at for at, (other, _) in enumerate(known.suspects) if other == mistake]
        made_at = [
            one and step_called(one.words, trial.steps) for one in map(known.known_step, own)
        ]
        if is_ruled_out := all(step and trial.sightings.has(step) for step in made_at):
            self._ruled_out.add(mistake)
        return is_ruled_out

    def leaves_a_known_result(self, before: Sequence[Trial], after: Sequence[Trial]) -> bool:
        """Whether a change leaves one rule's examples just as a catalogued mistake does."""
        # Small integers, such as positions, fall into a known pattern by chance.
        floats = (a.dtype.kind == "f" for trial in after for a in arrays_in(trial.got.value))
        if not all(trial.is_particular for trial in after) or not any(floats):
            return False
        return self._is_a_suspects(after) and not self._is_a_suspects(before)

    def leaves_a_known_step(self, before: Sequence[Trial], after: Sequence[Trial]) -> bool:
        """The same, where the mistake shows at a later step."""
        return self.leaves_a_known_result(before, after) or any(
            all(self._shows(known, trial) for trial in after)
            and not any(self._shows(known, trial) for trial in before)
            for _, known in self._known_steps
        )

    def _is_a_suspects(self, trials: Sequence[Trial]) -> bool:
        return not any(trial.got.error for trial in trials) and any(
            all(trial.is_like(outcomes[self._positions[trial.case]]) for trial in trials)
            for _, outcomes in self._knowledge.suspects
        )

    def _has_values(self, known: KnownStep, trial: Trial, values: dict[str, np.ndarray]) -> bool:
        theirs = known.values.get(self._positions[trial.case], {})
        same_names = bool(values) and values.keys() == theirs.keys()
        return same_names and all(close(values[n], theirs[n], trial.case) for n in values)

    def _shows(self, known: KnownStep, trial: Trial) -> bool:
        """A value that some step rightly has shows nothing, as where a step is left out."""
        values = known.values.get(self._positions[trial.case], {}).values()
        right = [one for step in trial.steps for choices in step.values.values() for one in choices]
        return bool(values) and all(
            any(close(noted.value, value, trial.case) for noted in trial.got.noted)
            and not any(close(value, one, trial.case) for one in right)
            for value in values
        )

    @functools.cached_property
    def _known_steps(self) -> list[tuple[Suspect, KnownStep]]:
        return [
            (suspect, known)
            for at, suspect in enumerate(self._knowledge.suspects)
            if self._fits(suspect[0]) and (known := self._knowledge.known_step(at))
        ]

    def _fits(self, mistake: Mistake) -> bool:
        is_unknown = not mistake.signs or not self._code.nodes
        has_signs = is_unknown or bool(re.search(mistake.signs, self._code.text))
        return has_signs and mistake not in self._ruled_out
