"""A student's answers in a sandboxed process, and what it takes to get them defined there."""

import ast
import builtins
import contextlib
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from qkv.diagnosis.feedback import Verdict, point_at, undefined
from qkv.language import tr
from qkv.running.calls import Call, Failure, Outcome, observe
from qkv.running.driver_code import sources_of
from qkv_grader.course import Assignment
from qkv_grader.course.config import Limits
from qkv_grader.course.names import binds, needed_for
from qkv_grader.engine.launch import Cause, Launcher, Stopped, StudentProcess
from qkv_grader.engine.scratch import Furnishing
from qkv_grader.engine.students import Assessment, stopped_verdict
from qkv_grader.engine.wire import pack
from qkv_grader.errors import UnreadableSubmission
from qkv_grader.submission import Submission, for_instructor

# After this many statements have had to be stopped, only those that answers need are run.
PATIENCE = 2
MAX_RESTARTS = 8
IMPORTS = (ast.Import, ast.ImportFrom)
DEFINITIONS = (*IMPORTS, ast.FunctionDef, ast.ClassDef)
# Loading torch in a NumPy lesson takes seconds, and more on a slow machine.
IMPORT_ALLOWANCE = 6
ABSENT = ("ImportError", "ModuleNotFoundError", "FileNotFoundError")


