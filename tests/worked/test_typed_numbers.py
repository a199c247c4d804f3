"""Typed numbers, drawn numbers and two to six options, from the source to the student's page."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from IPython.core.inputtransformer2 import TransformerManager

from qkv.checking.full_width import plain_answers
from qkv.checking.saved_notebook import inspect_file
from qkv.checking.typed_numbers import read_numbers, written
from qkv_grader.course import Course
from qkv_grader.course.source import text_of
from qkv_grader.engine.quiz import mark_live_quiz, mark_quiz
from qkv_grader.errors import UserError
from qkv_grader.feedback.page import feedback_html, feedback_notebook
from qkv_grader.flags import Flag
from qkv_grader.nbgrader.grading import grade_class
from qkv_grader.publish.build import build_course
from qkv_grader.publish.examples import stored
from qkv_grader.submission import read_submission
from qkv_grader.verify.files import quiz_flaws
from support import notebooks as nb
from support.courses import copy_course, edit_source, submit
from support.homework import HW, handed_in, kinds, records, reword, set_policy
from support.worked import make_quiz


@pytest.fixture(scope="module")
def released(tmp_path_factory):
    return make_quiz(tmp_path_factory.mktemp("quiz") / "course")


@pytest.fixture
def course(released, tmp_path):
    return copy_course(released, tmp_path / "course")


def marks(course, work):
    """The items by id, and the submission."""
    content = work if isinstance(work, bytes) else nb.to_bytes(work)
    name = "work.ipynb" if content.startswith(b"{") else "work.py"
    read = read_submission(content, name, course.assignment(HW), course.config.limits)
    return {item.id: item for item in mark_quiz(read.assignment, read.answers, False)}, read


def flags(submission):
    return [repair.kind for repair in submission.repairs if isinstance(repair, Flag)]


def field_of(course, student):
    return course.assignment(HW).questions[-1].numeric.instance(student).given.values()


def work_of(course, student, **answers):
    width, height = field_of(course, student)
    own = {"student_id": f'student_id = "{student}"', "q_area": f"q_area = {width * height}"}
    return handed_in(course, **own | answers)


TYPED = {
    "passed": [
        *("q_third = 0.333", "q_third = .33", "q_third = 0.338", "q_third = '0.333'"),
        *("q_third = 1/3", "q_third = 3.33e-1", "q_third ＝ ０．３３３", "q_third = ０。３３３"),
        *("q_third = [0.333]", "q_third = round(1 / math.sqrt(9), 3)", "q_third = １÷３"),
        *("q_third = np.float64(0.333)", "q_third = 0.9\nq_third = 0.333  # on second thoughts"),
        *("q_bytes = 1048576", "q_bytes = 1,048,576", "q_bytes = 1_048_576", "q_bytes = 2**20"),
        *(
            "q_bytes = １，０４８，５７６",
            "q_bytes = 1024 × 1024",
            "q_bytes = int(2**21 / 2 + 0.5)",
        ),
        *("q_shape = (2, 128, 64)", "q_shape = 2, 128, 64", "q_shape = [2, 256 // 2, 64]"),
        *("q_shape = （２、１２８、６４）", "q_shape = 2 × 128 × 64", "q_shape = 2x128x64"),
        *("q_shape = torch.Size([2, 128, 64])", "q_pair = 2", "q_die = [6, 1]", "q_die = １、６"),
    ],
    "failed": [
        *("q_third = 0.339", "q_third = -0.333", "q_third = ー０．３３３", "q_third = 0"),
        *("q_bytes = 1048577", "q_bytes = 1,000", "q_shape = (128, 2, 64)", "q_shape = (2, 128)"),
        *("q_shape = 2,128,640", "q_pair = 1", "q_die = 5"),
    ],
    "error": [
        *("q_third = 0,333", "q_third = third", "q_third = len('a') / 3", "q_third = e / 8"),
        *("q_third = 0.3, 0.4", "q_third = True", "q_third = 1e999", "q_third = 1 / 0"),
        *("q_bytes = 2^20", "q_bytes = 9**9**9**9", "q_bytes = 1024\nq_bytes *= 1024"),
        *("q_bytes = (-8) ** 0.5", "q_shape = 128", "q_third = 1,414", "q_shape = {2, 128, 64}"),
        *("q_pair = 3", "q_die = 7"),
    ],
    "unattempted": ["q_third = None", "q_third = ''", "q_shape = []"],
}


@pytest.mark.parametrize(("typed", "status"), [(t, s) for s in TYPED for t in TYPED[s]])
def test_an_answer_as_typed_is_read_alike_in_the_file_and_in_the_kernel(released, typed, status):
    name = typed.split()[0]
    items, _ = marks(released, handed_in(released, **{name: typed}))
    assert items[name].status == status

    ran = TransformerManager().transform_cell(plain_answers(typed))
    compile(ran, "cell", "exec")
    if items[name].chosen is None and name not in ("q_pair", "q_die"):
        # Whatever the kernel computed, it is the text that counts.
        namespace = {"In": [ran], name: None if status == "unattempted" else 0.333}
        assert items[name] in mark_live_quiz(released.assignment(HW), namespace, False)


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.lists(st.floats(-1e12, 1e12), min_size=1, max_size=4))
def test_numbers_read_back_as_they_are_written(values):
    assert read_numbers(written(values), len(values) > 1) == pytest.approx(values, rel=1e-14)


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ('student_id = " S-001 "', "s-001"),
        ("student_id = 'Ｓ－００１'  # mine", "s-001"),
        ("student_id ＝ ”ｓ-001”", "s-001"),
        ("student_id ＝ 「山田　太郎」", "山田太郎"),
        ("student_id = 20270001", "20270001"),
        ("student_id = 007", "007"),
        ("student_id = ００７", "007"),
        ("student_id = 2027-1001", "2027-1001"),
    ],
)
@pytest.mark.parametrize("form", [nb.to_bytes, nb.as_script, nb.without_metadata, nb.as_colab])
def test_an_id_as_typed(released, typed, meant, form):
    items, submission = marks(released, form(work_of(released, meant, student_id=typed)))
    assert (items["q_area"].status, items["q_area"].drawn_for) == ("passed", meant)
    assert flags(submission) == []


def test_a_classmates_number_earns_nothing_and_a_known_slip_is_named(released):
    borrowed = nb.source_of(work_of(released, "student-002"), "q_area")
    items, _ = marks(released, work_of(released, "student-001", q_area=borrowed))
    assert (items["q_area"].score, items["q_area"].message) == (0, "That is not the right answer.")
    added = f"q_area = {sum(field_of(released, 'student-001'))}"
    items, _ = marks(released, work_of(released, "student-001", q_area=added, q_third="0.25"))
    assert items["q_area"].message == "That is a sum."
    # Everyone has this question's numbers, so its explanations wait to be released.
    assert items["q_third"].message == "That is not the right answer."


def test_a_mark_that_may_be_unfair_is_listed_until_it_is_settled(course):
    class_work = {
        "nameless": work_of(course, "a", student_id='student_id = ""'),
        "computed": work_of(course, "computed", q_third="x = 3\nq_third = 1 / x"),
        "borrowed": work_of(course, "Nameless"),
    }
    for student, work in class_work.items():
        submit(course, student, HW, work)
    grade_class(course, jobs=1)
    assert {name: (one.score, kinds(one)) for name, one in records(course).items()} == {
        "nameless": (5, ["id-missing"]),
        "computed": (5, ["number-unread"]),
        "borrowed": (6, ["id-of-another"]),
    }
    course = set_policy(course, full_marks=["q_third"], drop=["q_area"])
    assert [(one.score, kinds(one)) for one in records(course).values()] == [(5, [])] * 3


def test_an_id_that_was_changed_after_answering_is_noticed(released, tmp_path, monkeypatch):
    work = work_of(released, "山田", student_id='student_id = "yamada"')
    assert flags(marks(released, work)[1]) == []
    shown = []
    monkeypatch.setattr("IPython.get_ipython", object)
    monkeypatch.setattr("IPython.display.display", lambda bundle, raw: shown.append(bundle))
    exec(nb.source_of(work, "demo_area"), {"student_id": "山田"})
    output = {"output_type": "display_data", "data": shown[0], "metadata": {}}
    work["cells"][nb.position(work, "demo_area")]["outputs"] = [output]
    assert flags(marks(released, work)[1]) == ["id-changed"]

    kit = {HW: stored(released, HW)}
    for module in ("examples", "saved_notebook"):
        monkeypatch.setattr(f"qkv.checking.{module}.frozen_assignments", lambda: kit)
    (tmp_path / "work.ipynb").write_bytes(nb.to_bytes(work))
    (told,), _ = inspect_file(HW, tmp_path / "work.ipynb", {})
    assert "shows numbers for `山田`" in told.message


def test_editing_the_cell_that_draws_changes_no_key(released):
    easy = work_of(released, "a", q_area="q_area = 1", demo_area='own_numbers("q_area", width=1)')
    assert marks(released, easy)[0]["q_area"].score == 0


def release(course):
    build_course(course)
    return Course(course.root)


def with_example(course):
    """With the source's own answer made right again."""
    old = course.assignment(HW).questions[-1]
    key = old.numeric.instance("example").key_text
    return reword(course, "q_area", f"= {old.typed_key}", f"= {key}")


