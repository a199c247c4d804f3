"""`qkv check`: grade files, once or on every save."""

import contextlib
import json
import sys
from collections.abc import Callable, Sequence
from pathlib import Path

from qkv.language import find_workspace, tr
from qkv_grader.errors import UserError
from qkv_grader.learner import display
from qkv_grader.learner.contents import write_contents
from qkv_grader.learner.grading import FileGrader
from qkv_grader.learner.progress import course_progress
from qkv_grader.learner.targets import course_for, find_targets, without_blank_originals
from qkv_grader.learner.terminal import console
from qkv_grader.learner.workspace import (
    DEFAULT_FOLDER,
    Workspace,
    nearest_workspace,
    speak_as_around,
)
from qkv_grader.results import RESULTS_VERSION


def check(
    paths: Sequence[Path], assignment: str | None, as_json: bool, watch: bool, details: bool = False
) -> bool:
    """Whether everything passed."""
    speak_as_around(paths[0] if paths else Path(DEFAULT_FOLDER))
    root = find_workspace(paths[0]) if paths else nearest_workspace()
    workspace = Workspace.read(root) if root else None
    if not paths and workspace and assignment:
        paths = [workspace.notebook(course_for(workspace.root).resolve_id(assignment))]
    if not paths and not workspace:
        paths = _notebooks_here()

    with FileGrader() as grader:

        def once() -> bool:
            if workspace and not paths:
                course = course_for(workspace.root)
                results = course_progress(course, workspace, grader)
                write_contents(course, workspace, results)
            else:
                results = without_blank_originals(grader.grade(find_targets(paths, assignment)))
            if as_json:
                document = {"version": RESULTS_VERSION, "results": [r.to_json() for r in results]}
                print(json.dumps(document), flush=True)
            else:
                if watch:
                    console().clear()
                (display.show_results if paths else display.show_progress)(results, details)
            return all(result.passed for result in results)

        if watch:
            find_targets(paths, assignment)
            return _on_every_save(paths or [root or Path()], once)
        passed = once()
        if missing := grader.unenforced():
            print(_not_enforced(missing), file=sys.stderr)
        return passed


def _not_enforced(missing: Sequence[str]) -> str:
    from qkv_grader.engine.inside.sandbox import WITHOUT_LANDLOCK, WITHOUT_SECCOMP

    names = {
        WITHOUT_LANDLOCK: tr("limits on the files that it reads and writes (no Landlock)"),
        WITHOUT_SECCOMP: tr("limits on the network, other programs and signals (no seccomp)"),
    }
    notice = tr("Not enforced on this system while your code runs: {protections}.")
    return notice.format(protections="; ".join(names.get(gap, gap) for gap in missing))


def _notebooks_here() -> list[Path]:
    if any(Path().glob("*.ipynb")):
        return [Path()]
    raise UserError(
        tr(
            "There is no workspace here. Change into yours, make one with `qkv start`, "
            "or name what to check, as in `qkv check 01-softmax.ipynb`."
        )
    )


def _on_every_save(paths: Sequence[Path], once: Callable[[], bool]) -> bool:
    """Checks until Ctrl+C, and returns the last verdict."""
    from qkv_grader.learner.watch import saves

    passed = False
    with contextlib.suppress(KeyboardInterrupt):
        for _ in saves(paths):
            try:
                passed = once()
            except UserError as error:
                passed = False
                print(f"qkv: {error}", file=sys.stderr)
            print(tr("Watching for saves. Press Ctrl+C to stop."), file=sys.stderr, flush=True)
    return passed
