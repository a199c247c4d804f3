"""A notebook of any layout, or a script, as a plain list of cells."""

import ast
import json
import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

from qkv.language import tr
from qkv_grader.course.config import Limits
from qkv_grader.errors import UnreadableSubmission
from qkv_grader.submission.cells.notes import without_notes
from qkv_grader.submission.cells.start_code import PACKED, without_start_code
from qkv_grader.submission.files.decode import (
    MEGABYTE,
    check_size,
    head_text,
    refuse_foreign_format,
    text_and_repairs,
)

MAX_NESTING = 100
MAX_CELLS = 2000
MAX_CODE_MB = 1

_DEFINITION = re.compile(r"(?m)^[^\S\n]*(?:def|class)[^\S\n]+(\w+)")
# A fence or comment around a notebook that was pasted into a file.
_WRAPPING = re.compile(r"\A(?:\s*(?:```|//)[^\n]*(?=\n))+")
# JSON's strings hold no line breaks, so this comma is never inside one.
_SPARE_COMMA = re.compile(r",(?=[ \t\r]*\n\s*[\]}])")
_EXPORTED_CELL_MAGIC = re.compile(
    r"(?m)^(get_ipython\(\)\.run_cell_magic\(.*\)$"  # by nbconvert
    r"|# Commented out IPython magic.*\n# %%.*(?:\n#.*)*)"  # by Colab
)


@dataclass(eq=False)
class SubmittedCell:
    kind: str
    text: str
    # Counted from 1, as handed in. 0 for a script, and for a cell that repair added.
    number: int = 0
    grade_id: str = ""
    ids: tuple[str, ...] = ()
    attachments: dict[str, Any] = field(default_factory=dict)
    # The pictures among its saved outputs, each in the form of an attachment.
    plots: list[dict[str, str]] = field(default_factory=list)

    def may_define(self, names: Collection[str]) -> bool:
        """A quick look for a `def` or `class`, which needs no parsing."""
        return any(name in names for name in _DEFINITION.findall(self.text))


@dataclass(frozen=True)
class Document:
    cells: list[SubmittedCell]
    is_script: bool
    repairs: list[str]


def looks_like_notebook(content: bytes) -> bool:
    return bool(re.match(r'\s*\{\s*("|$)', _WRAPPING.sub("", head_text(content))))


def read_document(content: bytes, name: str, limits: Limits) -> Document:
    """The content decides what a file is. Its name only settles what the content leaves open."""
    check_size(len(content), limits)
    refuse_foreign_format(content)
    if not content.strip(b"\x00\xef\xbb\xbf\xfe\xff \t\r\n"):
        raise UnreadableSubmission(tr("The file is empty."))
    document = _notebook(content) if looks_like_notebook(content) else _script(content, name)
    _check_code_size(sum(len(cell.text) for cell in document.cells if cell.kind == "code"))
    return document


def _check_code_size(characters: int) -> None:
    if characters > MAX_CODE_MB * MEGABYTE:
        message = tr("The file holds more code than the limit of {limit} MB.")
        raise UnreadableSubmission(message.format(limit=MAX_CODE_MB))


