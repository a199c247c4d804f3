"""Work is graded against the edition that the student had."""

import json
import shutil
import zipfile

import pytest

from qkv_grader.course import Course, editions
from qkv_grader.course.source import text_of, with_notebook
from qkv_grader.engine.quiz import mark_quiz
from qkv_grader.handout.archive import write_handout
from qkv_grader.learner import live
from qkv_grader.nbgrader.grading import grade_class
from qkv_grader.publish.build import build_course
from qkv_grader.publish.release import release_text
from qkv_grader.report.overview import read_chapter
from qkv_grader.submission import read_submission
from support.courses import edit_source, make_course, nbgrader, set_manual, submit
from support.homework import (
    HW,
    add_cells,
    answer_and_test,
    change_cell,
    essay,
    handed_in,
    kinds,
    question,
    records,
    reword,
    rotate_options,
    set_key,
    set_points,
    set_policy,
)
from support.notebooks import (
    as_colab,
    as_script,
    edited,
    solved,
    source_cell,
    source_of,
    to_bytes,
    with_cell,
    without_cells,
    without_metadata,
    without_our_notes,
)

HALF = answer_and_test("half", "return x / 2", "assert half(2) == 1", 2)


def as_exported_script(notebook):
    def text(cell):
        lines = text_of(cell).split("\n")
        return "\n".join(lines if cell["cell_type"] == "code" else [f"# {one}" for one in lines])

    return "\n\n".join(map(text, notebook["cells"])).encode()


FORMS = {
    "notebook": to_bytes,
    "stripped": lambda notebook: to_bytes(without_metadata(notebook)),
    "colab": lambda notebook: to_bytes(as_colab(notebook)),
    "script": as_exported_script,
}


def release(course):
    build_course(course)
    return Course(course.root)


def read(course, content, assignment_id=HW):
    """The quiz's marks by question, and the submission."""
    content = content if isinstance(content, bytes) else to_bytes(content)
    name = "work.ipynb" if content.startswith(b"{") else "work.py"
    course = Course(course.root)
    work = read_submission(content, name, course.assignment(assignment_id), course.config.limits)
    return {item.id: item.score for item in mark_quiz(work.assignment, work.answers, False)}, work


def complaints(work):
    return [repair for repair in work.repairs if "lost their metadata" not in repair]


@pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)
def test_each_edition_keeps_its_marks_and_is_accused_of_nothing(course, form):
    copies = [handed_in(course)]
    edits = [
        lambda c: reword(c, "ask_lawns", "the colour", "the usual colour"),
        lambda c: rotate_options(c, "q_lawns"),
        lambda c: reword(rotate_options(c, "q_seas"), "ask_seas", "the sky", "a clear sky"),
        lambda c: reword(reword(c, "prompt", "fast", "so fast"), "setup", "3", "3\nZERO = 0"),
        lambda c: reword(c, "cube_tests", "== 8", "== 8 and cube(0) == 0"),
    ]
    for edit in edits:
        course = release(edit(course))
        copies.append(handed_in(course))
    for notebook in copies:
        marks, work = read(course, form(notebook))
        assert marks == {"q_lawns": 1, "q_seas": 1}
        assert complaints(work) == []
        code = "\n".join(cell.source for cell in work.cells)
        assert "ZERO = 0" in code and "cube(0)" in code, "Today's set-up and tests run."


def test_a_wrong_answer_on_an_old_copy_stays_wrong(course):
    old = handed_in(course, q_lawns="q_lawns = 1")
    course = release(rotate_options(course, "q_lawns"))
    assert course.assignment(HW).questions[0].key == [1]
    marks, work = read(course, old)
    assert marks["q_lawns"] == 0
    assert "1. Red" in source_of(work.notebook, "ask_lawns")


def test_a_corrected_key_reaches_old_copies_in_their_own_order(course):
    old = handed_in(course, q_lawns="q_lawns = 4")
    course = release(rotate_options(course, "q_lawns"))
    marks, work = read(set_key(course, "q_lawns", 3), old)
    assert (marks["q_lawns"], work.repairs) == (1, [])


