"""`nbgrader generate_feedback` and the formgrader's button.

A lesson gets the page of `qkv feedback`. Only a plain assignment gets nbgrader's.
"""

import hashlib
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from nbconvert.exporters import HTMLExporter
from nbgrader import utils
from nbgrader.api import Gradebook, MissingEntry
from nbgrader.converters import GenerateFeedback, NbGraderException
from nbgrader.preprocessors import ClearHiddenTests, ClearMarkScheme

from qkv_grader.course import Course
from qkv_grader.feedback.folder import each_feedback
from qkv_grader.feedback.keys import early_keys_warning
from qkv_grader.gradebook import layout
from qkv_grader.nbgrader.hooks import (
    chosen_lessons,
    chosen_students,
    course_of,
    has_lesson_work,
    run_convert_hook,
    without_traceback,
)
from qkv_grader.nbgrader.hooks.patches import Explained
from qkv_grader.terminal import printable

STAMP = "<!-- qkv-marks-v1 "


class FeedbackExporter(HTMLExporter):
    """nbgrader's page, without the hidden tests, and stamped with the marks that it shows."""

    has_own_work = staticmethod(has_lesson_work)

    def __init__(self, parent: GenerateFeedback, **settings: Any) -> None:
        super().__init__(parent=parent, **settings)
        parent.convert_notebooks = partial(_generate, parent, parent.convert_notebooks)

    def from_notebook_node(self, nb: Any, resources: Any = None, **kw: Any) -> tuple[Any, Any]:
        _hide_tests(nb, self)
        place = [resources["nbgrader"][key] for key in ("notebook", "assignment", "student")]
        stamp = marks_stamp(resources["nbgrader"]["db_url"], *place)
        page, resources = super().from_notebook_node(nb, resources, **kw)
        return page + stamp, resources


def marks_stamp(db_url: str, notebook: str, assignment: str, student: str) -> str:
    """Changes with any mark, comment or penalty of a plain assignment's notebook."""
    with Gradebook(db_url) as gradebook:
        try:
            found = gradebook.find_submission_notebook(notebook, assignment, student)
        except MissingEntry:
            return f"{STAMP}none -->\n"
        marks = sorted((grade.name, grade.score, grade.max_score) for grade in found.grades)
        comments = sorted((one.name, one.comment or "") for one in found.comments)
        shown = (marks, comments, found.late_submission_penalty, found.assignment.timestamp)
    return f"{STAMP}{hashlib.sha256(repr(shown).encode()).hexdigest()} -->\n"


def _generate(converter: GenerateFeedback, in_nbgraders_way: Callable[[], None]) -> None:
    with without_traceback(converter.log):
        course = course_of(converter.coursedir)
        ids = chosen_lessons(course, converter.coursedir)
        failures = [failure for name in ids for failure in _write_pages(converter, course, name)]
    folders = converter.assignments.items()
    converter.assignments = {f: paths for f, paths in folders if Path(f).name not in ids}
    try:
        in_nbgraders_way()
    except NbGraderException as error:
        failures.append(str(error))
    if failures:
        raise Explained("\n".join(failures))


def _write_pages(converter: GenerateFeedback, course: Course, name: str) -> list[str]:
    """With or without --force, since a page that is kept could be out of date."""
    coursedir, log, failures, pages = converter.coursedir, converter.log, [], 0
    students = chosen_students(course, coursedir, name)
    for student in students:
        graded = layout.autograded(course, student, name)
        run_convert_hook(converter, converter.run_pre_convert_hook, graded)
    for feedback in each_feedback(course, name, students):
        student = feedback.record.student
        feedback.write(Path(coursedir.format_path(coursedir.feedback_directory, student, name)))
        line = printable(f"{name}, {student}: {feedback.shortfall}")
        if feedback.page is None:
            failures.append(line)
            continue
        if feedback.shortfall:
            log.warning("%s", line)
        pages += 1
        converter.set_permissions(name, student)
        graded = layout.autograded(course, student, name)
        run_convert_hook(converter, converter.run_post_convert_hook, graded)
    if pages:
        log.info("%s: wrote a page for %d of %d.", name, pages, len(students))
        if warning := early_keys_warning(course, name):
            log.warning("%s", printable(warning))
    for failure in failures:
        log.error("%s", failure)
    return failures


def _hide_tests(nb: Any, parent: HTMLExporter) -> None:
    for index, cell in enumerate(nb.cells):
        source = cell.source
        if utils.is_task(cell):
            ClearMarkScheme(parent=parent).preprocess_cell(cell, {}, index)
        elif utils.is_grade(cell) and not utils.is_solution(cell):
            ClearHiddenTests(parent=parent).preprocess_cell(cell, {}, index)
        # A traceback quotes the lines around the failure, and its message may hold the answer.
        for output in cell.get("outputs", []) if cell.source != source else ():
            if output.output_type == "error":
                output.update(evalue="", traceback=[output.ename])
