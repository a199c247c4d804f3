"""A term in any order: nothing entered is lost, and every view shows the total of a plain model."""

import contextlib
import csv
import io
import itertools
import math
import re
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta

import nbformat
import pytest
from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule, run_state_machine_as_test

from qkv_grader.cli import instructor
from qkv_grader.course import Course
from qkv_grader.feedback.page import feedback_html
from qkv_grader.lms.scores import scores_csv
from qkv_grader.nbgrader.hooks.formgrader import ShowGrade
from qkv_grader.publish.build import build_course
from qkv_grader.report.overview import read_chapter
from support import homework
from support.courses import copy_course, exported, open_gradebook, set_manual, submit
from support.extent import IS_FULL_RUN
from support.homework import COLOURS, HW, handed_in, records, set_policy
from support.notebooks import edited, without_metadata

STUDENTS = ["student-001", "student-002"]
NOON = datetime(2027, 2, 1, 12, tzinfo=UTC)
DAY = timedelta(days=1)
students = st.sampled_from(STUDENTS)
due_dates = st.none() | st.integers(-2, 1).map(lambda days: NOON + days * DAY)


@dataclass
class Copy:
    """A release, as a student has it."""

    notebook: dict
    options: dict
    essays: list


@dataclass
class Work:
    # The text of the option chosen for each question.
    chosen: dict
    essays: list
    time: datetime
    marks: dict = field(default_factory=dict)


