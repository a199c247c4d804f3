"""The machine never costs a mark. Each signal goes to a process of the test's own engine."""

import contextlib
import signal
import sys
import threading
import time
from pathlib import Path

import psutil
import pytest

from qkv_grader.engine import Engine
from qkv_grader.nbgrader.grading import grade_class
from support import centring
from support.centring import CENTRE, ID
from support.courses import edit_config, submit
from support.notebooks import solved, source_cell

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="it sends Linux's signals")

OWN_TEST = source_cell("own", "hook()", "test", points=1)
# Tells the test that it has been reached, and waits for the answer.
MEET = """
import os, time
def meet():
    if not os.path.exists("met"):
        open("met", "w").close()
        while not os.path.exists("go"):
            time.sleep(0.01)
hook = lambda: None
"""
MEETS = {
    "an answer": MEET + CENTRE.replace("\n", "\n    meet()\n"),
    "a statement": MEET + "AXIS = meet() or -1\n" + CENTRE.replace("-1", "AXIS"),
    "an own test": MEET + "hook = meet\n" + CENTRE,
}


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    limits = "{cpu_seconds: 1, wall_seconds: 2}"
    return centring.make_course(tmp_path_factory.mktemp("machine"), [OWN_TEST], limits)


@pytest.fixture(scope="module")
def before():
    return set(psutil.Process().children())


@pytest.fixture(scope="module")
def engine(course, before):
    with Engine(course, [ID], jobs=1, language="ja") as running:
        yield running


@pytest.fixture
def disturbed(course, engine, before):
    """Grades while `acts` befall the student's processes, one each. Also gives how many met."""

    def watch(acts, met, done):
        while not done.wait(0.01):
            for process in set(psutil.Process().children(recursive=True)) - before - set(met):
                with contextlib.suppress(psutil.Error, OSError):
                    if (folder := Path(process.cwd())).joinpath("met").exists():
                        met.append(process)
                        if not acts or acts.pop(0)(process) == "go on":
                            (folder / "go").touch()

    def grade(answer, *acts, by=None):
        met, done = [], threading.Event()
        watcher = threading.Thread(target=watch, args=(list(acts), met, done))
        watcher.start()
        try:
            result = by() if by else centring.grade(engine, course, centre=answer).result
            return result, len(met)
        finally:
            done.set()
            watcher.join()

    return grade


def kill(process):
    process.kill()


def kill_worker(process):
    process.parent().parent().kill()


def suspend_worker(process):
    """As Ctrl+Z does, for longer than the limit."""
    worker = process.parent().parent()
    worker.suspend()
    time.sleep(2.5)
    worker.resume()
    time.sleep(0.2)
    return "go on"


@pytest.mark.parametrize("where", MEETS)
def test_a_process_that_is_killed_from_outside_is_tried_again(disturbed, where):
    result, _ = disturbed(MEETS[where], kill)
    assert (result.score, result.repairs, result.grader_fault) == (9, [], False)


@pytest.mark.parametrize(
    "act",
    [
        lambda process: process.suspend(),
        lambda process: process.send_signal(signal.SIGSEGV),
        lambda process: process.parent().kill(),
        lambda process: None,
        suspend_worker,
    ],
    ids=["suspended", "crashed", "fork server killed", "kept waiting", "grader suspended"],
)
def test_one_mishap_costs_nothing(disturbed, act):
    result, _ = disturbed(MEETS["an answer"], act)
    assert (result.score, result.repairs, result.grader_fault) == (9, [], False)


@pytest.mark.parametrize("where", MEETS)
def test_a_second_kill_is_the_graders_fault(disturbed, where):
    result, _ = disturbed(MEETS[where], kill, psutil.Process.terminate)
    assert (result.grader_fault, [flag.kind for flag in result.flags]) == (True, ["machine"])


@pytest.mark.parametrize("act", [kill_worker, kill])
def test_the_next_run_grades_what_the_grader_failed_on_in_any_language(disturbed, tmp_path, act):
    course = edit_config(centring.make_course(tmp_path), lambda data: data.update(language="ja"))
    submit(course, "student-001", ID, solved(course.assignment(ID), centre=MEETS["an answer"]))

    def run():
        records = []
        return grade_class(course, report=records.append).graded, records[0].score

    (_, first), _ = disturbed(None, act, act, by=run)
    assert first is None, "What the machine may have cost is held back."
    assert [disturbed(None, by=run)[0] for _ in range(2)] == [(1, 8), (0, 8)]


@pytest.mark.parametrize(
    ("line", "status", "tries"),
    [("os._exit(0)", "error", 2), ("time.sleep(99)", "timeout", 2), ("while 1: 0", "timeout", 1)],
)
def test_an_answers_own_stop_costs_its_exercise_and_few_tries(disturbed, line, status, tries):
    result, met = disturbed(f"{MEET}def centre(x):\n    meet()\n    {line}")
    assert [(item.status, item.score) for item in result.items[:2]] == [(status, 0), ("passed", 4)]
    # `spread` calls it, and is stopped once.
    assert (met, result.flags, result.grader_fault) == (tries + 1, [], False)
