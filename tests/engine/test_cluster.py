"""A real scheduler and real worker processes, on loopback."""

import contextlib
import json
import os
import subprocess
import sys
import time

import pytest

from qkv_grader.course import Course
from qkv_grader.demo.synthetic import write_class
from qkv_grader.engine import Job
from support import centring
from support.browser import free_port
from support.courses import (
    SCRIPTS,
    edit_config,
    environment,
    gradebook_rows,
    make_course,
    run,
    submit,
)
from support.extent import full_run_only
from support.notebooks import solved, to_bytes

ASSIGNMENT = "02-symmetry"
STUDENTS = 40
WITHOUT_PACKAGE = """
import sys
sys.modules.update(qkv=None, qkv_grader=None)
from dask.__main__ import main
main()
"""


@contextlib.contextmanager
def dask(folder, *arguments, has_package=True):
    program = [SCRIPTS / "dask"] if has_package else [sys.executable, "-c", WITHOUT_PACKAGE]
    command = [*program, *arguments, "--host", "127.0.0.1", "--no-dashboard"]
    command += ["--dashboard-address", "127.0.0.1:0"]
    variables = os.environ | {"TMPDIR": str(folder)}
    with subprocess.Popen(command, env=variables, cwd=folder, stderr=subprocess.DEVNULL) as process:
        try:
            yield process
        finally:
            process.kill()


@full_run_only
def test_a_cluster_that_loses_a_worker_gives_the_local_scores(tmp_path):
    distributed = pytest.importorskip("distributed")
    local, remote = (make_course(tmp_path / name, [ASSIGNMENT]) for name in ("local", "remote"))
    for course in (local, remote):
        write_class(course, ASSIGNMENT, STUDENTS)
    expected = json.loads(run(local.root, "qkv", "grade", "--json").stdout)

    port = free_port()
    address = f"tcp://127.0.0.1:{port}"
    worker = ("worker", address, "--nthreads", "1", "--no-nanny")
    with (
        dask(tmp_path, "scheduler", "--port", str(port)),
        dask(tmp_path, *worker) as doomed,
        dask(tmp_path, *worker),
        distributed.Client(address, timeout=60) as client,
    ):
        client.wait_for_workers(2, timeout=60)
        command = [SCRIPTS / "qkv", "grade", "--json", "--scheduler", address]
        options = {"cwd": remote.root, "env": environment(remote.root), "stdout": subprocess.PIPE}
        with subprocess.Popen(command, **options) as grading:
            while not list(remote.root.glob("autograded/*/*/results.json")):
                assert grading.poll() is None
                time.sleep(0.02)
            doomed.kill()
            graded_by_then = len(list(remote.root.glob("autograded/*/*/results.json")))
            output, _ = grading.communicate(timeout=300)
        assert len(client.nthreads()) == 1

    assert graded_by_then < STUDENTS
    assert json.loads(output) == expected
    assert gradebook_rows(remote) == gradebook_rows(local)


@pytest.fixture
def bare_scheduler(tmp_path):
    """The address of one that lacks this package, and the command of a worker for it."""
    pytest.importorskip("distributed")
    (tmp_path / "dask").mkdir()
    address = f"tcp://127.0.0.1:{(port := free_port())}"
    with dask(tmp_path / "dask", "scheduler", "--port", str(port), has_package=False):
        worker = (tmp_path / "dask", "worker", address, "--nthreads", "1", "--no-nanny")
        with pytest.importorskip("distributed").Client(address, timeout=60):
            yield address, worker


def test_only_workers_need_the_package_and_a_killed_one_leaves_no_secret(tmp_path, bare_scheduler):
    from qkv_grader.engine.cluster import ClusterEngine

    address, worker = bare_scheduler
    course = centring.make_course_with_files(tmp_path / "course")
    course = edit_config(course, lambda config: config.update(marking="partial"))
    work = to_bytes(solved(course.assignment(centring.ID), centre="from mine import centre"))
    job = Job(centring.ID, "work.ipynb", work, files={"mine.py": centring.CENTRE.encode()})
    with dask(*worker) as doomed, ClusterEngine(course, [centring.ID], address) as engine:
        assert engine.grade(job).result.score == 8
        doomed.kill()
        doomed.wait()
    (seed,) = (tmp_path / "dask").rglob("course.yaml")
    assert Course(seed.parent).config.marking == "partial"
    assert not any(path.stat().st_mode & 0o077 for path in (seed.parent, *seed.parent.rglob("*")))

    submit(course, "student-001", centring.ID, work)
    with dask(*worker, has_package=False):
        done = run(course.root, "qkv", "grade", "--scheduler", address, code=2)
    assert "qkv-course" in done.stderr and "Traceback" not in done.stderr
    assert not seed.parent.exists()
