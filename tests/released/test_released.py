"""What users stored with version 0.1.0 opens, and gives what that version told them."""

import importlib
import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from qkv_grader.course import Course
from qkv_grader.gradebook.records import class_records
from qkv_grader.nbgrader.grading import grade_class
from support.courses import edit_config, exported, gradebook_rows, nbgrader, open_gradebook, run
from support.homework import (
    add_cells,
    change_cell,
    question,
    rotate_options,
    save_in_jupyter,
    set_key,
    set_points,
    set_policy,
)
from support.learner import NO_SHIFT

STORED = Path(__file__).with_name("stored-by-0.1.0.zip")
FIRST, SECOND = "01-softmax", "02-symmetry"


@pytest.fixture
def stored(tmp_path):
    shutil.unpack_archive(STORED, tmp_path)
    return tmp_path


@pytest.fixture
def told(stored):
    return json.loads((stored / "told.json").read_bytes())


@pytest.fixture
def course(stored):
    return Course(stored / "course")


def marks(document):
    """Without the messages, which a later version may word better."""
    return [
        (
            [result[key] for key in ("student", "assignment", "status", "score", "max_score")],
            result.get("gradebook"),
            [(item["id"], item["score"], item["mistake"]) for item in result.get("items", [])],
        )
        for result in document["results"]
    ]


def regraded(told):
    """The same marks. One `.T`, of which 0.1.0 knew only the symptom, now has its cause."""
    return marks(json.loads(json.dumps(told).replace("fails-on-batches", "transposes-batch-axes")))


def graded(course, *options):
    return marks(json.loads(run(course.root, "qkv", "grade", "--json", *options).stdout))


def test_the_totals_stand_without_a_regrade(course, told):
    rows = exported(course)
    assert [float(rows[FIRST, f"student-00{n}"]["score"]) for n in (1, 2, 3)] == [27.5, 21.2, 16.9]
    assert "Graded now: 0. Unchanged: 5." in run(course.root, "qkv", "grade").stdout
    assert graded(course) == marks(told["course"])


def totals(course):
    return {key: row["score"] for key, row in exported(course).items()}


@pytest.mark.parametrize("first", ["export", "grade", "generate"])
def test_the_totals_outlive_edits_that_decide_nothing(course, told, first):
    before = totals(course)
    if first == "grade":
        grade_class(course)
    for name in (FIRST, SECOND):
        course = rotate_options(course, course.assignment(name).questions[1].id, name)
        course = save_in_jupyter(add_cells(course, question("coal", 4), name), name)
    if first == "generate":
        nbgrader(course.root, "generate_assignment", FIRST, "--force")
    assert totals(course) == before
    # Of a source that was edited under 0.1.0, the bytes that its digest covers are gone.
    done = grade_class(course, jobs=1)
    assert (done.graded, done.moves) == (0 if first == "grade" else 3, [])
    assert totals(course) == before
    assert not any(record.result.repairs for record in class_records(course, FIRST))


@pytest.mark.parametrize("name", [FIRST, SECOND])
@pytest.mark.parametrize("change", ["key", "points", "seed", "marking", "grader"])
def test_what_decides_a_total_still_holds_it_back(course, name, change):
    source = course.assignment(name)
    if change == "key":
        course = set_key(course, source.questions[1].id, [1, 2, 3, 4], name)
    elif change == "points":
        course = set_points(course, f"test_{source.exercises[0].name}", 10, name)
    elif change == "seed":
        course = edit_config(course, lambda config: config.update(seed="another"))
    elif change == "marking":
        course = edit_config(course, lambda config: config.update(marking="partial"))
    else:
        (course.root / "graders" / name / "more.py").write_bytes(b"x = 1")
    assert {record.score for record in class_records(course, name)} == {None}


@pytest.mark.parametrize("is_saved_since", [False, True])
def test_its_results_are_strict_ones(course, is_saved_since):
    course = save_in_jupyter(course, FIRST) if is_saved_since else course
    course = edit_config(course, lambda config: config.update(marking="partial"))
    for record in class_records(course, FIRST):
        assert record.score is None and "changed: the marking." in record.problem


