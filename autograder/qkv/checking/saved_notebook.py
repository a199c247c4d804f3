"""Before submitting: is the file on disk saved, readable and complete?"""

import json
import sys
import time
from pathlib import Path
from typing import Any

from qkv.checking.checks import how_to_change_kit, public_check
from qkv.checking.drawing import ID_NAME, how_to_give_id, ids_shown_in, read_id
from qkv.checking.examples import forms_of, frozen_assignments
from qkv.checking.full_width import plain_answers
from qkv.checking.live_answers import cells_run, parse_cell
from qkv.checking.notebook_code import ANY_NAME, Code, Step, statements_in
from qkv.checking.quiz_answers import Form
from qkv.checking.stopping import stopping_briefly
from qkv.checking.typed_answers import AnswerReader, Reading, assigns, plain
from qkv.checking.unsaved_edits import Comparison
from qkv.checking.unsaved_notebook import inspect_kernel, is_in_colab
from qkv.display.report import Report, show
from qkv.language import tr
from qkv.results import Item, ItemStatus

# Where Jupyter and VS Code leave the path that the notebook had when its kernel started.
_OWN_PATH = ("__session__", "__vsc_ipynb_file__")
_UNREADABLE = (OSError, ValueError, LookupError, TypeError, AttributeError)


class SavedNotebook:
    def __init__(self, file: Path) -> None:
        cells = [c for c in json.loads(file.read_bytes())["cells"] if c["cell_type"] == "code"]
        self._texts = ["".join(cell["source"]) for cell in cells]
        self.code = Code(self._texts)
        self.ids_shown = ids_shown_in(json.dumps([cell.get("outputs") for cell in cells]))
        self._marks = [cell.get("metadata", {}).get("nbgrader", {}) for cell in cells]
        self.locked = {cell for cell, mark in enumerate(self._marks) if mark.get("locked")}

    def _cells_of_question(self, name: str) -> list[int]:
        marked = [cell for cell, mark in enumerate(self._marks) if mark.get("grade_id") == name]
        return marked or [cell for cell, text in enumerate(self._texts) if assigns(text, name)][:1]

    def reading(self, name: str, known: list[str]) -> Reading | None:
        return AnswerReader(self._texts, parse_cell, known).read(
            name, self._cells_of_question(name)
        )

    def has_syntax_error(self, name: str) -> bool:
        """In a cell that answers the question. Grading may salvage it, which the kit cannot."""
        own = self._cells_of_question(name)
        texts = [t for cell, t in enumerate(self._texts) if cell in own or assigns(t, name)]
        return any(statements_in(plain(plain_answers(text))) is None for text in texts)

    def typed_in(self, name: str) -> list[Step]:
        """The statements in the answer cell of that name."""
        return [s for s in self.code.steps if self._marks[s.cell].get("grade_id") == name]

    def further_answers(self, known: list[str]) -> list[str]:
        """What the answer cells that the instructor added define."""
        cells = {mark.get("grade_id") for mark in self._marks if mark.get("solution")} - {*known}
        return sorted({name for cell in cells for s in self.typed_in(cell) for name in s.binds})


def check_file(assignment: str, path: str | Path | None = None) -> None:
    """Read the saved notebook, and compare it with the cells that this kernel has run."""
    namespace = sys._getframe(1).f_globals
    with stopping_briefly():
        lessons = frozen_assignments()
        meant = Path.cwd().name if len(lessons) > 1 else next(iter(lessons), "")
        if assignment not in lessons and meant in lessons and not path:
            # The file's name was typed over the lesson's.
            assignment, path = meant, assignment.removesuffix(".ipynb") + ".ipynb"
        file = Path(path) if path else find_notebook(assignment, namespace)
        if is_in_colab() and assignment in lessons and not (path or file.exists()):
            found = inspect_kernel(assignment, namespace)
        else:
            found = inspect_file(assignment, file, namespace)
        show(Report(*found, tr("not ready to hand in")))


def find_notebook(assignment: str, namespace: dict[str, Any]) -> Path:
    """The running notebook's file, also after Rename or Save As, which the kernel is not told."""
    ran, names, usual = _what_ran(namespace), _answer_names(assignment), Path(f"{assignment}.ipynb")
    told = [Path(str(namespace[key])) for key in _OWN_PATH if key in namespace]
    own = next((p for p in (*told, usual) if p.suffix == ".ipynb" and p.is_file()), None)
    likeness: dict[Path, tuple[int, bool, float]] = {}
    for file in [own, *own.parent.glob("*.ipynb")] if own else Path().glob("*.ipynb"):
        try:
            saved, when = SavedNotebook(file).code, file.stat().st_mtime
        except _UNREADABLE:
            if file == own:
                return file
            continue
        is_rival = any(map(saved.meaning, names)) and (not own or when >= own.stat().st_mtime)
        if file == own or is_rival:
            held = sum(s.text in saved.texts for n in ran.behind(names) for s in ran.meaning(n))
            likeness[file] = held, file == own, when
    return max(likeness, key=likeness.__getitem__, default=usual)


