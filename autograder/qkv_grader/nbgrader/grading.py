"""From submitted/ to autograded/ and the gradebook. `qkv grade` and `nbgrader autograde` run it."""

import contextlib
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from qkv_grader.course import Course, editions
from qkv_grader.course.language import speaking
from qkv_grader.engine.jobs import Graded, Job
from qkv_grader.errors import UnreadableSubmission, UserError
from qkv_grader.gradebook import layout, stored
from qkv_grader.gradebook.database import transaction
from qkv_grader.gradebook.entries import Book
from qkv_grader.gradebook.moves import MovedMarks, moved_marks
from qkv_grader.gradebook.posting import keep_edition, post
from qkv_grader.gradebook.records import Reader, Record, open_reader
from qkv_grader.nbgrader import annotate
from qkv_grader.nbgrader.pending import Key, Pending, pending_work, time_in
from qkv_grader.results import Result
from qkv_grader.submission import find_submission
from qkv_grader.submission.editions.recognise import last_released
from qkv_grader.terminal import progress_bar, tell
from qkv_grader.version import VERSION

# How the message begins when the command itself fails on a folder.
OUR_FAULT = "The grader failed"


@dataclass(frozen=True)
class Run:
    # How many submissions there are, and how many of them were graded in this run.
    submissions: int
    graded: int
    # How many of those had a result before.
    regraded: int = 0
    moves: list[MovedMarks] = field(default_factory=list)


def grade_class(
    course: Course,
    ids: list[str] | None = None,
    *,
    jobs: int | None = None,
    scheduler: str | None = None,
    force: bool = False,
    wanted: Callable[[str], bool] = lambda student: True,
    report: Callable[[Record], None] = lambda record: None,
    before: Mapping[str, Book] | None = None,
) -> Run:
    """Grades what is new or changed, and reports each submission, whether it was or not.

    `before` is the gradebook by assignment, for a caller that has just written to it.
    """
    layout.require_usual_layout(course)
    ids = [course.resolve_id(typed) for typed in ids or course.assignment_ids]
    with layout.grading_lock(course), speaking(course), _disk_errors():
        readers = {}
        for name in ids:
            if _has_work_or_policy(course, name) and layout.uses_engine(course, name):
                readers[name] = open_reader(course, name)
        pending: dict[Key, Pending] = {}
        for name, reader in readers.items():
            pending |= pending_work(
                reader, filter(wanted, layout.students_with_work(course, name)), force
            )
        if pending:
            _Batch(course, pending, readers).run(jobs, scheduler)
        submissions, moves = 0, []

        def take(record: Record) -> None:
            nonlocal submissions
            book = (before or {}).get(record.assignment) or readers[record.assignment].book
            posted = book.entries[record.student]
            again = pending.get((record.assignment, record.student))
            if move := moved_marks(record, posted, again.regrade if again else None):
                moves.append(move)
            if wanted(record.student):
                submissions += 1
                report(record)

        for name in readers:
            post(course, name, take)
    return Run(submissions, len(pending), sum(bool(one.regrade) for one in pending.values()), moves)


def _has_work_or_policy(course: Course, assignment_id: str) -> bool:
    """`nbgrader collect` and the formgrader show a due date before there is work to grade."""
    entry = course.config.assignment(assignment_id)
    return bool(
        entry.due
        or entry.drop
        or entry.extensions
        or entry.accept
        or entry.full_marks
        or layout.students_with_work(course, assignment_id)
    )


class _Batch:
    def __init__(
        self, course: Course, pending: dict[Key, Pending], readers: dict[str, Reader]
    ) -> None:
        self.course, self.pending, self.readers = course, pending, readers
        self.editions: set[tuple[str, str | None]] = set()
        self.ids = list(dict.fromkeys(assignment_id for assignment_id, _ in pending))
        self.graders = {name: course.fingerprint(name) for name in self.ids}
        # What choosing the file repaired, for the jobs that are under way.
        self.repairs: dict[Key, list[str]] = {}
        self.refused: list[Result] = []

    def run(self, jobs: int | None, scheduler: str | None) -> None:
        for name in self.ids:
            editions.remember_earlier(self.course.assignment(name))
        with self._engine(jobs, scheduler) as engine:
            # While the workers warm up, and before a flaw in the gradebook can cost a whole run.
            with transaction(self.course):
                pass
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
        from qkv_grader.engine.pool import Engine, workers_for

        files = len(self.pending)
        return Engine(self.course, self.ids, min(jobs or workers_for(files), files))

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
                self.refused.append(replace(result, grader_fault=not is_unreadable))
                continue
            self.repairs[assignment_id, student] = found.repairs
            path = self._shown(found.path)
            yield Job(
                assignment_id, path, found.content, student, keep_notebook=True, files=found.files
            )

    def _store(self, key: Key, graded: Graded) -> None:
        (assignment_id, student), limits = key, self.course.config.limits
        validity = self.readers[assignment_id].validity
        # An unreadable file shows no edition. What is added after a person marks it is left out.
        edition = graded.result.edition or self.pending[key].edition
        edition = edition or last_released(self.course.assignment(assignment_id))
        if (assignment_id, edition) not in self.editions:
            keep_edition(self.course, assignment_id, edition)
            self.editions.add((assignment_id, edition))
        assignment = validity.paper(edition)
        repairs = [*self.repairs.pop(key, []), *graded.result.repairs]
        result = replace(graded.result, repairs=repairs, edition=edition)
        if result.status == "graded" and graded.notebook:
            untouched = annotate.untouched_answers(graded.notebook, assignment)
            notebook = annotate.marked_notebook(graded.notebook, result, assignment)
        else:
            untouched, notebook = [], annotate.ungraded_notebook(result, assignment)
        source = layout.submitted(self.course, student, assignment_id)
        folder = layout.autograded(self.course, student, assignment_id)
        stored.copy_attachments(source, folder, limits)
        stored.copy_receipt(source, folder, time_in(self.course, source))
        entry = stored.Stored(
            result,
            self.pending[key].work,
            self.graders[assignment_id],
            untouched,
            validity.basis(edition),
            self.course.config.language,
            VERSION,
        )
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
