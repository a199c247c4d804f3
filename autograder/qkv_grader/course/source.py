"""Reading a source notebook: its exercises, questions, points and reference solutions."""

import ast
import json
import re
from collections import Counter
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from qkv.checking.drawing import ID_NAME, read_id
from qkv_grader.course.lesson import Lesson, stock_lesson
from qkv_grader.course.question import Flaw, Question, read_question
from qkv_grader.course.supporting import SupportingFiles
from qkv_grader.errors import UserError

Cell = dict[str, Any]

SETUP_ID = "setup"
QUIZ_ID = "test_quiz"
DEMO_PREFIX = "demo_"
HIDDEN_CALL = "grade_cell("

_TYPED_ID = re.compile(
    rf"""(?m)^### BEGIN SOLUTION\s+{ID_NAME} *= *(["'])(.+)\1\s+### END SOLUTION"""
)


@dataclass(frozen=True)
class Exercise:
    name: str
    points: float
    solution: str


@dataclass(frozen=True)
class Assignment:
    id: str
    path: Path
    notebook: dict[str, Any]
    setup: str
    exercises: list[Exercise]
    questions: list[Question]
    # The instructor's own auto-graded cells, and their points, by grade_id.
    own_tests: dict[str, float]
    # The course's folder for it. Without a course, the package's.
    lesson_folder: Path | None = None

    @property
    def lesson(self) -> Lesson:
        return Lesson(self.lesson_folder) if self.lesson_folder else stock_lesson(self.id)

    @cached_property
    def supporting(self) -> SupportingFiles:
        return SupportingFiles(self.path.parent)

    @property
    def title(self) -> str:
        text = "\n".join(map(text_of, self.notebook["cells"][:1]))
        heading = re.search(r"^# (.+)", text, re.MULTILINE)
        return heading[1].strip() if heading else self.id

    @property
    def max_score(self) -> float:
        """The points that are graded automatically."""
        ours = [item.points for item in self.exercises] + [item.points for item in self.questions]
        return round(sum(ours) + sum(self.own_tests.values()), 6)

    @property
    def manual_cells(self) -> dict[str, float]:
        """The written answers and tasks that a person marks, and their points, by grade_id."""
        return {
            grade_id(cell): float(marks.get("points") or 0)
            for cell in self.notebook["cells"]
            if (marks := nbgrader_of(cell)).get("task")
            or (marks.get("grade") and marks.get("solution"))
        }

    @property
    def example_id(self) -> str:
        """The id that the source has typed, where a question has drawn numbers."""
        cells = (cell for cell in self.notebook["cells"] if is_id_cell(cell))
        found = _TYPED_ID.search(text_of(next(cells, {})))
        return read_id(found[2]) if found and any(one.drawing for one in self.questions) else ""

    @property
    def uses_torch(self) -> bool:
        return bool(re.search(r"^(import|from) torch\b", self.setup, re.MULTILINE))

    def exercise(self, name: str) -> Exercise:
        return next(exercise for exercise in self.exercises if exercise.name == name)

    def reference_code(self, before: str | None = None) -> str:
        """The set-up and the solutions, up to but without the exercise `before`."""
        ours = {exercise.name for exercise in self.exercises}
        parts = []
        for cell in self.notebook["cells"]:
            if before and grade_id(cell) == before:
                break
            if grade_id(cell) in ours or is_support(cell):
                parts.append(without_magics(text_of(cell)))
        return "\n\n".join(parts)

    def reference(self) -> dict[str, Any]:
        namespace: dict[str, Any] = {"__name__": "reference"}
        try:
            with self.supporting.in_reach():
                exec(compile(self.reference_code(), f"<solutions of {self.id}>", "exec"), namespace)
        except Exception as error:
            raise UserError(f"{self.path}: its solutions do not run: {error!r}") from error
        if missing := [e.name for e in self.exercises if e.name not in namespace]:
            raise UserError(f"{self.path}: the cell {missing[0]} must define `{missing[0]}`.")
        return namespace


def text_of(cell: Cell) -> str:
    return "".join(cell.get("source", ""))


def nbgrader_of(cell: Cell) -> dict[str, Any]:
    return cell.get("metadata", {}).get("nbgrader", {})


def grade_id(cell: Cell) -> str:
    return nbgrader_of(cell).get("grade_id", "")


def is_support(cell: Cell) -> bool:
    """Whether a source cell is read-only code that answers may rely on, as the set-up is."""
    marks = nbgrader_of(cell)
    read_only = marks.get("locked") and not (marks.get("grade") or marks.get("solution"))
    demonstration = grade_id(cell).startswith(DEMO_PREFIX)
    return bool(cell["cell_type"] == "code" and read_only and not demonstration)


