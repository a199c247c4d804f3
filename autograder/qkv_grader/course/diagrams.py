"""The pictures that `qkv build` has drawn: in a notebook, and kept for its translations."""

import base64
import contextlib
import json
import re
from collections.abc import Mapping
from typing import Any

from qkv_grader.course.lesson import Lesson
from qkv_grader.course.source import Cell, text_of

# JPEGs in base64, by the name of their attachment.
Drawn = Mapping[str, str]

JPEG = "image/jpeg"
DIGEST_KEY = "qkv-diagram "
REFERENCE = re.compile(r"!\[(?P<alt>(?:[^\[\]]|\[[^\[\]]*\])*)\]\(attachment:(?P<name>\w+\.\w+)\)")
DRAWN_VERSION = 1


def drawn_file(language: str) -> str:
    return f"{language}.diagrams.json"


def drawn_in(lesson: Lesson, language: str) -> Drawn:
    for path in lesson.files(drawn_file(language))[-1:]:
        # Grading translates too, and must not stop for a picture. `qkv build` makes them again.
        with contextlib.suppress(ValueError, LookupError, TypeError, AttributeError):
            pictures = json.loads(path.read_bytes())["pictures"]
            return {name: picture for name, picture in pictures.items() if digest_in(picture)}
    return {}


def attached(cell: Cell) -> Drawn:
    """Its diagrams, and no picture that someone pasted."""
    pictures = {
        name: "".join(one.get(JPEG, "")) for name, one in cell.get("attachments", {}).items()
    }
    return {name: picture for name, picture in pictures.items() if digest_in(picture)}


def digest_in(picture: str) -> str:
    """That of the diagram which it was drawn from. It stands at the start of the file."""
    try:
        start = base64.b64decode(picture[:2048])
    except ValueError:
        return ""
    found = re.search(DIGEST_KEY.encode() + b"([0-9a-f]{16})", start)
    return found[1].decode() if found else ""


def shown_in(cell: Cell) -> list[str]:
    is_prose = cell["cell_type"] == "markdown"
    return [found["name"] for found in REFERENCE.finditer(text_of(cell))] if is_prose else []


def with_diagrams(notebook: dict[str, Any], drawn: Drawn) -> dict[str, Any]:
    """Each cell holds those that its text shows, and keeps its own where `drawn` has none."""

    def renewed(cell: Cell) -> Cell:
        shown, ours = shown_in(cell), attached(cell)
        unused = [name for name in ours if name not in text_of(cell)]
        held = {
            name: one for name, one in cell.get("attachments", {}).items() if name not in unused
        }
        held |= {name: {JPEG: drawn[name]} for name in shown if name in drawn}
        if held == cell.get("attachments", {}):
            return cell
        rest = {key: value for key, value in cell.items() if key != "attachments"}
        return rest | {"attachments": held} if held else rest

    return notebook | {"cells": list(map(renewed, notebook["cells"]))}
