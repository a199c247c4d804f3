"""A student's answers in a sandboxed process."""

import contextlib
import functools
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from qkv.diagnosis.feedback import TOP_LEVEL, Verdict, point_at, undefined
from qkv.language import tr
from qkv.names import binds
from qkv.results import Item
from qkv.running.calls import Call, Failure, Outcome, observe
from qkv.running.driver_code import sources_of
from qkv.running.experiments import Experiment, read_reply
from qkv.running.own_code import OwnCode
from qkv_grader.course import Assignment
from qkv_grader.course.config import Limits
from qkv_grader.engine.launch import Launcher, Stopped, StudentProcess
from qkv_grader.engine.notebook_run import NotebookRun
from qkv_grader.engine.obstacles import UNSETTLED, obstacle_behind
from qkv_grader.engine.scratch import Furnishing
from qkv_grader.engine.statements import checked
from qkv_grader.engine.students import Assessment, T, stopped_verdict
from qkv_grader.engine.watchdog import Cause
from qkv_grader.engine.wire import pack
from qkv_grader.flags import Flag
from qkv_grader.submission import Submission


class ConfinedStudent:
    """Answers in a sandboxed process, which is started again whenever something ends it."""

    def __init__(
        self,
        launcher: Launcher,
        limits: Limits,
        assignment: Assignment,
        submission: Submission,
        files: Mapping[str, bytes] | None = None,
    ) -> None:
        self._limits, self._submission = limits, submission
        self._exercises = [exercise.name for exercise in assignment.exercises]
        beside = Furnishing(assignment.supporting, files or {})
        self._run = NotebookRun(launcher, limits, submission.cells, self._exercises, beside)
        self.repairs = self._run.repairs
        text = tr("Your {name} differs from the one that was handed out, which grading used.")
        self.repairs += [text.format(name=name) for name in self._run.overruled]
        # By answer: which of its earlier versions is called, counted from 1.
        self._rewound: dict[str, int] = {}
        # By answer: what stopped it twice.
        self._confirmed: dict[str, Cause] = {}
        self._correction: dict[str, Any] | None = None
        self._process: StudentProcess | None = None

    def missing(self, name: str) -> Verdict | None:
        run = self._run
        if not run.uses:
            self._running()
        if name in run.uses:
            return None
        if name in self._submission.syntax_errors:
            return Verdict("error", message=self._submission.syntax_errors[name])
        for place, cause in run.stops.items():
            if name in binds(run.statements.by_place[place]):
                return stopped_verdict(cause, self._limits)
        for place, failure in run.failures.items():
            if name in binds(run.statements.by_place[place]):
                text = tr("Defining `{name}` raised {error}.").format(name=name, error=failure.kind)
                return Verdict("error", message=f"{text}\n{self.locate(failure)}".strip())
        return undefined(name)

    def relies_on(self, name: str) -> list[str]:
        return self._run.uses.get(name, [])

    def renew_time(self) -> None:
        self._running().renew_time()

    def call(self, name: str, case: Call, shortcuts: Sequence[str]) -> Outcome:
        return self.call_all(name, [case], shortcuts)[0]

    def call_all(self, name: str, cases: Sequence[Call], shortcuts: Sequence[str]) -> list[Outcome]:
        process, obstacles, outcomes = self._running(), self._run.obstacles, []
        rewound = self._rewound.get(name, 0)
        with self._distrusting():
            process.send(_calls_request(name, tuple(cases), tuple(shortcuts), rewound))
            for case in cases:
                reply = process.reply()
                outcome = observe(case, {"arguments": [case.args, case.kwargs]} | reply)
                obstacles.met_by_item(name, reply["refusal"] and obstacles.read(reply["refusal"]))
                outcomes.append(_checked(outcome, shortcuts))
        return outcomes

    def own_code(self, name: str) -> OwnCode:
        process, rewound = self._running(), self._rewound.get(name, 0)
        with self._distrusting():
            reply = process.request("own_functions", name=name, rewound=rewound)
            starts = [(str(filename), int(line)) for filename, line in reply]
        return OwnCode(starts, self._run.statements.source)

    def experiment(
        self, name: str, case: Call, experiment: Experiment, shortcuts: Sequence[str] = ()
    ) -> Outcome:
        process = self._running()
        with self._distrusting():
            arguments = _call_arguments(name, case, shortcuts, self._rewound.get(name, 0))
            reply = process.request("call", **arguments, experiment=experiment.to_plain())
            outcome = read_reply(case, {"arguments": [case.args, case.kwargs]} | reply)
            return _checked(outcome, shortcuts)

    def attempt(self, name: str, work: Callable[[], T]) -> T:
        is_second_try = False
        while True:
            try:
                return work()
            except Stopped as stop:
                if is_second_try:
                    self._confirmed[name] = stop.cause
                if is_second_try or not stop.is_doubtful or self._explains(name, stop.cause):
                    self._run.obstacles.met_by_item(name, obstacle_behind(stop.cause))
                    raise
                is_second_try = True

    def note_unsettled(self, name: str) -> None:
        self._run.obstacles.met_by_item(name, UNSETTLED)

    def locate(self, failure: Failure) -> str:
        statements, function = self._run.statements, failure.function
        # The name comes from the student's process, where it could be made to carry an input.
        known = {"", TOP_LEVEL, *statements.defined_at(failure.filename, failure.line)}
        line = statements.line(failure.filename, failure.line)
        return point_at(failure.line, line, function if function in known else "<unknown>")

    def or_rewound(
        self, name: str, mark: Assessment, examine: Callable[[], Assessment]
    ) -> Assessment:
        best, versions = 0, self._run.reused.get(name, [])
        for version in range(1, len(versions) + 1):
            if mark[0] == 1:
                break
            self._rewound[name] = version
            other = examine()
            # The reuse itself may raise, which hides the mistake that the answer's check named.
            is_unexplained = not mark[1].mistake or other[1].status != "error"
            explains = mark[1].status == "error" and other[1].mistake and is_unexplained
            if other[0] > mark[0] or (other[0] == mark[0] and explains):
                best, mark = version, other
        self._rewound[name] = best
        if best:
            names = ", ".join(f"`{other}`" for other in versions[best - 1][:6])
            text = tr("A later cell changed {names}. `{name}` was marked as it stood before that.")
            self._run.repair(text.format(names=names, name=name))
        return mark

    @contextlib.contextmanager
    def corrected(self, names: list[str], code: str) -> Iterator[None]:
        # A process that has held a solution is used for nothing else.
        self.close()
        self._correction = {"names": names, "code": code}
        try:
            yield
        finally:
            self._correction = None
            self.close()

    def run_with_own_tests(self) -> dict[int, Any]:
        """Run every cell in a new process. Each cell's reply, or what stopped it, by number."""
        self.close()
        replies: dict[int, Any] = {}
        self._run.start(replies=replies).close()
        return replies

    def flags(self, items: Sequence[Item]) -> list[Flag]:
        """For each of these that lost marks, what the sandbox or the machine put in its way."""
        names = {name: [name] for name in self._exercises}
        for cell in self._submission.cells:
            if cell.own_test:
                names[cell.own_test] = re.findall(r"\w+", cell.source)
        failed = (item for item in items if item.id in names and item.status != "passed")
        return self._run.obstacles.flags((item, names[item.id]) for item in failed)

    def close(self) -> None:
        if self._process:
            self._process.close()
            self._process = None

    @contextlib.contextmanager
    def _distrusting(self) -> Iterator[None]:
        """A reply of the wrong form counts as the end of the process."""
        try:
            yield
        except (Stopped, TypeError, LookupError, ValueError, OverflowError) as problem:
            self.close()
            raise problem if isinstance(problem, Stopped) else Stopped("exit") from None

    def _running(self) -> StudentProcess:
        self._process = self._process or self._run.start(self._correction)
        return self._process

    def _explains(self, name: str, cause: Cause) -> bool:
        """Whether this answer, or one that it calls, has already stopped twice in this way."""
        replaced = self._correction["names"] if self._correction else []
        suspects = (other for other in (name, *self.relies_on(name)) if other not in replaced)
        return cause != "machine" and any(self._confirmed.get(one) == cause for one in suspects)


@functools.lru_cache(maxsize=512)
def _calls_request(
    name: str, cases: tuple[Call, ...], shortcuts: tuple[str, ...], rewound: int
) -> bytes:
    """Every student is sent the same calls."""
    return pack(["call", *(_call_arguments(name, case, shortcuts, rewound) for case in cases)])


def _call_arguments(
    name: str, case: Call, shortcuts: Sequence[str], rewound: int
) -> dict[str, Any]:
    drivers = sources_of([case.driver])
    return dict(name=name, case=vars(case), shortcuts=shortcuts, drivers=drivers, rewound=rewound)


def _checked(outcome: Outcome, shortcuts: Sequence[str]) -> Outcome:
    shortcut = outcome.shortcut if outcome.shortcut in shortcuts else None
    return replace(outcome, error=outcome.error and checked(outcome.error), shortcut=shortcut)
