"""`qkv grade`: its output, policy changes, and edits to the source."""

import json
import os

import pytest

from qkv_grader.course.source import grade_id
from qkv_grader.errors import UserError
from qkv_grader.gradebook.records import class_records
from qkv_grader.nbgrader.grading import grade_class
from support.courses import (
    edit_config,
    edit_source,
    gradebook_rows,
    nbgrader,
    open_gradebook,
    run,
    set_manual,
    submit,
)
from support.notebooks import solved

ID = "01-softmax"


def records(course):
    return {record.student: record for record in class_records(course, ID)}


def set_policy(course, **keys):
    return edit_config(course, lambda config: config["assignments"][0].update(keys))


def assert_nbgrader_agrees(course):
    ours = [record for record in class_records(course, ID) if record.score is not None]
    with open_gradebook(course) as gradebook:
        for record in ours:
            theirs = gradebook.find_submission(ID, record.student)
            assert theirs.score - theirs.late_submission_penalty == pytest.approx(record.score)
            assert theirs.max_score == pytest.approx(record.max_score)
            assert theirs.duedate == (record.due and record.due.replace(tzinfo=None))


def test_json_holds_the_results_of_qkv_check(graded):
    output = json.loads(run(graded.root, "qkv", "grade", "1", "--json", code=1).stdout)
    assert output["version"] == 1
    results = {result["student"]: result for result in output["results"]}
    assert (results["damaged"]["status"], results["damaged"]["score"]) == ("ungraded", None)
    assert (results["blank"]["status"], results["blank"]["score"]) == ("graded", 0)
    assert results["right"]["gradebook"]["score"] == results["right"]["max_score"]
    students = ["wrong", "student-001", "student-002", "student-003"]
    paths = [results[student]["path"] for student in students]
    checked = json.loads(run(graded.root, "qkv", "check", *paths, "--json", code=1).stdout)

    def marks(result):
        return [(item["id"], item["score"], item["mistake"]) for item in result["items"]]

    expected = {results[s]["path"]: marks(results[s]) for s in students}
    assert {result["path"]: marks(result) for result in checked["results"]} == expected


def test_the_summary_names_whatever_needs_a_person(graded):
    graded = set_policy(graded, due="2027-01-30", extensions={"rihgt": "1 day"})
    (graded.root / "submitted" / "[red]\x1b[2J" / ID).mkdir(parents=True)
    (graded.root / "submitted" / "loose.ipynb").touch()
    done = run(graded.root, "qkv", "grade", "--jobs", 1, code=1)
    for text in ("7 of 9 scored", "damaged has no score", "Did you mean `right`", "Graded now: 1."):
        assert text in done.stdout
    assert "[red] [2J has no score" in done.stdout
    assert "submitted/loose.ipynb was not graded" in done.stderr
    assert "1/1" in done.stderr


def test_exit_codes(graded, empty_course):
    assert "no work" in run(empty_course.root, "qkv", "grade").stderr
    assert "Choose one of" in run(graded.root, "qkv", "grade", "nope", code=2).stderr
    (graded.root / "submitted" / "damaged").rename(graded.root / "elsewhere")
    done = run(graded.root, "qkv", "grade", variables={"PYTHONPROFILEIMPORTTIME": "1"})
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "sqlite3" in imported
    assert not imported & {"nbgrader", "nbconvert", "nbformat", "sqlalchemy", "torch"}


def test_the_notebook_holds_marks_and_messages(graded_class):
    record = records(graded_class)["wrong"]
    (item,) = [item for item in record.result.items if item.status != "passed"]
    cells = {grade_id(cell): cell for cell in json.loads(record.notebook.read_bytes())["cells"]}
    (output,) = cells["test_row_entropy"]["outputs"]
    assert output["text"].startswith(f"row_entropy: {round(item.score, 2):g} / {item.max_score:g}")
    assert item.message.splitlines()[0] in output["text"]


def test_policy_changes_totals_without_running_anything(graded, no_engine):
    no_engine()
    before, rows = records(graded), gradebook_rows(graded)
    assignment, original = graded.assignment(ID), (graded.root / "course.yaml").read_bytes()
    question = assignment.questions[0]
    # The work came at 20:00 in Tokyo on 31 January.
    graded = edit_config(graded, lambda config: config.update(timezone="Asia/Tokyo"))
    graded = set_policy(
        graded,
        due="2027-01-30 19:00",
        late={"penalty_per_day": "10%"},
        extensions={"wrong": "2027-01-31 20:00"},
        drop=["row_entropy", question.id],
    )
    assert grade_class(graded).graded == 0
    after = records(graded)
    most = assignment.max_score - assignment.exercise("row_entropy").points - question.points
    assert (after["right"].days_late, after["right"].max_score) == (2, pytest.approx(most))
    assert after["right"].score == pytest.approx(0.8 * most)
    assert before["wrong"].score < before["wrong"].max_score
    assert after["wrong"].score == pytest.approx(most)
    assert (after["blank"].score, after["damaged"].score) == (0, None)
    assert_nbgrader_agrees(graded)

    (graded.root / "course.yaml").write_bytes(original)
    grade_class(type(graded)(graded.root))
    assert gradebook_rows(graded) == rows


