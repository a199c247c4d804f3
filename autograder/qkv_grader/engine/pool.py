"""A pool of warm workers on this machine."""

import ast
import contextlib
import itertools
import json
import os
import queue
import re
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from typing import Any, Self

from qkv.language import tr
from qkv_grader.course import Assignment, Course
from qkv_grader.course.source import has_own_cells, without_magics
from qkv_grader.engine.framing import Disconnected, Frames
from qkv_grader.engine.jobs import Graded, Job
from qkv_grader.errors import UserError
from qkv_grader.places import PACKAGE, stock_root

# Nothing else of the instructor's environment reaches a worker, and so no student's process.
PASSED_ON = """PATH HOME USERPROFILE APPDATA SYSTEMROOT TMPDIR TEMP TMP PYTHONPATH PYTHONHOME
    PYTHONUSERBASE LD_LIBRARY_PATH DYLD_LIBRARY_PATH OPENBLAS_CORETYPE OPENBLAS_L2_SIZE"""
ONE_THREAD = "OMP_NUM_THREADS OPENBLAS_NUM_THREADS MKL_NUM_THREADS VECLIB_MAXIMUM_THREADS"
# Starting a worker costs as much as grading several files.
FILES_PER_WORKER = 8


class Engine:
    """Workers start warming up at once. Use it in a `with` block, which ends them."""

    def __init__(
        self,
        course: Course,
        assignments: Sequence[str],
        jobs: int | None = None,
        language: str | None = None,
    ) -> None:
        self.language = language or course.config.language
        self.jobs = jobs or available_cores()
        self._course = course
        self._order = _order(course, [course.assignment(name) for name in assignments])
        self._closed = False
        self._workers = [_Worker(self._order) for _ in range(self.jobs)]
        self._idle: queue.SimpleQueue[_Worker] = queue.SimpleQueue()
        for worker in self._workers:
            self._idle.put(worker)

    def grade(self, job: Job) -> Graded:
        worker = self._idle.get()
        try:
            for _ in range(2):
                worker.wait_until_ready()
                try:
                    return worker.grade(job, self.language)
                except Disconnected:
                    cause = worker.close()
                    if self._closed:
                        raise
                    self._workers.append(worker := _Worker(self._order))
            message = f"{tr('The grader failed twice on this file.')} {cause}".strip()
            most = self._course.assignment(job.assignment).max_score
            return job.ungraded(message, most, grader_fault=True)
        finally:
            self._idle.put(worker)

    def map(self, jobs: Iterable[Job]) -> Iterator[tuple[Job, Graded]]:
        """Grade on all workers, in order of completion. Only a few jobs are held at a time."""
        return map_bounded(self.grade, jobs, self.jobs)

    def unenforced(self) -> list[str]:
        """The protections that this system lacks."""
        worker = self._idle.get()
        try:
            return worker.wait_until_ready()
        finally:
            self._idle.put(worker)

    def close(self) -> None:
        self._closed = True
        for worker in self._workers:
            worker.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


def map_bounded(
    grade: Callable[[Job], Graded], jobs: Iterable[Job], threads: int
) -> Iterator[tuple[Job, Graded]]:
    waiting = iter(jobs)
    running: dict[Future[Graded], Job] = {}
    executor = ThreadPoolExecutor(threads)
    try:
        while True:
            for job in itertools.islice(waiting, 3 * threads - len(running)):
                running[executor.submit(grade, job)] = job
            if not running:
                return
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                yield running.pop(future), future.result()
    finally:
        executor.shutdown(wait=False, cancel_futures=True)


def workers_for(files: int) -> int:
    return min(-(-files // FILES_PER_WORKER), available_cores())


def available_cores() -> int:
    affinity = getattr(os, "sched_getaffinity", None)
    return len(affinity(0)) if affinity else os.cpu_count() or 1


class _Worker:
    def __init__(self, order: dict[str, Any]) -> None:
        environment = {name: os.environ[name] for name in PASSED_ON.split() if name in os.environ}
        environment |= dict.fromkeys(ONE_THREAD.split(), "1")
        environment |= {"MPLBACKEND": "agg", "PYTHONHASHSEED": "0", "PYTHONUTF8": "1"}
        self._log = tempfile.TemporaryFile()  # noqa: SIM115
        # A run that stops closes a worker, and so does the thread that then loses it.
        self._closing = threading.Lock()
        # subprocess rather than multiprocessing, which a daemonic Dask worker may not use.
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", "qkv_grader.engine.worker"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._log,
            env=environment,
            bufsize=0,
        )
        assert self._process.stdin and self._process.stdout
        self._frames = Frames(self._process.stdout, self._process.stdin)
        self._frames.send_json(order)
        self._greeting: dict[str, Any] | None = None

    def wait_until_ready(self) -> list[str]:
        if self._greeting is None:
            try:
                self._greeting = json.loads(self._frames.receive_bytes())
            except Disconnected:
                self._greeting = {"unusable": f"The grader could not start. {self.close()}"}
        return self._usable(self._greeting)["unenforced"]

    def grade(self, job: Job, language: str) -> Graded:
        for frame in (language.encode(), *job.to_frames()):
            self._frames.send_bytes(frame)
        return Graded.from_json(self._usable(json.loads(self._frames.receive_bytes())))

    def close(self) -> str:
        """End the worker. Returns the last line that it wrote to standard error."""
        with self._closing:
            if self._log.closed:
                return ""
            self._frames.close()
            with contextlib.suppress(subprocess.TimeoutExpired):
                self._process.wait(timeout=2)
            self._process.kill()
            self._process.wait()
            with self._log:
                self._log.seek(0)
                return self._log.read().decode(errors="replace").strip().rpartition("\n")[2]

    def _usable(self, reply: Any) -> Any:
        if "unusable" in reply:
            self._greeting = reply
            raise UserError(reply["unusable"])
        return reply


def _order(course: Course, assignments: list[Assignment]) -> dict[str, Any]:
    limits = course.config.limits
    settings = {
        "imports": [line for assignment in assignments for line in _imports(assignment)],
        "hidden": [str(path) for path in (course.root, PACKAGE, stock_root())],
        "without": os.environ.get("QKV_WITHOUT", "").split(","),
        **limits.model_dump(include={"memory_mb", "file_mb", "processes", "output_kb"}),
    }
    ids = [assignment.id for assignment in assignments]
    return {"settings": settings, "course": str(course.root), "assignments": ids}


def _imports(assignment: Assignment) -> list[str]:
    try:
        setup = ast.parse(without_magics(assignment.setup)).body
    except SyntaxError as error:
        raise UserError(
            f"{assignment.path}: its set-up cell is not valid Python: {error}"
        ) from None
    # An installed module must not get in ahead of the instructor's own of that name.
    imports = [
        ast.unparse(line)
        for line in setup
        if isinstance(line, ast.Import | ast.ImportFrom)
        if not assignment.supporting.modules & set(re.findall(r"\w+", ast.unparse(line)))
    ]
    # The first optimizer imports this, which would cost each student a second.
    if assignment.uses_torch and "optimizer" in assignment.reference_code():
        imports.append("import torch._dynamo")
    if has_own_cells(assignment):
        imports += ["import matplotlib.pyplot", "import matplotlib.backends.backend_agg"]
        imports += ["import qkv_grader.engine.inside.shell"]
    return imports