def test_an_extension_that_it_copied_follows_course_yaml_and_an_entered_one_counts(course):
    with open_gradebook(course) as gradebook:
        gradebook.grant_extension(FIRST, "student-002", days=1)
    course = set_policy(course, extensions=None)
    for _ in range(2):
        assert [record.days_late for record in class_records(course, FIRST)] == [0, 0, 3]
        grade_class(course)


def test_a_replaced_question_keeps_the_key_that_it_was_released_with(course):
    asked = course.assignment(SECOND).questions[0]
    text = "Is it so?\n\n1. Yes.\n2. No.\n3. Both.\n4. Neither."
    before = totals(course)
    course = change_cell(course, asked.ask_id, lambda cell: cell.update(source=text), SECOND)
    course = set_key(course, asked.id, asked.key[0] % 4 + 1, SECOND)
    assert totals(course) == before


def test_a_regrade_gives_the_same_totals_and_keeps_the_manual_marks(course, told):
    assert graded(course, "--force") == regraded(told["course"])
    assert (FIRST, "student-001", "essay", None, "Clear.") in gradebook_rows(course)


def test_an_upgrade_takes_a_copy_and_moves_no_mark(course, told):
    own = {path: path.read_bytes() for path in course.root.glob("graders/*/*")}
    said = run(course.root, "qkv", "upgrade", "--apply").stdout
    assert "Marks that move: none of 3" in said and "Marks that move: none of 2" in said
    assert all(course.lesson(name).origin.lesson == name for name in (FIRST, SECOND))
    assert {path: path.read_bytes() for path in own} == own
    assert Course(course.root).config.marking == "strict"
    assert graded(course) == regraded(told["course"])


def test_reading_work_on_its_release_loads_nothing_heavy(course):
    program = f"""
import pathlib, sys
from qkv_grader.course import Course
from qkv_grader.submission import read_submission
course = Course(pathlib.Path.cwd())
work = pathlib.Path("submitted/student-001/{FIRST}/{FIRST}.ipynb").read_bytes()
read_submission(work, "a.ipynb", course.assignment("{FIRST}"), course.config.limits)
print("nbformat" in sys.modules)"""
    course = add_cells(course, question("coal", 4), FIRST)
    assert run(course.root, "python", "-c", program).stdout == "False\n"


def test_the_private_grader_verifies_with_no_new_build(course):
    done = run(course.root, "qkv", "verify", FIRST, "--jobs", "1", "--pairs", "1")
    assert "6 exercises" in done.stdout


@pytest.mark.parametrize("remembered", [True, False])
def test_the_workspace_has_the_same_totals(stored, told, remembered):
    workspace = stored / "workspace"
    if not remembered:
        (workspace / ".qkv-progress.json").unlink()
    notebooks = {path: path.read_bytes() for path in workspace.rglob("*.ipynb")}
    found = marks(json.loads(run(workspace, "qkv", "check", "--json", code=1).stdout))
    expected = marks(told["workspace"])
    assert found[: len(expected)] == expected
    assert {path: path.read_bytes() for path in notebooks} == notebooks


def test_the_visible_check_works_beside_a_kit_of_that_version(course):
    folder = course.root / "release" / FIRST
    cells = json.loads((folder / f"{FIRST}.ipynb").read_bytes())["cells"]
    setup = next("".join(cell["source"]) for cell in cells if cell["cell_type"] == "code")
    answer = "def row_norms(X):\n    return (X * X).sum(axis=-1)"
    checks = "from qkv import check\ncheck('softmax')\ncheck('row_norms')"
    program = "\n".join([setup, NO_SHIFT, answer, checks])
    done = subprocess.run(
        [sys.executable, "-c", program], cwd=folder, capture_output=True, encoding="utf-8"
    )
    assert "very large or very negative" in done.stdout, done.stderr
    assert "You return squared lengths." in done.stdout


def test_every_function_and_class_still_imports(told):
    missing = [
        f"{module}.{name}"
        for module, names in told["names"].items()
        for name in names
        if not hasattr(importlib.import_module(module), name)
    ]
    assert missing == []


def test_feedback_is_written_without_a_regrade(course):
    assert "student-003" in run(course.root, "qkv", "feedback", FIRST, code=1).stdout
    page = (course.root / "feedback/student-001" / FIRST / f"{FIRST}.html").read_text("utf-8")
    assert 'id="total">27.5 / ' in page and "Clear." in page and 'id="others"' not in page
