"""`qkv start`: make the workspace, and open it in JupyterLab."""

import os
import shlex
import signal
import subprocess
import sys
import threading
from collections.abc import Callable
from importlib import metadata
from pathlib import Path

from qkv.host import ENTRY_POINTS
from qkv.language import LANGUAGES, current_language, find_workspace, tr, use_language
from qkv_grader.course import Course, find_course, stock_course
from qkv_grader.errors import UserError
from qkv_grader.learner.contents import write_contents
from qkv_grader.learner.display import next_step
from qkv_grader.learner.grading import FileGrader
from qkv_grader.learner.progress import course_progress
from qkv_grader.learner.terminal import say
from qkv_grader.learner.watch import saves
from qkv_grader.learner.workspace import DEFAULT_FOLDER, Workspace, speak_as_around

LAB_EXTENSIONS = Path(__file__).parent / "labextensions"
# nbgrader's pages serve a class. Here they would only slow the start and print warnings.
NBGRADER_PAGES = ("formgrader", "validate_assignment", "assignment_list", "course_list")
SERVER_EXTENSIONS = (
    "jupyterlab=True",
    *(f"nbgrader.server_extensions.{page}=False" for page in NBGRADER_PAGES),
)


def start(folder: Path | None, language: str | None, open_lab: bool) -> int:
    """Returns JupyterLab's exit code."""
    root = (folder or find_workspace(Path.cwd()) or Path(DEFAULT_FOLDER)).expanduser().resolve()
    speak_as_around(root)
    if language not in (None, *LANGUAGES):
        words = tr("There is no language {name}. Choose en or ja.")
        raise UserError(words.format(name=repr(language)))
    if not metadata.entry_points(group=ENTRY_POINTS):
        # An editable install keeps the entry points that it had before a `git pull`.
        words = tr("The notebooks would not find their checks. In {folder}, run: {command}")
        command = "python -m pip install -e ."
        raise UserError(words.format(folder=stock_course().root, command=command))
    course = find_course(root) or stock_course()
    workspace = Workspace.read(root)
    workspace.language = language or workspace.language or current_language()
    use_language(workspace.language)
    _prepare(course, workspace)
    with FileGrader() as grader:

        def refresh() -> str:
            results = course_progress(course, workspace, grader)
            write_contents(course, workspace, results)
            return next_step(results)

        say(refresh(), "bold")
        if not open_lab:
            quoted = subprocess.list2cmdline([root]) if os.name == "nt" else shlex.quote(str(root))
            say(tr("To work in JupyterLab, run: qkv start {path}").format(path=quoted), wrap=False)
            return 0
        say(tr("Opening JupyterLab. Leave this terminal open, and press Ctrl+C here to stop."))
        return _run_lab(root, refresh)


def _prepare(course: Course, workspace: Workspace) -> None:
    root = workspace.root
    if root.exists() and not root.is_dir():
        raise UserError(tr("{path} is a file. Name a folder.").format(path=root))
    if root == course.root or root.is_relative_to(course.root / "source"):
        words = tr("{path} holds the course itself. Name another folder for your work.")
        raise UserError(words.format(path=root))
    root.mkdir(parents=True, exist_ok=True)
    written = workspace.fill(course)
    say(tr("Your workspace is {path}").format(path=root), wrap=False)
    if written:
        say(tr("Fresh notebooks: {names}").format(names=", ".join(written)))
    if kept := [name for name in course.assignment_ids if name not in written]:
        say(tr("Left as they are: {names}").format(names=", ".join(kept)))
    for assignment_id in kept:
        if names := workspace.lacking(course, assignment_id):
            words = tr(
                "Your {name} lacks {names}. To get the complete lesson, rename your notebook "
                "and run `qkv start` again."
            )
            say(words.format(name=f"{assignment_id}.ipynb", names=", ".join(names)), "yellow")
    if outdated := [name for name in kept if workspace.is_outdated(course, name)]:
        words = tr(
            "The text of {names} has changed since you got it. To read the new one, rename your "
            "notebook and run `qkv start` again."
        )
        say(words.format(names=", ".join(outdated)), "yellow")


def _run_lab(root: Path, refresh: Callable[[], object]) -> int:
    import zmq

    command = [
        *(sys.executable, "-m", "jupyterlab", "--Application.log_level=ERROR"),
        *(f"--ServerApp.jpserver_extensions={setting}" for setting in SERVER_EXTENSIONS),
        f"--LabApp.extra_labextensions_path={LAB_EXTENSIONS}",
    ]
    if zmq.has("curve"):
        # Without it, each kernel prints a warning about eavesdropping.
        command.append("--MappingKernelManager.transport_encryption=auto")
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        command.append("--allow-root")
    # The kernel, and `qkv` in JupyterLab's terminal, must be those of this installation.
    search_path = os.pathsep.join([str(Path(sys.executable).parent), os.environ.get("PATH", "")])
    environment = {**os.environ, "JUPYTER_PREFER_ENV_PATH": "1", "PATH": search_path}
    lab = subprocess.Popen([*command, f"--ServerApp.root_dir={root}"], cwd=root, env=environment)
    # The terminal sends Ctrl+C to JupyterLab too, which asks before it stops.
    signal.signal(signal.SIGINT, lambda *_: None)
    signal.signal(signal.SIGTERM, lambda *_: lab.terminate())
    closed = threading.Event()

    def wait_for_lab() -> None:
        lab.wait()
        closed.set()

    threading.Thread(target=wait_for_lab, daemon=True).start()
    try:
        for _ in saves([root], until=closed):
            refresh()
    except (UserError, OSError) as error:
        words = tr("The contents page no longer follows your work: {cause}")
        say(words.format(cause=error), "yellow")
    return lab.wait()
