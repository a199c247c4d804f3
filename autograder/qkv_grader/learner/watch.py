"""Noticing that a file was saved."""

import threading
from collections.abc import Iterator, Sequence
from pathlib import Path

import watchfiles

from qkv.language import WORKSPACE_FILE
from qkv_grader.learner.targets import is_notebook

QUIET_MILLISECONDS = 500


def saves(paths: Sequence[Path], until: threading.Event | None = None) -> Iterator[None]:
    """Yields once the watch has begun, so that no save is missed, and then after each save."""
    folders = {path.resolve() for path in paths if path.is_dir()}
    files = {path.resolve() for path in paths} - folders

    def matters(_: watchfiles.Change, name: str) -> bool:
        path = Path(name)
        inside = (path.relative_to(folder) for folder in folders if path.is_relative_to(folder))
        return path in files or path.name == WORKSPACE_FILE or any(map(is_notebook, inside))

    # Editors save by replacing a file, so its folder is what is watched.
    changes = watchfiles.watch(
        *(folders | {file.parent for file in files}),
        watch_filter=matters,
        recursive=bool(folders),
        stop_event=until,
        rust_timeout=QUIET_MILLISECONDS,
        yield_on_timeout=True,
        ignore_permission_denied=True,
    )
    for count, changed in enumerate(changes):
        if changed or count == 0:
            yield
