"""Before submitting: is the file on disk saved, readable and complete?"""

import ast
import json
import sys
import time
from pathlib import Path
from typing import Any

from qkv.checking.examples import frozen_assignments
from qkv.checking.full_width import plain_answers
from qkv.checking.quiz_answers import how_to_answer, read_answer
from qkv.display.report import Report, show
from qkv.language import tr
from qkv.results import Item, ItemStatus


def check_file(assignment: str, path: str | Path | None = None) -> None:
    """Read the saved notebook, and compare it with the answers that this kernel has run."""
    namespace = sys._getframe(1).f_globals
    file = Path(path or f"{assignment}.ipynb")
    show(Report(*inspect_file(assignment, file, namespace)))


def inspect_file(assignment: str, file: Path, namespace: dict[str, Any]) -> tuple[list[Item], str]:
    try:
        cells = json.loads(file.read_bytes())["cells"]
        sources = ["".join(cell["source"]) for cell in cells if cell["cell_type"] == "code"]
    except FileNotFoundError:
        text = tr(
            "There is no such file here. If you renamed it, give its name too, as in "
            '`check_file("{assignment}", "mine.ipynb")`. In Colab, download the notebook and '
            "upload it to the Files panel first."
        )
        return [_item(file.name, "unattempted", text.format(assignment=assignment))], ""
    except (OSError, ValueError, LookupError, TypeError):
        text = tr("This file cannot be read as a notebook. Save it again, as .ipynb.")
        return [_item(file.name, "error", text)], ""
    frozen = frozen_assignments().get(assignment, {})
    saved = _definitions(sources)
    # IPython keeps the code that has been run, which may be newer than the file.
    history = namespace.get("In")
    run = _definitions(history) if isinstance(history, list) else {}
    names = [*frozen.get("exercises", {}), *frozen.get("questions", [])]
    problems = [item for name in names if (item := _problem(name, saved.get(name), run.get(name)))]
    when = time.strftime("%Y-%m-%d %H:%M:%S", time.localtime(file.stat().st_mtime))
    note = tr("{file} was last saved at {time}.").format(file=file.name, time=when)
    text = tr("The file is readable, and holds an answer to every exercise and question.")
    return problems or [_item(file.name, "passed", text)], note


def _problem(name: str, saved: ast.stmt | None, run: ast.stmt | None) -> Item | None:
    if run and not _is_blank(run) and (not saved or ast.dump(saved) != ast.dump(run)):
        text = tr("The file differs from what you last ran. Run that cell, save, and check again.")
        return _item(name, "failed", text)
    if saved is None:
        text = tr("The file has no such answer, or its cell has a syntax error.")
        return _item(name, "error", text)
    if _is_blank(saved):
        return _item(name, "unattempted", "")
    if name.startswith("q_") and isinstance(saved, ast.Assign):
        try:
            read_answer(ast.literal_eval(saved.value))
        except (ValueError, TypeError):
            return _item(name, "error", how_to_answer(name))
    return None


def _definitions(sources: list[str]) -> dict[str, ast.stmt]:
    """The last definition of each name. A blank one hides no answer."""
    found: dict[str, ast.stmt] = {}
    for statement in (statement for source in sources for statement in _statements(source)):
        targets = statement.targets if isinstance(statement, ast.Assign) else [statement]
        name = getattr(targets[0], "name", None) or getattr(targets[0], "id", "")
        reuses_name = isinstance(statement, ast.Assign) and not name.startswith("q_")
        if name and not (
            name in found and (_is_blank(statement) or reuses_name and not _is_blank(found[name]))
        ):
            found[name] = statement
    return found


def _statements(source: str) -> list[ast.stmt]:
    magics = ("%", "!", "get_ipython()")
    plain = "\n".join(line for line in source.split("\n") if not line.startswith(magics))
    try:
        return ast.parse(plain_answers(plain)).body
    except (SyntaxError, ValueError):
        return []


def _is_blank(statement: ast.stmt) -> bool:
    if isinstance(statement, ast.Assign):
        return isinstance(statement.value, ast.Constant) and statement.value.value is None
    if isinstance(statement, ast.ClassDef):
        return any(map(_is_blank, statement.body))
    for line in getattr(statement, "body", []):
        if isinstance(line, ast.Return):
            return False
        if isinstance(line, ast.Raise) and "NotImplementedError" in ast.unparse(line):
            return True
    return False


def _item(name: str, status: ItemStatus, message: str) -> Item:
    return Item(name, status, 0, 0, message=message)