class ConfinedStudent:
    """Answers in a sandboxed process, which is started again whenever student code ends it."""

    def __init__(
        self,
        launcher: Launcher,
        limits: Limits,
        assignment: Assignment,
        submission: Submission,
        files: Mapping[str, bytes] | None = None,
    ) -> None:
        self._files = Furnishing(assignment.supporting, files or {})
        text = tr("Your {name} differs from the one that was handed out, which grading used.")
        self.repairs: list[str] = [text.format(name=name) for name in self._files.overruled()]
        self._launcher, self._limits, self._submission = launcher, limits, submission
        self._exercises = [exercise.name for exercise in assignment.exercises]
        self._statements = {
            number: ast.parse(cell.source).body
            for number, cell in enumerate(submission.cells)
            if not cell.own_test
        }
        self._skipped: set[tuple[int, int]] = set()
        self._stops: dict[tuple[int, int], Cause] = {}
        self._failures: dict[tuple[int, int], Failure] = {}
        self._uses: dict[str, list[str]] = {}
        self._reused: dict[str, str] = {}
        self._rewound: set[str] = set()
        self._correction: dict[str, Any] | None = None
        self._process: StudentProcess | None = None
        self._restarts = 0

    def missing(self, name: str) -> Verdict | None:
        if not self._uses:
            self._running()
        if name in self._uses:
            return None
        self._flag_failed_needs(name)
        if name in self._submission.syntax_errors:
            return Verdict("error", message=self._submission.syntax_errors[name])
        for (number, position), cause in self._stops.items():
            if name in binds(self._statements[number][position]):
                return stopped_verdict(cause, self._limits)
        for (number, position), failure in self._failures.items():
            if name in binds(self._statements[number][position]):
                text = tr("Defining `{name}` raised {error}.").format(name=name, error=failure.kind)
                return Verdict("error", message=f"{text}\n{self.locate(failure)}".strip())
        return undefined(name)

    def relies_on(self, name: str) -> list[str]:
        return self._uses.get(name, [])

    def renew_time(self) -> None:
        self._running().renew_time()

    def call(self, name: str, case: Call, shortcuts: Sequence[str]) -> Outcome:
        process = self._running()
        try:
            reply = process.request(
                "call",
                name=name,
                case=vars(case),
                shortcuts=list(shortcuts),
                drivers=sources_of([case.driver]),
                rewound=name in self._rewound,
            )
            outcome = observe(case, reply)
            if outcome.error and outcome.error.kind in ABSENT:
                self._flag_absent(self._line_of(_checked(outcome.error)))
            elif outcome.error and outcome.error.kind == "NameError":
                self._flag_failed_needs(name)
            shortcut = outcome.shortcut if outcome.shortcut in shortcuts else None
            return replace(
                outcome, error=outcome.error and _checked(outcome.error), shortcut=shortcut
            )
        except (Stopped, TypeError, LookupError, ValueError) as problem:
            self.close()
            raise problem if isinstance(problem, Stopped) else Stopped("exit") from None

    def locate(self, failure: Failure) -> str:
        line = self._line_of(failure)
        return point_at(failure.line, line) if line else ""

    def or_rewound(
        self, name: str, mark: Assessment, examine: Callable[[], Assessment]
    ) -> Assessment:
        if mark[0] == 1 or name not in self._reused:
            return mark
        self._rewound.add(name)
        second = examine()
        # The reuse itself may raise, which hides the mistake that the answer's own check named.
        explains = mark[1].status == "error" and second[1].mistake and not mark[1].mistake
        if second[0] < mark[0] or (second[0] == mark[0] and not explains):
            self._rewound.remove(name)
            return mark
        text = tr("A later cell changed {names}. `{name}` was marked as it stood before that.")
        self._repair(text.format(names=self._reused[name], name=name))
        return second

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
        while not self._load(replies):
            pass
        self.close()
        return replies

    def close(self) -> None:
        if self._process:
            self._process.close()
            self._process = None

    def _running(self) -> StudentProcess:
        while not self._process:
            self._load(None)
        return self._process

    def _load(self, replies: dict[int, Any] | None) -> bool:
        """One attempt at running the cells. A statement that ends it is left out of the next."""
        process = self._process = self._launcher.start(self._limits, self._files)
        try:
            process.request(
                "begin",
                exercises=self._exercises,
                keep_outputs=replies is not None,
                home=str(process.home),
            )
        except Stopped as early:
            # No student code has run yet, so this must not become a grade.
            raise RuntimeError(f"a student's process does not start: {early.args}") from None
        number = None
        try:
            for number, cell in enumerate(self._submission.cells):
                if not cell.own_test:
                    reply = self._run_cell(process, number)
                elif replies is None or isinstance(replies.get(number), Stopped):
                    continue
                else:
                    process.renew_time()
                    reply = process.request("run_test", source=cell.source)
                if replies is not None:
                    replies[number] = reply
            number = None
            self._note(process.request("finish"))
            if self._correction:
                process.request("correct", **self._correction)
            return True
        except (Stopped, TypeError, LookupError, ValueError, AttributeError) as problem:
            stop = problem if isinstance(problem, Stopped) else Stopped("exit")
            self.close()
            if replies is not None and number is not None and number not in self._statements:
                replies[number] = stop
            else:
                self._leave_out(number, process.position, stop.cause)
            return False

    def _run_cell(self, process: StudentProcess, number: int) -> Any:
        skip = [position for cell, position in self._skipped if cell == number]
        arguments = {
            "number": number,
            "source": self._submission.cells[number].source,
            "skip": skip,
        }
        allowances = [
            IMPORT_ALLOWANCE if isinstance(statement, (*IMPORTS, ast.FunctionDef)) else 1
            for statement in self._statements[number]
        ]
        reply = process.exchange(pack(["run_cell", arguments]), allowances)
        for position, failure in reply["failures"]:
            if position in range(len(self._statements[number])):
                self._failures[number, position] = _checked(Failure(**failure))
        return reply

    def _note(self, reply: dict[str, Any]) -> None:
        uses = reply["uses"]
        self._uses = {
            name: [other for other in self._exercises if other in uses[name]]
            for name in self._exercises
            if name in uses
        }
        self._reused = {
            name: ", ".join(f"`{str(other)[:60]}`" for other in reply["reused"][name][:6])
            for name in self._uses
            if name in reply["reused"]
        }
        for name in reply["restored"][:20]:
            text = tr("A later line reused the name `{name}`. Your answers got its first meaning.")
            self._repair(text.format(name=str(name)[:60]))

    def _leave_out(self, number: int | None, position: int, cause: Cause) -> None:
        self._restarts += 1
        if self._restarts > MAX_RESTARTS:
            raise UnreadableSubmission(
                tr("The notebook's code keeps ending the process that runs it.")
            )
        if number is not None and position >= 0:
            self._skipped.add((number, position))
            self._stops[number, position] = cause
            statement = self._statements[number][position]
            code = self._submission.cells[number].source.split("\n")[statement.lineno - 1].strip()
            text = tr("Skipped the statement `{code}`. {reason}")
            reason = stopped_verdict(cause, self._limits).message
            self._repair(text.format(code=code[:60], reason=reason))
        if self._restarts == PATIENCE:
            self._skipped |= {
                (n, p)
                for n, body in self._statements.items()
                for p, statement in enumerate(body)
                if not isinstance(statement, DEFINITIONS)
            } - self._needed(self._exercises)
            self._repair(tr("From there on, only definitions and what they need were run."))

    def _line_of(self, failure: Failure) -> str:
        """The line is read from the submission, so that it cannot carry a hidden input."""
        cell = re.fullmatch(r"<cell (\d{1,6})>", failure.filename)
        if not cell or int(cell[1]) not in self._statements:
            return ""
        lines = self._submission.cells[int(cell[1])].source.split("\n")
        return lines[failure.line - 1].strip()[:200] if 0 < failure.line <= len(lines) else ""

    def _flag_failed_needs(self, name: str) -> None:
        """What an answer needs may exist on the student's machine only."""
        lost = {place for place, failure in self._failures.items() if failure.kind in ABSENT}
        lost |= {(n, p) for n, p in self._stops if isinstance(self._statements[n][p], IMPORTS)}
        for number, position in sorted(lost and lost & self._needed([name])):
            line = self._statements[number][position].lineno
            self._flag_absent(self._line_of(Failure("", filename=f"<cell {number}>", line=line)))

    def _flag_absent(self, code: str) -> None:
        text = tr("An answer needs a library or file that grading could not load: `{code}`.")
        self._repair(for_instructor(text.format(code=code[:60])))

    def _needed(self, names: list[str]) -> set[tuple[int, int]]:
        places = [(n, p) for n, body in self._statements.items() for p in range(len(body))]
        needed = needed_for(names, [self._statements[n][p] for n, p in places])
        return {places[index] for index in needed}

    def _repair(self, text: str) -> None:
        if text not in self.repairs:
            self.repairs.append(text)


def _checked(failure: Failure) -> Failure:
    """A failure's fields come from the student's process, so none is taken on trust."""
    known = getattr(builtins, str(failure.kind), None)
    kind = failure.kind if isinstance(known, type) else "Exception"
    texts = (str(failure.text)[:400], str(failure.filename))
    return Failure(kind, *texts, int(failure.line), str(failure.code), str(failure.function))
