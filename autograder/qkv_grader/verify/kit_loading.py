"""Whether a released notebook finds the kit where, as for students, nothing else provides it."""

import json
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from qkv.language import KIT_FILE
from qkv_grader.course import Assignment
from qkv_grader.course.source import grade_id, without_magics
from qkv_grader.publish.kit import repeatable_zip
from qkv_grader.submission.cells.release import released_text

# Runs cells up to their first import of the kit. It leaves the cell's number and the last error
# in a file, unless that import would have found the zip.
_PROBE = """
import json, os, sys, zipimport
from importlib.machinery import PathFinder

cells, verdict, error = json.load(sys.stdin), sys.argv[1], ""

class Finder:
    def find_spec(self, name, path=None, target=None):
        if name == "qkv":
            specs = (PathFinder.find_spec(name, [entry]) for entry in sys.path)
            if not any(spec and isinstance(spec.loader, zipimport.zipimporter) for spec in specs):
                raise ModuleNotFoundError("No module named 'qkv'", name=name)
            os._exit(0)

sys.meta_path.insert(0, Finder())
namespace = {"__name__": "__main__"}
for number, code in cells:
    try:
        exec(code, namespace)
    except Exception as raised:
        if getattr(raised, "name", None) == "qkv":
            with open(verdict, "w", encoding="utf-8") as file:
                json.dump([number, error], file)
            break
        error = error or f" Before that, cell {number} raises {raised!r}."
"""


def kit_complaints(assignment: Assignment) -> Iterator[str]:
    cells = assignment.notebook["cells"]
    code = {
        number: without_magics(released_text(cell))
        for number, cell in enumerate(cells, 1)
        if cell["cell_type"] == "code"
    }

    def place(number: int) -> str:
        name = grade_id(cells[number - 1])
        return f"cell {number} ({name})" if name else f"cell {number}"

    for number, text in code.items():
        if re.search(r"(?m)^\s*(from|import) +qkv_grader\b", text):
            yield (
                f"Students have no `qkv_grader`, which {place(number)} imports. Import from `qkv`, "
                "or put those lines between `### BEGIN HIDDEN TESTS` and `### END HIDDEN TESTS`."
            )
    if failure := _first_failed_import(assignment, code):
        yield (
            f"Students would get `No module named 'qkv'` in {place(failure[0])}.{failure[1]} "
            f'Start the set-up cell with `import sys` and `sys.path.append("{KIT_FILE}")`.'
        )


def _first_failed_import(assignment: Assignment, code: dict[int, str]) -> tuple[int, str] | None:
    last = max((number for number, text in code.items() if re.search(r"\bqkv\b", text)), default=0)
    with tempfile.TemporaryDirectory() as scratch:
        folder, verdict = Path(scratch) / assignment.id, Path(scratch) / "verdict.json"
        shutil.copytree(assignment.path.parent, folder)
        (folder / KIT_FILE).write_bytes(repeatable_zip({"qkv/__init__.py": b""}))
        subprocess.run(
            [sys.executable, "-c", _PROBE, verdict],
            input=json.dumps([cell for cell in code.items() if cell[0] <= last]).encode(),
            cwd=folder,
            capture_output=True,
        )
        return tuple(json.loads(verdict.read_bytes())) if verdict.exists() else None
