"""A submission after decoding and repair: what the engine grades."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from qkv_grader.course import Assignment


@dataclass(frozen=True)
class CodeCell:
    """Code to run. Its lines keep the numbers that the student sees."""

    source: str
    # Where it stands in `Submission.notebook`, if anywhere.
    index: int | None = None
    # The grade_id of an instructor's own auto-graded cell. Its source is the instructor's.
    own_test: str | None = None
    # The exercises whose own cell this is, or whose check comes next.
    settles: tuple[str, ...] = ()


@dataclass(frozen=True)
class Submission:
    # In running order, from the set-up on. Each parses as Python, except perhaps own tests.
    cells: list[CodeCell]
    # For each exercise whose definition was lost to a syntax error, the message to show.
    syntax_errors: dict[str, str] = field(default_factory=dict)
    # For each answered question, the literal typed, or its text where it is no literal.
    answers: dict[str, Any] = field(default_factory=dict)
    repairs: list[str] = field(default_factory=list)
    # A valid nbformat 4.5 notebook, free of code outputs, that has each of the source's nbgrader
    # cells exactly once, filled with the student's work. Hidden regions are left out.
    notebook: dict[str, Any] = field(default_factory=dict)
    # What the student wrote for each answer cell that they attempted, by grade_id.
    attempts: dict[str, str] = field(default_factory=dict)
    # What is graded of the edition that the student had, and that edition's id.
    assignment: Assignment | None = None
    edition: str | None = None


@dataclass(frozen=True)
class Found:
    """The file to grade. The path of a zip's member runs through the zip, so use `content`."""

    path: Path
    content: bytes
    repairs: list[str] = field(default_factory=list)
    # The data files and modules that came with it, by their path from its folder.
    files: dict[str, bytes] = field(default_factory=dict)
