"""`marking: partial`: marks for an answer with a slip of form, or with one wrong step."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from qkv.checking.examples import Example
from qkv.diagnosis.inquiry import Inquiry
from qkv.diagnosis.lab import Lab, Variant
from qkv.diagnosis.step_faults import StepFault
from qkv.diagnosis.steps import step_called
from qkv.diagnosis.trials import Evidence, Trial
from qkv.language import tr
from qkv.running.calls import Call, Outcome
from qkv.running.values import arrays_in, identical
from qkv_grader.engine.examiner import Examiner, essential_rules, share_of
from qkv_grader.engine.lineup import Lineup

KEPT_AFTER_SLIP = 0.8
# No more than the essential rule alone earns in the long exercises.
KEPT_AFTER_WRONG_STEP = 0.35


@dataclass(frozen=True)
class Credit:
    share: float
    reason: str = ""
    # Broken rules that count as held, in the adapted form.
    held: frozenset[str] = frozenset()


class PartialMarking:
    def __init__(self, examiner: Examiner, lineup: Lineup, inquiry: Inquiry, lab: Lab) -> None:
        """`lab` watches for ruled-out calls, which a mended answer may be the first to reach."""
        self._examiner, self._lineup, self._inquiry, self._lab = examiner, lineup, inquiry, lab
        self._essential = {rule.text for rule in essential_rules(examiner.grader.rules)}

    def best(self, strict: float) -> Credit:
        best = max([Credit(strict), *self._credits()], key=lambda credit: credit.share)
        if not best.share and any(trial.steps for trial in self._inquiry.evidence.shown):
            text = tr("Marks: partial marks need all your steps but one to be seen to be right.")
            return Credit(0, text)
        return best

    def _credits(self) -> Iterator[Credit]:
        evidence = self._inquiry.evidence
        kept, reason, held = 1.0, "", frozenset[str]()
        for slip in self._inquiry.slips:
            share, evidence = self._in_form(Variant(slip.form))
            kept *= KEPT_AFTER_SLIP
            reason = tr("Marks: each slip of form takes a fifth off. The rest counts as usual.")
            held = frozenset(self._inquiry.evidence.broken) - {*evidence.broken}
            yield Credit(kept * share, reason, held)
        if self._essential.intersection(evidence.broken):
            share = max(self._as_catalogued(evidence), default=0.0)
            if share < 1 and (fault := self._inquiry.step_fault) and fault.is_alone:
                share = max(share, self._mended(fault, evidence))
            has_steps = any(trial.steps for trial in evidence.shown)
            if share < 1 and has_steps and (running := self._inquiry.without_exception):
                share = max(share, self._in_form(running)[0])
            text = tr("Marks: one wrong step leaves 35% of what the rest earns.")
            if reason:
                text = tr(
                    "Marks: one wrong step leaves 35%, and each slip of form takes a fifth off."
                )
            yield Credit(kept * KEPT_AFTER_WRONG_STEP * share, text, held)

    def _in_form(self, variant: Variant) -> tuple[float, Evidence]:
        def call(case: Call) -> Outcome:
            like = Trial("", case, self._examiner.expected(case), Outcome())
            return self._lab.outcome(like, variant, noting=False)

        public = [self._lab.trial(trial, variant) for trial in self._inquiry.evidence.shown]
        return self._examiner.assess(call, public)

    def _as_catalogued(self, evidence: Evidence) -> Iterator[float]:
        """One catalogued edit is one wrong step, in whatever style the answer is written."""
        trials = evidence.trials
        core = [at for at, trial in enumerate(trials) if trial.rule in self._essential]
        if not any(trials[at].steps for at in core) or not _are_own_work(
            [trials[at] for at in core]
        ):
            return
        for outcomes in self._lineup.edited():
            if all(trials[at].tells_of(outcomes[at]) for at in core):
                pairs = zip(trials, outcomes, strict=True)
                unlike = {t.rule for t, other in pairs if not (t.right or t.tells_of(other))}
                yield self._share(unlike, trials)

    def _mended(self, fault: StepFault, evidence: Evidence) -> float:
        """What the answer earns with that step right. Public examples alone could be learnt."""
        broken, trials = set(), evidence.trials
        for example in (*self._examiner.examples, *self._examiner.spare):
            if example.rule not in broken:
                trials.append(self._lab.trial(example.trial(Outcome()), fault.variant, noting=True))
                if not self._holds(trials[-1], example, fault):
                    broken.add(example.rule)
        return self._share(broken, trials)

    def _holds(self, mended: Trial, example: Example, fault: StepFault) -> bool:
        step = step_called(fault.step.words, example.steps)
        if mended.is_on_gradients:
            # A value that is put in has no gradient, so only a missing one can be told.
            return not self._lab.trial(mended, self._inquiry.in_form).lacks_a_gradient
        if step and not step.values:
            return mended.right or mended.sightings.leads_up_to(step)
        return mended.right

    def _share(self, broken: set[str], trials: Sequence[Trial]) -> float:
        return share_of([(r, r.text not in broken) for r in self._examiner.grader.rules], trials)


def _are_own_work(trials: Sequence[Trial]) -> bool:
    """No constant, no argument handed back, and not only exceptions, which may hide more faults."""
    returned = [trial for trial in trials if not trial.got.error and not trial.has_nan]
    varies = any(not trial.is_like(returned[0].got) for trial in returned)
    is_telling = any(one.is_particular for one in returned) or len(returned) == len(trials)
    return varies and is_telling and not all(map(_is_given, returned))


def _is_given(trial: Trial) -> bool:
    given = arrays_in([trial.case.args, trial.case.kwargs])
    results = arrays_in(trial.got.value)
    return bool(results) and all(any(identical(one, other) for other in given) for one in results)
