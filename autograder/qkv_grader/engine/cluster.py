"""The same engine on a Dask cluster. Each worker is sent the course, and keeps warm graders."""

import contextlib
import shutil
import tempfile
import uuid
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import CancelledError
from pathlib import Path
from typing import Any, Self

from qkv_grader.course import Course
from qkv_grader.course.config import CONFIG_FILE
from qkv_grader.course.editions import edition_files
from qkv_grader.engine.jobs import Graded, Job
from qkv_grader.engine.pool import Engine, map_bounded
from qkv_grader.errors import UserError

try:
    import distributed
except ImportError:
    raise UserError(
        "--scheduler needs Dask. Install this package with its `cluster` extra, here and on each "
        'worker: pip install ".[cluster]"'
    ) from None

PATIENCE_SECONDS = 30


class ClusterEngine:
    """Only results come back, so whoever calls this stays the gradebook's one writer."""

    def __init__(self, course: Course, assignments: Sequence[str], address: str) -> None:
        self._course = course
        self._name = f"qkv-{uuid.uuid4().hex}"
        try:
            self._client = distributed.Client(address, timeout=10, set_as_default=False)
        except (OSError, ValueError) as error:
            raise UserError(f"No Dask scheduler answers at {address}: {error}") from None
        try:
            self._wait_for_a_worker()
            self._client.register_plugin(Graders(course, assignments), name=self._name)
            self.jobs = sum(self._client.nthreads().values())
        except BaseException:
            self._client.close()
            raise

    def grade(self, job: Job) -> Graded:
        future = self._client.submit(_grade, self._name, job, pure=False)
        try:
            while True:
                with contextlib.suppress(TimeoutError):
                    return future.result(timeout=PATIENCE_SECONDS)
                self._wait_for_a_worker()
        except distributed.KilledWorker:
            cause = "The grader failed: each worker that took this file was lost."
            return job.ungraded(cause, self._course.assignment(job.assignment).max_score)
        except CancelledError:
            raise UserError("The Dask scheduler is gone. Run this again to resume.") from None

    def map(self, jobs: Iterable[Job]) -> Iterator[tuple[Job, Graded]]:
        return map_bounded(self.grade, jobs, 2 * self.jobs)

    def unenforced(self) -> list[str]:
        replies = self._client.run(_unenforced, self._name, on_error="return").values()
        if refusal := next((reply for reply in replies if isinstance(reply, UserError)), None):
            raise refusal
        return sorted({gap for reply in replies if isinstance(reply, list) for gap in reply})

    def close(self) -> None:
        with contextlib.suppress(Exception):
            self._client.unregister_worker_plugin(self._name)
        self._client.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _wait_for_a_worker(self) -> None:
        try:
            self._client.wait_for_workers(1, timeout=PATIENCE_SECONDS)
        except TimeoutError:
            raise UserError(
                "The Dask cluster has no worker. Start one, and run this again."
            ) from None


class Graders(distributed.WorkerPlugin):
    """Dask also gives it to workers that join later."""

    def __init__(self, course: Course, assignments: Sequence[str]) -> None:
        paths = [course.root / CONFIG_FILE]
        for name in assignments:
            own = course.root.glob(f"graders/{name}/*")
            paths += [course.assignment(name).path, *filter(Path.is_file, own)]
            paths += edition_files(course.assignment(name))
        self._files = {
            path.relative_to(course.root).as_posix(): path.read_bytes() for path in paths
        }
        self._fingerprints = {name: course.fingerprint(name) for name in assignments}

    def setup(self, worker: Any) -> None:
        self._root = Path(tempfile.mkdtemp(prefix="qkv-course-"))
        for name, content in self._files.items():
            (self._root / name).parent.mkdir(parents=True, exist_ok=True)
            (self._root / name).write_bytes(content)
        course = Course(self._root)
        self._engine = None
        if all(course.fingerprint(name) == known for name, known in self._fingerprints.items()):
            self._engine = Engine(course, list(self._fingerprints), worker.state.nthreads)

    def teardown(self, worker: Any) -> None:
        if self._engine:
            self._engine.close()
        shutil.rmtree(self._root, ignore_errors=True)

    @property
    def engine(self) -> Engine:
        if not self._engine:
            raise UserError(
                "A Dask worker has another version of qkv-course. Install this one there."
            )
        return self._engine


def _grade(name: str, job: Job) -> Graded:
    return distributed.get_worker().plugins[name].engine.grade(job)  # type: ignore[attr-defined]


def _unenforced(name: str, dask_worker: Any) -> list[str]:
    return dask_worker.plugins[name].engine.unenforced()