def test_a_key_that_changed_along_with_the_wording_is_put_to_the_instructor(course):
    old = handed_in(course, q_lawns="q_lawns = 4")
    course = release(set_key(reword(course, "ask_lawns", "lawns", "burnt lawns"), "q_lawns", 4))
    marks, work = read(course, old)
    (flag,) = work.repairs
    first = editions.edition_files(course.assignment(HW))[0]
    assert (marks["q_lawns"], flag.kind) == (0, "key-disputed")
    assert f"editions/{HW}/{first.name}" in flag.for_instructor
    first.write_bytes(first.read_bytes().replace(b"q_lawns = 2", b"q_lawns = 4"))
    marks, work = read(course, old)
    assert (marks["q_lawns"], work.repairs) == (1, [])


def test_a_file_that_shows_no_edition_gets_the_better_reading_and_a_flag(course):
    old = as_script(handed_in(course))
    course = release(rotate_options(course, "q_lawns"))
    for script in (old, as_script(handed_in(course))):
        marks, work = read(course, script)
        assert marks == {"q_lawns": 1, "q_seas": 1}
        assert [flag.kind for flag in work.repairs] == ["edition-unclear"]


def test_a_question_pasted_in_from_another_edition_is_flagged(course):
    old = handed_in(course)
    course = release(rotate_options(rotate_options(course, "q_lawns"), "q_seas"))
    mixed = edited(handed_in(course), ask_lawns=source_of(old, "ask_lawns"))
    assert "editions-mixed" in [getattr(one, "kind", "") for one in read(course, mixed)[1].repairs]


@pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)
def test_deleting_a_question_gains_nothing(course, form):
    old = handed_in(course)
    course = release(set_points(add_cells(course, question("coal", 4)), "test_quiz", 3))
    assert read(course, form(old))[0] == {"q_lawns": 1, "q_seas": 1}
    without_new = without_cells(handed_in(course), "ask_coal", "q_coal")
    assert read(course, form(without_new))[0] == {"q_lawns": 1, "q_seas": 1, "q_coal": 0}
    without_old = without_cells(old, "ask_seas", "q_seas")
    assert read(course, form(without_old))[0] == {"q_lawns": 1, "q_seas": 0}


def test_an_edition_that_is_withdrawn_or_was_never_released_excuses_nothing(tmp_path):
    course, name = make_course(tmp_path / "course"), "01-softmax"
    public = solved(course.assignment(name))
    course = release(add_cells(course, question("coal", 4), name))
    assert "q_coal" not in read(course, public, name)[0]
    editions.edition_files(course.assignment(name))[0].unlink()
    marks, work = read(course, public, name)
    assert marks["q_coal"] == 0
    assert [one.kind for one in work.repairs if hasattr(one, "kind")] == ["edition-foreign"]


@pytest.mark.parametrize(("total", "each"), [(2, 1), (3, 1), (6, 2)])
def test_an_added_question_takes_no_points_from_those_before_it(course, total, each):
    old = handed_in(course)
    course = set_points(add_cells(course, question("coal", 4)), "test_quiz", total)
    assert read(course, old)[0] == {"q_lawns": each, "q_seas": each}


def test_added_items_are_left_out_of_earlier_work_and_listed(marked):
    data = source_cell("data", "NUMBER = 2", "locked")
    task = source_cell("drawing", "Draw it.", "task", "markdown", points=1)
    half = answer_and_test("half", "return x / 2", "assert half(NUMBER) == 1", 2)
    course = add_cells(marked, [data, *half, essay("more"), task, *question("coal", 4)])
    course = release(set_points(course, "test_quiz", 3))
    submit(course, "student-003", HW, handed_in(course))
    assert grade_class(course, jobs=1).graded == 1
    for regraded in (False, True):
        old, new = records(course)["student-001"], records(course)["student-003"]
        assert (old.score, old.max_score, old.needs_manual_grade) == (9, 9, False)
        assert old.left_out == ["q_coal", "half_tests", "more", "drawing"]
        assert kinds(old) == ["left-out"] and old.result.repairs == []
        assert (new.score, new.max_score, new.left_out) == (9, 16, [])
        assert regraded or grade_class(course, jobs=1, force=True).moves == []
    assert [one.answered for one in read_chapter(course, HW).questions] == [3, 3, 1]

    set_manual(course, "student-001", HW, "more", 2)
    counted = records(course)["student-001"]
    assert (counted.score, counted.max_score) == (11, 12)
    dropped = records(set_policy(course, drop=["essay", "more", "drawing"]))
    assert [(one.score, one.max_score) for one in dropped.values()] == [(6, 6), (5, 6), (9, 9)]
    assert not any(one.needs_manual_grade for one in dropped.values())


