"""Getting a submission's cells run in a sandboxed process, whatever ends that on the way."""

import ast
from typing import Any

from qkv.language import tr
from qkv.running.calls import Failure
from qkv_grader.course.config import Limits
from qkv_grader.engine.launch import Launcher, Stopped, StudentProcess
from qkv_grader.engine.obstacles import Obstacle, Obstacles, obstacle_behind
from qkv_grader.engine.scratch import Furnishing
from qkv_grader.engine.statements import Place, Statements, checked
from qkv_grader.engine.students import stopped_verdict
from qkv_grader.engine.watchdog import Cause
from qkv_grader.engine.wire import pack
from qkv_grader.errors import UnreadableSubmission
from qkv_grader.submission import CodeCell

# After this many statements have had to be stopped, only those that answers need are run.
PATIENCE = 2
MAX_RESTARTS = 8
IMPORTS = (ast.Import, ast.ImportFrom)
DEFINITIONS = (*IMPORTS, ast.FunctionDef, ast.ClassDef)
# Loading torch in a NumPy lesson takes seconds, and more on a slow machine.
IMPORT_ALLOWANCE = 6


class MachineFault(UnreadableSubmission):
    """The work could not be run, through no fault of its own."""


class NotebookRun:
    """A statement that ends one process is left out of the next."""

    def __init__(
        self,
        launcher: Launcher,
        limits: Limits,
        cells: list[CodeCell],
        exercises: list[str],
        files: Furnishing,
    ) -> None:
        self.statements = Statements(cells)
        self.obstacles = Obstacles(self.statements)
        self.overruled = files.overruled()
        self.repairs: list[str] = []
        self.stops: dict[Place, Cause] = {}
        self.failures: dict[Place, Failure] = {}
        # By answer: the others that it calls, and for each earlier version the names that differ.
        self.uses: dict[str, list[str]] = {}
        self.reused: dict[str, list[list[str]]] = {}
        self._launcher, self._limits, self._files = launcher, limits, files
        self._cells, self._exercises = cells, exercises
        self._skipped: dict[int, set[int]] = {number: set() for number in self.statements.bodies}
        self._doubted: set[tuple[int | None, int]] = set()
        self._restarts = 0

    def start(
        self, correction: dict[str, Any] | None = None, replies: dict[int, Any] | None = None
    ) -> StudentProcess:
        """With `replies`, own tests run too, and it gets each cell's reply or what stopped it."""
        while not (process := self._try(correction, replies)):
            pass
        return process

    def repair(self, text: str) -> None:
        if text not in self.repairs:
            self.repairs.append(text)

    def _try(
        self, correction: dict[str, Any] | None, replies: dict[int, Any] | None
    ) -> StudentProcess | None:
        process = self._launcher.start(self._limits, self._files)
        setting = {"keep_outputs": replies is not None, "home": str(process.home)}
        try:
            process.request("begin", exercises=self._exercises, overruled=self.overruled, **setting)
        except Stopped as early:
            # No student code has run yet, so this must not become a grade.
            raise RuntimeError(f"a student's process does not start: {early.args}") from None
        number = None
        try:
            for number, cell in enumerate(self._cells):
                if not cell.own_test:
                    reply = self._run_cell(process, number)
                elif replies is None or isinstance(replies.get(number), Stopped):
                    continue
                else:
                    process.renew_time()
                    reply = process.request("run_test", source=cell.source)
                    self.obstacles.met_by_item(cell.own_test, self.obstacles.read(reply["refusal"]))
                if replies is not None:
                    replies[number] = reply
            number = None
            process.renew_time()
            self._note(process.request("finish"))
            if correction:
                process.renew_time(IMPORT_ALLOWANCE)
                process.request("correct", **correction)
            return process
        except (Stopped, TypeError, LookupError, ValueError, AttributeError) as problem:
            stop = problem if isinstance(problem, Stopped) else Stopped("exit")
        process.close()
        if stop.is_doubtful and (number, process.position) not in self._doubted:
            self._doubted.add((number, process.position))
            if len(self._doubted) <= 2 * MAX_RESTARTS:
                return None
        if replies is not None and number is not None and (test := self._cells[number].own_test):
            replies[number] = stop
            self.obstacles.met_by_item(test, obstacle_behind(stop.cause))
        else:
            self._leave_out(number, process.position, stop.cause)
        return None

    def _run_cell(self, process: StudentProcess, number: int) -> Any:
        cell, body = self._cells[number], self.statements.bodies[number]
        arguments = {"number": number, "source": cell.source, "settles": list(cell.settles)}
        allowances = [
            IMPORT_ALLOWANCE if isinstance(statement, (*IMPORTS, ast.FunctionDef)) else 1
            for statement in body
        ]
        request = pack(["run_cell", arguments | {"skip": sorted(self._skipped[number])}])
        reply = process.exchange(request, allowances)
        for position, failure in reply["failures"]:
            if position in range(len(body)):
                self.failures[number, position] = checked(Failure(**failure))
        for position, report in reply["refusals"]:
            self.obstacles.met_by_statement((number, position), self.obstacles.read(report))
        return reply

    def _note(self, reply: dict[str, Any]) -> None:
        uses = reply["uses"]
        self.uses = {
            name: [other for other in self._exercises if other in uses[name]]
            for name in self._exercises
            if name in uses
        }
        self.reused = {
            name: [[str(other)[:60] for other in one] for one in reply["reused"][name][:3]]
            for name in self.uses
        }
        for name in reply["restored"][:20]:
            text = tr("A later line reused the name `{name}`. Your answers got its first meaning.")
            self.repair(text.format(name=str(name)[:60]))

    def _leave_out(self, number: int | None, position: int, cause: Cause) -> None:
        self._restarts += 1
        if self._restarts > MAX_RESTARTS:
            if cause == "machine":
                raise MachineFault(tr("The grading machine keeps stopping this work's process."))
            raise UnreadableSubmission(
                tr("The notebook's code keeps ending the process that runs it.")
            )
        if number is not None and position >= 0:
            place = number, position
            self._skipped[number].add(position)
            self.stops[place] = cause
            code = self.statements.first_line(place)
            is_import = isinstance(self.statements.by_place[place], IMPORTS)
            unloaded = Obstacle("absent", code) if is_import else None
            self.obstacles.met_by_statement(place, obstacle_behind(cause) or unloaded)
            text = tr("Skipped the statement `{code}`. {reason}")
            reason = stopped_verdict(cause, self._limits).message
            self.repair(text.format(code=code[:60], reason=reason))
        if self._restarts == PATIENCE:
            needed = self.statements.needed(self._exercises)
            for place, statement in self.statements.by_place.items():
                if not isinstance(statement, DEFINITIONS) and place not in needed:
                    self._skipped[place[0]].add(place[1])
            self.repair(tr("From there on, only definitions and what they need were run."))
