"""editions/<assignment>/: each version of a source notebook that the course has released."""

import functools
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from itertools import permutations
from pathlib import Path
from typing import Any

from qkv.language import LANGUAGES
from qkv_grader.course.digests import cell_digests, file_digest
from qkv_grader.course.question import wording_of
from qkv_grader.course.source import (
    Assignment,
    Cell,
    Question,
    grade_id,
    nbgrader_of,
    read_assignment,
    text_of,
    with_notebook,
)
from qkv_grader.course.translation import map_prose
from qkv_grader.errors import UserError
from qkv_grader.places import stock_root
from qkv_grader.released import archive
from qkv_grader.writing import as_json, write_whole

EDITIONS = "editions"
EDITIONS_VERSION = 1

# Stands above a key that no record of the course gives.
GUESSED = "# This key is a guess. Correct it if need be, and remove this line."

_REWORDED = 0.6
_FILE_NAME = re.compile(r"\d+-[0-9a-f]{16}\.ipynb")


@dataclass(frozen=True, eq=False)
class Edition:
    id: str
    assignment: Assignment
    # Where the course keeps it, as an instructor would name it. Empty until it does.
    file: str = ""
    # The package's own lessons are public, so work on one that the course never released is
    # recognised, and excused nothing.
    is_released: bool = True
    # The course's first release, the only one to carry no comment that names it.
    is_first: bool = False
    # The same edition in each language, where it is known in several.
    twins: tuple[Assignment, ...] = ()


def edition_id(assignment: Assignment) -> str:
    """The same after the notebook is run and saved."""
    return file_digest(json.dumps(cell_digests(assignment.notebook["cells"])).encode())


def editions_of(source: Assignment) -> list[Edition]:
    """The source as it is now, then what the course released, newest first, then the package's."""
    found: dict[str, Edition] = {}
    released = list(_released(source))
    for edition in (*released, *_of_this_version(source), *_of_version_0_1(source)):
        is_first = bool(released) and edition.id == released[-1].id
        found.setdefault(edition.id, replace(edition, is_first=is_first))
    now = edition_id(source)
    same = found.pop(now, Edition(now, source))
    return [replace(same, assignment=source, is_released=True), *found.values()]


def remember_earlier(source: Assignment) -> None:
    """Call this before release/ is replaced. In a course of 0.1.0, it is the only record."""
    if not _is_stock(source) and not edition_files(source):
        for edition in _released(source):
            _write(source, edition.assignment)


def remember(source: Assignment) -> None:
    """Records that students have the source as it is now."""
    if _is_stock(source):
        return
    remember_earlier(source)
    if not any(edition_id(source) in path.name for path in edition_files(source)[-1:]):
        _write(source, source)


def edition_files(source: Assignment) -> list[Path]:
    """Oldest first."""
    paths = (_root(source) / EDITIONS / source.id).glob("*.ipynb")
    return sorted((path for path in paths if _FILE_NAME.fullmatch(path.name)), key=_number)


def notebook_of_version_0_1(assignment_id: str, language: str) -> dict[str, Any] | None:
    """The source notebook that its `qkv init` wrote."""
    notebook = archive.notebook(assignment_id)
    known = archive.prose_translations(assignment_id, language) if notebook else {}
    return (
        map_prose(notebook, lambda text: known.get(text, text)) if notebook and known else notebook
    )


def key_cell(question: Question) -> str:
    """The text of a source notebook's answer cell."""
    reasons = [f"# {number}. {text}" for number, text in enumerate(question.explanations, 1)]
    reasons = question.numeric.comments(question.explanations) if question.numeric else reasons
    answer = f"{question.id} = {question.typed_key}"
    return "\n".join(["### BEGIN SOLUTION", answer, *reasons, "### END SOLUTION"])


def in_order_of(question: Question, options: list[str]) -> Question:
    """With its key and explanations following `options`."""
    if question.numeric:
        return question
    places = option_places(options, question.options)
    return replace(
        question,
        options=options,
        key=[number for number, place in enumerate(places, 1) if place in question.key],
        explanations=[question.explanations[place - 1] if place else "-" for place in places],
    )


def option_places(options: list[str], others: list[str]) -> list[int]:
    """The number that each option has among `others`: by its text, or the likest, or in order.

    Where `others` are too few, those left over have 0.
    """
    free = dict(enumerate(others, 1)) | dict.fromkeys(range(0, len(others) - len(options), -1), "")
    places: dict[int, int] = {}
    for index, option in enumerate(options):
        if place := next((place for place, text in free.items() if text == option), None):
            places[index] = place
            del free[place]
    rest = [index for index in range(len(options)) if index not in places]

    def likeness(order: tuple[int, ...]) -> float:
        pairs = zip(rest, order, strict=True)
        return sum(_likeness(options[index], free[place]) for index, place in pairs)

    places.update(zip(rest, max(permutations(free, len(rest)), key=likeness), strict=True))
    return [max(places[index], 0) for index in range(len(options))]