def test_earlier_work_keeps_its_numbers_and_gets_a_corrected_formula(course):
    width, height = field_of(course, "a")
    first, halved = (
        work_of(course, "a"),
        work_of(course, "a", q_area=f"q_area = {width}*{height}/2"),
    )
    course = release(with_example(reword(course, "demo_area", "range(3, 40)", "range(100, 140)")))
    second = work_of(course, "a")
    for work in (first, second, nb.without_metadata(first)):
        items, submission = marks(course, work)
        assert (items["q_area"].score, flags(submission)) == (1, [])

    course = with_example(reword(course, "q_area", "`width * height`", "`width * height / 2`"))
    assert [marks(course, work)[0]["q_area"].score for work in (first, halved)] == [0, 1]


def test_earlier_work_keeps_its_marks_when_a_question_changes_its_kind(course):
    work = work_of(course, "a")
    course = reword(course, "q_area", "Key `width * height`", "Key")
    course = reword(course, "q_area", "`width + height`", "`7`")
    course = reword(course, "ask_die", "\n6. The die number 6.", "")
    course = reword(reword(course, "q_die", "\n# 6. Reason 6.", ""), "q_die", "[1, 6]", "[1, 2]")

    def remove(cells):
        cells[:] = nb.without_cells({"cells": cells}, "demo_area", "student_id")["cells"]

    items, submission = marks(release(edit_source(course, HW, remove)), work)
    assert [item.score for item in items.values()] == [1] * 6
    assert set(flags(submission)) == {"key-disputed"}


