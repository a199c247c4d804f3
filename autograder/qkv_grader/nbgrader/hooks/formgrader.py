"""The formgrader's grading page, which by itself knows no late penalty, edition or notice."""

from pathlib import Path
from typing import Any

import nbformat
from markupsafe import Markup
from nbconvert.preprocessors import Preprocessor

from qkv.display.report import message_html
from qkv_grader.course import Course
from qkv_grader.course.source import grade_id, nbgrader_of
from qkv_grader.errors import UserError
from qkv_grader.gradebook import layout
from qkv_grader.gradebook.needs_instructor import final_score
from qkv_grader.gradebook.records import Reader, Record, open_reader
from qkv_grader.gradebook.scores import number
from qkv_grader.gradebook.structure import source_digest

# The server works the grade out again after each mark, so that the page does no sums of its own.
_BANNER = Markup("""\
<div id="qkv-grade" class="tex2jax_ignore">
<div class="alert alert-{look}"><h4 style="margin-top: 0">{headline}</h4><ul>{lines}</ul></div>
</div>

<script>
$(document).on("finished_saving", () => $("#qkv-grade").load(location.href + " #qkv-grade > *"));
</script>""")


class ShowGrade(Preprocessor):
    def preprocess(self, nb: Any, resources: Any) -> tuple[Any, Any]:
        # Every HTML export from the course's folder comes by. Only the formgrader's has this.
        if "submission_id" not in resources:
            return nb, resources
        root = Path(resources["metadata"]["path"]).parents[2]
        name = resources["assignment_id"]
        try:
            course = Course(root)
            if not layout.uses_engine(course, name):
                return nb, resources
            reader = open_reader(course, name)
            record = reader.record(resources["student"])
        except UserError as error:
            banner = _banner("danger", "The grade cannot be worked out", [str(error)])
        else:
            banner = _banner(*_headline(record), _lines(reader, record))
            if record.result and resources["notebook_id"] == name:
                _show_points(nb, record)
        nb.cells.insert(0, nbformat.v4.new_markdown_cell(banner))
        return nb, resources


def _banner(look: str, headline: str, lines: list[str]) -> str:
    # An empty line would end the block of HTML, and what follows would be read as Markdown.
    listed = Markup("".join(f"<li>{message_html(' '.join(one.split()))}</li>" for one in lines))
    return str(_BANNER.format(look=look, headline=headline, lines=listed))


def _headline(record: Record) -> tuple[str, str]:
    if record.excused:
        return "info", "Excused"
    if record.score is None:
        return "danger", "No score"
    score = f"{number(record.score, 2)} / {number(record.max_score, 2)}"
    if final_score(record) is None:
        return "warning", f"Score so far: {score}"
    return "info", f"Final score: {score}"


def _lines(reader: Reader, record: Record) -> list[str]:
    policy, lines = reader.policy, [record.problem]
    if record.days_late and record.timestamp and record.due:
        days = f"{record.days_late} {'day' if record.days_late == 1 else 'days'} late"
        handed_in, due = map(policy.on_the_clock, (record.timestamp, record.due))
        lines.append(f"{days}: handed in at {handed_in}, and due at {due}.")
    if record.past_cutoff and record.cutoff:
        lines.append(f"The cut-off was at {policy.on_the_clock(record.cutoff)}.")
    elif record.penalty:
        penalty, points = number(record.penalty, 2), number(record.raw_score, 2)
        lines.append(f"The late penalty takes {penalty} off {points} points.")
    if record.dropped:
        lines.append(f"Dropped: {', '.join(record.dropped)}.")
    lines += policy.amendments.described()
    if record.raised:
        lines.append(f"The boxes count this for {', '.join(record.raised)}. The outputs do not.")
    notices = [*record.notices, *filter(None, [policy.conflicts.get(None)])]
    lines += [notice.for_instructor for notice in notices]
    if record.penalty or record.dropped or record.left_out or record.excused or record.given:
        lines.append("The formgrader's lists show plain sums. Exports go by the figure here.")
    if record.result and not _is_posted(reader, record):
        lines.append("The boxes below may be out of date. Run `qkv grade` before you mark.")
    return list(dict.fromkeys(filter(None, lines)))


def _is_posted(reader: Reader, record: Record) -> bool:
    rows = reader.book.entries[record.student].grades
    return reader.book.source_digest == source_digest(reader.source) and all(
        name in rows and rows[name].auto_score == mark.auto_score
        for name, mark in record.marks.items()
    )


def _show_points(nb: Any, record: Record) -> None:
    """The graded notebook has each cell's points as they were on the day that it was graded."""
    for cell in nb.cells:
        marks = nbgrader_of(cell)
        if mark := record.marks.get(grade_id(cell)):
            marks.update(points=mark.max_score, grade=not marks.get("task"))
        elif marks.get("grade") or marks.get("task"):
            marks["points"] = 0
