"""The cells that an assignment hands out, and the part that each plays in grading."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property
from typing import TypeVar

from qkv.checking.drawing import ID_NAME
from qkv.language import LANGUAGES
from qkv_grader.course import Assignment
from qkv_grader.course.comments import wordless
from qkv_grader.course.source import (
    SETUP_ID,
    Cell,
    grade_id,
    is_support,
    nbgrader_of,
    text_of,
)
from qkv_grader.course.translation import translate_notebook
from qkv_grader.submission.cells.demonstrations import cut_demonstrations
from qkv_grader.submission.cells.release import released_text
from qkv_grader.submission.code.statements import Statement
from qkv_grader.submission.code.syntax import read_code

_FENCE = re.compile(r"\s*(```|~~~)")
_KEPT_ASSIGNMENTS = 256

T = TypeVar("T")


class Role(Enum):
    SUPPORT = auto()
    # A demonstration or a visible check.
    SKIPPED = auto()
    OWN_TEST = auto()
    LOCKED_TEXT = auto()
    EXERCISE = auto()
    # Read and never run: a question's answer, or the student's id.
    QUESTION = auto()
    OWN_ANSWER = auto()
    # Nothing to nbgrader: mostly prose.
    PLAIN = auto()


@dataclass(eq=False)
class Slot:
    """A cell as released."""

    position: int
    role: Role
    name: str
    kind: str
    text: str
    source: Cell
    # A demonstration of a removed exercise. Only work from before the removal has it.
    is_withdrawn: bool = False

    @property
    def is_answer(self) -> bool:
        return self.role in (Role.EXERCISE, Role.QUESTION, Role.OWN_ANSWER)

    @property
    def is_asked(self) -> bool:
        """An answer, or a task."""
        return self.is_answer or bool(nbgrader_of(self.source).get("task"))

    @property
    def is_locked(self) -> bool:
        return not self.is_answer and self.role is not Role.PLAIN

    @cached_property
    def statements(self) -> list[Statement]:
        return read_code(self.text).statements if self.kind == "code" else []

    @cached_property
    def keys(self) -> set[str]:
        return {statement.key for statement in self.statements}

    @cached_property
    def source_statements(self) -> list[Statement]:
        """With solutions and hidden tests, which nbgrader puts back before it grades."""
        return read_code(text_of(self.source)).statements if self.kind == "code" else []

    @cached_property
    def reads(self) -> set[str]:
        """The global names that it needs, its hidden tests included."""
        return {name for statement in self.source_statements for name in statement.reads}

    @cached_property
    def asks_for(self) -> list[str]:
        """The functions and classes that the student is to write here."""
        if self.role is Role.EXERCISE:
            return [self.name]
        if self.role is not Role.OWN_ANSWER or self.kind != "code":
            return []
        unwritten = (s for s in self.statements if "NotImplementedError" in s.text)
        return [name for statement in unwritten for name in sorted(statement.defines)]

    @cached_property
    def wordless(self) -> str:
        return wordless(self.text)

    def is_intact(self, text: str) -> bool:
        """Whether a read-only cell is as released. Its comments may be in another language."""
        if text.strip() in (self.text.strip(), text_of(self.source).strip()):
            return True
        return self.kind == "code" and wordless(text) == self.wordless

    def is_untouched(self, text: str) -> bool:
        return text.split() == self.text.split()


class Template:
    def __init__(self, assignment: Assignment) -> None:
        self.assignment = assignment
        self._cut = cut_demonstrations(assignment.notebook["cells"])
        self.slots = [
            self._slot(position, cell) for position, cell in enumerate(assignment.notebook["cells"])
        ]
        self.by_name = {slot.name: slot for slot in self.slots if slot.name}
        self.setup = self.by_name.get(SETUP_ID)

    @cached_property
    def wanted(self) -> dict[str, Slot]:
        """The slot of each function and class that the student is to write."""
        return {name: slot for slot in self.slots for name in slot.asks_for}

    @cached_property
    def lines(self) -> set[str]:
        return {line.strip() for slot in self.slots for line in slot.text.split("\n")}

    @cached_property
    def skipped_keys(self) -> set[str]:
        return {key for slot in self.slots if slot.role is Role.SKIPPED for key in slot.keys}

    @cached_property
    def quoted_keys(self) -> set[str]:
        """Of code in the prose, such as a hint's."""
        prose = [slot.text for slot in self.slots if slot.kind != "code" and not slot.is_answer]
        quoted = (read_code(fenced_code(text)) for text in prose if _FENCE.search(text))
        return {statement.key for code in quoted for statement in code.statements}

    @cached_property
    def translations(self) -> dict[str, Slot]:
        """The slot of each piece of prose, in every language."""
        found, source = {}, self.assignment
        prose = [slot for slot in self.slots if slot.kind != "code" and not slot.is_answer]
        # Without metadata, since a checksum to renew would load nbgrader into each worker.
        bare = {"cells": [{"cell_type": one.kind, "source": one.source["source"]} for one in prose]}
        for language in LANGUAGES:
            notebook = translate_notebook(bare, source.id, language, source.lesson)
            for slot, cell in zip(prose, notebook["cells"], strict=True):
                found[released_text(slot.source | {"source": cell["source"]}).strip()] = slot
        return found

    @cached_property
    def given_code(self) -> dict[str, Slot]:
        """The slot of each code cell that is no answer, by its `wordless` text."""
        return {one.wordless: one for one in self.slots if one.kind == "code" and not one.is_answer}

    def demonstrating(self, name: str) -> list[Statement]:
        """The statements of demonstrations that set a variable."""
        slots = (slot for slot in self.slots if slot.role is Role.SKIPPED and name in slot.text)
        return [
            statement for slot in slots for statement in slot.statements if name in statement.binds
        ]

    def is_stub(self, statement: Statement) -> bool:
        if not statement.defines:
            return False
        if statement.is_empty_definition:
            return True
        slots = (self.wanted[name] for name in statement.defines if name in self.wanted)
        unwritten = "NotImplementedError" in statement.text
        return unwritten and any(statement.key in slot.keys for slot in slots)

    def _slot(self, position: int, cell: Cell) -> Slot:
        role = self._role(cell)
        name = "" if role is Role.PLAIN else grade_id(cell)
        text = released_text(cell) if name else text_of(cell)
        left = self._cut.get(name)
        return Slot(position, role, name, cell["cell_type"], left or text, cell, left == "")

    def _role(self, cell: Cell) -> Role:
        marks, name = nbgrader_of(cell), grade_id(cell)
        if marks.get("solution"):
            if any(exercise.name == name for exercise in self.assignment.exercises):
                return Role.EXERCISE
            is_question = any(question.id == name for question in self.assignment.questions)
            is_id = name == ID_NAME and self.assignment.example_id
            return Role.QUESTION if is_question or is_id else Role.OWN_ANSWER
        if not any(marks.get(mark) for mark in ("grade", "locked", "task")):
            return Role.PLAIN
        if cell["cell_type"] != "code":
            return Role.LOCKED_TEXT
        if name in self.assignment.own_tests:
            return Role.OWN_TEST
        return Role.SUPPORT if is_support(cell) else Role.SKIPPED


def once_per_assignment(make: Callable[[Assignment], T]) -> Callable[[Assignment], T]:
    """Remembers by identity, since an assignment cannot be hashed."""
    known: dict[int, tuple[Assignment, T]] = {}

    def recall(assignment: Assignment) -> T:
        # Each is kept alive with its value, so no other can come to have the same id().
        if (entry := known.get(id(assignment))) is None:
            if len(known) >= _KEPT_ASSIGNMENTS:
                known.clear()
            entry = known[id(assignment)] = assignment, make(assignment)
        return entry[1]

    return recall


template_of = once_per_assignment(Template)


def fenced_code(text: str) -> str:
    """The code in Markdown, on the lines where it stands: its fenced blocks, or else all of it."""
    lines = text.split("\n")
    if not any(map(_FENCE.match, lines)):
        return re.sub(r"(?m)^`([^`\n]+)`[ \t]*$", r"\1", text)
    inside = False
    for index, line in enumerate(lines):
        if _FENCE.match(line):
            inside, lines[index] = not inside, ""
        elif not inside:
            lines[index] = ""
    return "\n".join(lines)