def is_worded_alike(one: Question, other: Question) -> bool:
    first, second = ((q.id, q.text, sorted(q.options), q.drawing) for q in (one, other))
    return first == second


def is_akin(one: Question, other: Question) -> bool:
    """False where something else is asked under the same id."""
    if bool(one.numeric) != bool(other.numeric):
        return False
    return bool(_likeness(one.text, other.text)) or len({*one.options} & {*other.options}) > 1


@functools.lru_cache(maxsize=4096)
def _likeness(text: str, other: str) -> float:
    """0 unless one may be a rewording of the other."""
    ratio = SequenceMatcher(None, text, other, autojunk=False).ratio()
    return ratio if ratio >= _REWORDED else 0.0


def _root(source: Assignment) -> Path:
    return source.path.parent.parent.parent


def _is_stock(source: Assignment) -> bool:
    return _root(source) == stock_root()


def _number(path: Path) -> int:
    return int(path.name.partition("-")[0])


def _write(source: Assignment, edition: Assignment) -> None:
    number = max(map(_number, edition_files(source)), default=0) + 1
    path = _root(source) / EDITIONS / source.id / f"{number}-{edition_id(edition)}.ipynb"
    metadata = edition.notebook.get("metadata", {}) | {"qkv_edition": {"version": EDITIONS_VERSION}}
    cells = [
        cell | {"outputs": [], "execution_count": None} if cell["cell_type"] == "code" else cell
        for cell in edition.notebook["cells"]
    ]
    write_whole(path, as_json(edition.notebook | {"cells": cells, "metadata": metadata}))


def _released(source: Assignment) -> Iterator[Edition]:
    paths = edition_files(source)
    for path in reversed(paths):
        notebook = read_assignment(source.id, path).notebook
        if (
            notebook.get("metadata", {}).get("qkv_edition", {}).get("version", 1)
            != EDITIONS_VERSION
        ):
            raise UserError(f"{path} was written by a newer qkv-course. Upgrade the package.")
        # The id is the name's, so that an instructor may correct a key in the file.
        name, file = path.stem.partition("-")[2], path.relative_to(_root(source)).as_posix()
        yield Edition(name, with_notebook(source, notebook), file)
    if not paths and not _is_stock(source) and (recovered := _from_release(source)):
        yield Edition(edition_id(recovered), recovered)


def _of_this_version(source: Assignment) -> Iterator[Edition]:
    path = stock_root() / "source" / source.id / f"{source.id}.ipynb"
    if path.is_file():
        lesson = with_notebook(source, json.loads(path.read_bytes()))
        yield Edition(edition_id(lesson), lesson, is_released=_is_stock(source))


def _of_version_0_1(source: Assignment) -> Iterator[Edition]:
    notebooks = (notebook_of_version_0_1(source.id, language) for language in LANGUAGES)
    twins = tuple(with_notebook(source, notebook) for notebook in notebooks if notebook)
    for lesson in twins:
        yield Edition(edition_id(lesson), lesson, is_released=_is_stock(source), twins=twins)


def _from_release(source: Assignment) -> Assignment | None:
    """The notebook in release/, with the solutions, tests and keys that the source has for it."""
    path = _root(source) / "release" / source.id / source.path.name
    try:
        notebook = json.loads(path.read_bytes())
        cells = [_with_secrets(cell, notebook["cells"], source) for cell in notebook["cells"]]
        return with_notebook(source, notebook | {"cells": [cell for cell in cells if cell]})
    except (OSError, ValueError, LookupError, TypeError, AttributeError):
        return None  # Nothing was released, or `qkv build` has to make it again.


def _with_secrets(cell: Cell, released: list[Cell], source: Assignment) -> Cell | None:
    name, marks = grade_id(cell), nbgrader_of(cell)
    if not (marks.get("grade") or marks.get("solution")):
        return cell
    own = next((one for one in source.notebook["cells"] if grade_id(one) == name), None)
    if own and (question := next((one for one in source.questions if one.id == name), None)):
        asked = next(one for one in released if grade_id(one) == question.ask_id)
        text, options = wording_of(text_of(asked))
        had = replace(question, text=text, options=options)
        if options and (text, options) != (question.text, question.options):
            return own | {"source": _key_cell_of(had, question, source)}
    return own


def _key_cell_of(had: Question, now: Question, source: Assignment) -> str:
    stock = (one for edition in _of_version_0_1(source) for one in edition.assignment.questions)
    known = next((one for one in (now, *stock) if is_worded_alike(one, had)), None)
    text = key_cell(in_order_of(known or now, had.options))
    is_sure = known or (is_akin(had, now) and {*had.options} & {*now.options})
    return text if is_sure else text.replace("\n", f"\n{GUESSED}\n", 1)
