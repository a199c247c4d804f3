import json
import signal
import subprocess
import sys
import threading

import pytest

from support.extent import full_run_only
from support.learner import (
    COURSE,
    FIRST,
    NO_SHIFT,
    QKV,
    RIGHT_SOFTMAX,
    items_of,
    qkv,
    results_of,
)
from support.notebooks import as_script, blank, solved, to_bytes, without_metadata

LESSON = COURSE.assignment(FIRST)
SECOND = COURSE.assignment("02-symmetry")


@full_run_only
def test_every_source_scores_full_marks_and_every_release_nothing():
    done = qkv("check", "source", "release", "--json", cwd=COURSE.root)
    results = results_of(done)
    full = [(lesson.id, lesson.max_score) for lesson in COURSE.assignments()]
    nothing = [(assignment_id, 0) for assignment_id, _ in full]
    assert [(result["assignment"], result["score"]) for result in results] == full + nothing
    blank_items = [item for result in results[len(full) :] for item in result["items"]]
    assert {item["status"] for item in blank_items} == {"unattempted"}
    assert {result["student"] for result in results} == {None}
    assert done.returncode == 1


def test_a_numpy_notebook_passes_without_loading_anything_heavy(tmp_path):
    (tmp_path / "renamed (1).ipynb").write_bytes(to_bytes(without_metadata(solved(LESSON))))
    command = [sys.executable, "-X", "importtime", *QKV[1:], "check", "renamed (1).ipynb"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, encoding="utf-8")
    assert done.returncode == 0
    assert "Everything passed." in done.stdout
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "qkv_grader.learner.check" in imported
    assert not imported & {"torch", "nbgrader", "nbformat", "matplotlib", "pytest", "IPython"}


def test_output_names_the_mistake_and_the_next_step_and_keeps_text_as_text(tmp_path):
    question = LESSON.questions[0]
    wrong = next(option for option in (1, 2, 3, 4) if option not in question.key)
    raises = 'def causal_mask(n_query, n_key):\n    raise ValueError("[/red] :smile: \\x1b[2J")'
    cells = {"softmax": NO_SHIFT, "causal_mask": raises, question.id: f"{question.id} = {wrong}"}
    (tmp_path / "[bold]mine.ipynb").write_bytes(to_bytes(blank(LESSON, **cells)))
    done = qkv("check", "[bold]mine.ipynb", cwd=tmp_path, LC_ALL="C", PYTHONUTF8="0")
    assert done.returncode == 1
    assert "✗ softmax" in done.stdout
    assert "[/red] :smile:" in done.stdout
    assert "\x1b" not in done.stdout
    assert question.explanations[wrong - 1] in done.stdout
    assert done.stdout.splitlines()[-1].startswith("Next: fix `softmax` in [bold]mine.ipynb.")


def test_a_folder_gives_a_result_for_each_notebook(tmp_path):
    files = {
        f"a/{FIRST}.ipynb": to_bytes(blank(LESSON)),
        f"a/{FIRST} (1).ipynb": to_bytes(solved(LESSON)),
        f"a/.ipynb_checkpoints/{FIRST}-checkpoint.ipynb": to_bytes(blank(LESSON)),
        f"b/{FIRST}.ipynb": to_bytes(blank(LESSON)),
        "c/cut.ipynb": to_bytes(solved(LESSON))[:5000],
        "d/empty.ipynb": b"",
        "e/other.ipynb": to_bytes(solved(SECOND)),
    }
    for name, content in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_bytes(content)
    done = qkv("check", ".", "--json", cwd=tmp_path)
    copy, untouched, cut, empty, other = results_of(done)
    assert (copy["path"], copy["score"]) == (f"a/{FIRST} (1).ipynb", LESSON.max_score)
    assert f"{FIRST}.ipynb beside this file is blank" in copy["repairs"][-1]
    assert untouched["score"] == 0
    assert (cut["status"], cut["score"]) == ("ungraded", None)
    assert "cut off" in cut["message"]
    assert "empty" in empty["message"]
    assert (other["assignment"], other["score"]) == (SECOND.id, SECOND.max_score)
    assert done.returncode == 1

    only = qkv("check", "a", "e", "b", "--assignment", "3", cwd=tmp_path)
    assert only.returncode == 2
    assert "no notebook" in only.stderr


def test_a_python_file_is_graded_for_each_assignment_that_it_answers(tmp_path):
    code = "\n\n".join(exercise.solution for exercise in LESSON.exercises + SECOND.exercises[:1])
    (tmp_path / "work.py").write_text(code, encoding="utf-8-sig", newline="\r\n")
    first, second = results_of(qkv("check", "work.py", "--json", cwd=tmp_path))
    assert first["score"] == sum(exercise.points for exercise in LESSON.exercises)
    assert items_of(first)[LESSON.questions[0].id]["status"] == "unattempted"
    assert (second["assignment"], second["score"]) == (SECOND.id, SECOND.exercises[0].points)

    done = qkv("check", "work.py", "--assignment", "softmax", cwd=tmp_path)
    assert "Every exercise in work.py passed" in done.stdout
    assert done.returncode == 1

    (tmp_path / "all.py").write_bytes(as_script(solved(LESSON)))
    assert qkv("check", "all.py", cwd=tmp_path).returncode == 0


@pytest.mark.parametrize(
    ("arguments", "code", "cause"),
    [
        (["nowhere.ipynb", "--json"], 2, "There is no file or folder nowhere.ipynb"),
        (["nowhere.ipynb", "--watch"], 2, "There is no file or folder nowhere.ipynb"),
        (["other.py", "--assignment", "99"], 2, FIRST),
        ([], 2, "qkv start"),
        (["other.py"], 1, "--assignment"),
        (["huge.py"], 1, "limit of 50 MB"),
    ],
)
def test_what_cannot_be_checked_gets_its_cause(tmp_path, arguments, code, cause):
    (tmp_path / "other.py").write_text("def unrelated(): ...\n", encoding="utf-8")
    with (tmp_path / "huge.py").open("wb") as huge:
        huge.truncate(51 * 2**20)
    done = qkv("check", *arguments, cwd=tmp_path)
    assert done.returncode == code
    assert cause in (done.stdout if code == 1 else done.stderr)
    assert code == 1 or not done.stdout


@pytest.mark.skipif(sys.platform == "win32", reason="Sends SIGINT.")
def test_watch_checks_again_after_a_save(tmp_path):
    path = tmp_path / "work.py"
    path.write_text(NO_SHIFT, encoding="utf-8")
    with subprocess.Popen(
        [*QKV, "check", "work.py", "--watch", "--json"],
        cwd=tmp_path,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        # A test run in the background inherits a disposition that ignores Ctrl+C.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as watching:
        backstop = threading.Timer(120, watching.kill)
        backstop.start()

        def softmax():
            return items_of(json.loads(watching.stdout.readline())["results"][0])["softmax"]

        try:
            assert softmax()["mistake"] == "no-max-shift"
            draft = tmp_path / "draft"
            draft.write_text(RIGHT_SOFTMAX, encoding="utf-8")
            draft.replace(path)
            assert softmax()["status"] == "passed"
        finally:
            watching.send_signal(signal.SIGINT)
            _, errors = watching.communicate()
            backstop.cancel()
    assert b"Traceback" not in errors
    assert watching.returncode == 1
