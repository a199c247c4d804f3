"""The same engine on a Dask cluster. Each worker is sent the course, and keeps warm graders."""

import contextlib
import json
import uuid
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import CancelledError
from pathlib import Path
from typing import Any, Self

from qkv.language import tr
from qkv_grader.course import Course
from qkv_grader.course.config import CONFIG_FILE
from qkv_grader.course.editions import edition_files
from qkv_grader.engine.jobs import Graded, Job
from qkv_grader.engine.pool import Engine, map_bounded
from qkv_grader.errors import UserError

try:
    import distributed
    from distributed.diskutils import WorkSpace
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
            graders = Graders(course, assignments)
            with _explained():
                self._client.register_plugin(graders, name=self._name)
            self.jobs = sum(self._client.nthreads().values())
        except BaseException:
            self._client.close()
            raise

    def grade(self, job: Job) -> Graded:
        # Dask sends a local function as code, so that the scheduler needs no copy of this package.
        def grade(name: str, frames: list[bytes]) -> bytes:
            from distributed import get_worker

            return get_worker().plugins[name].grade(frames)  # type: ignore[attr-defined]

        with _explained():
            future = self._client.submit(grade, self._name, job.to_frames(), pure=False)
            try:
                return Graded.from_json(json.loads(self._result_of(future)))
            except distributed.KilledWorker:
                cause = tr("The grader failed: each worker that took this file was lost.")
                most = self._course.assignment(job.assignment).max_score
                return job.ungraded(cause, most, grader_fault=True)

    def map(self, jobs: Iterable[Job]) -> Iterator[tuple[Job, Graded]]:
        return map_bounded(self.grade, jobs, 2 * self.jobs)

    def unenforced(self) -> list[str]:
        with _explained():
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

    def _result_of(self, future: Any) -> bytes:
        while True:
            with contextlib.suppress(TimeoutError):
                return future.result(timeout=PATIENCE_SECONDS)
            self._wait_for_a_worker()

    def _wait_for_a_worker(self) -> None:
        try:
            self._client.wait_for_workers(1, timeout=PATIENCE_SECONDS)
        except TimeoutError:
            raise UserError(
                "The Dask cluster has no worker. Start one, and run this again."
            ) from None


class Graders(distributed.WorkerPlugin):
    """Dask also gives it to workers that join later."""

    _engine: Engine | None = None

    def __init__(self, course: Course, assignments: Sequence[str]) -> None:
        paths = [course.root / CONFIG_FILE]
        for name in assignments:
            own = course.root.glob(f"graders/{name}/*")
            paths += [course.assignment(name).path, *filter(Path.is_file, own)]
            paths += edition_files(source := course.assignment(name))
            paths += [source.path.parent / path for path in source.supporting.at_grading]
        self._files = {
            path.relative_to(course.root).as_posix(): path.read_bytes() for path in paths
        }
        self._fingerprints = {name: course.fingerprint(name) for name in assignments}

    def setup(self, worker: Any) -> None:
        # Only its owner can enter it. If this worker is killed, Dask removes the folder when the
        # next worker starts here, or when another is sent a course.
        space = WorkSpace(str(Path(worker.local_directory).parent))
        self._folder = space.new_work_dir(prefix="qkv-course-")
        root = Path(self._folder.dir_path)
        for name, content in self._files.items():
            for folder in reversed(Path(name).parents):
                (root / folder).mkdir(mode=0o700, exist_ok=True)
            (root / name).touch(mode=0o600)
            (root / name).write_bytes(content)
        course = Course(root)
        if all(course.fingerprint(name) == known for name, known in self._fingerprints.items()):
            self._engine = Engine(course, list(self._fingerprints), worker.state.nthreads)

    def teardown(self, worker: Any) -> None:
        if self._engine:
            self._engine.close()
        self._folder.release()

    def grade(self, frames: list[bytes]) -> bytes:
        return self.engine.grade(Job.from_frames(iter(frames).__next__)).to_bytes()

    @property
    def engine(self) -> Engine:
        if not self._engine:
            raise UserError(
                "A Dask worker has another version of qkv-course. Install this one there."
            )
        return self._engine


@contextlib.contextmanager
def _explained() -> Iterator[None]:
    """Dask raises here whatever went wrong on another machine."""
    try:
        yield
    except UserError:
        raise
    except CancelledError:
        raise UserError("The Dask scheduler is gone. Run this again to resume.") from None
    except Exception as error:
        raise UserError(
            f"The Dask cluster failed with {type(error).__name__}: {error}\nEach worker needs this "
            "version of qkv-course, and the whole cluster the same Python and Dask as here. "
            "What was graded is kept."
        ) from error


def _unenforced(name: str, dask_worker: Any) -> list[str]:
    return dask_worker.plugins[name].engine.unenforced()
