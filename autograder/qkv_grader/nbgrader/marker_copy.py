"""A student's notebook as a marker may open it: nothing of theirs runs, and the scheme is there."""

import copy
import re
from collections.abc import Mapping
from typing import Any
from urllib.parse import unquote

from qkv_grader import pictures
from qkv_grader.course.source import Cell, grade_id, nbgrader_of, text_of
from qkv_grader.inert import fenced, inert_markdown
from qkv_grader.submission.editions.recognise import STAMP

_NAME = re.compile(r"[\w.:-]+")


def disarm(cells: list[Cell], given: Mapping[str, Cell]) -> None:
    """Only a cell whose text is among the instructor's, `given`, keeps its HTML and its links."""
    for index, cell in enumerate(cells):
        _plain_names(cell, index)
        if cell["cell_type"] == "code":
            cell["outputs"] = list(map(_inert_output, cell.get("outputs", [])))
            continue
        text, attachments = text_of(cell), cell.pop("attachments", None) or {}
        own = given.get(STAMP.sub("", text).strip())
        if own and own["cell_type"] == cell["cell_type"]:
            shown = text + unquote(text)
            attachments = {k: v for k, v in own.get("attachments", {}).items() if k in shown}
        elif cell["cell_type"] == "markdown":
            cell["source"], attachments = inert_markdown(text, attachments)
        else:
            attachments = {}
            if "<" in text:  # nbconvert takes a raw cell for HTML.
                cell |= {"cell_type": "markdown", "source": inert_markdown(fenced(text))[0]}
        if attachments:
            cell["attachments"] = copy.deepcopy(attachments)


def add_mark_schemes(cells: list[Cell], source_cells: list[Cell]) -> None:
    tasks = {grade_id(cell): cell for cell in source_cells if nbgrader_of(cell).get("task")}
    for cell in cells:
        if task := tasks.get(grade_id(cell)):
            cell["source"] = text_of(task)
            if task.get("attachments"):
                cell["attachments"] = copy.deepcopy(task["attachments"])


def _plain_names(cell: Cell, index: int) -> None:
    """nbconvert writes these into attributes, with their quotes."""
    if not _NAME.fullmatch(str(cell.get("id", "none"))):
        cell["id"] = f"renamed-{index}"
    if tags := cell["metadata"].get("tags"):
        cell["metadata"]["tags"] = [tag for tag in tags if _NAME.fullmatch(str(tag))]


def _inert_output(output: dict[str, Any]) -> dict[str, Any]:
    if "data" not in output:
        return output
    data = output["data"]
    kept = {mime: data[mime] for mime in ("text/plain", "text/latex") if mime in data}
    for mime in pictures.TYPES:
        if isinstance(data.get(mime), str | list) and pictures.checked({mime: data[mime]}):
            kept[mime] = data[mime]
    if isinstance(data.get("text/markdown"), str):
        kept["text/markdown"] = inert_markdown(data["text/markdown"])[0]
    return {**output, "data": kept, "metadata": {}}
