"""A student's answers, as the graders call them."""

import contextlib
from collections.abc import Callable, Sequence
from typing import Any, Protocol, TypeVar

from qkv.diagnosis.feedback import Verdict, locate_here, undefined
from qkv.language import tr
from qkv.running.calls import Call, Failure, Outcome, run
from qkv.running.experiments import Experiment, run_experiment
from qkv.running.own_code import OwnCode, read_here
from qkv_grader.course import Assignment
from qkv_grader.course.config import Limits
from qkv_grader.engine.inside.namespace import corrected, relied_on
from qkv_grader.engine.watchdog import Cause

T = TypeVar("T")
Assessment = tuple[float, Verdict]


class Examinee(Protocol):
    def missing(self, name: str) -> Verdict | None:
        """Why there is no answer to call, if there is none."""

    def relies_on(self, name: str) -> list[str]: ...

    def renew_time(self) -> None: ...

    def call(self, name: str, case: Call, shortcuts: Sequence[str]) -> Outcome: ...

    def call_all(self, name: str, cases: Sequence[Call], shortcuts: Sequence[str]) -> list[Outcome]:
        """As `call` on each in turn."""

    def own_code(self, name: str) -> OwnCode: ...

    def experiment(
        self, name: str, case: Call, experiment: Experiment, shortcuts: Sequence[str] = ()
    ) -> Outcome: ...

    def attempt(self, name: str, work: Callable[[], T]) -> T:
        """Do `work`, which calls the answer. A stop that may be the machine's takes two tries."""

    def note_unsettled(self, name: str) -> None:
        """The answer stopped before its partial marks were known."""

    def locate(self, failure: Failure) -> str: ...

    def corrected(self, names: list[str], code: str) -> contextlib.AbstractContextManager[None]:
        """Within it, the solutions in `code` stand in for the answers `names`."""

    def or_rewound(
        self, name: str, mark: Assessment, examine: Callable[[], Assessment]
    ) -> Assessment:
        """`mark`, or a better one with the meanings that later cells took from its names."""


class LiveStudent:
    """Answers in this very process, with no confinement and no limits."""

    def __init__(self, namespace: dict[str, Any], assignment: Assignment) -> None:
        self._namespace = namespace
        self._exercises = [exercise.name for exercise in assignment.exercises]

    def missing(self, name: str) -> Verdict | None:
        return None if callable(self._namespace.get(name)) else undefined(name)

    def relies_on(self, name: str) -> list[str]:
        return relied_on(name, self._namespace, self._exercises)

    def renew_time(self) -> None:
        pass

    def call(self, name: str, case: Call, shortcuts: Sequence[str]) -> Outcome:
        return run(self._namespace[name], case, shortcuts)

    def call_all(self, name: str, cases: Sequence[Call], shortcuts: Sequence[str]) -> list[Outcome]:
        return [self.call(name, case, shortcuts) for case in cases]

    def own_code(self, name: str) -> OwnCode:
        return read_here(self._namespace[name])

    def experiment(
        self, name: str, case: Call, experiment: Experiment, shortcuts: Sequence[str] = ()
    ) -> Outcome:
        return run_experiment(self._namespace[name], case, experiment, shortcuts)

    def attempt(self, name: str, work: Callable[[], T]) -> T:
        return work()

    def note_unsettled(self, name: str) -> None:
        pass

    def locate(self, failure: Failure) -> str:
        return locate_here(failure)

    def corrected(self, names: list[str], code: str) -> contextlib.AbstractContextManager[None]:
        return corrected(self._namespace, names, code)

    def or_rewound(
        self, name: str, mark: Assessment, examine: Callable[[], Assessment]
    ) -> Assessment:
        return mark


def stopped_verdict(cause: Cause, limits: Limits) -> Verdict:
    if cause == "wall":
        text = tr("It ran past the time limit of {seconds:g} s. Look for a wait that never ends.")
        return Verdict("timeout", message=text.format(seconds=limits.wall_seconds))
    if cause == "time":
        text = tr("It ran past the time limit of {seconds:g} s. Look for a loop that never ends.")
        return Verdict("timeout", message=text.format(seconds=limits.cpu_seconds))
    reasons = {
        "memory": tr("It used more memory than the limit allows."),
        "processes": tr("It started more processes than the limit allows."),
        "files": tr("It wrote more to disk than the limit allows."),
        "output": tr("Its result is far larger than the exercise asks for."),
        "exit": tr("It ended the Python process, by exiting, crashing or running out of memory."),
        "machine": tr("The grading machine stopped it twice. That says nothing about your code."),
    }
    return Verdict("error", message=reasons[cause])
