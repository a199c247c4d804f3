"""`nbgrader generate_feedback` and `release_feedback`."""

import html
from pathlib import Path
from typing import Any

import nbformat
from nbconvert.exporters import HTMLExporter
from nbgrader import utils
from nbgrader.converters import GenerateFeedback
from nbgrader.exchange.default import ExchangeReleaseFeedback
from nbgrader.preprocessors import ClearHiddenTests, ClearMarkScheme

from qkv.language import tr
from qkv_grader.course.source import grade_id
from qkv_grader.gradebook import layout
from qkv_grader.gradebook.records import Record, each_record
from qkv_grader.nbgrader.annotate import notice
from qkv_grader.nbgrader.grading import speaking
from qkv_grader.nbgrader.hooks import course_of, without_traceback
from qkv_grader.terminal import printable

_UNSCORED_PAGE = """<!DOCTYPE html>
<html lang="{language}"><head><meta charset="utf-8"><title>{name}</title></head>
<body style="font-family: sans-serif; max-width: 40em; margin: 2em auto">
<h1>{name}</h1><p><b>{heading}</b></p><p>{cause}</p></body></html>
"""


class FeedbackExporter(HTMLExporter):
    """nbgrader's page, under the current policy and without the hidden tests."""

    def __init__(self, parent: GenerateFeedback, **settings: Any) -> None:
        super().__init__(parent=parent, **settings)
        self.records: dict[tuple[str, str], Record] = {}
        with without_traceback(self.log):
            self.course = course_of(parent.coursedir)
            folders = {(Path(f).name, Path(f).parent.name): f for f in parent.assignments}
            for name in {name for name, _ in folders if layout.uses_engine(self.course, name)}:
                students = layout.students_with_work(self.course, name)
                wanted = [student for student in students if (name, student) in folders]
                for record in each_record(self.course, name, wanted):
                    self.records[name, record.student] = record
        for key, record in self.records.items():
            if record.result is None or (record.score is None and record.result.items):
                del parent.assignments[folders[key]]
                self.log.warning("%s", printable(f"No feedback for {key[1]}. {record.problem}"))

    def from_notebook_node(self, nb: Any, resources: Any = None, **kw: Any) -> tuple[Any, Any]:
        name, student = resources["nbgrader"]["assignment"], resources["nbgrader"]["student"]
        record = self.records.get((name, student))
        with speaking(self.course):
            _hide_tests(nb)
            if record and resources["nbgrader"]["notebook"] == name:
                if record.score is None:
                    return self._unscored_page(record), self._init_resources(resources)
                self._add_policy(nb, record)
        return super().from_notebook_node(nb, resources, **kw)

    def _unscored_page(self, record: Record) -> str:
        return _UNSCORED_PAGE.format(
            language=self.course.config.language,
            name=html.escape(record.assignment),
            heading=tr("This work could not be graded."),
            cause=html.escape(record.problem),
        )

    def _add_policy(self, nb: Any, record: Record) -> None:
        lines = [tr("{item} is left out of the score.").format(item=i) for i in record.dropped]
        if record.needs_manual_grade:
            lines.append(tr("Your instructor has yet to mark some of your answers."))
        if lines:
            nb.cells.insert(0, nbformat.from_dict(notice(tr("About your score"), lines, "policy")))
        right = "**{}** ".format(tr("Correct answer:"))
        ids = [grade_id(cell) for cell in nb.cells]
        is_released = self.course.config.assignment(record.assignment).release_explanations
        for question in self.course.assignment(record.assignment).questions if is_released else ():
            options = [
                f"{number}. {right if number in question.key else ''}{text}"
                for number, text in enumerate(question.explanations, 1)
            ]
            if question.id in ids:
                place = ids.index(question.id) + 1
                nb.cells.insert(place, nbformat.v4.new_markdown_cell("\n".join(options)))
                ids.insert(place, "")


def _hide_tests(nb: Any) -> None:
    for index, cell in enumerate(nb.cells):
        source = cell.source
        if utils.is_task(cell):
            ClearMarkScheme().preprocess_cell(cell, {}, index)
        elif utils.is_grade(cell) and not utils.is_solution(cell):
            ClearHiddenTests().preprocess_cell(cell, {}, index)
        # A traceback quotes the lines around the failure, and its message may hold the answer.
        for output in cell.get("outputs", []) if cell.source != source else ():
            if output.output_type == "error":
                output.update(evalue="", traceback=[output.ename])


class ReleaseFeedback(ExchangeReleaseFeedback):
    """Passes over work that did not come through the exchange, at which nbgrader would stop."""

    def copy_files(self) -> None:
        excluded = [self.coursedir.student_id_exclude]
        pattern = Path(self.src_path).relative_to(self.coursedir.root).as_posix()
        for folder in sorted(Path(self.coursedir.root).glob(pattern)):
            if not all((folder / n).exists() for n in (layout.SECRET_FILE, layout.TIMESTAMP_FILE)):
                excluded.append(folder.parent.name)
                message = "%s did not submit through the exchange. Send %s another way."
                self.log.warning(message, printable(folder.parent.name), printable(str(folder)))
        with utils.temp_attrs(self.coursedir, student_id_exclude=",".join(excluded)):
            super().copy_files()
