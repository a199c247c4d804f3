"""The catalogue: wrong answers with their mistakes, and differently written right ones."""

import ast
import functools
import linecache
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from types import ModuleType
from typing import Any

from qkv.mistakes import Mistake
from qkv.running.calls import STUDENT_MODULE
from qkv_grader.course.answer_source import AnswerFile
from qkv_grader.course.digests import file_digest
from qkv_grader.course.folder import Course
from qkv_grader.course.loading import load_module
from qkv_grader.errors import UserError


@dataclass(frozen=True)
class CataloguedAnswer:
    exercise: str
    # None for a right answer.
    mistake: Mistake | None
    file: AnswerFile
    # The function or class in that file, and its name there.
    written: Callable[..., Any]
    defined_as: str
    # For an edit of that: its name, and the statements that it changes.
    edit: str = ""
    rewritten: Mapping[int, str] = field(default_factory=dict)
    changes: Mapping[str, str] = field(default_factory=dict)

    @property
    def path(self) -> Path:
        return self.file.path

    @property
    def name(self) -> str:
        return f"{self.edit} (an edit of {self.defined_as})" if self.edit else self.defined_as

    @functools.cached_property
    def source(self) -> str:
        """The answer as a student would hand it in: its own code, under the exercise's name."""
        code = self.file.source_of(self.defined_as, self.rewritten)
        renaming = f"\n\n{self.exercise} = {self.defined_as}" * (self.defined_as != self.exercise)
        return f"{code}{renaming}\n"

    @functools.cached_property
    def answer(self) -> Callable[..., Any]:
        if not self.edit:
            return self.written
        namespace: dict[str, Any] = {"__name__": self.written.__module__}
        try:
            exec(self.source, namespace)
            return namespace[self.exercise]
        except Exception as error:
            raise UserError(f"{self.path}: {self.name} does not load: {error!r}") from error

    def as_handed_in(self) -> dict[str, Any]:
        """A fresh namespace with the answer in it."""
        return run_as_notebook(self.source)


def run_as_notebook(source: str) -> dict[str, Any]:
    """Its lines can be looked up, as those of a cell can."""
    filename = f"<catalogue {file_digest(source.encode())}>"
    linecache.cache[filename] = (len(source), None, source.splitlines(True), filename)
    namespace: dict[str, Any] = {"__name__": STUDENT_MODULE}
    exec(compile(source, filename, "exec"), namespace)
    return namespace


def together(edits: Sequence[CataloguedAnswer]) -> CataloguedAnswer | None:
    """One answer with all these edits, if they edit the same one, each in its own place."""
    first = edits[0]
    if not all(
        one.edit and (one.path, one.defined_as) == (first.path, first.defined_as) for one in edits
    ):
        return None
    changes = [one.changes for one in edits]
    rewritten = first.file.edit(first.defined_as, *changes)
    if not rewritten or rewritten != first.file.edit(first.defined_as, *changes[::-1]):
        return None
    try:
        ast.parse("\n".join(rewritten.values()))
    except SyntaxError:
        return None
    return replace(first, edit=" with ".join(one.edit for one in edits), rewritten=rewritten)


@dataclass
class Catalogue:
    answers: list[CataloguedAnswer] = field(default_factory=list)
    # For `qkv verify`. An edit that cannot be made costs a diagnosis, and never a mark.
    flaws: list[str] = field(default_factory=list)


def read_catalogue(course: Course, assignment_id: str) -> list[CataloguedAnswer]:
    return open_catalogue(course, assignment_id).answers


def open_catalogue(course: Course, assignment_id: str) -> Catalogue:
    """The stock answers and the course's own. A replaced grader takes its answers with it."""
    with course.assignment(assignment_id).supporting.in_reach():
        return _gather(course, assignment_id)


def _gather(course: Course, assignment_id: str) -> Catalogue:
    present = {exercise.name for exercise in course.assignment(assignment_id).exercises}
    catalogue = Catalogue()
    for layer in course.lesson(assignment_id).layers:
        regraded = {name for path in layer for name in _graded_in(path)}
        catalogue.answers = [one for one in catalogue.answers if one.exercise not in regraded]
        for path in layer:
            found = read_answers(path)
            catalogue.answers += [one for one in found.answers if one.exercise in present]
            catalogue.flaws += found.flaws
    return catalogue


def read_answers(path: Path) -> Catalogue:
    """One file's answers, each right one followed by its edits."""
    module, file, found = load_module(path), AnswerFile(path), Catalogue()
    fits: dict[Any, bool] = {}
    for name, member in vars(module).items():
        marks = getattr(member, "__dict__", {}) if callable(member) else {}
        if "catalogued_as" not in marks or _is_a_neighbours(member, module):
            continue
        written = CataloguedAnswer(*marks["catalogued_as"], file, member, name)  # type: ignore[call-arg]
        found.answers.append(written)
        for edit in marks.get("edits", []):
            rewritten = file.edit(name, edit.changes)
            fits[edit] = fits.get(edit, False) or bool(rewritten)
            if not rewritten:
                continue
            answer = replace(written, mistake=edit.mistake, edit=edit.name)
            answer = replace(answer, rewritten=rewritten, changes=edit.changes)
            try:
                for text in rewritten.values():
                    ast.parse(text)
                found.answers.append(answer)
            except SyntaxError as error:
                line = (error.text or "").strip()
                found.flaws.append(f"{path.name}: {answer.name} is no valid Python: {line}")
    found.flaws += [
        f"{path.name}: the edit {edit.name} fits no right answer, or changes nothing. "
        f"One answer must hold each of: {', '.join(f'`{piece}`' for piece in edit.changes)}. "
        "There, a tuple always has its brackets."
        for edit, fitted in fits.items()
        if not fitted
    ]
    return found


def _is_a_neighbours(member: Any, module: ModuleType) -> bool:
    home = getattr(member, "__module__", "")
    return home != module.__name__ and home.startswith(f"{module.__package__}.")


def _graded_in(path: Path) -> set[str]:
    classes = [member for member in vars(load_module(path)).values() if isinstance(member, type)]
    marks = [mark for member in classes for mark in getattr(member, "pytestmark", [])]
    return {mark.kwargs["name"] for mark in marks if mark.name == "exercise"}
