"""One exercise's grader at work: its rules, its reference and its catalogued mistakes."""

import inspect
from collections.abc import Callable, Iterable, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field
from functools import cached_property, lru_cache, partial
from typing import Any

from qkv.checking.examples import Example, FrozenExercise
from qkv.diagnosis import feedback
from qkv.diagnosis.compare import agrees
from qkv.diagnosis.feedback import Verdict
from qkv.diagnosis.steps import Step
from qkv.diagnosis.trials import Evidence, Suspect, Trial
from qkv.mistakes import Mistake
from qkv.running.calls import Call, Outcome, run
from qkv_grader.engine.launch import Stopped
from qkv_grader.engine.on_demand import OnDemand
from qkv_grader.engine.plugin import Grader, Rule, Session
from qkv_grader.engine.students import Examinee
from qkv_grader.engine.wire import pack
from qkv_grader.errors import UserError

SIDE_FAULT_COST = 0.2


@lru_cache(maxsize=512)
def _packed(case: Call) -> bytes:
    return pack(vars(case))


class Memo:
    """Calls an answer once for each distinct input."""

    def __init__(self, answer: Callable[[Call], Outcome]) -> None:
        self._answer = answer
        self._known: dict[bytes, Outcome] = {}

    def __call__(self, case: Call) -> Outcome:
        key = _packed(case)
        if key not in self._known:
            self._known[key] = self._answer(case)
        return self._known[key]

    def call_ahead(
        self, cases: Iterable[Call], answer_all: Callable[[list[Call]], list[Outcome]]
    ) -> None:
        distinct = {_packed(case): case for case in cases}
        self._known.update(zip(distinct, answer_all(list(distinct.values())), strict=True))


@dataclass
class Sitting:
    seed: str
    answer: Callable[[Call], Outcome]
    expected: Callable[[Call], Outcome]
    calls: list[tuple[Call, Outcome]] = field(default_factory=list)

    def got(self, case: Call) -> Outcome:
        self.calls.append((case, self.answer(case)))
        return self.calls[-1][1]


