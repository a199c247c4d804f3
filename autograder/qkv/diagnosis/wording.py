"""What a student reads: each fault with its line, one example, and a line for each rule."""

import itertools
import math
import textwrap
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace

from qkv.diagnosis import walkthrough
from qkv.diagnosis.exceptions import plain_words
from qkv.diagnosis.findings import Downstream, Finding
from qkv.diagnosis.steps import SeenStep
from qkv.diagnosis.trials import Evidence, Trial
from qkv.language import tr
from qkv.mistakes import ROUNDED
from qkv.results import Picture, RuleResult
from qkv.running.calls import Failure

# The advice on any further faults folds away.
FAULTS_IN_FULL = 3
MAX_NOTE = 50
STEPS_NAMED = 3


class Wording:
    def __init__(
        self,
        evidence: Evidence,
        findings: Sequence[Finding],
        locate: Callable[[Failure], str],
        steps_under: Callable[[str], list[SeenStep]] = lambda rule: [],
        held: Collection[str] = (),
    ) -> None:
        self.evidence, self._locate, self._held = evidence, locate, held
        self._rules = list(evidence.rules or evidence.broken)
        self.findings = sorted(findings, key=self._rank)
        self._rule = self._first_rule_of(self.findings[0]) if findings else ""
        self.right_steps = steps_under(self._rule)
        # The headline, the steps and the example all come from one failure.
        case = self.findings[0].case if findings else None
        examples = sorted(evidence.shown, key=lambda trial: trial.case is not case)
        self._example = None if evidence.quiet else self._first_wrong(self._rule, examples)

    def message(self) -> str:
        lines = []
        for number, finding in enumerate(self.findings, 1):
            label = f"{number}. " if len(self.findings) > 1 else ""
            observed, advice = label + self._observed(finding), self._advice(finding)
            if number == 1:
                lines += [observed, advice, self._place(finding), self._steps(), self._shown()]
            elif number <= FAULTS_IN_FULL:
                lines += [_joined(observed, advice), self._place(finding)]
            else:
                lines.append(observed)
        return "\n".join(filter(None, lines))

    def details(self) -> str:
        parts = [
            f"{number}. {_joined(self._observed(one), self._advice(one))}\n{self._place(one)}"
            for number, one in enumerate(self.findings, 1)
            if number > FAULTS_IN_FULL
        ]
        if self._example:
            parts.append(walkthrough.in_full(self._example, self.evidence.parameters))
        return "\n\n".join(part.strip() for part in parts)

    def picture(self) -> Picture | None:
        return walkthrough.picture_of(self._example) if self._example else None

    def rules(self) -> list[RuleResult]:
        return [self._rule_result(rule) for rule in self._rules]

    def _rank(self, finding: Finding) -> tuple[int, float, int]:
        """Ideas come before edge cases, and within one rule each in the order in which it shows."""
        rule = min(map(self._rules.index, finding.rules), default=len(self._rules))
        trials = (trial for trial in self.evidence.shown if trial.rule in finding.rules)
        words = [step.words for trial in itertools.islice(trials, 1) for step in trial.steps]
        step = finding.step.words if finding.step else ""
        is_last = finding.mended_after is None or finding.mistake is ROUNDED
        turn = math.inf if is_last else finding.mended_after or 0
        return (
            -1 if finding.leads else rule,
            turn,
            words.index(step) if step in words else len(words),
        )

    def _first_rule_of(self, finding: Finding) -> str:
        return next((rule for rule in self._rules if rule in finding.rules), "")

    def _rule_result(self, rule: str) -> RuleResult:
        if rule not in self.evidence.broken:
            return RuleResult(tr(rule), True)
        if rule in self._held:
            return RuleResult(tr(rule), True, tr("with the form put right"))
        numbers = [str(n) for n, one in enumerate(self.findings, 1) if rule in one.rules]
        wrong = None if self.evidence.quiet else self._first_wrong(rule, self.evidence.shown)
        if numbers:
            one, several = tr("see above"), tr("see {numbers}")
            # A wrong value fails every test that compares values, whatever the test is about.
            if not any(self._first_rule_of(finding) == rule for finding in self.findings):
                one, several = tr("mend the above first"), tr("mend {numbers} first")
            note = several.format(numbers=", ".join(numbers)) if len(self.findings) > 1 else one
        elif wrong:
            note = textwrap.shorten(walkthrough.symptom(wrong), MAX_NOTE, placeholder="…")
        else:
            note = "" if self.evidence.quiet else tr("on a hidden input")
        return RuleResult(tr(rule), False, note)

    def _observed(self, finding: Finding) -> str:
        if not finding.mistake and finding is not self.findings[0]:
            return tr("With that put right, something else still goes wrong.")
        if not finding.mistake:
            return tr("The rule that breaks: {rule}").format(rule=tr(finding.rules[0]))
        is_later = finding is not self.findings[0] or not self._steps()
        step = ""
        if finding.step and is_later and not finding.mistake.advice:
            step = tr("It is this one: {step}.").format(step=tr(finding.step.words))
        return _joined(tr(finding.mistake.observed), finding.fact, step)

    def _advice(self, finding: Finding) -> str:
        if finding.mistake and finding.mistake.advice:
            return tr(finding.mistake.advice)
        clash = plain_words(finding.place) if finding.place else ""
        return tr(finding.step.advice) if finding.step else clash

    def _place(self, finding: Finding) -> str:
        place = finding.place
        if place and place.function == self.evidence.name:
            place = replace(place, function="")
        line = self._locate(place) if place else ""
        if line and isinstance(place, Downstream):
            return _joined(line, tr("(or another line of that step)"))
        return line

    def _steps(self) -> str:
        sentences = []
        if self.right_steps:
            listed = tr(", ").join(tr(step.words) for step, _ in self.right_steps[-STEPS_NAMED:])
            line = max(self.right_steps[-1][1].values())
            text = tr("Right so far: {steps} (line {line}).")
            if len(self.findings) > 1:
                # Another fault may lie in those very steps, and show on other input.
                text = tr("Right so far, in this example: {steps} (line {line}).")
            sentences.append(text.format(steps=listed, line=line))
        stepped = (one for one in self.findings if one.rules[:1] == [self._rule])
        wrong = next((one for one in stepped if one.step), None)
        if wrong and wrong.step and wrong.is_first_step and wrong is self.findings[0]:
            text = tr("The first step that differs: {step}.")
            if not wrong.step.values:
                # The last step stands for all that is left.
                text = tr("It goes wrong in or after this step: {step}.")
            sentences.append(text.format(step=tr(wrong.step.words)))
        return _joined(*sentences)

    def _shown(self) -> str:
        if self._example:
            return walkthrough.in_brief(self._example, self.evidence.parameters)
        wrong = self._first_wrong(self._rule, self.evidence.trials)
        if wrong and wrong.got.error:
            text = tr("On a hidden input your code raised {error}.")
            if self.evidence.quiet:
                text = tr("Your code raised {error}")
            return text.format(error=wrong.got.error.kind)
        return ""

    @staticmethod
    def _first_wrong(rule: str, trials: Sequence[Trial]) -> Trial | None:
        return next((trial for trial in trials if trial.rule == rule and not trial.right), None)


def _joined(*sentences: str) -> str:
    return " ".join(filter(None, sentences)).replace("。 ", "。")
