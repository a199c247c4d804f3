"""Repair on the lessons as they are released."""

import pytest

from qkv.checking.quiz_answers import read_answer
from qkv_grader.course import stock_course
from qkv_grader.errors import UnreadableSubmission
from qkv_grader.flags import Flag
from qkv_grader.submission import identify_assignment, read_submission
from support import notebooks as nb
from support.notebooks import solved, to_bytes

COURSE = stock_course()


def read(content, lesson, name="work.ipynb"):
    return read_submission(content, name, lesson, COURSE.config.limits)


@pytest.mark.parametrize("assignment_id", COURSE.assignment_ids)
def test_a_lesson_is_told_from_the_others_and_needs_no_repair(assignment_id):
    lesson = COURSE.assignment(assignment_id)
    released = read(COURSE.notebook_path("release", assignment_id).read_bytes(), lesson)
    assert (released.repairs, released.attempts) == ([], {})

    work = nb.solved(lesson)
    clean = read(nb.to_bytes(work), lesson)
    assert clean.repairs == []
    assert clean.attempts.keys() == {e.name for e in lesson.exercises} | clean.answers.keys()
    assert clean.answers.keys() == {"student_id", *(one.id for one in lesson.questions)}
    assert not any(call in cell.source for cell in clean.cells for call in ("ready(", "check("))

    bare, script = nb.to_bytes(nb.without_metadata(work)), nb.as_script(work)
    assert read(bare, lesson).cells == clean.cells
    assert read(script, lesson, "work.py").attempts == clean.attempts
    assert identify_assignment(script, "work.py", COURSE) == assignment_id
    for other in COURSE.assignments():
        if other is not lesson:
            with pytest.raises(UnreadableSubmission, match="another assignment"):
                read(bare, other)


@pytest.mark.parametrize("encoding", ["cp932", "euc_jp", "gbk", "cp949"])
def test_a_full_width_answer_in_a_code_page_is_read_and_nobody_is_accused(encoding):
    course, name = stock_course(), "q_huge_negative_mask"
    lesson = course.assignment("01-softmax")
    content = to_bytes(solved(lesson, **{name: f"{name} = ［１、４］"}), encoding)
    work = read_submission(content, "work.ipynb", lesson, course.config.limits)
    assert read_answer(work.answers[name]) == [1, 4]
    assert not any(isinstance(repair, Flag) for repair in work.repairs)


def test_an_answer_that_a_guessed_encoding_may_have_garbled_is_flagged():
    course, name = stock_course(), "q_huge_negative_mask"
    lesson = course.assignment("01-softmax")
    notebook = solved(lesson, **{name: f"{name} = ［１、４］"})
    work = read_submission(to_bytes(notebook, "big5"), "work.ipynb", lesson, course.config.limits)
    assert "encoding-guessed" in [getattr(repair, "kind", "") for repair in work.repairs]
