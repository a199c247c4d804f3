"""Finding every fault of an answer: name one, put it right, and look at what is left."""

import functools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from qkv import mistakes
from qkv.diagnosis import probes
from qkv.diagnosis.exceptions import mistake_behind
from qkv.diagnosis.findings import Finding, Findings
from qkv.diagnosis.knowledge import Knowledge, Recogniser
from qkv.diagnosis.known import Explanation
from qkv.diagnosis.lab import Lab, Variant
from qkv.diagnosis.matching import general_cause
from qkv.diagnosis.rewrites import Mend, find_mend
from qkv.diagnosis.slips import Slip, find_slips
from qkv.diagnosis.step_faults import StepFault, find_step_fault, likeness
from qkv.diagnosis.steps import SeenStep
from qkv.diagnosis.trials import Evidence, Trial, broken_rules, wrong_under
from qkv.running.calls import Failure
from qkv.running.forms import Form

MAX_MENDS = 7
MAX_RULES_TRIED = 3


@dataclass(frozen=True)
class Stage:
    """The answer with some faults mended. Only the first stage has hidden trials."""

    variant: Variant
    trials: Sequence[Trial]
    explanation: Explanation


class Inquiry:
    """It calls the answer on public examples only."""

    def __init__(self, evidence: Evidence, knowledge: Knowledge, lab: Lab) -> None:
        self.evidence, self.lab = evidence, lab
        self.findings = Findings()
        # With as many faults mended as could be.
        self.last_trials: Sequence[Trial] = ()
        # The catalogue has accounted for every call, so that mends only serve to find lines.
        self._is_complete = False
        self._catalogue = Recogniser(knowledge, evidence, lab.code)

    @functools.cached_property
    def slips(self) -> list[Slip]:
        def again(trial: Trial, form: Form) -> Trial:
            return self.lab.trial(trial, Variant(form))

        return list(find_slips(self.evidence.shown, self.evidence.parameters, again))

    @property
    def in_form(self) -> Variant:
        """The answer with its slips of form put right."""
        return Variant(self.slips[-1].form) if self.slips else Variant()

    @functools.cached_property
    def step_fault(self) -> StepFault | None:
        """In that form, under the first rule that breaks. It owes nothing to the catalogue."""
        return self._step_fault(self.in_form)

    def find_all(self) -> None:
        stage = self._stage(Variant(), self.evidence.trials)
        by_trials = broken_rules(stage.trials)
        if not stage.explanation.open and by_trials == list(self.evidence.broken):
            return self._locate_known(stage)
        for slip in self.slips:
            stage = self._after(stage, Variant(slip.form), Finding(slip.mistake, [], is_slip=True))
        ungrafted = stage
        for _ in range(MAX_MENDS):
            if not stage.explanation.open or not (mend := self._next_mend(stage)):
                break
            stage = self._after(stage, *mend)
            ungrafted = ungrafted if stage.variant.grafts else stage
        self.last_trials = stage.trials
        self._add_the_rest(stage)
        self._add_idle_arguments(ungrafted)
        return self._locate(stage)

    def right_steps(self, rule: str) -> list[SeenStep]:
        """Those seen in each of this rule's wrong examples, up to the first that is faulty."""
        wrong = [trial for trial in wrong_under(rule, self.evidence.shown) if trial.has_steps]
        seen = [self.lab.trial(trial, self.in_form, noting=True).sightings for trial in wrong]
        faulty = [one.step.words for one in self.findings.first_seen_under(rule) if one.step]
        found = []
        for step in seen[0].steps if seen else ():
            if step.words in faulty or (not seen[0].has(step) and seen[0].has_part_of(step)):
                break
            if step.values and all(name in one.found for one in seen for name in step.values):
                found.append((step, {name: seen[0].found[name].line for name in step.values}))
        return found

    def _stage(self, variant: Variant, trials: Sequence[Trial]) -> Stage:
        stage = Stage(variant, trials, self._catalogue.explain(trials))
        for known in stage.explanation.known if not self._is_complete else ():
            self.findings.add(Finding(known.mistake, list(known.rules), known.trials[0].got.error))
        return stage

    def _public(self, stage: Stage) -> Sequence[Trial]:
        return stage.trials[: len(self.evidence.shown)]

    def _step_fault(self, variant: Variant) -> StepFault | None:
        trials = self.lab.trials(self.evidence.shown, variant)
        rule = next(iter(broken_rules(trials)), "")
        return find_step_fault(self.lab, variant, wrong_under(rule, trials))

    def _next_mend(self, stage: Stage) -> tuple[Variant, Finding] | None:
        broken = broken_rules(self._public(stage))
        later = [rule for rule in broken[1:] if wrong_under(rule, stage.explanation.open)]
        for rule in [*broken[:1], *later][:MAX_RULES_TRIED]:
            for variant, finding in self._mends(stage, rule, broken):
                if self._ends_the_known(stage, variant, rule):
                    return variant, finding
            if any(one.mistake in probes.UNSTEADY for one in self.findings):
                break
        return None

    def _mends(
        self, stage: Stage, rule: str, broken: list[str]
    ) -> Iterator[tuple[Variant, Finding]]:
        """The surest first."""
        lab, variant, trials = self.lab, stage.variant, self._public(stage)
        wrong, catalogue = wrong_under(rule, trials), self._catalogue
        # Behind a fault that stays, a guess or a likeness to a known mistake could be chance.
        is_clear = rule == broken[0] or stage.explanation.is_clear(rule, broken)
        mend = find_mend(lab, variant, trials, rule)
        if mend and (is_clear or not mend.habit.is_a_guess):
            yield self._by_rewrite(variant, mend, rule)
        if unsteady := probes.differs_between_calls(lab, variant, wrong[0]):
            self.findings.add(replace(unsteady, rules=broken[broken.index(rule) :]))
        elif is_clear:
            fault = find_step_fault(lab, variant, wrong, catalogue.leaves_a_known_step)
            if fault and fault.variant != variant and lab.spares(trials, fault.variant, True):
                yield fault.variant, self._at_step(fault, stage)
            if mend := find_mend(lab, variant, trials, rule, catalogue.leaves_a_known_result):
                yield self._by_rewrite(variant, mend, rule)

    def _ends_the_known(self, stage: Stage, variant: Variant, rule: str) -> bool:
        """Where one mistake's very values were seen, its mend must leave nothing wrong."""
        seen = [known for known in stage.explanation.known if known.seen_in == rule]
        public = self._public(stage)
        exact = [t for known in seen for t in known.trials if t.is_particular and t in public]
        return len(seen) > 1 or all(self.lab.trial(trial, variant).right for trial in exact)

    def _by_rewrite(self, variant: Variant, mend: Mend, rule: str) -> tuple[Variant, Finding]:
        place = self.lab.code.place(mend.rewrites[0][0])
        return variant.plus(mend.rewrites), Finding(mend.habit.mistake, [rule], place)

    def _after(self, stage: Stage, variant: Variant, finding: Finding) -> Stage:
        """A mend goes by the name of the catalogued mistake that it ends, if there is one."""
        trials = self.lab.trials(self._public(stage), variant)
        pairs = zip(stage.trials, trials, strict=False)
        changed = [old for old, new in pairs if not old.right and not old.is_as(new.got)]
        finding = replace(finding, rules=broken_rules(changed) or finding.rules, is_mended=True)
        raised = changed[0].got.error if changed else None
        found_before, after = len(self.findings), self._stage(variant, trials)
        left = [one.mistake for one in after.explanation.known]
        touched = [one.mistake for one in stage.explanation.known if one.trials[0] in changed]
        if ended := [mistake for mistake in touched if mistake not in left] or touched:
            finding.mistake = finding.mistake if finding.mistake in ended else ended[0]
        elif raised and raised.line and not finding.place:
            finding.mistake, finding.place = mistake_behind(raised) or finding.mistake, raised
        if len(ended) == 1 or not self._is_complete:
            self.findings.add(finding, found_before)
        return after

    def _at_step(self, fault: StepFault, stage: Stage) -> Finding:
        first = fault.examples[0]
        finding = Finding(None, [first.rule], self._place(fault), "", fault.step, fault.is_first)
        if any(known.seen_in == first.rule for known in stage.explanation.known):
            return replace(finding, mistake=mistakes.WRONG_STEP)
        finding.mistake = self._catalogue.at_step(fault)
        if not finding.mistake and first.got.error and not any(fault.values):
            finding.mistake, finding.place = mistake_behind(first.got.error), first.got.error
        if not finding.mistake and (
            began := probes.first_not_finite(self.lab, stage.variant, first)
        ):
            finding.mistake, finding.place = began.mistake, began.place or finding.place
        finding.mistake = finding.mistake or likeness(fault)
        return finding

    def _place(self, fault: StepFault) -> Failure | None:
        """A step that is left out has no line."""
        if fault.site is None or likeness(fault) is mistakes.STEP_MISSING:
            return fault.examples[0].got.error
        return self.lab.code.place(fault.site)

    def _add_the_rest(self, stage: Stage) -> None:
        """For rules that are still broken, and by nothing that has a name."""
        evidence, explanation = self.evidence, stage.explanation
        accounted = {rule for one in self.findings for rule in one.rules}
        # Mends are tried on examples, so they tell nothing of a rule that only hidden inputs break.
        unseen = {*evidence.broken} - accounted - {*broken_rules(evidence.shown)}
        left = unseen | {*broken_rules(explanation.open)} - {
            r for k in explanation.known for r in k.rules
        }
        unsteady = any(one.mistake in probes.UNSTEADY for one in self.findings)
        broken = [rule for rule in evidence.rules if rule in {*left, *broken_rules(stage.trials)}]
        for rule in (rule for rule in broken if rule in left):
            trials = evidence.trials if rule in unseen else stage.trials
            raised = next((trial.got.error for trial in wrong_under(rule, trials)), None)
            if explanation.is_clear(rule, broken) and not (unsteady and rule in accounted):
                self.findings.add(self._general(stage.variant, trials, rule, raised))
                continue
            # Only a new exception is sure not to be an earlier fault again.
            is_new = not any(one.place == raised for one in self.findings)
            if raised and raised.line and is_new and (mistake := mistake_behind(raised)):
                self.findings.add(Finding(mistake, [rule], raised))

    def _general(
        self, variant: Variant, trials: Sequence[Trial], rule: str, raised: Failure | None
    ) -> Finding:
        finding = Finding(general_cause(trials, rule), [rule], raised)
        public = wrong_under(rule, trials[: len(self.evidence.shown)])
        if not finding.mistake and public:
            finding = probes.first_not_finite(self.lab, variant, public[0]) or finding
        if not finding.mistake and self.evidence.fits_only_examples:
            finding.mistake = mistakes.FITS_ONLY_EXAMPLES
        finding.mistake = finding.mistake or self.evidence.causes.get(rule)
        return finding

    def _add_idle_arguments(self, stage: Stage) -> None:
        trials, parameters = self._public(stage), self.evidence.parameters
        for idle in probes.idle_arguments(self.lab, stage.variant, trials, parameters):
            same = self.findings.first_seen_under(idle.rules[0])
            causes = self.evidence.causes.values()
            if unclear := next(
                (one for one in same if one.is_vague or one.mistake in causes), None
            ):
                unclear.mistake, unclear.fact = idle.mistake, idle.fact
                unclear.rules = list(dict.fromkeys([*unclear.rules, *idle.rules]))
            elif not any(self._catalogue.is_catalogued(one.mistake) for one in same):
                self.findings.add(idle)

    def _locate_known(self, stage: Stage) -> None:
        """Of several mistakes, each but the last is mended, to see which line it is on."""
        self._is_complete = True
        for slip in self.slips:
            stage = self._after(stage, Variant(slip.form), Finding(slip.mistake, [], is_slip=True))
        for _ in range(MAX_MENDS):
            if len(stage.explanation.known) < 2 or not (mend := self._next_mend(stage)):
                break
            stage = self._after(stage, *mend)
        self._locate(stage)

    def _locate(self, stage: Stage) -> None:
        """The step and the line of each fault that still shows, where they can be had."""
        variant, trials = stage.variant, self._public(stage)
        showing = [known.mistake for known in stage.explanation.known]
        for number, rule in enumerate(broken_rules(trials)):
            here = [one for one in self.findings.first_seen_under(rule) if not one.is_mended]
            if len(here) != 1 or here[0].mistake in probes.UNSTEADY:
                continue
            finding = here[0]
            fault = None
            if number == 0:
                fault = self.step_fault if variant == self.in_form else self._step_fault(variant)
            if fault:
                finding.step, finding.is_first_step = fault.step, fault.is_first
                finding.place = finding.place or self._place(fault)
                finding.mistake = finding.mistake or mistakes.WRONG_STEP
            if not finding.place and finding.mistake in showing:
                mend = find_mend(self.lab, variant, trials, rule)
                finding.place = self.lab.code.place(mend.rewrites[0][0]) if mend else None
            began = probes.first_not_finite(self.lab, variant, wrong_under(rule, trials)[0])
            if began and (began.mistake is mistakes.OVERFLOW or not finding.place):
                finding.place = began.place
