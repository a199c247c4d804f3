"""A running notebook's answers as grading will read them: as typed, and not as computed."""

from collections.abc import Iterable, Mapping
from typing import Any

from qkv.checking.drawing import ID_NAME
from qkv.checking.full_width import plain_answers
from qkv.checking.notebook_code import statements_in
from qkv.checking.typed_answers import AnswerReader, Statements


def cells_run(namespace: Mapping[str, Any]) -> list[str]:
    """IPython keeps each cell that has been run. `_ih` is its own name for `In`."""
    history = namespace.get("_ih", namespace.get("In"))
    return history if isinstance(history, list) else []


def as_typed(name: str, namespace: Mapping[str, Any]) -> Any:
    value = namespace.get(name)
    if value is None or (isinstance(value, str) and not value):
        return None
    for cell in reversed(cells_run(namespace)):
        if name in cell and (reading := AnswerReader([cell], parse_cell, []).read(name, [])):
            return reading.answer.value
    return value


def with_typed_numbers(names: Iterable[str], namespace: Mapping[str, Any]) -> dict[str, Any]:
    """The namespace, with the id and these questions' answers as they were typed."""
    return {**namespace, **{name: as_typed(name, namespace) for name in (ID_NAME, *names)}}


def parse_cell(text: str) -> Statements:
    """The kit names no line, so each is given as 0."""
    return [(0, node) for node in statements_in(plain_answers(text)) or []]