class Term(RuleBasedStateMachine):
    def __init__(self, start, folder):
        super().__init__()
        self.root = copy_course(start, folder).root
        set_policy(self.course, late={"penalty_per_day": "10%"})
        self.right = {"q_lawns": COLOURS[1], "q_seas": COLOURS[2]}
        self.points, self.dropped = {"essay": 3}, []
        self.copies = [self.copy()]
        self.work = {
            student: Work(self.right | {"q_seas": seas}, ["essay"], NOON, {"essay": 3})
            for student, seas in zip(STUDENTS, (COLOURS[2], COLOURS[0]), strict=True)
        }
        self.listed_due = self.entered_due = None
        self.listed_days, self.entered_days = {}, {}

    @property
    def course(self):
        return Course(self.root)

    def copy(self):
        options = {one.id: one.options for one in self.course.assignment(HW).questions}
        return Copy(handed_in(self.course), options, list(self.points))

    @rule(student=students, age=st.integers(0, 3), pick=st.integers(0, 3), bare=st.booleans())
    def submit(self, student, age, pick, bare):
        copy = self.copies[-1 - age % len(self.copies)]
        chosen = {name: self.right[name] for name in copy.options} | {"q_seas": COLOURS[pick]}
        answers = {n: f"{n} = {copy.options[n].index(text) + 1}" for n, text in chosen.items()}
        notebook = edited(copy.notebook, **answers)
        time = NOON + pick * timedelta(hours=11)
        submit(self.course, student, HW, without_metadata(notebook) if bare else notebook, time)
        self.work[student] = Work(chosen, copy.essays, time, self.work[student].marks)

    @rule(edit=st.sampled_from(["save", "rotate", "key", "question", "essay", "points"]))
    def edit_the_source(self, edit):
        course = self.course
        if edit == "save":
            homework.save_in_jupyter(course)
        elif edit == "rotate":
            homework.rotate_options(course, "q_seas")
        elif edit == "key":
            options = course.assignment(HW).questions[1].options
            self.right["q_seas"] = COLOURS[COLOURS.index(self.right["q_seas"]) - 1]
            homework.set_key(course, "q_seas", options.index(self.right["q_seas"]) + 1)
        elif edit == "question":
            slug = f"thing{len(self.right)}"
            self.right[f"q_{slug}"] = COLOURS[0]
            course = homework.add_cells(course, homework.question(slug, 1))
            homework.set_points(course, "test_quiz", len(self.right))
        elif edit == "essay":
            self.points[name := f"essay{len(self.points)}"] = 2
            prompt = homework.new_cell(f"Now write {name}.", "markdown") | {"id": name}
            homework.add_cells(course, [prompt, homework.essay(name, 2)])
        else:
            self.points["essay"] = 9 - self.points["essay"]
            homework.set_points(course, "essay", self.points["essay"])
        if edit != "save":
            build_course(self.course)
            self.copies.append(self.copy())

    @rule(student=students, score=st.sampled_from([0, 1.5, 2]))
    def mark_by_hand(self, student, score):
        with open_gradebook(self.course) as gradebook:
            boxes = {
                grade.name for grade in gradebook.find_submission(HW, student).notebooks[0].grades
            }
        for name in boxes.intersection(self.work[student].essays):
            set_manual(self.course, student, HW, name, score, f"Worth {score}.")
            self.work[student].marks[name] = score

    @rule(due=due_dates, days=st.integers(0, 2), drop=st.sampled_from([[], ["q_seas"], ["essay"]]))
    def change_course_yaml(self, due, days, drop):
        self.listed_due, self.dropped = due, drop
        self.listed_days = {STUDENTS[0]: days} if due and days else {}
        extensions = {student: f"{days} days" for student, days in self.listed_days.items()}
        set_policy(self.course, due=due and f"{due:%F %R}", extensions=extensions, drop=drop)

    @rule(days=st.integers(-2, 0))
    def enter_a_due_date(self, days):
        self.entered_due = NOON + days * DAY - timedelta(hours=1)
        with open_gradebook(self.course) as gradebook:
            gradebook.update_or_create_assignment(HW, duedate=f"{self.entered_due:%F %T}")

    @rule(student=students)
    def enter_an_extension(self, student):
        self.entered_days[student] = 1.25
        with open_gradebook(self.course) as gradebook:
            gradebook.grant_extension(HW, student, hours=30)

    # Hypothesis leaves some rules out of each run, and a term with no grading shows little.
    @rule(student=students, age=st.integers(0, 3), pick=st.integers(0, 3))
    def submit_and_grade(self, student, age, pick):
        self.submit(student, age, pick, bare=False)
        self.grade()

    @rule()
    def grade(self):
        printed = io.StringIO()
        with contextlib.chdir(self.root), contextlib.redirect_stdout(printed):
            instructor.grade(jobs=1)
        for student in STUDENTS:
            shown = re.search(rf"{student} +([\d.]+) / ([\d.]+)", printed.getvalue()).groups()
            assert tuple(map(float, shown)) == pytest.approx(self.expected(student), abs=0.006)

    @rule()
    def export(self):
        rows = exported(self.course)
        for student, record in records(self.course).items():
            score = rows[HW, student]["score"]
            assert (float(score) if score else None) == record.score
            assert float(rows[HW, student]["max_score"]) == record.max_score

    def expected(self, student):
        work = self.work[student]
        scores = {"cube": (4, 4)}
        scores |= {name: (text == self.right[name], 1) for name, text in work.chosen.items()}
        written = {*work.essays, *work.marks}
        scores |= {name: (work.marks.get(name, 0), self.points[name]) for name in written}
        score, most = map(
            sum, zip(*(v for k, v in scores.items() if k not in self.dropped), strict=True)
        )
        if due := self.listed_due or self.entered_due:
            due += (self.entered_days | self.listed_days).get(student, 0) * DAY
            score -= max(0, math.ceil((work.time - due) / DAY)) * most / 10
        return max(0, score), most

    @invariant()
    def nothing_entered_is_lost(self):
        with open_gradebook(self.course) as gradebook:
            if self.entered_due:
                assert gradebook.find_assignment(HW).duedate == self.entered_due.replace(
                    tzinfo=None
                )
            for student, days in self.entered_days.items():
                assert gradebook.find_submission(HW, student).extension == days * DAY
            for student, work in self.work.items():
                for name, score in work.marks.items():
                    assert gradebook.find_grade(name, HW, HW, student).manual_score == score

    @invariant()
    def every_view_agrees(self):
        course, found = self.course, records(self.course)
        text = scores_csv(course, HW, list(found.values())).decode("utf-8-sig")
        chapter = read_chapter(course, HW)
        shares = []
        for row, record in zip(csv.DictReader(io.StringIO(text)), found.values(), strict=True):
            if record.score is None:
                assert row["score"] == "" and "No score" in self.banner(record)
                continue
            score, most = self.expected(record.student)
            assert (record.score, record.max_score) == pytest.approx((score, most))
            total = f"{round(score, 2):g} / {most:g}"
            page = feedback_html(course, course.assignment(HW), record).decode()
            if record.needs_manual_grade:
                assert row["score"] == "" and "Not final yet" in page
                assert f"Score so far: {total}" in self.banner(record)
            else:
                assert float(row["score"]) == pytest.approx(score) and f">{total}<" in page
                assert f"Final score: {total}" in self.banner(record)
                shares.append(score / most)
        assert [score / chapter.max_score for score in chapter.scores] == pytest.approx(shares)

    def banner(self, record):
        folder = self.root / "autograded" / record.student / HW
        names = {"assignment_id": HW, "notebook_id": HW, "student": record.student}
        resources = {"submission_id": "any", "metadata": {"path": folder}, **names}
        return ShowGrade().preprocess(nbformat.v4.new_notebook(), resources)[0].cells[0].source


def test_any_order_of_events(marked_homework, tmp_path):
    folders = (tmp_path / str(number) / "course" for number in itertools.count())
    run_state_machine_as_test(
        lambda: Term(marked_homework, next(folders)),
        settings=settings(
            max_examples=8 if IS_FULL_RUN else 4,
            stateful_step_count=20,
            derandomize=True,
            deadline=None,
            phases=[Phase.generate],
            suppress_health_check=list(HealthCheck),
        ),
    )
