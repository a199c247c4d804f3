"""`accept` and `full_marks` in course.yaml."""

import pytest

from qkv.results import Item
from qkv_grader.course import Course, Question
from qkv_grader.course.numeric import Numeric
from qkv_grader.errors import UserError
from qkv_grader.feedback.folder import each_feedback
from qkv_grader.gradebook.accepted import in_own_numbers, is_among, read_accepted
from qkv_grader.gradebook.policy import Policy
from qkv_grader.nbgrader.grading import grade_class
from qkv_grader.report.overview import write_report
from support.courses import copy_course, edit_config, open_gradebook, set_manual, submit
from support.homework import (
    COLOURS,
    HW,
    add_cells,
    essay,
    handed_in,
    kinds,
    question,
    records,
    reword,
    rotate_options,
    set_policy,
)
from support.lms import qkv, read_csv

ANSWERS = {
    "right": {},
    "red": {"q_seas": "q_seas = 1", "cube": "def cube(x):\n    return 0"},
    "grey": {"q_seas": "q_seas = 4"},
    "blank": {"q_seas": "q_seas = None", "essay": "Not marked."},
}


@pytest.fixture(scope="module")
def graded_once(released_homework, tmp_path_factory):
    course = copy_course(released_homework, tmp_path_factory.mktemp("amended") / "course")
    for student, answers in ANSWERS.items():
        submit(course, student, HW, handed_in(course, **answers))
    grade_class(course, jobs=1)
    for student, mark in {"right": 3, "red": 1, "grey": 3}.items():
        set_manual(course, student, HW, "essay", mark)
    return course


@pytest.fixture
def graded(graded_once, tmp_path):
    return copy_course(graded_once, tmp_path / "course")


def scores(course):
    return [records(course)[student].score for student in ANSWERS]


def page(course, student):
    (feedback,) = each_feedback(Course(course.root), HW, [student])
    return feedback.page.decode()


def test_an_accepted_option_counts_at_once_and_in_every_view(graded):
    assert scores(graded) == [9, 2, 8, 5]
    course = set_policy(graded, accept={"q_seas": "4"})
    assert scores(course) == [9, 2, 9, 5]
    said = qkv(course, "grade")
    assert "Graded now: 0." in said and "q_seas also accepts 4: Grey, like ash." in said
    assert "grey: 8 -> 9 of 9 (test_quiz 1 -> 2), because you changed `accept` for q_seas." in said
    assert "Marks that moved: 1." in said and "moved" not in qkv(course, "grade")
    with open_gradebook(course) as gradebook:
        assert gradebook.find_submission(HW, "grey").score == 9
    qkv(course, "export", HW, code=1)
    header, *rows = read_csv(course.root / "exports" / f"{HW}-scores.csv")
    (row,) = [dict(zip(header, row, strict=True)) for row in rows if row[0] == "grey"]
    assert (row["q_seas"], row["adjustment"], row["score"]) == ("1", "0", "9")
    assert "grey: 9 -> 8 of 9" in qkv(set_policy(course, accept=None), "grade")


def test_the_student_is_told_why_and_the_key_stays_withheld(graded):
    before = page(graded, "red")
    course = set_policy(graded, accept={"q_seas": "4"})
    assert page(course, "red") == before
    own = page(course, "grey")
    assert "accepts this answer too" in own
    assert not any(text in own for text in ("Right option", "Also accepted", "not the right"))
    assert "Also accepted: 4" in page(set_policy(course, release_explanations=True), "red")
    japanese = edit_config(course, lambda data: data.update(language="ja"))
    assert "この解答も正解になります" in page(japanese, "grey")


def test_an_option_is_followed_into_the_order_that_the_student_had(graded):
    course = set_policy(rotate_options(graded, "q_seas"), accept={"q_seas": "4"})
    assert course.assignment(HW).questions[1].options[3] == COLOURS[0]
    assert scores(course) == [9, 3, 8, 5]
    assert records(course)["red"].accepted == {"q_seas": [[1]]}
    assert kinds(records(course)["red"]) == []


def test_a_reworded_option_is_accepted_and_listed(graded):
    course = reword(graded, "ask_seas", COLOURS[3], "The colour of a storm.")
    course = set_policy(course, accept={"q_seas": "4"})
    assert scores(course) == [9, 2, 9, 5]
    assert [name for name, one in records(course).items() if "question-reworded" in kinds(one)] == [
        "grey"
    ]


def test_a_mark_for_the_whole_quiz_stands_and_is_listed(graded):
    set_manual(graded, "grey", HW, "test_quiz", 1.5)
    grey = records(set_policy(graded, accept={"q_seas": "4"}))["grey"]
    assert (grey.score, kinds(grey)) == (8.5, ["quiz-mark-stands"])


def test_full_marks_go_to_wrong_blank_and_marked_answers(graded):
    course = set_policy(graded, full_marks="q_seas, cube_tests, essay")
    assert scores(course) == [9, 9, 9, 9]
    assert not records(course)["blank"].needs_manual_grade
    assert kinds(records(course)["red"]) == ["mark-overruled"]
    said = qkv(course, "grade")
    assert "red: 2 -> 9 of 9 (cube_tests 0 -> 4, essay 1 -> 3, test_quiz 1 -> 2), because" in said
    assert "Marks that moved: 3." in said and "Graded now: 0." in said
    assert "full marks for all" in write_report(course).read_text("utf-8")
    told = page(course, "red")
    assert told.count("gave everyone full marks") == told.count(">Full marks<") == 3
    assert "Marked by your instructor" not in told and "Right option" not in told

    course = set_policy(course, full_marks=None)
    assert "red: 9 -> 2 of 9" in qkv(course, "grade")
    assert scores(course) == [9, 2, 8, 5] and records(course)["blank"].needs_manual_grade