def is_our_test(cell: Cell) -> bool:
    """Whether a source cell is graded by the engine, rather than by its own asserts."""
    return bool(nbgrader_of(cell).get("grade")) and HIDDEN_CALL in text_of(cell)


def has_own_cells(assignment: Assignment) -> bool:
    """Whether the instructor added cells whose outputs a grade or a person depends on."""
    return any(
        (nbgrader_of(cell).get("grade") or nbgrader_of(cell).get("task")) and not is_our_test(cell)
        for cell in assignment.notebook["cells"]
    )


def without_magics(code: str) -> str:
    try:
        ast.parse(code)
    except SyntaxError:
        return re.sub(r"(?m)^(\s*)[%!].*$", r"\1pass", code)
    return code


def read_assignment(assignment_id: str, path: Path) -> Assignment:
    try:
        notebook = json.loads(path.read_bytes())
        return parse_assignment(assignment_id, path, notebook)
    except FileNotFoundError:
        fix = f"Restore it, or remove {assignment_id} from `assignments` in course.yaml."
        raise UserError(f"{path} is missing. {fix}") from None
    except Flaw as flaw:
        raise UserError(f"{path}: {flaw}") from None
    except (OSError, ValueError, LookupError, TypeError, AttributeError) as error:
        raise UserError(f"{path} is not a readable notebook: {error}") from None


def parse_assignment(assignment_id: str, path: Path, notebook: dict[str, Any]) -> Assignment:
    marked = [
        cell
        for cell in notebook["cells"]
        if any(nbgrader_of(cell).get(mark) for mark in ("grade", "solution", "locked", "task"))
    ]
    for name, count in Counter(map(grade_id, marked)).items():
        if count > 1:
            raise Flaw(f"{count} cells have the id {name!r}. Give each its own.")
    cells = {grade_id(cell): cell for cell in marked}
    exercises, own_tests = [], {}
    for name, cell in cells.items():
        marks = nbgrader_of(cell)
        if is_our_test(cell) and name != QUIZ_ID:
            answer = name.removeprefix("test_")
            if answer == name or answer not in cells:
                raise Flaw(f"the cell {name} needs the id test_<name> and an answer cell <name>.")
            exercises.append(Exercise(answer, float(marks["points"]), text_of(cells[answer])))
        elif marks.get("grade") and not marks.get("solution") and not is_our_test(cell):
            own_tests[name] = float(marks["points"])
    exercises.sort(key=lambda exercise: list(cells).index(exercise.name))
    setup = text_of(cells.get(SETUP_ID, {}))
    questions = _questions(cells)
    return Assignment(assignment_id, path, notebook, setup, exercises, questions, own_tests)


def with_notebook(source: Assignment, notebook: dict[str, Any]) -> Assignment:
    parsed = parse_assignment(source.id, source.path, notebook)
    return replace(parsed, lesson_folder=source.lesson_folder)


def is_quiz_answer(cell: Cell) -> bool:
    """Whether a source cell is `q_<slug>` and assigns to that name."""
    name = grade_id(cell)
    marks = nbgrader_of(cell)
    answer = name.startswith("q_") and marks.get("solution") and not marks.get("grade")
    return bool(answer and re.search(rf"(?m)^{re.escape(name)}\s*=", text_of(cell)))


def is_id_cell(cell: Cell) -> bool:
    """Whether a source cell is the one in which a student types the id that draws numbers."""
    marks = nbgrader_of(cell)
    is_answer = grade_id(cell) == ID_NAME and marks.get("solution") and not marks.get("grade")
    return bool(is_answer and _TYPED_ID.search(text_of(cell)))


def _questions(cells: dict[str, Cell]) -> list[Question]:
    names = [name for name, cell in cells.items() if is_quiz_answer(cell)]
    if bool(names) != (QUIZ_ID in cells and is_our_test(cells[QUIZ_ID])):
        raise Flaw(f"a quiz needs both q_<slug> cells and the cell {QUIZ_ID} with its points.")
    points = float(nbgrader_of(cells[QUIZ_ID])["points"]) / len(names) if names else 0
    texts = {name: text_of(cell) for name, cell in cells.items()}
    demonstrations = [text for name, text in texts.items() if name.startswith(DEMO_PREFIX)]
    questions = [read_question(name, texts, demonstrations, points) for name in names]
    drawn = [question.id for question in questions if question.drawing]
    if drawn and not is_id_cell(cells.get(ID_NAME, {})):
        raise Flaw(
            f"{drawn[0]} draws its numbers, so it needs an answer cell with the id {ID_NAME}, and "
            f'`{ID_NAME} = "example"` as its solution region.'
        )
    return questions
