"""From submitted/ to autograded/ and the gradebook. `qkv grade` and `nbgrader autograde` run it."""

import contextlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path
from typing import Any

from qkv_grader.course import Course
from qkv_grader.course.language import speaking
from qkv_grader.engine.jobs import Graded, Job
from qkv_grader.errors import UnreadableSubmission, UserError
from qkv_grader.gradebook import layout, stored
from qkv_grader.gradebook.database import transaction
from qkv_grader.gradebook.policy import Policy
from qkv_grader.gradebook.records import Record, each_record
from qkv_grader.gradebook.structure import sync_structure
from qkv_grader.nbgrader import annotate
from qkv_grader.results import Result
from qkv_grader.submission import find_submission, read_timestamp
from qkv_grader.terminal import progress_bar, tell

# An assignment's id and a student's.
Key = tuple[str, str]
# How the message begins when work is ungraded through no fault of its own. It is tried again.
OUR_FAULT = "The grader failed"


@dataclass(frozen=True)
class Run:
    # How many submissions there are, and how many of them were graded in this run.
    submissions: int
    graded: int


def grade_class(
    course: Course,
    ids: list[str] | None = None,
    *,
    jobs: int | None = None,
    scheduler: str | None = None,
    force: bool = False,
    wanted: Callable[[str], bool] = lambda student: True,
    report: Callable[[Record], None] = lambda record: None,
) -> Run:
    """Grades what is new or changed, and reports each submission, whether it was or not."""
    layout.require_usual_layout(course)
    ids = [course.resolve_id(typed) for typed in ids or course.assignment_ids]
    with layout.grading_lock(course), speaking(course), _disk_errors():
        classes = {
            assignment_id: students
            for assignment_id in ids
            if (students := list(filter(wanted, layout.students_with_work(course, assignment_id))))
            if layout.uses_engine(course, assignment_id)
        }
        pending: dict[Key, str] = {}
        for assignment_id, students in classes.items():
            Policy(course, assignment_id)  # A mistake in it should not wait for the grading.
            pending |= _pending(course, assignment_id, students, force)
        if pending:
            _Batch(course, pending).run(jobs, scheduler)
        for assignment_id in ids:
            if assignment_id in classes or _has_policy(course, assignment_id):
                for record in each_record(course, assignment_id, classes.get(assignment_id, [])):
                    report(record)
    return Run(sum(map(len, classes.values())), len(pending))


def _has_policy(course: Course, assignment_id: str) -> bool:
    """`nbgrader collect` and the formgrader show a due date before there is work to grade."""
    entry = course.config.assignment(assignment_id)
    return bool(entry.due or entry.drop) and layout.uses_engine(course, assignment_id)


def _pending(
    course: Course, assignment_id: str, students: list[str], force: bool
) -> dict[Key, str]:
    """The digest of each submission that needs grading."""
    graders, pending = course.valid_fingerprints(assignment_id), {}
    own_notebooks = layout.own_notebooks(course, assignment_id)
    for student in students:
        source = layout.submitted(course, student, assignment_id)
        folder = layout.autograded(course, student, assignment_id)
        timestamp = _time_in(course, source)
        if own_notebooks and timestamp != _time_in(course, folder):
            # nbgrader tells a resubmission by the timestamp here, which is about to change.
            for name in own_notebooks:
                (folder / f"{name}.ipynb").unlink(missing_ok=True)
        work = stored.work_digest(source, course.config.limits)
        earlier = stored.read_stored(folder)
        is_current = earlier and earlier.work == work and earlier.graders in graders
        if force or not is_current or (earlier and earlier.result.message.startswith(OUR_FAULT)):
            pending[assignment_id, student] = work
        else:
            stored.copy_receipt(source, folder, timestamp)
    return pending


def _time_in(course: Course, folder: Path) -> datetime | None:
    try:
        return read_timestamp(folder, course.config.zone)
    except UnreadableSubmission:
        return None  # The student's record names the cause.


class _Batch:
    def __init__(self, course: Course, pending: dict[Key, str]) -> None:
        self.course, self.pending = course, pending
        self.ids = list(dict.fromkeys(assignment_id for assignment_id, _ in pending))
        self.graders = {name: course.fingerprint(name) for name in self.ids}
        # What choosing the file repaired, for the jobs that are under way.
        self.repairs: dict[Key, list[str]] = {}
        self.refused: list[Result] = []

    def run(self, jobs: int | None, scheduler: str | None) -> None:
        with self._engine(jobs, scheduler) as engine:
            # While the workers warm up, and before a flaw in the gradebook can cost a whole run.
            with transaction(self.course) as db:
                for name in self.ids:
                    sync_structure(db, self.course, name)
            if missing := engine.unenforced():
                tell(f"Not enforced on this system: {'; '.join(missing)}")
            with progress_bar("Grading", len(self.pending)) as advance:
                for job, graded in engine.map(self._jobs()):
                    self._store((job.assignment, job.student), graded)
                    advance()
                for result in self.refused:
                    self._store((str(result.assignment), str(result.student)), Graded(result))
                    advance()

    def _engine(self, jobs: int | None, scheduler: str | None) -> Any:
        if scheduler:
            from qkv_grader.engine.cluster import ClusterEngine

            return ClusterEngine(self.course, self.ids, scheduler)
        from qkv_grader.engine import Engine

        return Engine(self.course, self.ids, jobs=1 if len(self.pending) == 1 else jobs)

    def _jobs(self) -> Iterator[Job]:
        for assignment_id, student in self.pending:
            assignment = self.course.assignment(assignment_id)
            folder = layout.submitted(self.course, student, assignment_id)
            try:
                found = find_submission(folder, assignment, self.course.config.limits)
            except Exception as error:  # No submission may stop the others.
                is_unreadable = isinstance(error, UnreadableSubmission)
                cause = str(error) if is_unreadable else f"{OUR_FAULT} on this folder: {error!r}"
                path, most = self._shown(folder), assignment.max_score
                result = Result(path, student, assignment_id, "ungraded", cause, max_score=most)
                self.refused.append(result)
                continue
            self.repairs[assignment_id, student] = found.repairs
            path = self._shown(found.path)
            yield Job(
                assignment_id, path, found.content, student, keep_notebook=True, files=found.files
            )

    def _store(self, key: Key, graded: Graded) -> None:
        (assignment_id, student), limits = key, self.course.config.limits
        assignment = self.course.assignment(assignment_id)
        repairs = [*self.repairs.pop(key, []), *graded.result.repairs]
        result = replace(graded.result, repairs=repairs)
        if result.status == "graded" and graded.notebook:
            untouched = annotate.untouched_answers(graded.notebook, assignment)
            notebook = annotate.marked_notebook(graded.notebook, result, assignment)
        else:
            untouched, notebook = [], annotate.ungraded_notebook(result, assignment)
        source = layout.submitted(self.course, student, assignment_id)
        folder = layout.autograded(self.course, student, assignment_id)
        stored.copy_attachments(source, folder, limits)
        stored.copy_receipt(source, folder, _time_in(self.course, source))
        entry = stored.Stored(result, self.pending[key], self.graders[assignment_id], untouched)
        stored.write_stored(folder, entry, notebook)

    def _shown(self, path: Path) -> str:
        return path.relative_to(self.course.root).as_posix()


@contextlib.contextmanager
def _disk_errors() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise UserError(
            f"Grading stopped: {error}. What was graded is kept. "
            "Once that is put right, the same command goes on from there."
        ) from error
