"""Comments are translated like other prose, and their language never counts as damage."""

import pytest

from qkv_grader.course.comments import map_comments, wordless
from qkv_grader.course.editions import notebook_of_version_0_1
from qkv_grader.course.source import text_of, with_notebook
from qkv_grader.course.translation import map_prose, translate_assignment
from qkv_grader.feedback.handed_out import handed_out
from qkv_grader.submission import read_submission
from support import notebooks as nb
from support.learner import COURSE, FIRST

LESSON = COURSE.assignment(FIRST)
LONG = "これは長い説明で、一行には収まりません。" * 3


def with_comments(lesson, words):
    """With every comment in `words`, whatever the lesson's own translations hold."""
    cells = [
        cell | {"source": map_comments(text_of(cell), lambda _: words)}
        if cell["cell_type"] == "code" and not nb.grade_id(cell).startswith("q_")
        else cell
        for cell in lesson.notebook["cells"]
    ]
    return with_notebook(lesson, lesson.notebook | {"cells": cells})


def read(notebook, lesson=LESSON):
    return read_submission(nb.to_bytes(notebook), "work.ipynb", lesson, COURSE.config.limits)


@pytest.mark.parametrize(
    "code",
    [
        "x = f(y)  # (..., heads, n, d_k)",
        "x = f(y)  # (n, d) @ (d, k) -> (n, k)",
        '# print(train("tied", seed=3)["losses"][-1])',
        "# rate = small * 2",
        "import x  # noqa: F401",
        'colour = "# not a comment"',
        'def f():\n    """Text.\n    # not a comment\n    """',
        "def f():\n    # YOUR CODE HERE\n    raise NotImplementedError()",
        "### BEGIN SOLUTION\nx = 1  # a secret\n### END SOLUTION",
        "### BEGIN HIDDEN TESTS\n# a secret\n### END HIDDEN TESTS",
    ],
)
def test_shapes_markers_code_and_secrets_stay(code):
    assert map_comments(code, lambda _: "訳") == code


def test_adjacent_lines_are_one_comment_and_a_translation_stays_a_comment():
    code = "if x:\n    # One thought,\n    # on two lines.\n    # (n, d)\n    y = 1  # registered"
    known = {"One thought, on two lines.": LONG, "registered": "登録\n済み"}
    first, *block, shape, last = map_comments(code, known.get).split("\n")
    assert (first, shape, last) == ("if x:", "    # (n, d)", "    y = 1  # 登録 済み")
    assert len(block) > 1
    assert "".join(line.removeprefix("    # ") for line in block) == LONG
    assert map_comments(code, lambda text: text) == code
    assert wordless(map_comments(code, known.get)) == wordless(code)


def test_a_stubs_comment_is_translated_alike_in_the_source_and_the_release():
    answer = "def softmax(x):\n    # Mind the axis.\n    ### BEGIN SOLUTION\n    ### END SOLUTION"
    source = with_notebook(LESSON, nb.edited(LESSON.notebook, softmax=answer))

    def translated(notebook):
        return map_prose(notebook, lambda text: text.replace("Mind the axis.", "軸に注意。"))

    stub = nb.source_of(translated(nb.blank(source)), "softmax")
    assert "    # 軸に注意。\n    # YOUR CODE HERE\n" in stub
    in_japanese = with_notebook(source, translated(source.notebook))
    assert nb.source_of(nb.blank(in_japanese), "softmax") == stub
    unanswered = read(nb.blank(in_japanese), source)
    assert (unanswered.attempts, unanswered.repairs) == ({}, [])


@pytest.mark.parametrize("lesson", COURSE.assignments(), ids=COURSE.assignment_ids)
def test_work_in_either_language_needs_no_repair_in_a_course_of_either(lesson):
    japanese = with_comments(translate_assignment(lesson, "ja"), LONG)
    assert japanese.setup != lesson.setup
    for work, course in ((japanese, lesson), (lesson, japanese)):
        submission = read(nb.solved(work), course)
        assert submission.repairs == []
        assert len(submission.attempts) == len([*lesson.exercises, *lesson.questions, "student_id"])


def test_without_metadata_the_same_cells_are_found_and_run():
    english, japanese = (
        read(nb.without_metadata(nb.solved(work))) for work in (LESSON, with_comments(LESSON, LONG))
    )
    assert (japanese.repairs, len(japanese.cells)) == (english.repairs, len(english.cells))
    assert nb.source_of(japanese.notebook, "setup") == LESSON.setup


def test_a_japanese_notebook_of_version_0_1_keeps_its_english_comments_and_needs_no_repair():
    old = with_notebook(LESSON, notebook_of_version_0_1(FIRST, "ja"))
    assert "# holds the checks" in old.setup
    for course in (LESSON, with_comments(translate_assignment(LESSON, "ja"), LONG)):
        assert read(nb.solved(old), course).repairs == []


def test_changed_code_beside_a_translated_comment_is_still_restored():
    japanese = with_comments(LESSON, LONG)
    work = nb.solved(japanese, setup=japanese.setup.replace("qkv-kit.zip", "mine.zip"))
    (repair,) = read(work).repairs
    assert "restored: setup" in repair
    assert wordless(japanese.setup) in handed_out(LESSON)
    assert wordless(nb.source_of(work, "setup")) not in handed_out(LESSON)
