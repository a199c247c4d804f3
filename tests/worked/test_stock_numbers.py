"""The stock lessons' worked questions, over a class of 200 ids."""

from dataclasses import replace

import numpy as np
import pytest
from worked import keys_01, keys_02_07, keys_08_12

from qkv.checking.drawing import draw
from qkv_grader.course import stock_course
from qkv_grader.engine.quiz import mark_quiz

COURSE = stock_course()
KEYS = keys_01.KEYS | keys_02_07.KEYS | keys_08_12.KEYS
CLASS = [f"student-{number:03}" for number in range(1, 201)]


@pytest.fixture(params=COURSE.assignment_ids)
def lesson(request):
    return COURSE.assignment(request.param)


def worked(lesson):
    return [question for question in lesson.questions if question.drawing]


def test_the_numbers_differ(lesson):
    given = [[repr(q.numeric.instance(one).given) for one in CLASS] for q in worked(lesson)]
    assert len(given) >= 2
    assert min(len(set(column)) for column in given) >= 100
    assert len(set(zip(*given, strict=True))) >= len(CLASS) - 1


def test_each_key_agrees_with_an_independent_calculation(lesson):
    reference = lesson.reference()
    for question in worked(lesson):
        for student in CLASS:
            one = question.numeric.instance(student)
            expected = np.ravel(KEYS[question.id](reference=reference, **one.given))
            assert one.key == pytest.approx(expected, abs=one.tolerance / 20), one.given


def test_each_wrong_value_fails_and_gets_its_own_diagnosis(lesson):
    for question in worked(lesson):
        alone = replace(lesson, questions=[question])
        for student in CLASS:
            one = question.numeric.instance(student)
            assert len(one.wrong) >= 2
            for number, values in enumerate([one.key, *one.wrong]):
                answers = {"student_id": student, question.id: one.rounded(values)}
                (item,) = mark_quiz(alone, answers, explain=True)
                assert item.score == (0 if number else question.points)
                assert item.message == question.explanations[number]


def test_an_id_draws_what_it_always_did():
    """Stored work is marked by these draws."""
    given = draw("student-001", "q_a", n=range(10**6), row=[(2, 3, 5), [range(99)] * 2], fixed=7)
    assert given == {"n": 117737, "row": [3, [18, 79]], "fixed": 7}
