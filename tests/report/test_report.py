import numpy as np
import pytest

from qkv.diagnosis.exceptions import ARRAY_AS_NUMBER
from qkv.results import Item
from qkv_grader.report.analysis import histogram, mistake_figures, question_figures
from qkv_grader.report.overview import is_suspect, read_chapter
from support.lms import ID, qkv, small_course


@pytest.fixture(scope="module")
def chapter(graded_class):
    return read_chapter(graded_class, ID)


def test_only_final_scores_are_in_the_distribution(chapter):
    assert (chapter.submitted, chapter.graded, chapter.late) == (14, 12, 1)
    assert sorted(chapter.scores) == [1.5, *[2] * 4, *[6] * 6]
    assert chapter.histogram == [0, 1, 4, 0, 0, 0, 6, 0, 0, 0]
    assert histogram([0, 0.21, 0.7, 0.8], 0.7) == [1, 0, 0, 1, 0, 0, 0, 0, 0, 2]


def test_exercises_and_mistakes(chapter):
    rates = {one.name: (one.passed, one.wrong, one.unexplained) for one in chapter.exercises}
    assert rates == {"row_norms": (6, 6, 0), "own_side": (10, 2, 2)}
    (common,) = chapter.mistakes
    assert (common.mistake.observed, len(common.students)) == ("You return squared lengths.", 6)
    assert common.mistake.advice == "One step is missing."


def test_a_mistake_outside_the_catalogue_is_worded_and_counts_once_a_student():
    message = f"{ARRAY_AS_NUMBER.explain()}\n\nThe rule that breaks: any."
    paper = {
        name: Item(name, "error", 0, 1, message=message, mistake=ARRAY_AS_NUMBER.id)
        for name in "fg"
    }
    (found,) = mistake_figures({"s1": paper})
    assert (found.mistake, found.students, found.exercises) == (ARRAY_AS_NUMBER, ["s1"], ["f", "g"])


def test_options_difficulty_and_discrimination(chapter):
    scale, several = chapter.questions
    assert (scale.chosen, scale.difficulty, scale.lure) == ({2: 6, 3: 3, 1: 1}, 0.6, 3)
    assert several.chosen == {1: 10, 2: 6, 3: 4, 4: 4}
    assert (scale.discrimination, several.discrimination) == pytest.approx((1, -1))
    assert [is_suspect(scale), is_suspect(several)] == [False, True]


def test_discrimination_leaves_out_the_questions_own_points(chapter):
    question = chapter.questions[0].question
    right, rest = np.arange(12) % 3 == 0, np.arange(12.0) % 5
    papers = [
        {
            question.id: Item(question.id, "passed" if ok else "failed", 9.0 * ok, 9, chosen=[1]),
            "other": Item("other", "failed", score, 5),
        }
        for ok, score in zip(right, rest, strict=True)
    ]
    expected = np.corrcoef(right, rest)[0, 1]
    assert question_figures(question, papers).discrimination == pytest.approx(expected)
    assert question_figures(question, papers[:9]).discrimination is None
    assert question_figures(question, papers[:1] * 12).discrimination is None


def test_topics_are_ranked_by_the_students_who_missed_them(chapter):
    ranked = [
        (t.exercise.name if t.exercise else t.question.question.id, t.students)
        for t in chapter.topics
    ]
    assert ranked == [("row_norms", 6), ("q_several", 6), ("q_scale", 4), ("own_side", 2)]
    assert chapter.topics[0].exercise.section == "Measuring a token"


def test_who_needs_a_person(chapter):
    blocked = [concern.who for concern in chapter.concerns if concern.blocks]
    assert blocked == [["broken"], ["canvas-1"], ["newcomer"]]
    assert ["canvas-1"] in [one.who for one in chapter.concerns if "marks it late" in one.text]


def test_a_class_with_no_work_or_no_grades(tmp_path):
    course = small_course(tmp_path)
    assert "Run `qkv import`" in qkv(course, "report", code=2)
    (tmp_path / "submitted/s1" / ID).mkdir(parents=True)
    qkv(course, "report")
    assert "not been graded yet" in (tmp_path / "report.html").read_text("utf-8")