def _script(content: bytes, name: str) -> Document:
    _check_code_size(len(re.sub(PACKED.pattern.encode(), b"", content)) // 4)
    text, repairs = text_and_repairs(content)
    text = without_start_code(_tidy(text.rstrip("\x00\x1a"), keep_nul=True))
    named_script = name.lower().endswith(".py")
    is_export = name.lower().endswith((".md", ".tex", ".rst"))
    has_code = re.search(r"(?m)^(def \w+\(|class \w+[(:]|q_\w+ *=)", text)
    is_binary = "\x00" in text and not (named_script and has_code)
    if is_binary or is_export or not (named_script or has_code):
        raise UnreadableSubmission(tr("The file is neither a notebook nor Python code."))
    if not named_script:
        repairs.append(tr("The file holds plain Python code, and was read as a script."))
    return Document(_script_cells(text.replace("\x00", "")), True, repairs)


def _script_cells(text: str) -> list[SubmittedCell]:
    """One cell, but for the cell magics whose code an export has quoted or commented out."""
    cells, lines_before = [], 0
    for position, part in enumerate(_EXPORTED_CELL_MAGIC.split(text, maxsplit=100)):
        code = part
        if position % 2 and part.startswith("#"):
            code = "\n" + re.sub(r"(?m)^# ?", "", part.partition("\n")[2])
        elif position % 2:
            with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
                magic, _, body = ast.literal_eval(part.partition("run_cell_magic")[2])
                code = _tidy(f"%%{magic}\n{body}")
        cells.append(SubmittedCell("code", "\n" * lines_before + code))
        lines_before += part.count("\n")
    return cells


def _notebook(content: bytes) -> Document:
    data, repairs = _json(content)
    listed = data.get("cells")
    if listed is None and isinstance(data.get("worksheets"), list):
        sheets = [_mapping(sheet).get("cells") for sheet in data["worksheets"]]
        listed = [cell for sheet in sheets if isinstance(sheet, list) for cell in sheet]
        repairs.append(tr("The notebook was converted from an old format."))
    if not isinstance(listed, list):
        raise UnreadableSubmission(tr("The file holds JSON, but no notebook."))
    if len(listed) > MAX_CELLS:
        message = tr("The notebook has more cells than the limit of {limit}.")
        raise UnreadableSubmission(message.format(limit=MAX_CELLS))
    cells = [_cell(_mapping(cell), number) for number, cell in enumerate(listed, 1)]
    cells = list(_less_our_additions(cells))
    if not any(cell.text.strip() for cell in cells):
        raise UnreadableSubmission(tr("The notebook is empty."))
    return Document(cells, False, repairs)


def _less_our_additions(cells: list[SubmittedCell]) -> Iterator[SubmittedCell]:
    """The other cells keep their numbers, which are those that the student sees."""
    for cell in cells:
        if (text := without_start_code(without_notes(cell.text))) == cell.text:
            yield cell
        elif text.strip():
            yield replace(cell, text=text)


def _json(content: bytes) -> tuple[dict[str, Any], list[str]]:
    text, repairs = text_and_repairs(content)
    try:
        data = _loaded(text.rstrip("\x00\x1a \t\r\n"), repairs)
    except json.JSONDecodeError as error:
        raise UnreadableSubmission(_damage(error.doc, error)) from None
    except RecursionError:
        data = None
    if data is None or _is_too_deep(data):
        message = tr("The notebook is nested deeper than the limit of {limit} levels.")
        raise UnreadableSubmission(message.format(limit=MAX_NESTING))
    return _mapping(data), repairs


def _loaded(text: str, repairs: list[str]) -> Any:
    """Forgives what editing the file by hand leaves behind."""
    try:
        return json.loads(text, strict=False, parse_int=float)
    except json.JSONDecodeError:
        bare = _WRAPPING.sub(lambda found: "\n" * found[0].count("\n"), text).removesuffix("```")
        data = json.loads(_SPARE_COMMA.sub("", bare), strict=False, parse_int=float)
    repairs.append(tr("Stray characters in the notebook's JSON were left out."))
    return data


def _damage(text: str, error: json.JSONDecodeError) -> str:
    if re.search(r"(?m)^<{7} ", text):
        return tr("The notebook holds an unresolved Git merge conflict.")
    if error.msg.startswith("Unterminated") or not re.search(r"[\n}]", text[error.pos :]):
        return tr("The notebook is cut off: its end is missing. Save it and hand it in again.")
    return tr("The notebook's JSON is damaged at line {line}.").format(line=error.lineno)


def _is_too_deep(data: Any) -> bool:
    level = [data]
    for _ in range(MAX_NESTING):
        level = [
            child
            for parent in level
            for child in (parent.values() if isinstance(parent, dict) else parent)
            if isinstance(child, dict | list)
        ]
        if not level:
            return False
    return True


def _cell(data: dict[str, Any], number: int) -> SubmittedCell:
    metadata = _mapping(data.get("metadata"))
    kind = str(data.get("cell_type", "code")).lower()
    text = _tidy(_joined(data.get("source", data.get("input"))))
    if kind not in ("code", "raw"):
        kind, text = "markdown", f"# {text}" if kind == "heading" else text
    grade_id = _mapping(metadata.get("nbgrader")).get("grade_id")
    ids = tuple(name for name in (data.get("id"), metadata.get("id")) if isinstance(name, str))
    attachments = {
        _tidy(name): {
            _tidy(mime): _tidy(_joined(body))
            for mime, body in _mapping(bundle).items()
            if isinstance(body, str | list)
        }
        for name, bundle in _mapping(data.get("attachments")).items()
    }
    grade_id = grade_id if isinstance(grade_id, str) else ""
    return SubmittedCell(kind, text, number, grade_id, ids, attachments, plots_of(data))


def plots_of(cell: dict[str, Any]) -> list[dict[str, str]]:
    outputs = cell.get("outputs")
    bundles = (
        _mapping(_mapping(output).get("data"))
        for output in (outputs if isinstance(outputs, list) else ())
    )
    plots = (
        {mime: _joined(body) for mime, body in bundle.items() if mime.startswith("image/")}
        for bundle in bundles
    )
    return list(filter(None, plots))


def _mapping(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _joined(source: Any) -> str:
    if not isinstance(source, list):
        return source if isinstance(source, str) else ""
    lines = [line for line in source if isinstance(line, str)]
    # Some tools list lines without their endings.
    return ("" if any("\n" in line or "\r" in line for line in lines) else "\n").join(lines)


def _tidy(text: str, keep_nul: bool = False) -> str:
    """Text that Python can compile and UTF-8 can hold."""
    if "\r" in text:
        text = re.sub(r"\r{1,2}\n|\r", "\n", text)
    if not text.isascii():
        text = text.encode(errors="replace").decode()
    return text if keep_nul else text.replace("\x00", "")
