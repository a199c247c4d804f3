"""The folded cell before the set-up, which gives a handed-out notebook its own kit."""

import base64
import json
from collections.abc import Sequence
from importlib import resources
from typing import Any

import nbformat

from qkv.language import tr
from qkv_grader.handout.starting import digest
from qkv_grader.handout.terms import READ_ONLY, text_with_cells
from qkv_grader.submission.cells.start_code import PACKED_PREFIX, as_start_code

# For Colab, and for JupyterLab.
_FOLDED = {"cellView": "form", "jupyter": {"source_hidden": True}}


def finding_its_kit(notebook: str, assignment_id: str, kit: bytes) -> str:
    """The notebook of a handout, whose kit travels beside it. It speaks the current language."""
    words = {
        "missing": tr("The kit of {lesson} is not in this folder: {folder}"),
        "other": tr("`{file}` is the kit of another lesson, {lesson}."),
        "damaged": tr("`{file}` is damaged, or is no kit."),
        "remedy": tr(
            "Take this lesson's `qkv-kit.zip` from the handout, and put it there, still zipped. "
            "In Colab, upload it in the Files panel.\nThen run this cell again. No restart is "
            "needed, and a name such as `qkv-kit (1).zip` will do."
        ),
    }
    settings = {"lesson": assignment_id, "digest": digest(kit)}
    title = tr("Run this cell first. It finds the lesson's checks.")
    return before_set_up(notebook, [start_cell(title, settings, words)])


def start_cell(
    title: str, settings: dict[str, Any], words: dict[str, str], archive: bytes = b""
) -> nbformat.NotebookNode:
    """`settings` and `words` are what `starting.start` reads."""
    words = words | {
        "python": tr("This lesson needs Python 3.11 or newer, and this kernel runs {version}."),
        # It is still on the screen the next day.
        "ready": tr("Ready. Run this cell again whenever the kernel has restarted."),
    }
    settings = {"install": {}, "optional": [], "required": [], **settings, "words": words}
    packed = PACKED_PREFIX + base64.b64encode(archive).decode() if archive else ""
    program = [
        (resources.files("qkv_grader.handout") / "starting.py").read_text("utf-8"),
        # Far from either end, which a traceback would quote.
        f'packed = "{packed}"',
        f"settings = {json.dumps(settings, indent=4, ensure_ascii=False)}",
        "start(settings, packed)",
    ]
    code = as_start_code(title, "\n".join(program))
    return nbformat.v4.new_code_cell(code, id="qkv-start", metadata=READ_ONLY | _FOLDED)


def before_set_up(notebook: str, added: Sequence[nbformat.NotebookNode]) -> str:
    document = nbformat.reads(notebook, as_version=4)
    first = next((n for n, cell in enumerate(document.cells) if cell.cell_type == "code"), 0)
    return text_with_cells(document, [*document.cells[:first], *added, *document.cells[first:]])
