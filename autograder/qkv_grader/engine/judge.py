"""Grading whole submissions, in the worker that holds the references and runs no student code."""

import contextlib
import gc
from pathlib import Path

from qkv.language import tr, use_language
from qkv_grader.course import Course
from qkv_grader.course.numeric import FormulaFailure
from qkv_grader.course.source import has_own_cells
from qkv_grader.engine.confined import ConfinedStudent
from qkv_grader.engine.jobs import Graded, Job
from qkv_grader.engine.launch import Launcher
from qkv_grader.engine.marking import Marker
from qkv_grader.engine.notebook_run import MachineFault
from qkv_grader.engine.obstacles import MACHINE
from qkv_grader.engine.own_cells import run_own_cells
from qkv_grader.engine.plugin import Session, with_graders
from qkv_grader.engine.quiz import mark_quiz
from qkv_grader.engine.wire import Channel
from qkv_grader.errors import UnreadableSubmission
from qkv_grader.results import Result, total
from qkv_grader.submission import read_submission


def serve_jobs(channel: Channel, launcher: Launcher, root: Path, ids: list[str]) -> None:
    """Answer jobs until the channel closes."""
    course = Course(root)

    def serve(session: Session) -> None:
        markers = {assignment: Marker(session, assignment) for assignment in ids}
        with contextlib.closing(launcher.start(course.config.limits)) as probe:
            channel.send_json({"unenforced": probe.unenforced})
        gc.freeze()
        while True:
            use_language(channel.receive_bytes().decode())
            job = Job.from_frames(channel.receive_bytes)
            graded = grade(job, course, markers[job.assignment], launcher)
            channel.send_bytes(graded.to_bytes())

    with_graders(course, ids, serve)


def grade(job: Job, course: Course, marker: Marker, launcher: Launcher) -> Graded:
    assignment, limits = marker.assignment, course.config.limits
    try:
        submission = read_submission(job.content, Path(job.path).name, assignment, limits)
        student = ConfinedStudent(launcher, limits, assignment, submission, job.files)
        paper = submission.assignment or assignment
        with contextlib.closing(student):
            items = marker.mark(student, only=job.only, marking=job.marking)
            if job.only is None:
                asked = {exercise.name for exercise in paper.exercises}
                items = [item for item in items if item.id in asked]
                items += mark_quiz(paper, submission.answers, job.explain)
                if has_own_cells(paper):
                    items += run_own_cells(student, submission, paper, limits)
    except UnreadableSubmission as cause:
        return job.ungraded(str(cause), assignment.max_score, isinstance(cause, MachineFault))
    except FormulaFailure as failure:
        # Students read this too, and the formula is a key.
        text = tr(
            "The course's question {name} fails on this work's numbers, through no fault of the "
            "work. `qkv verify` helps the instructor to mend it."
        )
        return job.ungraded(text.format(name=failure.question_id), assignment.max_score, True)
    flags = student.flags(items)
    result = Result(
        job.path,
        job.student,
        assignment.id,
        "graded",
        repairs=submission.repairs + student.repairs + flags,
        score=total(items),
        max_score=round(sum(item.max_score for item in items), 6),
        items=items,
        edition=submission.edition,
        grader_fault=any(flag.kind == MACHINE.kind for flag in flags),
    )
    return Graded(result, submission.notebook if job.keep_notebook else None)