def test_work_from_before_the_worked_questions_keeps_its_maximum(course):
    whole = course.notebook_path("source", HW).read_bytes()

    def remove(cells):
        gone = ("student_id", "ask_area", "demo_area", "q_area")
        cells[:] = nb.without_cells({"cells": cells}, *gone)["cells"]
        cells[-1]["metadata"]["nbgrader"]["points"] = 5

    work = handed_in(release(edit_source(course, HW, remove)))
    course.notebook_path("source", HW).write_bytes(whole)
    items, submission = marks(release(Course(course.root)), work)
    assert [(item.score, item.max_score) for item in items.values()] == [(1, 1)] * 5
    assert submission.repairs == []


def test_the_page_shows_the_students_numbers_and_withholds_the_key_until_released(course):
    width, height = field_of(course, "<b>x")
    work = work_of(course, "<b>x", q_area=f"q_area = {width + height}", q_third="q_third = 0.25")
    submit(course, "student-001", HW, work)
    grade_class(course, jobs=1)
    assert records(course)["student-001"].score == 4
    for is_released in (False, True):
        course = set_policy(course, release_explanations=is_released)
        for make in (feedback_html, feedback_notebook):
            page = make(course, course.assignment(HW), records(course)["student-001"]).decode()
            assert f"width = {width}" in page and "That is a sum." in page
            assert make is feedback_notebook or "<b>x" not in page
            for secret in (str(width * height), "Multiply them.", "Divide by three.", "A quarter."):
                assert (secret in page) == is_released, secret

    course = reword(course, "q_third", "0.005", "0.09")
    assert records(course)["student-001"].score is None
    grade_class(course, jobs=1)
    assert records(course)["student-001"].score == 5


