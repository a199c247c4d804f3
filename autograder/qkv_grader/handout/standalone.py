"""`qkv handout --standalone`: notebooks that need no file beside them."""

import json
import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from qkv.language import tr
from qkv_grader.course import Course, editions
from qkv_grader.course.language import speaking_in
from qkv_grader.course.source import text_of
from qkv_grader.errors import UserError
from qkv_grader.handout.contents import files_beside, noted_notebook
from qkv_grader.handout.requirements import REQUIREMENTS
from qkv_grader.handout.start_cell import before_set_up, start_cell
from qkv_grader.handout.terms import note_cell
from qkv_grader.publish.examples import examples_for
from qkv_grader.publish.kit import repeatable_zip
from qkv_grader.submission.cells.start_code import PACKED_PREFIX
from qkv_grader.submission.files.decode import MEGABYTE
from qkv_grader.writing import write_whole


def write_standalone(course: Course, ids: Sequence[str] | None, folder: Path) -> list[Path]:
    assignments = list(map(course.assignment, ids or course.assignment_ids))
    language, notebooks = course.config.language, {}
    for assignment in assignments:
        editions.remember_earlier(assignment)
        notebook = noted_notebook(course, assignment)
        files = files_beside(assignment, examples_for(course, assignment.id), language)
        content = with_files(notebook, files, language).encode()
        # The other half is room for a student's plots.
        if 2 * len(content) > (limit := course.config.limits.notebook_mb) * MEGABYTE:
            raise UserError(
                f"With its files, {assignment.id} takes {len(content) / MEGABYTE:.1f} MB, over "
                f"half of the {limit} MB that a student may hand in. Leave out --standalone, or "
                "raise `limits.notebook_mb` in course.yaml."
            )
        path = folder / f"{assignment.id}.ipynb"
        # The source notebook has the same name.
        if path.exists() and PACKED_PREFIX.encode() not in path.read_bytes():
            raise UserError(f"{path} is no standalone notebook. Choose another --output folder.")
        notebooks[path] = content
    written = [write_whole(path, content) for path, content in notebooks.items()]
    for assignment in assignments:
        editions.remember(assignment)
    return written


def with_files(notebook: str, files: Mapping[str, bytes], language: str) -> str:
    """A released notebook that carries `files`, the kit among them, in a folded cell."""
    cells = json.loads(notebook)["cells"]
    code = [text_of(cell) for cell in cells if cell["cell_type"] == "code"]
    code += [files[name].decode(errors="replace") for name in files if name.endswith(".py")]
    with speaking_in(language):
        note = tr(
            "**Run the folded cell below first.** It holds the lesson's checks, so this copy of "
            "the notebook needs no `qkv-kit.zip` beside it."
        )
        title = tr("Run this cell first. It holds the lesson's checks.")
        cell = start_cell(title, _needs("\n".join(code), language), _words(), repeatable_zip(files))
    return before_set_up(notebook, [note_cell(note, "start"), cell])


def _needs(code: str, language: str) -> dict[str, object]:
    imported = set(re.findall(r"(?m)^(?:import|from) +(\w+)", code))
    small = ["numpy", "matplotlib", *sorted(imported & {"einops", "scipy"})]
    small += ["matplotlib_fontja"] if language == "ja" else []
    return {
        "install": {name: REQUIREMENTS[name] for name in small},
        # Installed unasked, it would show errors for pictures until the page is reloaded.
        "optional": ["anywidget"] if re.search(r"widgets\.(explorer|heads)\(", code) else [],
        # Too large to fetch unasked.
        "required": sorted(imported & {"torch"}),
    }


def _words() -> dict[str, str]:
    return {
        "kept": tr(
            "`{file}` in this folder is not the lesson's file of that name, and was left as it "
            "is. To get the lesson's, rename yours and run this cell again."
        ),
        "moved": tr(
            "The lesson's files cannot be written beside the notebook, so it now works in {folder}."
        ),
        "installing": tr("Installing {packages} …"),
        "not installed": tr(
            "That failed: {cause}\nRun `%pip install {packages}` in a new cell to see why, or "
            "install them as you do other packages. Then run this cell again."
        ),
        "anywidget": tr(
            "Widgets will show as still pictures. For live ones, run `%pip install anywidget` in "
            "a new cell, save, and reload the page."
        ),
        "torch": tr(
            "This lesson needs PyTorch, which is a large download. Run `%pip install torch` in a "
            "new cell, then run this cell again.\nOn Linux, add `--index-url "
            "https://download.pytorch.org/whl/cpu` to avoid gigabytes of CUDA."
        ),
    }
