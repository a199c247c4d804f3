"""Running a lesson's demonstrations on the reference solutions, for their plots and widgets."""

import os
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import nbformat
import zmq
from jupyter_client import AsyncKernelManager
from jupyter_client.kernelspec import KernelSpecManager
from nbclient import NotebookClient

from qkv_grader.course.source import Cell, grade_id, text_of
from qkv_grader.errors import UserError
from qkv_grader.site.lesson import SiteLesson, role_of
from qkv_grader.writing import write_files

CELL_SECONDS = 900
WIDGET_VIEW = "application/vnd.jupyter.widget-view+json"
WIDGET_STATE = "application/vnd.jupyter.widget-state+json"
# A figure's plain form becomes its picture's alternative text.
PRELUDE = """\
%config InlineBackend.figure_formats = ["retina"]
get_ipython().display_formatter.formatters["text/plain"].for_type(
    "matplotlib.figure.Figure",
    lambda figure, printer, cycle: printer.text("; ".join(dict.fromkeys(
        text
        for axes in figure.axes
        for text in (axes.get_title(), axes.get_ylabel(), axes.get_xlabel())
        if text
    ))),
)
"""


@dataclass(frozen=True)
class Widget:
    script: str
    content: dict[str, Any]
    # Stands in its place until the script has run.
    caption: str = ""


@dataclass(frozen=True)
class Shown:
    # Jupyter's outputs, and widgets, by their cell's position in the lesson.
    outputs: dict[int, list[dict[str, Any] | Widget]]
    # A line for each demonstration that raised an error, and so shows nothing.
    failures: list[str]


def run_demonstrations(lesson: SiteLesson, released: list[Cell], files: dict[str, bytes]) -> Shown:
    """Only the exercises are solved, so no output can come from a key or a hidden test."""
    solutions = {exercise.name: exercise.solution for exercise in lesson.source.exercises}
    cells = {
        at: nbformat.v4.new_code_cell(solutions.get(grade_id(cell), text_of(cell)))
        for at, cell in enumerate(released)
        if role_of(cell) in ("support", "plain", "demo") or grade_id(cell) in solutions
    }
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(PRELUDE), *cells.values()])
    _execute(notebook, lesson, files)
    widgets = notebook.metadata.get("widgets", {}).get(WIDGET_STATE, {}).get("state", {})
    shown = Shown({}, [])
    for at, cell in zip(cells, notebook.cells[1:], strict=True):
        if error := next((one for one in cell.outputs if one.output_type == "error"), None):
            name = grade_id(released[at]) or f"number {at + 1}"
            shown.failures.append(f"the cell {name} raised {error.ename}: {error.evalue}")
        elif role_of(released[at]) == "demo":
            shown.outputs[at] = [_kept(one, widgets) for one in cell.outputs if _is_shown(one)]
    return shown


def _execute(notebook: Any, lesson: SiteLesson, files: dict[str, bytes]) -> None:
    # With no folder of kernels to search, the kernel is this very Python.
    kernel = AsyncKernelManager(kernel_spec_manager=KernelSpecManager(kernel_dirs=[]))
    if zmq.has("curve") and kernel.has_trait("transport_encryption"):
        # Without it, each kernel prints a warning about eavesdropping.
        kernel.transport_encryption = "auto"
    client = NotebookClient(
        notebook, kernel, timeout=CELL_SECONDS, allow_errors=True, coalesce_streams=True
    )
    settings = {"QKV_LANG": lesson.language, "OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
    environment = {k: v for k, v in os.environ.items() if k != "MPLBACKEND"} | settings
    with tempfile.TemporaryDirectory() as folder:
        write_files(Path(folder), files)
        try:
            client.execute(cwd=folder, env=environment, cleanup_kc=True)
        except (RuntimeError, TimeoutError) as error:
            raise UserError(f"The demonstrations of {lesson.id} did not finish: {error}") from error


def _is_shown(output: Any) -> bool:
    """A warning quotes the line that caused it, which may be a solution's."""
    is_stand_in = "qkv-stand-in" in output.get("data", {}).get("text/html", "")
    return output.get("name") != "stderr" and not is_stand_in


def _kept(output: Any, widgets: dict[str, Any]) -> dict[str, Any] | Widget:
    view = output.get("data", {}).get(WIDGET_VIEW)
    state = widgets.get(view["model_id"], {}).get("state", {}) if view else {}
    if "_esm" in state and "content" in state:
        return Widget(state["_esm"], state["content"], output.data.get("text/plain", ""))
    return output
