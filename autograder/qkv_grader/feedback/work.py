"""The student's own cells, as a page shows them: numbered as handed in, with their pictures."""

import html
import json
import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from qkv_grader import pictures
from qkv_grader.course import Assignment, Course
from qkv_grader.course.comments import wordless
from qkv_grader.course.source import Cell, grade_id, nbgrader_of, text_of
from qkv_grader.errors import UnreadableSubmission
from qkv_grader.feedback.handed_out import handed_out
from qkv_grader.gradebook import layout
from qkv_grader.gradebook.records import Record
from qkv_grader.inert import Attachments, inert_markdown
from qkv_grader.submission import find_submission
from qkv_grader.submission.cells.document import SubmittedCell, plots_of, read_document
from qkv_grader.submission.editions.recognise import STAMP

MAX_CODE_CHARACTERS = 20_000


@dataclass(frozen=True)
class ShownCell:
    text: str
    is_code: bool
    # As messages cite it. 0 where it is not one cell of the file that was handed in.
    number: int = 0
    attachments: Mapping[str, pictures.Bundle] = field(default_factory=dict)
    # Data URIs.
    plots: list[str] = field(default_factory=list)
    # Where the files are that were handed in beside it.
    folder: Path | None = None

    def picture(self, address: str) -> str:
        found = pictures.embedded(address, self.attachments)
        if not found and self.folder:
            found = pictures.from_folder(address, self.folder)
        return pictures.data_uri(found)

    @property
    def typed(self) -> str:
        """For a code block, where the escapes that made Markdown inert would show."""
        return self.text if self.is_code else html.unescape(self.text)

    @property
    def all_pictures(self) -> list[str]:
        addresses = [] if self.is_code else re.findall(r"!\[[^\[\]]*\]\(([^()]+)\)", self.text)
        return [*filter(None, map(self.picture, addresses)), *self.plots]


@dataclass
class Work:
    # By the names of `Record.marks`.
    answers: dict[str, ShownCell] = field(default_factory=dict)
    # Whatever else the student added or changed.
    others: list[ShownCell] = field(default_factory=list)
    # The name of the exception that ended a test in a further notebook.
    errors: dict[str, str] = field(default_factory=dict)


def read_work(course: Course, paper: Assignment, record: Record) -> Work:
    work, folder = Work(), layout.autograded(course, record.student, record.assignment)
    if record.result and record.result.status == "graded":
        _add_lesson(work, paper, folder, _handed_in(course, paper, record))
    for notebook in layout.own_notebooks(course, record.assignment):
        for cell in _cells_in(folder / f"{notebook}.ipynb"):
            name = f"{notebook}/{grade_id(cell)}"
            if nbgrader_of(cell).get("solution"):
                work.answers[name] = _shown(_as_graded(cell), folder)
            for output in cell.get("outputs", []):
                if output["output_type"] == "error":
                    work.errors[name] = output["ename"]
    return work


def _add_lesson(work: Work, paper: Assignment, folder: Path, cells: list[SubmittedCell]) -> None:
    given = handed_out(paper)
    cells = [replace(cell, text=STAMP.sub("", cell.text)) for cell in cells]
    cells = [cell for cell in cells if cell.kind == "code" or cell.text.strip() not in given]
    for cell in _cells_in(folder / f"{paper.id}.ipynb"):
        if not nbgrader_of(cell).get("solution"):
            continue
        graded = _as_graded(cell)
        same = [one for one in cells if one.kind == graded.kind and _is_same(one, graded)]
        if same:
            own = max(reversed(same), key=lambda one: one.grade_id == graded.grade_id)
            cells.remove(own)
            own.plots = own.plots or graded.plots
            graded = own
        work.answers[grade_id(cell)] = _shown(graded, folder)
    others = (cell for cell in cells if cell.text.strip() and cell.text.strip() not in given)
    work.others = [_shown(cell, folder) for cell in others if wordless(cell.text) not in given]


def _is_same(handed_in: SubmittedCell, graded: SubmittedCell) -> bool:
    if handed_in.text == graded.text or graded.kind != "markdown":
        return handed_in.text == graded.text
    return inert_markdown(handed_in.text, handed_in.attachments)[0] == graded.text


def _handed_in(course: Course, paper: Assignment, record: Record) -> list[SubmittedCell]:
    """The graded notebook lacks saved plots, and repair may have moved its cells."""
    folder = layout.submitted(course, record.student, record.assignment)
    try:
        found = find_submission(folder, paper, course.config.limits)
        return read_document(found.content, found.path.name, course.config.limits).cells
    except UnreadableSubmission:
        return []


def _cells_in(path: Path) -> list[dict[str, Any]]:
    return json.loads(path.read_bytes())["cells"] if path.is_file() else []


def _as_graded(cell: Cell) -> SubmittedCell:
    return SubmittedCell(
        cell["cell_type"],
        text_of(cell),
        grade_id=grade_id(cell),
        attachments=cell.get("attachments", {}),
        plots=plots_of(cell),
    )


def _shown(cell: SubmittedCell, folder: Path) -> ShownCell:
    text, attachments = cell.text, Attachments()
    if cell.kind == "markdown":
        text, attachments = inert_markdown(text, cell.attachments)
    if len(text) > MAX_CODE_CHARACTERS:
        text = text[:MAX_CODE_CHARACTERS] + "\n…"
    plots = list(filter(None, map(pictures.data_uri, cell.plots)))
    return ShownCell(text, cell.kind != "markdown", cell.number, attachments, plots, folder)
