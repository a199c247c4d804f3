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

import nbformat
from nbconvert.exporters import NotebookExporter
from nbgrader.converters import Autograde, NbGraderException
from nbgrader.utils import temp_attrs

from qkv_grader.course import Course
from qkv_grader.errors import UnreadableSubmission, UserError
from qkv_grader.gradebook import layout
from qkv_grader.gradebook.database import read_students
from qkv_grader.gradebook.entries import Book
from qkv_grader.gradebook.records import each_record
from qkv_grader.nbgrader.grading import grade_class
from qkv_grader.nbgrader.hooks import (
    chosen_lessons,
    chosen_students,
    course_of,
    has_lesson_work,
    run_convert_hook,
    without_traceback,
)
from qkv_grader.nbgrader.hooks.further import NoteOrigin, remove_outdated
from qkv_grader.nbgrader.hooks.marker_copy import Disarm
from qkv_grader.nbgrader.hooks.patches import Explained
from qkv_grader.nbgrader.summary import Summary, moves_of, remarks
from qkv_grader.submission.cells.document import read_document
from qkv_grader.terminal import printable


class EngineExporter(NotebookExporter):
    has_own_work = staticmethod(has_lesson_work)

    def __init__(self, parent: Autograde, **settings: Any) -> None:
        super().__init__(parent=parent, **settings)
        parent.autograde_preprocessors = [*parent.autograde_preprocessors, Disarm, NoteOrigin]
        parent.convert_notebooks = partial(_autograde, parent, parent.convert_notebooks)


def _autograde(converter: Autograde, in_kernel: Callable[[], None]) -> None:
    coursedir = converter.coursedir
    with without_traceback(converter.log):
        course = course_of(coursedir)
        ids = chosen_lessons(course, coursedir)
        if ids and converter.config.Execute.get("enabled") is False:
            raise UserError("The graders need to run the work. Leave out --no-execute.")
        with layout.grading_lock(course):
            before = {
                name: remove_outdated(course, name, chosen_students(course, coursedir, name))
                for name in ids
            }
            failures = _in_kernel(converter, in_kernel, course, ids)
        if ids := [name for name in ids if fnmatchcase(name, coursedir.notebook_id)]:
            failures += _in_engine(converter, course, ids, before)
    if failures:
        raise Explained("\n".join(failures))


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
            failures += _without_unreadable(converter, course)
            try:
                in_kernel()
            except NbGraderException as error:
                failures.append(str(error))
    return failures


def _without_unreadable(converter: Autograde, course: Course) -> list[str]:
    """Takes out of the batch what nbgrader would answer with a traceback, and names the cause."""
    failures = []
    for folder, paths in list(converter.assignments.items()):
        student, name = Path(folder).parts[-2:]
        known = [Path(p) for p in paths if (course.root / "source" / name / Path(p).name).exists()]
        causes = {path.name: cause for path in known if (cause := _unreadable(path, course))}
        converter.notebooks = paths
        if not causes or not converter.init_destination(name, student):
            continue
        del converter.assignments[folder]
        for file, cause in causes.items():
            (layout.autograded(course, student, name) / file).unlink(missing_ok=True)
            failures.append(printable(f"{name}: {file} of {student} is not graded. {cause}"))
            converter.log.error("%s", failures[-1])
    return failures


def _unreadable(path: Path, course: Course) -> str:
    try:
        nbformat.read(path, as_version=4)
    except Exception as error:  # Its errors have no common base class.
        try:
            read_document(path.read_bytes(), path.name, course.config.limits)
        except (UnreadableSubmission, OSError) as cause:
            return str(cause)
        return f"nbgrader cannot read it as a notebook ({type(error).__name__})."
    return ""


def _in_engine(
    converter: Autograde, course: Course, ids: list[str], before: dict[str, Book]
) -> list[str]:
    log = converter.log
    classes = {name: chosen_students(course, converter.coursedir, name) for name in ids}
    chosen = {student for students in classes.values() for student in students}
    unknown = set() if converter.create_student else chosen - read_students(course).keys()
    failures = [f"No student with ID '{name}' exists in the database" for name in sorted(unknown)]
    for failure in failures:
        log.error("%s", failure)

    due = {key for key in _due_for_hooks(converter, course, classes) if key[0] not in unknown}
    for key in sorted(due):
        run_convert_hook(converter, converter.run_pre_convert_hook, layout.submitted(course, *key))
    summary, wanted = Summary(course), (chosen - unknown).__contains__
    run = grade_class(
        course, ids, force=converter.force, wanted=wanted, report=summary.add, before=before
    )
    for name, records in summary.classes.items():
        for record in records:
            if record.score is not None:
                score = f"{round(record.score, 2):g} / {round(record.max_score, 2):g}"
                log.info("%s, %s: %s", name, printable(record.student), score)
            if (record.student, name) in due and record.result and record.result.status == "graded":
                folder = layout.submitted(course, record.student, name)
                run_convert_hook(converter, converter.run_post_convert_hook, folder)
        for line in remarks(course, records):
            log.warning("%s: %s", name, printable(line))
    log.info("Graded now: %d. Unchanged: %d.", run.graded, run.submissions - run.graded)
    for line in moves_of(run):
        (log.warning if run.moves else log.info)("%s", printable(line))
    return failures if summary.all_scored else [*failures, "Some work could not be graded."]


def _due_for_hooks(
    converter: Autograde, course: Course, classes: dict[str, list[str]]
) -> list[tuple[str, str]]:
    """Each student and assignment that this run will grade. As in nbgrader, no other has hooks."""
    if not (converter.pre_convert_hook or converter.post_convert_hook):
        return []
    return [
        (record.student, name)
        for name, students in classes.items()
        for record in each_record(course, name, students)
        if converter.force or record.result is None or record.result.grader_fault
    ]