def test_a_new_test_of_an_existing_answer_counts_and_one_of_a_new_answer_does_not(marked):
    course = add_cells(marked, [source_cell("zero", "assert cube(0) == 1", "test", points=2)])
    course = edit_source(course, HW, lambda cells: cells.insert(2, HALF[0]))
    course = reword(course, "cube_tests", "== 8", "== half(16)")
    grade_class(course, jobs=1)
    record = records(course)["student-001"]
    assert (record.score, record.max_score, record.marks["zero"].score) == (9, 11, 0)


def test_an_added_exercise_is_left_out(tmp_path):
    course, name, last = make_course(tmp_path / "course"), "01-softmax", "row_entropy"
    whole = course.notebook_path("source", name).read_bytes()
    shutil.rmtree(course.root / "editions")
    shutil.rmtree(course.root / "release")
    course = edit_source(
        course,
        name,
        lambda cells: cells.__setitem__(
            slice(None), without_cells({"cells": cells}, last, f"test_{last}")["cells"]
        ),
    )
    course = release(course)
    submit(course, "student-001", name, handed_in(course, name))
    course.notebook_path("source", name).write_bytes(whole)
    grade_class(Course(course.root), jobs=1)
    record = records(course, name)["student-001"]
    assert (record.score, record.max_score, record.left_out) == (21, 21, [last])
    assert record.result.repairs == []


def test_the_report_counts_an_option_wherever_it_stood(marked):
    course = release(rotate_options(marked, "q_seas"))
    submit(course, "student-003", HW, handed_in(course))
    grade_class(course, jobs=1)
    figures = read_chapter(course, HW).questions[1]
    chosen = {figures.question.options[n - 1][:3]: count for n, count in figures.chosen.items()}
    assert chosen == {"Blu": 2, "Red": 1}


def test_each_way_of_releasing_records_the_edition_and_gives_the_same_notebook(course, tmp_path):
    def count():
        return len(editions.edition_files(course.assignment(HW)))

    course = rotate_options(course, "q_lawns")
    write_handout(course, None, tmp_path / "handout.zip")
    with zipfile.ZipFile(tmp_path / "handout.zip") as handout:
        handed_out = without_our_notes(json.loads(handout.read(f"qkv-course/{HW}/{HW}.ipynb")))
    assert handed_out == json.loads(release_text(course.assignment(HW)))
    assert count() == 2
    course = rotate_options(course, "q_lawns")
    nbgrader(course.root, "generate_assignment", HW, "--force")
    generated = json.loads(course.notebook_path("release", HW).read_bytes())
    built = json.loads(release_text(course.assignment(HW)))
    assert list(map(text_of, generated["cells"])) == list(map(text_of, built["cells"]))
    course = release(course)
    assert count() == 3


def test_a_new_key_or_hidden_test_leaves_the_release_as_it_is(course):
    before = release_text(course.assignment(HW))
    course = reword(set_key(course, "q_lawns", 1), "cube", "x**POWER", "x * x * x")
    assert release_text(release(course).assignment(HW)) == before


@pytest.mark.parametrize("command", ["none", "build", "generate"])
def test_a_course_that_recorded_no_edition_has_its_release_as_one(course, command):
    shutil.rmtree(course.root / "editions")
    old = handed_in(course)
    course = add_cells(rotate_options(course, "q_lawns"), question("coal", 4))
    if command == "build":
        release(course)
    elif command == "generate":
        nbgrader(course.root, "generate_assignment", HW, "--force")
    marks, work = read(course, old)
    assert (marks, work.repairs) == ({"q_lawns": 1, "q_seas": 1}, [])


@pytest.mark.parametrize("language", ["en", "ja"])
def test_a_lesson_finished_under_0_1_0_stays_finished(tmp_path, monkeypatch, language):
    course, name = make_course(tmp_path / "stock"), "01-softmax"
    shutil.rmtree(course.root / "editions")
    monkeypatch.setattr(editions, "stock_root", lambda: course.root)
    source = course.assignment(name)
    finished = solved(with_notebook(source, editions.notebook_of_version_0_1(name, language)))
    course = add_cells(
        rotate_options(course, source.questions[0].id, name), question("coal", 4), name
    )
    course = set_points(course, "test_quiz", len(source.questions) + 1, name)
    marks, work = read(course, finished, name)
    assert (marks, work.repairs) == ({one.id: 1 for one in source.questions if one.key}, [])


