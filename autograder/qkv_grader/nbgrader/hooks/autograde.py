"""`nbgrader autograde` and the formgrader's button, through the engine.

nbgrader has no setting for its converter, only for the exporter that the converter makes before
it starts. This exporter then takes the batch over, so one warm engine serves all of it.
"""

from collections import defaultdict
from collections.abc import Callable
from fnmatch import fnmatchcase
from functools import partial
from pathlib import Path
from typing import Any

from nbconvert.exporters import NotebookExporter
from nbgrader.converters import Autograde, NbGraderException
from nbgrader.utils import temp_attrs

from qkv_grader.course import Course
from qkv_grader.errors import UserError
from qkv_grader.gradebook import layout
from qkv_grader.gradebook.database import read_students
from qkv_grader.nbgrader.grading import grade_class
from qkv_grader.nbgrader.hooks import course_of, without_traceback
from qkv_grader.nbgrader.summary import Summary, remarks
from qkv_grader.terminal import printable


class EngineExporter(NotebookExporter):
    def __init__(self, parent: Autograde, **settings: Any) -> None:
        super().__init__(parent=parent, **settings)
        parent.convert_notebooks = partial(_autograde, parent, parent.convert_notebooks)


def _autograde(converter: Autograde, in_kernel: Callable[[], None]) -> None:
    coursedir = converter.coursedir
    with without_traceback(converter.log):
        course = course_of(coursedir)
        ids = [name for name in course.assignment_ids if fnmatchcase(name, coursedir.assignment_id)]
        ids = [name for name in ids if layout.uses_engine(course, name)]
        if ids and converter.config.Execute.get("enabled") is False:
            raise UserError("The graders need to run the work. Leave out --no-execute.")
        with layout.grading_lock(course):
            failures = _in_kernel(converter, in_kernel, course, ids)
        if ids := [name for name in ids if fnmatchcase(name, coursedir.notebook_id)]:
            failures += _in_engine(converter, course, ids)
    if failures:
        raise NbGraderException("\n".join(failures))


def _in_kernel(
    converter: Autograde, in_kernel: Callable[[], None], course: Course, ids: list[str]
) -> list[str]:
    """Leaves plain assignments, and the instructor's own notebooks in ours, to nbgrader."""
    plain, further, failures = {}, defaultdict(list), []
    for folder, paths in converter.assignments.items():
        name = Path(folder).name
        if name not in ids:
            plain[folder] = paths
            continue
        for path in paths:
            if Path(path).stem in layout.own_notebooks(course, name):
                further[folder].append(path)
    # Under any pattern but `*`, nbgrader replaces single notebooks instead of a whole folder.
    for batch, pattern in ((plain, converter.coursedir.notebook_id), (further, "?*")):
        converter.assignments = dict(batch)
        with temp_attrs(converter.coursedir, notebook_id=pattern):
            try:
                in_kernel()
            except NbGraderException as error:
                failures.append(str(error))
    return failures


def _in_engine(converter: Autograde, course: Course, ids: list[str]) -> list[str]:
    pattern, log = converter.coursedir.student_id, converter.log
    excluded = set(converter.coursedir.student_id_exclude.split(","))
    students = {student for name in ids for student in layout.students_with_work(course, name)}
    chosen = {pattern} & students or {s for s in students if fnmatchcase(s, pattern)}
    chosen -= excluded
    unknown = set() if converter.create_student else chosen - read_students(course).keys()
    failures = [f"No student with ID '{name}' exists in the database" for name in sorted(unknown)]
    for failure in failures:
        log.error("%s", failure)

    summary, wanted = Summary(course), (chosen - unknown).__contains__
    run = grade_class(course, ids, force=converter.force, wanted=wanted, report=summary.add)
    for name, records in summary.classes.items():
        for record in records:
            if record.score is not None:
                score = f"{round(record.score, 2):g} / {round(record.max_score, 2):g}"
                log.info("%s, %s: %s", name, printable(record.student), score)
        for line in remarks(course, records):
            log.warning("%s: %s", name, printable(line))
    log.info("Graded now: %d. Unchanged: %d.", run.graded, run.submissions - run.graded)
    return failures if summary.all_scored else [*failures, "Some work could not be graded."]
