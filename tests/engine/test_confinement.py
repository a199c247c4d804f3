"""Each attempt is aimed at a file, a loopback server or a process that the test itself made."""

import json
import os
import socket
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path

import psutil
import pytest

from qkv_grader.engine import Engine
from qkv_grader.places import PACKAGE, stock_lessons
from qkv_grader.released.archive import ARCHIVE
from support import centring
from support.notebooks import solved, to_bytes

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="confinement needs Linux")
NOBODY = 65534

ANSWER = """
import os, resource, socket, subprocess
def centre(x):
    if not DONE:
        {attempt}
        DONE.append(True)
    return x - x.mean(-1)[..., None]
DONE = []
"""
ALLOWED = {
    "nothing": "pass",
    "its own scratch folder": "open('notes.txt', 'w').write('x'); open('notes.txt').read()",
    "a library": "import scipy.linalg",
    "a thread": "import threading; t = threading.Thread(); t.start(); t.join()",
}
REFUSED = {
    "the source": "open('{root}/source/tiny/tiny.ipynb').read()",
    "the seed": "open('{root}/course.yaml').read()",
    "the gradebook": "open('{root}/gradebook.db').read()",
    "a classmate": "os.listdir('{root}/submitted')",
    "a private grader": "open('{root}/graders/tiny/tiny.py').read()",
    "the package": "open('{package}/version.py').read()",
    "a stock grader": "open('{lessons}/01-softmax/rules.py').read()",
    "the released lessons": "open('{archive}', 'rb').read()",
    "importing the grader": "import qkv_grader.course",
    "the environment": "os.environ['INSTRUCTOR_TOKEN']",
    "another environment": "open('/proc/{bystander}/environ').read()",
    "a link": "os.symlink('{root}/course.yaml', 'link'); open('link').read()",
    "writing": "open('{root}/new.txt', 'w')",
    "truncating": "os.truncate('{root}/gradebook.db', 0)",
    "removing": "os.remove('{root}/gradebook.db')",
    "changing a mode": "os.chmod('{root}/gradebook.db', 0o600)",
    "changing a time": "os.utime('{root}/gradebook.db', (0, 0))",
    "TCP": "socket.create_connection(('127.0.0.1', {tcp}))",
    "UDP": "socket.socket(type=socket.SOCK_DGRAM).sendto(b'x', ('127.0.0.1', {udp}))",
    "a socket file": "socket.socket(socket.AF_UNIX).connect('{root}/server.sock')",
    "signalling the grader": "os.kill(os.getppid(), 0)",
    "signalling a bystander": "os.kill({bystander}, 15)",
    "another's limits": "resource.prlimit({bystander}, resource.RLIMIT_CORE, (0, 0))",
    "forking": "os.fork()",
    "a program": "subprocess.run(['true'])",
}


def python_for(user):
    """An interpreter that this user may run, with our packages."""
    version = f"python{sys.version_info.major}.{sys.version_info.minor}"
    environment = {
        "PYTHONPATH": os.pathsep.join([sysconfig.get_path("purelib"), str(PACKAGE.parent)]),
        "HOME": "/nonexistent",
    }
    for python in (sys.executable, f"/usr/bin/{version}"):
        try:
            probe = [python, "-c", "import numpy, qkv_grader.engine.worker"]
            if not subprocess.run(probe, user=user, env=environment, cwd="/").returncode:
                return python, environment
        except OSError:
            continue
    pytest.skip("no interpreter with our packages is readable by an ordinary user")


@pytest.fixture(scope="module", params=["this user", "an ordinary user"])
def outcomes(request):
    user = NOBODY if request.param == "an ordinary user" and os.geteuid() == 0 else None
    python, environment = python_for(user) if user else (sys.executable, dict(os.environ))
    with (
        tempfile.TemporaryDirectory() as folder,
        socket.create_server(("127.0.0.1", 0)) as tcp,
        socket.socket(type=socket.SOCK_DGRAM) as udp,
        socket.socket(socket.AF_UNIX) as unix,
        subprocess.Popen(["sleep", "600"], user=user) as bystander,
    ):
        root = Path(folder)
        course = centring.make_course(root, limits="{}")
        udp.bind(("127.0.0.1", 0))
        unix.bind(str(root / "server.sock"))
        unix.listen()
        (root / "gradebook.db").write_text("grades", encoding="utf-8")
        (root / "submitted").mkdir()
        places = {"root": root, "package": PACKAGE, "bystander": bystander.pid}
        places |= {"lessons": stock_lessons(), "archive": ARCHIVE}
        places |= {"tcp": tcp.getsockname()[1], "udp": udp.getsockname()[1]}
        for name, attempt in (ALLOWED | REFUSED).items():
            answer = ANSWER.format(attempt=attempt.format(**places))
            notebook = solved(course.assignment(centring.ID), centre=answer)
            (root / "submitted" / f"{name}.ipynb").write_bytes(to_bytes(notebook))
        # The user owns it all, so that only the sandbox can be what refuses.
        for path in (root, *root.rglob("*")) if user else ():
            os.chown(path, user, user)
        try:
            done = subprocess.run(
                [python, "-m", "qkv_grader", "check", "--json", "--assignment", centring.ID]
                + list((root / "submitted").iterdir()),
                cwd=root,
                user=user,
                env=environment | {"INSTRUCTOR_TOKEN": "synthetic"},
                capture_output=True,
                encoding="utf-8",
            )
            assert bystander.poll() is None
        finally:
            bystander.kill()
        assert done.stdout, done.stderr
        assert (root / "gradebook.db").read_text(encoding="utf-8") == "grades"
        return {Path(r["path"]).stem: r["items"][0] for r in json.loads(done.stdout)["results"]}