def test_a_formula_that_fails_for_one_student_gives_no_score_and_no_key(course):
    width, _ = field_of(course, "student-001")
    submit(course, "student-001", HW, work_of(course, "student-001"))
    course = reword(course, "q_area", "`width + height`", f"`1 / (width - {width})`")
    grade_class(course, jobs=1)
    result = records(course)["student-001"].result
    assert result.score is None and "q_area" in result.message and "width" not in result.message
    assert "division by zero" in next(quiz_flaws(course.assignment(HW)))


@pytest.mark.parametrize(
    ("cell", "old", "new", "complaint"),
    [
        ("q_third", "Tolerance: 0.005", "Tolerance: 1%", "plain number as its tolerance"),
        ("q_third", "= 0.333", "= a_third", "needs a number as its key"),
        ("q_third", "Wrong `1 / 4`", "Wrong", "Wrong `<value>`"),
        ("q_third", "`1 / 4`", "`1 /`", "syntax error in `1 /`"),
        ("q_bytes", "# Key:", "# Why:", "two to six options"),
        ("q_area", "Key `width * height`", "Key", "both or neither"),
        ("q_area", "`width * height`", "`width * depth`", "name 'depth' is not defined"),
        ("q_area", "`width * height`", "`width * height + 1`", "Correct one of them"),
        ("demo_area", '"q_area"', '"q_aera"', "both or neither"),
        ("student_id", '"example"', "None", "needs an answer cell with the id student_id"),
        ("ask_die", "6. The die number 6.", "6. Six.\n7. Seven.", "two to six options"),
        ("q_pair", "q_pair = 2", "q_pair = 3", "a key from 1 to 2"),
    ],
)
def test_an_authors_slip_stops_the_build_with_its_cause(course, cell, old, new, complaint):
    with pytest.raises(UserError, match=complaint):
        build_course(reword(course, cell, old, new))


@pytest.mark.parametrize(
    ("cell", "old", "new", "complaint"),
    [
        ("q_third", "0.005", "0.05", "cannot tell `0.333` from `1 / 4`"),
        ("q_area", "`width + height`", "`width * 60`", "cannot tell `width * height`"),
        ("q_area", "`width * height`", "`width / height`", "many decimals"),
        ("q_area", "`width * height`", "`width // 10`", "Widen the draw"),
    ],
)
def test_verify_finds_a_weak_question(course, cell, old, new, complaint):
    assert list(quiz_flaws(course.assignment(HW))) == []
    assert complaint in " ".join(quiz_flaws(reword(course, cell, old, new).assignment(HW)))


def test_the_release_has_the_draw_and_no_formula(released):
    notebook = json.loads(released.notebook_path("release", HW).read_bytes())
    text = "\n".join(map(text_of, notebook["cells"]))
    assert nb.source_of(notebook, "student_id") == 'student_id = ""'
    assert "range(3, 40)" in text
    assert not any(secret in text for secret in ("width * height", "0.333", "example", "2**20"))
