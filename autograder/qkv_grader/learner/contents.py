"""The workspace's contents page: progress, and a link to what comes next."""

import contextlib
import re
from urllib.parse import quote

from qkv.language import current_language, tr
from qkv_grader.course import Assignment, Course
from qkv_grader.course.source import grade_id
from qkv_grader.course.translation import translate_assignment
from qkv_grader.learner.standing import first_open, is_question, is_started, tally, up_next
from qkv_grader.learner.workspace import Workspace
from qkv_grader.results import Result
from qkv_grader.writing import replace_file

CONTENTS_PAGE = "contents.md"
SIGNATURE = "<!-- qkv contents page, version 1. It is rewritten as you work. -->"


def write_contents(course: Course, workspace: Workspace, results: list[Result]) -> None:
    """Leaves a file of that name alone if the learner wrote it."""
    path = workspace.root / CONTENTS_PAGE
    with contextlib.suppress(OSError):
        present = path.read_bytes() if path.exists() else None
        if present is None or b"<!-- qkv contents page" in present:
            page = _page(course, results).encode()
            if page != present:
                replace_file(path, page)


def _page(course: Course, results: list[Result]) -> str:
    lessons = {a.id: translate_assignment(a, current_language()) for a in course.assignments()}
    heads = (tr("Lesson"), tr("Progress"), tr("Exercises"), tr("Quiz"))
    table = [f"| {' | '.join(heads)} |", "|:--|:--|--:|--:|"]
    table += [_row(lessons[str(result.assignment)], result) for result in results]
    result = up_next(results)
    step = _next(lessons[str(result.assignment)], result) if result else None
    parts = [
        SIGNATURE,
        "# " + tr("Why Q, K and V?"),
        "### " + (step or tr("You have finished the course. Well done!")),
        "\n".join(table),
        tr(
            "Run a lesson's cells from the top with **Shift+Enter**. Write your answer in its "
            "cell, run it, then run the check below it. **Save** the notebook, and this page "
            "follows for as long as `qkv start` runs."
        ),
        tr(
            "Stuck? Open the hints above the exercise, one at a time. After those, "
            "`qkv solution NAME` in a terminal shows the worked solution."
        ),
    ]
    return "\n\n".join(parts) + "\n"


def _row(lesson: Assignment, result: Result) -> str:
    if result.status == "ungraded":
        return f"| {_link(lesson.title, lesson)} | {tr('could not be graded')} | | |"
    marks = "".join("●" if item.status == "passed" else "○" for item in result.items)
    exercises = sum(not is_question(item) for item in result.items)
    progress = f"{marks[:exercises]} {marks[exercises:]}" + (" ✓" if result.passed else "")
    return f"| {_link(lesson.title, lesson)} | {progress} | {' | '.join(tally(result))} |"


def _next(lesson: Assignment, result: Result) -> str:
    item = first_open(result)
    if item is None:
        words = tr("{lesson} could not be graded. {cause}")
        return words.format(lesson=_link(lesson.title, lesson), cause=_escaped(result.message))
    if not is_started(result):
        return tr("Next: open {lesson}").format(lesson=_link(lesson.title, lesson))
    name = tr("the quiz") if is_question(item) else item.id
    link = _link(name, lesson, _cell_before(lesson, item.id))
    return tr("Next: {exercise} in {lesson}").format(exercise=link, lesson=_escaped(lesson.title))


def _cell_before(lesson: Assignment, answer_id: str) -> str:
    """The id of the cell that sets the task."""
    cells = lesson.notebook["cells"]
    position = [grade_id(cell) for cell in cells].index(answer_id)
    return cells[max(position - 1, 0)].get("id", "")


def _link(label: str, lesson: Assignment, cell_id: str = "") -> str:
    fragment = f"#cell-id={quote(cell_id)}" if cell_id else ""
    return f"[{_escaped(label)}]({quote(lesson.id)}/{quote(lesson.id)}.ipynb{fragment})"


def _escaped(words: str) -> str:
    return re.sub(r"[\\`*_\[\]<>|&!]", r"\\\g<0>", " ".join(words.split()))