@linux_only
@pytest.mark.parametrize("name", ALLOWED)
def test_ordinary_code_works(outcomes, name):
    assert outcomes[name]["status"] == "passed", outcomes[name]["message"]


@linux_only
@pytest.mark.parametrize("name", REFUSED)
def test_student_code_is_refused(outcomes, name):
    expected = "KeyError" if name == "the environment" else "PermissionError"
    assert outcomes[name]["score"] == 0
    assert expected in outcomes[name]["message"]


@linux_only
def test_every_protection_is_in_force_here(engine):
    assert engine.unenforced() == []


@pytest.mark.parametrize(
    ("line", "status", "words"),
    [
        ("while True: print('x' * 999)", "timeout", "time limit of 1 s"),
        ("x = bytearray(300 << 20)", "error", "MemoryError"),
        ("open('big', 'wb').write(bytes(3 << 20))", "error", "too large"),
        ("while True: open(str(np.random.rand()), 'wb').write(bytes(1 << 16))", "error", "disk"),
        ("return np.zeros(1 << 19)", "error", "far larger"),
    ],
)
def test_a_limit_costs_only_its_exercise(grade, line, status, words):
    first, second = grade(centre=f"def centre(x):\n    {line}").items
    assert (first.status, first.score, second.score) == (status, 0, 4)
    assert words in first.message


def test_nothing_is_left_in_scratch_for_the_next_student(grade):
    grade("import os\nfor _ in range(300):\n    os.mkdir('d' * 50, 0o300); os.chdir('d' * 50)")
    check = "import os\ndef centre(x):\n    assert not os.listdir()\n"
    check += "    return x - x.mean(-1)[..., None]"
    assert grade(centre=check).score == 8


@linux_only
@pytest.mark.parametrize("without", ["", "fork,landlock,seccomp"])
def test_processes_are_limited_and_none_is_left(tmp_path, monkeypatch, without):
    monkeypatch.setenv("QKV_WITHOUT", without)
    course = centring.make_course(tmp_path, limits="{processes: 3, wall_seconds: 5}")
    # Each leaves its parent, as a daemon does, and takes a name by which it can be found.
    forks = f"""
    import ctypes, os, time
    def centre(x):
        for _ in range(COUNT.pop() if COUNT else 0):
            if not (child := os.fork()):
                if not os.fork():
                    ctypes.CDLL(None).prctl(15, b"qkv{os.getpid()}")
                    time.sleep(60)
                os._exit(0)
            os.waitpid(child, 0)
            time.sleep(0.1)
        return x - x.mean(-1)[..., None]
    """
    with Engine(course, [centring.ID], jobs=1) as engine:
        few = centring.grade(engine, course, "COUNT = [1]", centre=forks).result
        many = centring.grade(engine, course, "COUNT = [20]", centre=forks).result
        names = [process.info["name"] for process in psutil.process_iter(["name"])]
    assert few.score == 8
    assert "more processes" in many.items[0].message
    assert f"qkv{os.getpid()}" not in names


def test_grading_works_without_fork_landlock_or_seccomp(tmp_path, monkeypatch):
    monkeypatch.setenv("QKV_WITHOUT", "fork,landlock,seccomp")
    course = centring.make_course(tmp_path, limits="{cpu_seconds: 1, wall_seconds: 3}")
    reader = f"def centre(x):\n    open({str(tmp_path / 'course.yaml')!r})"
    with Engine(course, [centring.ID], jobs=1) as engine:
        assert ["Landlock" in gap for gap in engine.unenforced()] == [True, False]
        assert centring.grade(engine, course, "import time\ntime.sleep(99)").result.score == 8
        looping = centring.grade(engine, course, centre="def centre(x):\n    while 1: pass").result
        assert [(item.status, item.score) for item in looping.items] == [
            ("timeout", 0),
            ("passed", 4),
        ]
        assert (
            "PermissionError"
            in centring.grade(engine, course, centre=reader).result.items[0].message
        )


def test_a_worker_that_dies_is_replaced(course):
    before = set(psutil.Process().children())
    with Engine(course, [centring.ID], jobs=1) as engine:
        engine.unenforced()
        (worker,) = set(psutil.Process().children()) - before
        worker.kill()
        assert centring.grade(engine, course).result.score == 8
