"""A lesson's prose in another language, paragraph by paragraph. Code and ids stay as they are."""

import copy
import re
import textwrap
from collections.abc import Callable
from typing import Any

from qkv.language import translations_in
from qkv_grader.course.comments import JAPANESE_COMMENT_WIDTH, map_comments
from qkv_grader.course.diagrams import drawn_in, with_diagrams
from qkv_grader.course.lesson import Lesson, stock_lesson
from qkv_grader.course.numeric import REMARK
from qkv_grader.course.question import comment_prose
from qkv_grader.course.source import (
    Assignment,
    is_quiz_answer,
    nbgrader_of,
    text_of,
    with_notebook,
)

BLOCK = re.compile(r"^```.*?^```$|^[^\n]+(?:\n(?!```)[^\n]+)*", re.MULTILINE | re.DOTALL)
NOT_PROSE = re.compile(r"```.*?```|\$\$.*?\$\$|</?details>", re.DOTALL)
EXPLANATION = re.compile(r"(?m)^(# *\d[.:] +)(.+(?:\n#(?!#| *\d[.:] ).*)*)")
REASONING = re.compile(r"(?m)^( *)# Why: (.+(?:\n *#(?!#).*)*)")


def translate_notebook(
    notebook: dict[str, Any], assignment_id: str, language: str, lesson: Lesson | None = None
) -> dict[str, Any]:
    """A source or release notebook. What has no translation, such as an own edit, stays."""
    if language == "en":
        return notebook
    lesson = lesson or stock_lesson(assignment_id)
    known = _translations(lesson, language)
    translated = map_prose(notebook, lambda text: known.get(text, text))
    return with_diagrams(translated, drawn_in(lesson, language))


def translate_assignment(source: Assignment, language: str) -> Assignment:
    notebook = translate_notebook(source.notebook, source.id, language, source.lesson)
    return with_notebook(source, notebook)


def translate(text: str, assignment_id: str, language: str, lesson: Lesson | None = None) -> str:
    """`lesson` is the course's folder for the assignment, if it is not the stock one."""
    return _translations(lesson or stock_lesson(assignment_id), language).get(text, text)


def map_prose(notebook: dict[str, Any], change: Callable[[str], str]) -> dict[str, Any]:
    """A copy with `change` applied to each paragraph, comment, explanation and reasoning."""

    def paragraph(found: re.Match[str]) -> str:
        return change(found[0]) if NOT_PROSE.sub("", found[0]).strip() else found[0]

    def explanation(found: re.Match[str]) -> str:
        return found[1] + change(comment_prose(found[2]))

    def reasoning(found: re.Match[str]) -> str:
        lines = textwrap.wrap(f"Why: {change(comment_prose(found[2]))}", JAPANESE_COMMENT_WIDTH)
        return "\n".join(f"{found[1]}# {line}" for line in lines)

    notebook = copy.deepcopy(notebook)
    for cell in notebook["cells"]:
        text = before = text_of(cell)
        if cell["cell_type"] == "markdown":
            text = BLOCK.sub(paragraph, text)
        elif is_quiz_answer(cell):
            text = (EXPLANATION if EXPLANATION.search(text) else REMARK).sub(explanation, text)
        elif nbgrader_of(cell).get("solution"):
            text = REASONING.sub(reasoning, map_comments(text, change))
        elif cell["cell_type"] == "code" and not nbgrader_of(cell).get("grade"):
            text = map_comments(text, change)
        if text != before:
            cell["source"] = text
            _renew_checksum(cell)
    return notebook


def _renew_checksum(cell: dict[str, Any]) -> None:
    """`nbgrader validate` reports a read-only cell whose checksum is stale as changed."""
    if "checksum" in nbgrader_of(cell):
        import nbformat
        from nbgrader.utils import compute_checksum

        nbgrader_of(cell)["checksum"] = compute_checksum(nbformat.from_dict(cell))


def _translations(lesson: Lesson, language: str) -> dict[str, str]:
    return {} if language == "en" else translations_in(lesson.prose_translations(language))
