"""What can run safely gets its marks, and what the sandbox refuses is flagged with its cause."""

import socket
import sys

import pytest

from qkv_grader.engine import Engine
from support import centring
from support.centring import ID
from support.notebooks import source_cell

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="confinement needs Linux")

IMPORTS = "import concurrent.futures, multiprocessing.pool, os, subprocess, urllib.request\n"
RIGHT = "def right(x):\n    return np.sqrt((centre(x) ** 2).sum(axis=-1))\n"


def answer(*lines):
    return IMPORTS + RIGHT + "\n    ".join(["def spread(x):", *lines])


@pytest.mark.parametrize(
    "pool",
    [
        "multiprocessing.pool.ThreadPool(2)",
        "__import__('multiprocessing.dummy').dummy.Pool()",
        "concurrent.futures.ThreadPoolExecutor()",
    ],
)
def test_a_thread_pool_gets_its_marks(grade, pool):
    result = grade(spread=answer(f"with {pool} as p:", "    return list(p.map(right, [x]))[0]"))
    assert (result.score, result.repairs) == (8, [])


@pytest.mark.parametrize(
    ("line", "kind"),
    [
        ("multiprocessing.Pool(2).map(right, [x])", "refused-process"),
        ("concurrent.futures.ProcessPoolExecutor().submit(right, x)", "refused-process"),
        ("subprocess.run(['true'])", "refused-process"),
        ("x = x * (os.system('true') == 0)", "refused-process"),
        ("np.save('{folder}/x.npy', x)", "refused-write"),
        ("np.save('{folder}/missing/x.npy', x)", "refused-write"),
        ("os.makedirs('{folder}/a/b', exist_ok=True)", "refused-write"),
        ("open('{folder}/mine.txt').read()", "refused-read"),
        ("open('{folder}/missing.txt').read()", "absent"),
        ("urllib.request.urlopen('http://127.0.0.1:{port}', timeout=1)", "refused-network"),
        ("open('big', 'wb').write(bytes(3 << 20))", "refused-disk"),
    ],
)
def test_a_refusal_is_flagged_with_its_cause(grade, tmp_path, line, kind):
    (tmp_path / "mine.txt").touch()
    with socket.create_server(("127.0.0.1", 0)) as server:
        line = line.format(folder=tmp_path, port=server.getsockname()[1])
        result = grade(spread=answer(line, "return right(x)"))
    (flag,) = result.flags
    assert (result.score, flag.kind, result.grader_fault) == (4, kind, False)
    assert line[:20] in flag.for_instructor and flag.for_student != flag.for_instructor


def test_a_refusal_above_the_answer_is_flagged(grade):
    above = "import multiprocessing\npool = multiprocessing.Pool(2)\n"
    (flag,) = grade(spread=above + answer("return pool.apply(right, [x])")).flags
    assert flag.kind == "refused-process"


def test_a_refusal_that_costs_nothing_is_not_flagged(grade, tmp_path):
    saves = f"np.save('{tmp_path}/x.npy', 0)"
    assert grade(spread=answer(f"try: {saves}", "finally: return right(x)")).repairs == []
    assert grade(f"x = {saves}", spread=answer("return x")).repairs == []


def test_a_refusal_under_an_instructors_own_test_is_flagged(tmp_path):
    course = centring.make_course(tmp_path, [source_cell("own", "save()", "test", points=1)])
    saves = f"def save():\n    open('{tmp_path}/x', 'w')\n"
    with Engine(course, [ID], jobs=1) as engine:
        (flag,) = centring.grade(engine, course, centre=saves + centring.CENTRE).result.flags
    assert flag.kind == "refused-write" and "`own`" in flag.for_instructor


@pytest.mark.parametrize(
    "line",
    [
        "sqlite3.connect('{folder}/a.db').execute('create table a(b)')",
        "sqlite3.connect(Path('{folder}/missing/a.db'))",
        "sqlite3.connect('file:{folder}/a.db?mode=rwc', uri=True)",
        "np.memmap('{folder}/a', mode='w+', shape=2)",
        "x.tofile('{folder}/a')",
        "shelve.open('{folder}/a')",
        "Path('{folder}/a').touch()",
        "Path('a').touch(); os.rename('a', '{folder}/a')",
        "os.symlink('{folder}', 'link'); os.chmod('link', 0o777)",
    ],
)
def test_any_way_to_write_outside_is_flagged(grade, tmp_path, line):
    above = "import shelve, sqlite3\nfrom pathlib import Path\n"
    mode = tmp_path.stat().st_mode
    (flag,) = grade(spread=above + answer(line.format(folder=tmp_path), "return right(x)")).flags
    assert flag.kind == "refused-write" and "may be right" in flag.for_instructor
    assert (tmp_path.stat().st_mode, list(tmp_path.iterdir())) == (mode, [])


@pytest.mark.parametrize(
    "line",
    [
        "from numpy import expp",
        "import numpy.expp",
        "from math import expp",
        "import platform; platform.platform(); platform.processor()",
        "import sqlite3; sqlite3.connect(':memory:'); sqlite3.connect('a.db')",
        "import pathlib; pathlib.Path('a').touch()",
    ],
)
def test_a_plain_mistake_is_not_flagged(grade, line):
    result = grade(spread=answer(line, "return x"))
    assert (result.score, result.flags) == (4, [])


@pytest.mark.parametrize("ending", ["return x", "return x.foo"])
def test_a_caught_refusal_is_not_called_the_reason(grade, tmp_path, ending):
    lines = f"try: np.save('{tmp_path}/x', x)", "except OSError: pass", ending
    (flag,) = grade(spread=answer(*lines)).flags
    assert flag.kind == "refused-write"
    assert all("nothing to do" in words for words in (flag.for_instructor, flag.for_student))


def test_the_refusal_that_stopped_the_answer_is_the_one_named(grade, tmp_path):
    (flag,) = grade(spread=answer("os.system('true')", f"np.save('{tmp_path}/x', x)")).flags
    assert flag.kind == "refused-write" and "may be right" in flag.for_instructor