def inspect_file(assignment: str, file: Path, namespace: dict[str, Any]) -> tuple[list[Item], str]:
    try:
        saved = SavedNotebook(file)
    except FileNotFoundError:
        text = tr(
            "There is no such file here. If you renamed it, give its name too, as in "
            '`check_file("{assignment}", "mine.ipynb")`. In Colab, download the notebook and '
            "upload it to the Files panel first."
        )
        return [_item(file.name, "unattempted", text.format(assignment=assignment))], ""
    except _UNREADABLE:
        text = tr("This file cannot be read as a notebook. Save it again, as .ipynb.")
        return [_item(file.name, "error", text)], ""
    if assignment not in frozen_assignments():
        text = tr("This kit has no lesson `{name}`, so it cannot tell what the file should hold.")
        return [_item(file.name, "error", text.format(name=assignment))], how_to_change_kit()
    ran, names = _what_ran(namespace), _answer_names(assignment)
    needed = ran.behind([*names, *saved.further_answers(names)])
    problems, forms = [], forms_of(assignment)
    for name in needed:
        item = _difference(name, saved, ran, needed)
        if not item and name in forms:
            item = _unanswered(name, forms[name], saved, names)
        elif not item and name == ID_NAME and name in names:
            item = _without_id(saved, names)
        elif not item and name in names:
            item = _unfinished(name, saved.code, ran, namespace)
        problems += [item] if item else []
    when = time.strftime("%Y-%m-%d %H:%M:%S", time.localtime(file.stat().st_mtime))
    note = tr("{file} was last saved at {time}.").format(file=file.name, time=when)
    text = tr("The file is readable, and holds an answer to every exercise and question.")
    return problems or [_item(file.name, "passed", text)], note


def _answer_names(assignment: str) -> list[str]:
    frozen, forms = frozen_assignments().get(assignment, {}), forms_of(assignment)
    student_id = [ID_NAME] if any(form.is_drawn for form in forms.values()) else []
    return [*frozen.get("exercises", {}), *forms, *student_id]


def _what_ran(namespace: dict[str, Any]) -> Code:
    return Code(cells_run(namespace))


def _difference(name: str, saved: SavedNotebook, ran: Code, needed: list[str]) -> Item | None:
    steps, in_file = ran.meaning(name), saved.code.meaning(name)
    if len(steps) == 1 and steps[0].is_blank and in_file:
        return None
    label = "import *" if name == ANY_NAME else name
    if missing := _lacking(name, saved.code, ran):
        text = tr(
            "Not saved: the file lacks this as you last ran it. Save, and check again. If you have "
            "changed or deleted it since, restart the kernel and run every cell first."
        )
        return _not_saved(label, text, missing)
    comparison = Comparison(name, saved.code, ran, saved.locked)
    # An input that the file lacks is reported under its own name.
    is_told = any(_lacking(other, saved.code, ran) for other in comparison.names & {*needed})
    edited = None if is_told else comparison.edited()
    is_typed = name.startswith("q_") or name == ID_NAME
    is_decisive = is_typed or (in_file and in_file[0].is_definition)
    if not edited and steps and is_decisive and [s.text for s in in_file[:1]] != [steps[0].text]:
        return _twice(label)
    if differing := edited or (None if is_told else comparison.never_run()):
        text = tr(
            "Not saved: around this line, the file is not what you last ran. Save, and check "
            "again. If this stays, restart the kernel and run every cell."
        )
        return _not_saved(label, text, differing)
    return None


def _lacking(name: str, saved: Code, ran: Code) -> Step | None:
    return next((step for step in ran.meaning(name) if step.text not in saved.texts), None)


def _not_saved(name: str, text: str, step: Step) -> Item:
    return _item(name, "failed", f"{text}\n    {step.text.splitlines()[0]}")


def _unfinished(name: str, saved: Code, ran: Code, namespace: dict[str, Any]) -> Item | None:
    if not (steps := saved.meaning(name)):
        return _absent(name)
    if not steps[0].is_blank or len(steps) > 1:
        return None
    # A class may have a method that is empty on purpose, which only running it can tell.
    is_live = [step.text for step in ran.meaning(name)] == [steps[0].text]
    if is_live and public_check(name, namespace).status == "passed":
        return None
    return _item(name, "unattempted", "")


def _unanswered(name: str, form: Form, saved: SavedNotebook, known: list[str]) -> Item | None:
    if saved.has_syntax_error(name):
        return _absent(name)
    if not (reading := saved.reading(name, known)):
        return _item(name, "unattempted", "") if saved.code.meaning(name) else _absent(name)
    try:
        chosen = form.read(reading.answer.value)
    except ValueError:
        return _item(name, "error", form.advice(name))
    if reading.rival:
        return _twice(name)
    return None if chosen else _item(name, "unattempted", "")


def _without_id(saved: SavedNotebook, known: list[str]) -> Item | None:
    reading = saved.reading(ID_NAME, known)
    if not reading or not (student_id := read_id(reading.answer.value)):
        return _item(ID_NAME, "unattempted", how_to_give_id())
    if others := saved.ids_shown - {student_id}:
        text = tr(
            "Your id is `{id}`, but the notebook shows numbers for `{other}`. Run the cells that "
            "show your numbers again, check your answers against them, and save."
        )
        return _item(ID_NAME, "failed", text.format(id=student_id, other=min(others)))
    return _twice(ID_NAME) if reading.rival else None


def _absent(name: str) -> Item:
    return _item(name, "error", tr("The file has no such answer, or its cell has a syntax error."))


def _twice(name: str) -> Item:
    text = tr("The file defines this twice, in different ways. Keep one, run it, and save.")
    return _item(name, "failed", text)


def _item(name: str, status: ItemStatus, message: str) -> Item:
    return Item(name, status, 0, 0, message=message)