def test_the_check_in_a_learners_notebook_goes_by_its_own_options(course, monkeypatch):
    folder = course.root / "workspace" / HW
    folder.mkdir(parents=True)
    (folder / f"{HW}.ipynb").write_bytes(to_bytes(handed_in(course)))
    release(add_cells(rotate_options(course, "q_lawns"), question("coal", 4)))
    monkeypatch.chdir(folder)
    items = live.check(HW, "quiz", {"q_lawns": 2, "q_seas": 3})
    assert [(item.id, item.status) for item in items] == [
        ("q_lawns", "passed"),
        ("q_seas", "passed"),
    ]


def test_an_unreadable_file_that_was_marked_by_hand_keeps_its_score(course):
    submit(course, "student-001", HW, b"%PDF-1.4")
    grade_class(course, jobs=1)
    for name in ("cube_tests", "essay", "test_quiz"):
        set_manual(course, "student-001", HW, name, 2)
    course = release(add_cells(course, [essay("more"), *HALF]))
    for force in (False, True):
        assert grade_class(course, jobs=1, force=force).graded == force
        record = records(course)["student-001"]
        assert (record.score, record.max_score, record.needs_manual_grade) == (6, 9, False)


@pytest.mark.parametrize("is_built", [True, False])
@pytest.mark.parametrize("form", [*FORMS.values(), as_script])
def test_code_that_happens_to_match_a_later_edition_is_no_sign_of_it(course, form, is_built):
    old = with_cell(handed_in(course), "import math\nresult = half = 1\nassert cube(1) == 1")
    test = "result = half(2)\nassert cube(1) == 1"
    course = add_cells(course, [*answer_and_test("half", "return x / 2", test, 2), essay("more")])
    course = reword(course, "setup", "POWER", "import math\nPOWER")
    paper = read(release(course) if is_built else course, form(old))[1].assignment
    assert (list(paper.own_tests), list(paper.manual_cells)) == (["cube_tests"], ["essay"])


def test_deleting_a_question_gains_nothing_after_it_was_removed_and_restored(course):
    first, path = handed_in(course), course.notebook_path("source", HW)
    whole = path.read_bytes()
    path.write_bytes(to_bytes(without_cells(json.loads(whole), "ask_seas", "q_seas")))
    second = handed_in(release(Course(course.root)))
    path.write_bytes(whole)
    course = release(Course(course.root))
    assert read(course, without_cells(first, "ask_seas", "q_seas"))[0]["q_seas"] == 0
    assert "q_seas" not in read(course, second)[0]


def test_a_later_correction_reaches_an_earlier_wording(course):
    old = handed_in(course, q_lawns="q_lawns = 1")
    for text in ("a rose", "grass"):
        course = reword(course, "ask_lawns", text, f"{text} in May")
    course = release(rotate_options(course, "q_lawns"))
    marks, work = read(set_key(course, "q_lawns", 4), old)
    assert (marks["q_lawns"], work.repairs) == (1, [])


def test_a_key_that_no_record_gives_is_flagged_until_it_is_checked(course):
    shutil.rmtree(course.root / "editions")
    old = handed_in(course)
    asked = "Is it so?\n\n1. Yes.\n2. No.\n3. Both.\n4. Neither."
    course = release(change_cell(course, "ask_lawns", lambda cell: cell.update(source=asked)))
    assert [flag.kind for flag in read(course, old)[1].repairs] == ["key-disputed"]
    first = editions.edition_files(course.assignment(HW))[0]
    first.write_bytes(first.read_bytes().replace(editions.GUESSED.encode(), b""))
    assert read(course, old)[1].repairs == []


def test_what_the_set_up_no_longer_provides_is_still_there(marked):
    course = reword(reword(marked, "setup", "POWER", "EXPONENT"), "cube", "POWER", "EXPONENT")
    done = grade_class(release(course), jobs=1)
    assert (done.graded, done.moves) == (2, [])


def test_a_definition_of_the_students_own_is_no_sign_of_a_later_exercise(course):
    old = with_cell(handed_in(course), "def half(x):\n    return x")
    course = release(add_cells(course, HALF))
    assert "half_tests" not in read(course, without_metadata(old))[1].assignment.own_tests


def test_a_script_that_binds_a_new_answer_without_def_has_it_graded(course):
    course = release(add_cells(course, HALF))
    assert (
        "half_tests" in read(course, b"half = lambda x: x / 2\nq_seas = 3")[1].assignment.own_tests
    )