def test_full_marks_give_an_unreadable_file_no_score(graded):
    submit(graded, "empty", HW, b"")
    course = set_policy(graded, full_marks="q_seas, q_lawns, cube_tests, essay")
    qkv(course, "grade", "--jobs", "1", code=1)
    assert records(course)["empty"].score is None


def test_full_marks_leave_a_higher_mark(graded):
    set_manual(graded, "right", HW, "essay", 4)
    assert records(set_policy(graded, full_marks="essay"))["right"].score == 10


def test_an_item_that_the_edition_lacks_stays_left_out(graded):
    course = add_cells(graded, [*question("skies", 3), *question("roses", 1), essay("more")])
    course = set_policy(course, full_marks=["q_skies", "more"], accept={"q_roses": "2"})
    grey = records(course)["grey"]
    assert (grey.score, grey.max_score) == (8, 9)


@pytest.mark.parametrize(
    "typed", ["[1, 4]", "1, 4", "1,4", "１、４", "［１，４］", "[1，4]", "1 4"]
)
def test_options_may_be_typed_in_any_usual_way(course, typed):
    set_policy(course, accept={"q_seas": "TYPED"})
    path = course.root / "course.yaml"
    path.write_text(path.read_text("utf-8").replace("TYPED", typed), "utf-8")
    assert Policy(Course(course.root), HW).amendments.accepted == {"q_seas": [[1], [4]]}


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"accept": {"q_seas": "5"}}, r"line \d+: `assignments.accept.q_seas`.*from 1 to 4"),
        ({"accept": {"q_seas": "0"}}, "`0` is no option"),
        ({"accept": {"q_seas": "3"}}, "3 is the key already"),
        ({"accept": {"q_seas": None}}, "give an option's number"),
        ({"accept": {"q_sea": "1"}}, "no question `q_sea`. Did you mean `q_seas`"),
        ({"accept": {"essay": "1"}}, "no question `essay`"),
        ({"accept": ["q_seas"]}, "`q_name: 3`"),
        ({"full_marks": "esay"}, "full_marks.*Did you mean `essay`"),
        ({"full_marks": "essay", "drop": "essay"}, "`essay` is under `drop` too"),
        ({"fullmarks": "essay"}, "Did you mean `full_marks`"),
        ({"accepted": {"q_seas": "1"}}, "Did you mean `accept`"),
    ],
)
def test_a_mistake_is_refused_with_its_fix(course, keys, message):
    with pytest.raises(UserError, match=message):
        Policy(set_policy(course, **keys), HW)


def test_select_all_takes_whole_answers_only():
    now = Question("q_all", 1, "Which?", COLOURS, [1, 3], [""] * 4)
    with pytest.raises(ValueError, match="whole in brackets"):
        read_accepted(now, ["1", "2"])
    answers = read_accepted(now, [["4", "1"], ["3"]])
    had = Question("q_all", 1, "Which?", COLOURS[::-1], [2, 4], [""] * 4)
    assert in_own_numbers(answers, now, had) == [[1, 4], [2]]


def worked(key, **more):
    return Question(
        "q_n",
        1,
        "How much?",
        [],
        [],
        [""],
        Numeric("q_n", key, (key,), 0.01 * ("." in key), **more),
    )


@pytest.mark.parametrize(
    ("key", "typed", "near", "far"),
    [
        ("0.25", ["０．５"], [0.505], [0.52]),
        ("2048", ["1,024"], [1024], [1]),
        ("(2, 3)", ["(3", "2)"], [3, 2], [3, 3]),
        ("(2, 3)", [["3", "2"], ["1", "2", "3"]], [1, 2, 3], [1, 2]),
    ],
)
def test_a_further_number_has_the_keys_tolerance(key, typed, near, far):
    asked = worked(key)
    answers = in_own_numbers(read_accepted(asked, typed), asked, asked)
    items = [Item("q_n", "failed", 0, 1, typed=one) for one in (near, far)]
    assert [is_among(item, answers, asked) for item in items] == [True, False]
    assert in_own_numbers(answers, asked, worked("7")) == []


@pytest.mark.parametrize("typed", [["0,5"], ["1,414"], ["1", "024"], ["half"], ["0.25"]])
def test_an_unclear_number_is_refused(typed):
    with pytest.raises(ValueError, match="the key"):
        read_accepted(worked("0.25"), typed)


def test_no_number_is_accepted_where_each_student_has_their_own():
    with pytest.raises(ValueError, match="their own numbers"):
        read_accepted(worked("2", drawing='own_numbers("q_n", n=[1, 2])'), ["3"])


def test_each_cause_of_a_move_is_named(graded):
    submit(graded, "late", HW, handed_in(graded), "2027-02-01 12:00:00 UTC")
    course = set_policy(graded, due="2027-02-02", late={"penalty_per_day": "10%"})
    qkv(course, "grade")
    assert "because you changed `drop`." in qkv(set_policy(course, drop=["q_lawns"]), "grade")
    said = qkv(set_policy(course, due="2027-01-31", full_marks=["essay"]), "grade")
    (line,) = (line for line in said.splitlines() if "late penalty 0 ->" in line)
    assert "you changed `full_marks`, and their due date" in line
