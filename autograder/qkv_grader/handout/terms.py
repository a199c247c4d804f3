"""What a class is told of an assignment: each item's points, the total and the dates."""

from datetime import datetime

import nbformat
from babel.dates import format_date

from qkv.language import tr
from qkv_grader.course import Assignment, Course
from qkv_grader.course.language import speaking
from qkv_grader.course.source import grade_id
from qkv_grader.gradebook.policy import Policy, cell_points, graded_items
from qkv_grader.gradebook.scores import number
from qkv_grader.submission.cells.notes import as_note

READ_ONLY = {"editable": False, "deletable": False}


class Terms:
    """By the policy that grading applies, less all that concerns one student."""

    def __init__(self, course: Course, assignment: Assignment) -> None:
        self._course, self._assignment = course, assignment
        self._policy = Policy(course, assignment.id)
        self._cutoff = self._policy.cutoff_for(student="")
        points = {name: worth for name, (_, worth) in graded_items(assignment).items()}
        points |= assignment.manual_cells
        names = map(grade_id, assignment.notebook["cells"])
        self._points = {name: points[name] for name in names if name in points}
        self._total = sum(cell_points(assignment, self._policy.dropped).values())

    def summary(self) -> str:
        """Markdown, in the course's language."""
        with speaking(self._course):
            return "\n".join(f"- {line}" for line in [*self._dates(), self._sum()])

    def noted_in(self, release: str) -> str:
        """The notebook with the summary on top, and each item's points above its cell.

        Each note is a cell of its own, so that every released cell keeps its text and checksum.
        """
        notebook = nbformat.reads(release, as_version=4)
        cells = [note_cell(self.summary(), 0)]
        with speaking(self._course):
            for cell in notebook.cells:
                if grade_id(cell) in self._points:
                    cells.append(note_cell(self._label(grade_id(cell)), len(cells)))
                cells.append(cell)
        return text_with_cells(notebook, cells)

    def for_instructor(self) -> str:
        due = self._policy.due
        when = f"due {self._policy.on_the_clock(due)}" if due else "no due date"
        if self._cutoff:
            when += f", with a cut-off at {self._policy.on_the_clock(self._cutoff)}"
        lines = [f"{self._assignment.id} shows a total of {number(self._total, 2)}, and {when}."]
        if conflict := self._policy.conflicts.get(None):
            lines.append(conflict.for_instructor)
        return " ".join(lines)

    def _dates(self) -> list[str]:
        dates = {
            tr("**Due:** {date}. Any extension of your own is not shown here."): self._policy.due,
            tr("**Cut-off:** {date}. Work that comes later earns nothing."): self._cutoff,
        }
        return [text.format(date=self._written(date)) for text, date in dates.items() if date]

    def _written(self, moment: datetime) -> str:
        config = self._course.config
        local = moment.astimezone(config.zone)
        offset = f"{local:%z}"
        zone = f"{config.timezone}, UTC{offset[:3]}:{offset[3:]}"
        return tr("{day}, at {time} ({zone})").format(
            day=format_date(local.date(), "full", locale=config.language),
            time=f"{local:%H:%M}",
            zone="UTC" if config.timezone == "UTC" else zone,
        )

    def _sum(self) -> str:
        counted = {n: worth for n, worth in self._points.items() if n not in self._policy.dropped}
        quiz = [counted.pop(one.id) for one in self._assignment.questions if one.id in counted]
        parts = [f"`{name}` {number(worth, 2)}" for name, worth in counted.items() if worth]
        if quiz:
            parts.append(tr("the quiz {points}").format(points=number(sum(quiz), 2)))
        text = tr("**Total:** {points} ({parts}).") if parts else tr("**Total:** {points}.")
        return text.format(points=_points(self._total), parts=" + ".join(parts))

    def _label(self, name: str) -> str:
        if name in self._policy.dropped:
            text = tr("`{name}` does not count towards your score.")
        elif name in self._assignment.manual_cells:
            text = tr("`{name}` is worth **{points}**, and is marked by your instructor.")
        else:
            text = tr("`{name}` is worth **{points}**.")
        return text.format(name=name, points=_points(self._points[name]))


def _points(worth: float) -> str:
    shown = number(worth, 2)
    if abs(worth - float(shown)) > 1e-5:
        return tr("about {number} points").format(number=shown)
    return tr("1 point") if shown == "1" else tr("{number} points").format(number=shown)


def note_cell(markdown: str, place: int | str) -> nbformat.NotebookNode:
    return nbformat.v4.new_markdown_cell(
        as_note(markdown), id=f"qkv-note-{place}", metadata=READ_ONLY
    )


def text_with_cells(notebook: nbformat.NotebookNode, cells: list[nbformat.NotebookNode]) -> str:
    if notebook.nbformat_minor < 5:  # Cells had no ids.
        for cell in cells:
            cell.pop("id", None)
    notebook.cells = cells
    return nbformat.writes(notebook) + "\n"
