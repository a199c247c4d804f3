"""Kills, regrades, runs at once and full disks."""

import itertools
import json
import resource
import shutil
import subprocess
import sys
import time
from dataclasses import replace
from pathlib import Path

import pytest

from qkv_grader.errors import UserError
from qkv_grader.gradebook import layout
from qkv_grader.gradebook.records import class_records
from qkv_grader.gradebook.stored import read_stored, write_stored
from qkv_grader.nbgrader.grading import grade_class
from support.courses import SCRIPTS, edit_config, gradebook_rows, run, set_manual, submit
from support.notebooks import blank

ID = "01-softmax"


def finished(course):
    paths = course.root.glob("autograded/*/*/results.json")
    return {path.parts[-3]: path.stat().st_mtime_ns for path in paths}


def start(course):
    command = [SCRIPTS / "qkv", "grade", "--jobs", "1"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    return subprocess.Popen(command, cwd=course.root, encoding="utf-8", **pipes)


def test_a_killed_run_resumes_to_the_same_gradebook(ungraded, graded_class):
    with start(ungraded) as process:
        while len(finished(ungraded)) < 2 and process.poll() is None:
            time.sleep(0.005)
        process.kill()
    done = finished(ungraded)
    assert 2 <= len(done) < 8
    assert grade_class(ungraded, jobs=1).graded == 8 - len(done)
    assert finished(ungraded).items() >= done.items()
    assert gradebook_rows(ungraded) == gradebook_rows(graded_class)


def test_a_kill_while_the_gradebook_is_written_leaves_it_as_it_was(
    ungraded, graded_class, no_engine
):
    shutil.copytree(graded_class.root / "autograded", ungraded.root / "autograded")
    script = (
        "import os; from qkv_grader.course import open_course\n"
        "from qkv_grader.nbgrader.grading import grade_class\n"
        "grade_class(open_course(), report=lambda r: r.student == 'right' and os._exit(9))"
    )
    assert subprocess.run([sys.executable, "-c", script], cwd=ungraded.root).returncode == 9
    assert gradebook_rows(ungraded) == []
    no_engine()
    grade_class(ungraded)
    assert gradebook_rows(ungraded) == gradebook_rows(graded_class)


def test_results_never_stand_beside_another_versions_notebook(graded, monkeypatch):
    folder = layout.autograded(graded, "right", ID)
    old = read_stored(folder)
    write_stored(folder, old, {"work": old.work})
    seen = []

    def watched(step):
        def act(*arguments, **options):
            outcome = step(*arguments, **options)
            stored = read_stored(folder)
            notebook = json.loads((folder / f"{ID}.ipynb").read_bytes())
            assert stored is None or stored.work == notebook["work"]
            seen.append(stored and stored.work)
            return outcome

        return act

    for name in ("write_bytes", "unlink", "replace"):
        monkeypatch.setattr(Path, name, watched(getattr(Path, name)))
    write_stored(folder, replace(old, work="new"), {"work": "new"})
    assert [work for work, _ in itertools.groupby(seen)] == [old.work, None, "new"]


def test_only_changed_work_is_graded_again_and_manual_grades_survive(graded):
    for student in ("right", "wrong"):
        set_manual(graded, student, ID, "test_softmax", 1.5)
        set_manual(graded, student, ID, "softmax", comment="See me.")
    submit(graded, "right", ID, blank(graded.assignment(ID)))
    (layout.autograded(graded, "student-001", ID) / "results.json").write_bytes(b'{"vers')
    opened = layout.submitted(graded, "blank", ID)
    (opened / ".ipynb_checkpoints").mkdir()
    shutil.copy(opened / f"{ID}.ipynb", opened / ".ipynb_checkpoints" / f"{ID}-checkpoint.ipynb")
    (opened / "timestamp.txt").write_bytes(b"2027-02-02 00:00:00 UTC")
    before = finished(graded)
    grade_class(graded, jobs=1)
    assert {s for s, _ in finished(graded).items() - before.items()} == {"right", "student-001"}

    assert grade_class(graded, jobs=1, force=True).graded == 8
    records = {record.student: record for record in class_records(graded, ID)}
    for record in (records["right"], records["wrong"]):
        assert record.marks["test_softmax"].score == 1.5
        assert record.comments == {"softmax": "See me."}
    assert records["right"].score == 1.5
    assert records["right"].notes == [
        "Your score for test_softmax was given to an earlier version."
    ]
    assert (records["right"].needs_manual_grade, records["wrong"].needs_manual_grade) == (
        True,
        False,
    )
    set_manual(graded, "right", ID, "test_softmax", 0)
    assert not any(record.notes for record in class_records(graded, ID))


def test_a_new_seed_or_grader_makes_every_result_stale(graded):
    assert all(record.result for record in class_records(graded, ID))
    (graded.root / "graders" / ID / "more.py").write_bytes(b"x = 1")
    assert not any(record.result for record in class_records(graded, ID))
    (graded.root / "graders" / ID / "more.py").unlink()
    assert all(record.result for record in class_records(graded, ID))
    graded = edit_config(graded, lambda config: config.update(seed="another"))
    assert not any(record.result for record in class_records(graded, ID))


def test_a_failure_of_the_grader_itself_is_tried_again(graded, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr("qkv_grader.nbgrader.grading.find_submission", lambda *_: 1 / 0)
        grade_class(graded, jobs=1, force=True, wanted="right".__eq__)
    assert sum(record.score is None for record in class_records(graded, ID)) == 2
    assert grade_class(graded, jobs=1).graded == 1


def test_two_runs_at_once_take_turns(ungraded, graded_class):
    with layout.grading_lock(ungraded):
        processes = [start(ungraded), start(ungraded)]
        for process in processes:
            assert "Waiting for another run" in process.stderr.readline()
    outputs = sorted(
        process.communicate()[0].rpartition("Graded now: ")[2] for process in processes
    )
    assert [output[0] for output in outputs] == ["0", "8"]
    assert gradebook_rows(ungraded) == gradebook_rows(graded_class)


def no_file_beyond(size):
    return lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))


def test_a_full_disk_stops_the_run_and_keeps_every_result(graded, graded_class):
    before = {path: path.read_bytes() for path in graded.root.glob("autograded/*/*/*")}
    full = {"code": 2, "preexec_fn": no_file_beyond(20_000)}
    message = run(graded.root, "qkv", "grade", "--force", "--jobs", 1, **full).stderr
    assert "What was graded is kept" in message
    assert {path: path.read_bytes() for path in graded.root.glob("autograded/*/*/*")} == before

    graded = edit_config(graded, lambda config: config["assignments"][0].update(drop="softmax"))
    assert "was left unchanged" in run(graded.root, "qkv", "grade", **full).stderr
    assert gradebook_rows(graded) == gradebook_rows(graded_class)


def test_a_lost_gradebook_is_rebuilt_from_the_results(graded, graded_class, no_engine):
    no_engine()
    path = graded.root / "gradebook.db"
    path.write_bytes(b"not a database" * 100)
    with pytest.raises(UserError, match="Restore a copy, or move it away"):
        grade_class(graded)
    path.unlink()
    grade_class(graded)
    assert gradebook_rows(graded) == gradebook_rows(graded_class)