class Examiner:
    def __init__(
        self,
        session: Session,
        grader: Grader,
        name: str,
        reference: Callable[..., Any],
        wrong_answers: Callable[[], list[tuple[Mistake, Callable[..., Any]]]],
        seed: str,
        beside_source: Callable[[], AbstractContextManager[None]] = nullcontext,
        steps: Callable[[Call], Sequence[Step]] = lambda case: (),
    ) -> None:
        self.name, self.grader, self.seed = name, grader, seed
        self._session, self._wrong_answers = session, wrong_answers
        self._parameters = list(inspect.signature(reference).parameters)
        self._causes = {rule.text: rule.cause for rule in grader.rules if rule.cause}
        self._reference, self._beside_source = reference, beside_source
        self.expected, self._steps = Memo(self._run_reference), steps
        self.examples = [
            Example(rule.text, case, self.expected(case), steps(case))
            for rule in grader.rules
            for case in rule.examples
        ]
        # By test, for those that see an answer through `compare` alone.
        self._comparisons: dict[object, list[Example]] = {}
        self.hidden = [example for rule in grader.rules for example in self._rehearse(rule)]
        for example in (*self.examples, *self.hidden):
            if error := example.expected.error:
                raise UserError(
                    f"The solution of `{name}` raises {error.kind}: {error.text} under the rule "
                    f"{example.rule!r}. Mend the solution or its grader."
                )

    def try_examples(self, student: Examinee) -> list[Trial]:
        student.renew_time()
        outcomes = self._call_all(student, [one.case for one in self.examples])
        return list(map(Example.trial, self.examples, outcomes))

    def examine(
        self, student: Examinee, public: list[Trial], quiet: bool = False
    ) -> tuple[float, Verdict]:
        """The share of the points earned, and why. `quiet` shows nothing that the answer said."""
        student.renew_time()
        answer = Memo(lambda case: student.call(self.name, case, self.grader.shortcuts))
        # A test that fails changes the order of the calls, which an answer with a state can feel.
        if all(trial.right for trial in public):
            answer.call_ahead((one.case for one in self.hidden), partial(self._call_all, student))
        share, evidence = self.assess(answer, public, quiet)
        return share, feedback.judge(evidence, lambda: self.suspects, student.locate)

    def assess(
        self, call: Callable[[Call], Outcome], public: Sequence[Trial], quiet: bool = False
    ) -> tuple[float, Evidence]:
        """By the rules that hold, for an answer as it stands or in another form."""
        answer = Memo(call)
        failing = {trial.rule for trial in public if not trial.right}
        held, hidden = [], []
        for rule in self.grader.rules:
            passes, calls = self._sit(rule, answer)
            held.append(passes and rule.text not in failing)
            hidden += calls
        rules = list(zip(self.grader.rules, held, strict=True))
        broken = [rule.text for rule, holds in rules if not holds]
        # A test stops at its first difference. Diagnosis needs every call.
        if broken or len(hidden) != len(self.hidden):
            trials = self._trials(self.hidden, answer)
        else:
            outcomes = iter(got for _, got in hidden)
            trials = self._trials(self.hidden, lambda case: next(outcomes))
        texts = list(dict.fromkeys(rule.text for rule in self.grader.rules))
        evidence = Evidence(
            self.name, self._parameters, public, trials, broken, self._causes, texts, quiet
        )
        return share_of(rules, evidence.trials), evidence

    @cached_property
    def spare(self) -> list[Example]:
        """Hidden inputs of another seed, whose steps' values give nothing away."""
        sitting = {
            r.text: Sitting(f"{self.seed}\0spare", self.expected, self.expected)
            for r in self.grader.rules
        }
        for rule in self.grader.rules:
            self._session.run_test(rule, sitting[rule.text])
        return [
            Example(text, case, outcome, self._steps(case))
            for text, one in sitting.items()
            for case, outcome in one.calls
        ]

    def freeze(self) -> FrozenExercise:
        suspects = self._run_wrong_answers(self.examples)
        return FrozenExercise(
            self._parameters, list(self.grader.shortcuts), self.examples, suspects, self._causes
        )

    @cached_property
    def suspects(self) -> list[Suspect]:
        return self._run_wrong_answers(self.examples + self.hidden)

    def _run_wrong_answers(self, examples: Sequence[Example]) -> list[Suspect]:
        with self._beside_source():
            return [
                (mistake, OnDemand(answer, examples, self._beside_source))
                for mistake, answer in self._wrong_answers()
            ]

    def _run_reference(self, case: Call) -> Outcome:
        with self._beside_source():
            return run(self._reference, case)

    def _rehearse(self, rule: Rule) -> list[Example]:
        """Run a test on the reference itself: that lists its calls, and finds a broken grader."""
        sitting = Sitting(self.seed, self.expected, self.expected)
        raised = self._session.run_test(rule, sitting)
        if raised and not any(outcome.error for _, outcome in sitting.calls):
            raise UserError(
                f"{rule.test.path}: {rule.test.name} fails on the solution of `{self.name}` with "
                f"{raised!r}. Mend the solution or the test."
            )
        examples = [Example(rule.text, case, outcome) for case, outcome in sitting.calls]
        if not self._session.has_shown_values:
            self._comparisons[rule.test] = examples
        return examples

    def _sit(
        self, rule: Rule, answer: Callable[[Call], Outcome]
    ) -> tuple[bool, list[tuple[Call, Outcome]]]:
        """Whether a rule's test passes, and the calls that it made. `answer` is a `Memo`."""
        # While every comparison holds, the test can only go as it did in rehearsal.
        known = self._comparisons.get(rule.test)
        if known and all(agrees(answer(one.case), one.expected, one.case) for one in known):
            return True, [(one.case, answer(one.case)) for one in known]
        sitting = Sitting(self.seed, answer, self.expected)
        raised = self._session.run_test(rule, sitting)
        if isinstance(raised, Stopped | KeyboardInterrupt):
            raise raised
        return not raised, sitting.calls

    def _call_all(self, student: Examinee, cases: list[Call]) -> list[Outcome]:
        return student.call_all(self.name, cases, self.grader.shortcuts) if cases else []

    @staticmethod
    def _trials(examples: Sequence[Example], answer: Callable[[Call], Outcome]) -> list[Trial]:
        return [each.trial(answer(each.case)) for each in examples]


def essential_rules(rules: Sequence[Rule]) -> Sequence[Rule]:
    return [rule for rule in rules if rule.essential] or rules[:1]


def share_of(rules: list[tuple[Rule, bool]], trials: Sequence[Trial]) -> float:
    essential = {rule.test for rule in essential_rules([rule for rule, _ in rules])}
    fails_outright = any(rule.test in essential and not holds for rule, holds in rules)
    if fails_outright or feedback.shortcut_used(trials):
        return 0.0
    earned = sum(rule.weight for rule, holds in rules if holds)
    kept = 1 - SIDE_FAULT_COST * len(feedback.side_faults(trials))
    return kept * earned / sum(rule.weight for rule, _ in rules)
