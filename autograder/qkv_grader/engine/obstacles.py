"""What stood in an answer's way at grading, and might not on the student's own computer."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import Any

from qkv.language import tr
from qkv.results import Item
from qkv_grader.engine.statements import Place, Statements
from qkv_grader.engine.watchdog import Cause
from qkv_grader.flags import Flag

MAX_FLAGS = 8


@dataclass(frozen=True)
class Obstacle:
    # One of `_causes`, `machine` or `unsettled`.
    kind: str
    # The student's line.
    code: str = ""
    # The code went on after it, so it may have cost nothing.
    caught: bool = False


MACHINE = Obstacle("machine")
UNSETTLED = Obstacle("unsettled")


def obstacle_behind(cause: Cause) -> Obstacle | None:
    limits = {"processes": Obstacle("refused-process"), "files": Obstacle("refused-disk")}
    return MACHINE if cause == "machine" else limits.get(cause)


class Obstacles:
    def __init__(self, statements: Statements) -> None:
        self._statements = statements
        self._in_calls: dict[str, list[Obstacle]] = {}
        self._in_statements: dict[Place, Obstacle] = {}

    def read(self, report: Any) -> Obstacle | None:
        """From `inside.refusals`. It comes from the student's process, so may be anything."""
        match report:
            case [str(kind), str(filename), int(line), bool(caught)] if kind in _causes():
                return Obstacle(kind, self._statements.line(filename, line), caught)
        return None

    def met_by_item(self, name: str, obstacle: Obstacle | None) -> None:
        if obstacle:
            self._in_calls.setdefault(name, []).append(obstacle)

    def met_by_statement(self, place: Place, obstacle: Obstacle | None) -> None:
        if obstacle:
            self._in_statements[place] = obstacle

    def flags(self, failed: Iterable[tuple[Item, Collection[str]]]) -> list[Flag]:
        """For items that lost marks, each with the global names that it starts from."""
        hindered: dict[Obstacle, list[str]] = {}
        for item, names in failed:
            met = sorted(self._in_calls.get(item.id, []), key=lambda one: one.caught)[:1]
            if self._in_statements:
                needed = self._statements.needed(names, surely=True)
                met += [one for place, one in self._in_statements.items() if place in needed]
            # Nobody knows what a statement that the machine stopped would have done.
            if MACHINE in (*self._in_statements.values(), *self._in_calls.get(item.id, [])):
                met.append(MACHINE)
            elif UNSETTLED in self._in_calls.get(item.id, []):
                met.append(UNSETTLED)
            for obstacle in dict.fromkeys(met):
                hindered.setdefault(obstacle, []).append(item.id)
        first = sorted(hindered, key=lambda one: (one != MACHINE, one.caught))[:MAX_FLAGS]
        return [_flag(obstacle, hindered[obstacle]) for obstacle in first]


def _flag(obstacle: Obstacle, items: list[str]) -> Flag:
    names = ", ".join(f"`{name}`" for name in items)
    if obstacle == MACHINE:
        ours = tr(
            "The machine killed or held up the process of {names} twice. The next run of "
            "`qkv grade` tries it again."
        )
        theirs = tr("The grading machine failed while it ran {names}, so that mark is not final.")
        return Flag("machine", ours.format(names=names), theirs.format(names=names))
    if obstacle == UNSETTLED:
        ours = tr(
            "{names} hit a limit or ended its process while its partial marks were worked out. "
            "It has the strict mark, and may deserve more."
        )
        return Flag(obstacle.kind, ours.format(names=names))
    cause = _causes()[obstacle.kind]
    if obstacle.code:
        cause += " " + tr("The line is `{code}`.").format(code=obstacle.code[:60])
    if obstacle.kind == "shadowed":
        ours = theirs = tr("{names} lost marks. {cause}")
    elif obstacle.caught:
        ours = tr(
            "{names} lost marks. The student's code went on after a refusal, which may have "
            "nothing to do with that. {cause}"
        )
        theirs = tr(
            "{names} lost marks. Your code went on after a refusal at grading, which may have "
            "nothing to do with that. {cause}"
        )
    else:
        ours = tr("{names} lost marks, and may be right on the student's computer. {cause}")
        theirs = tr("{names} could not run at grading as it may on your computer. {cause}")
    words = {"names": names, "cause": cause}
    return Flag(obstacle.kind, ours.format(**words), theirs.format(**words))


def _causes() -> dict[str, str]:
    return {
        "absent": tr("It needs a library or file that grading could not load."),
        "overruled": tr("It needs a name that the module lacks as it was handed out."),
        "shadowed": tr(
            "A module beside the notebook has the name of a library's or one of Python's own, "
            "which was imported in its place. The file needs another name."
        ),
        "refused-write": tr("It writes outside the notebook's folder, which the sandbox refuses."),
        "refused-read": tr("It reads outside the notebook's folder, which the sandbox refuses."),
        "refused-process": tr("It uses other processes or programs, which the sandbox refuses."),
        "refused-network": tr("It uses the network, which the sandbox refuses."),
        "refused-disk": tr("It wrote more to disk than the limit allows."),
        "refused-call": tr("It makes a system call that the sandbox refuses."),
    }