def test_an_unclear_timestamp_holds_back_a_score_only_where_time_counts(graded, no_engine):
    no_engine()
    (graded.root / "submitted" / "right" / ID / "timestamp.txt").write_bytes(b"yesterday")
    grade_class(graded)
    assert records(graded)["right"].score == graded.assignment(ID).max_score
    assert "timestamp.txt" in records(graded)["right"].notes[0]
    graded = set_policy(graded, due="2027-01-30", late={"penalty_per_day": "10%"})
    assert records(graded)["right"].score is None
    assert "timestamp.txt" in records(graded)["right"].problem


def test_a_person_can_score_what_could_not_be_graded(graded):
    first, *rest = records(graded)["damaged"].marks
    set_manual(graded, "damaged", ID, first, 1)
    assert records(graded)["damaged"].score is None
    for name in rest:
        set_manual(graded, "damaged", ID, name, 0.5)
    assert records(graded)["damaged"].score == 1 + 0.5 * len(rest)
    assert_nbgrader_agrees(graded)


def test_a_manual_score_above_a_dropped_cell_is_pointed_out(graded):
    set_manual(graded, "wrong", ID, "test_row_entropy", 1)
    graded = set_policy(graded, drop="row_entropy")
    assert records(graded)["wrong"].notes == [
        "Your score for test_row_entropy is above its 0 points."
    ]
    grade_class(graded)
    assert_nbgrader_agrees(graded)


def test_edits_to_the_source_reach_a_gradebook_that_has_submissions(graded, add_own_cells):
    before = records(graded)["right"].max_score
    set_manual(graded, "wrong", ID, "test_softmax", 1)

    def raise_points(cells):
        next(c for c in cells if grade_id(c) == "test_softmax")["metadata"]["nbgrader"][
            "points"
        ] += 5

    graded = add_own_cells(edit_source(graded, ID, raise_points))
    assert "graders have changed" in records(graded)["right"].problem
    submit(graded, "right", ID, solved(graded.assignment(ID)))
    assert grade_class(graded, jobs=1).graded == 8
    right, wrong = records(graded)["right"], records(graded)["wrong"]
    assert (right.score, right.max_score) == (before + 5 + 2, before + 5 + 9)
    assert (wrong.marks["test_softmax"].score, wrong.max_score) == (1, before + 5)

    set_manual(graded, "right", ID, "drawing", 4, "Neat.")
    graded = edit_source(graded, ID, lambda cells: cells.pop())
    assert "removed-grades.jsonl" in nbgrader(graded.root, "generate_assignment", ID, "--force")
    with open_gradebook(graded) as gradebook:
        theirs = gradebook.find_submission(ID, "right")
        assert (theirs.score, theirs.max_score) == (before + 5 + 2, before + 5 + 5)
    lines = (graded.root / "removed-grades.jsonl").read_text("utf-8").splitlines()
    score, comment = map(json.loads, lines)
    assert (score["manual_score"], comment["manual_comment"]) == (4, "Neat.")


def test_odd_files_beside_the_work_change_nothing(fresh, graded_class):
    folder = submit(fresh, "odd", ID, b"").parent
    forged = graded_class.root / "autograded" / "right" / ID / "results.json"
    (folder / "results.json").write_bytes(forged.read_bytes())
    (folder / "seed.txt").symlink_to(fresh.root / "course.yaml")
    (folder / "figure.png").write_bytes(b"\x89PNG")
    os.mkfifo(folder / "pipe")
    grade_class(fresh, jobs=1)
    assert records(fresh)["odd"].score is None
    copied = {path.name for path in (fresh.root / "autograded" / "odd" / ID).iterdir()}
    assert copied == {f"{ID}.ipynb", "results.json", "figure.png"}


def test_messages_from_the_main_process_are_in_the_language_of_the_course(fresh, monkeypatch):
    words = {"The submission holds no notebook.": "ノートブックがありません。"}
    monkeypatch.setattr("qkv.language._all_translations", lambda *_: words)
    fresh = edit_config(fresh, lambda config: config.update(language="ja"))
    (fresh.root / "submitted" / "empty" / ID).mkdir(parents=True)
    grade_class(fresh, jobs=1)
    assert records(fresh)["empty"].problem == "ノートブックがありません。"


def test_a_gradebook_that_nbgrader_keeps_elsewhere_is_refused(fresh):
    submit(fresh, "one", ID, solved(fresh.assignment(ID)))
    with (fresh.root / "nbgrader_config.py").open("a", encoding="utf-8") as file:
        file.write("c.CourseDirectory.db_url = 'sqlite:///other.db'\n")
    with pytest.raises(UserError, match="db_url"):
        grade_class(fresh)
