"""`qkv report`: one page with the whole class, and what to teach again."""

import math
import statistics
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from qkv_grader.course import Course
from qkv_grader.errors import UserError
from qkv_grader.gradebook.layout import students_with_work, uses_engine
from qkv_grader.gradebook.members import student_names
from qkv_grader.gradebook.needs_instructor import Concern, find_concerns
from qkv_grader.gradebook.scores import on_one_scale
from qkv_grader.gradebook.term import Term, read_term
from qkv_grader.report import analysis
from qkv_grader.report.analysis import ExerciseFigures, MistakeFigures, QuestionFigures
from qkv_grader.report.linked_pages import write_pages
from qkv_grader.report.rendering import render
from qkv_grader.report.side_by_side import SimilarWork, similar_work
from qkv_grader.report.table import table_values
from qkv_grader.report.wording import known_mistakes, needs_lookup
from qkv_grader.writing import write_whole

REPORT_FILE = "report.html"
MOST_TOPICS = 5
# The share of the class that must have missed something before it is worth class time.
WORTH_TEACHING = 0.1


@dataclass(frozen=True)
class Topic:
    """Something that many students missed: an exercise, or else a question."""

    students: int
    exercise: ExerciseFigures | None = None
    # The exercise's commonest mistakes.
    mistakes: tuple[MistakeFigures, ...] = ()
    question: QuestionFigures | None = None


@dataclass(frozen=True)
class Chapter:
    id: str
    title: str
    max_score: float
    submitted: int
    graded: int
    late: int
    scores: list[float]
    dropped: list[str]
    exercises: list[ExerciseFigures]
    mistakes: list[MistakeFigures]
    questions: list[QuestionFigures]
    topics: list[Topic]
    concerns: list[Concern]
    names: dict[str, str]
    # The items for which everyone has full marks.
    given: Sequence[str] = ()
    # Of those who handed work in.
    excused: int = 0
    similar: SimilarWork | None = None

    @property
    def mean(self) -> float:
        return statistics.mean(self.scores)

    @property
    def median(self) -> float:
        return statistics.median(self.scores)

    @property
    def histogram(self) -> list[int]:
        return analysis.histogram(self.scores, self.max_score)


def write_report(
    course: Course,
    assignment_ids: list[str] | None = None,
    path: Path | None = None,
    links: bool = True,
) -> Path:
    """With `links`, a copy of each feedback page goes into a folder beside it."""
    wanted = [
        assignment_id
        for assignment_id in assignment_ids or course.assignment_ids
        if students_with_work(course, assignment_id) and uses_engine(course, assignment_id)
    ]
    if not wanted:
        raise UserError("There is no work to report on. Run `qkv import`, then `qkv grade`.")
    path, term = path or course.root / REPORT_FILE, read_term(course, wanted)
    chapters = [_chapter(course, assignment_id, term) for assignment_id in wanted]
    page = render(
        "report.html",
        course=course.config,
        chapters=chapters,
        written=f"{datetime.now(course.config.zone):%Y-%m-%d %H:%M %Z}",
        fewest=analysis.FEWEST_TO_CORRELATE,
        worth=WORTH_TEACHING,
        is_suspect=is_suspect,
        links=write_pages(course, term, path) if links else {},
        **table_values(term),
    )
    return write_whole(path, page)


def read_chapter(course: Course, assignment_id: str) -> Chapter:
    return _chapter(course, assignment_id, read_term(course, [assignment_id]))


def _chapter(course: Course, assignment_id: str, term: Term) -> Chapter:
    assignment, records = course.assignment(assignment_id), term.records[assignment_id]
    papers = analysis.papers_of(records, assignment)
    max_score, scores = on_one_scale(records)
    exercises = analysis.exercise_figures(assignment, list(papers.values()))
    questions = [analysis.question_figures(q, list(papers.values())) for q in assignment.questions]
    items = (item for paper in papers.values() for item in paper.values())
    known = known_mistakes(course, assignment_id) if any(map(needs_lookup, items)) else []
    topics = [Topic(one.answered - one.right + one.unread, question=one) for one in questions]
    for exercise in exercises:
        name = exercise.name
        alone = {student: {name: paper[name]} for student, paper in papers.items() if name in paper}
        commonest = tuple(analysis.mistake_figures(alone, known)[:2])
        topics.append(Topic(exercise.wrong + exercise.unattempted, exercise, commonest))
    topics = [one for one in topics if one.students >= max(1, WORTH_TEACHING * len(papers))]
    return Chapter(
        assignment_id,
        assignment.title,
        max_score,
        submitted=len(records),
        graded=len(papers),
        late=sum(record.days_late > 0 for record in records),
        scores=scores,
        dropped=records[0].dropped,
        exercises=exercises,
        mistakes=analysis.mistake_figures(papers, known),
        questions=questions,
        given=records[0].given,
        topics=sorted(topics, key=lambda one: (-one.students, not one.exercise))[:MOST_TOPICS],
        concerns=find_concerns(course, assignment_id, records) + term.absences[assignment_id],
        names=student_names(course),
        excused=sum(record.excused for record in records),
        similar=similar_work(course, assignment_id, records),
    )


def is_suspect(figures: QuestionFigures) -> bool:
    """Whether stronger students do worse on it, by more than chance would explain."""
    correlation = figures.discrimination
    return correlation is not None and correlation < -2 / math.sqrt(figures.answered)
