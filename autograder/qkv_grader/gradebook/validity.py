"""Whether a stored result still stands. One of version 0.1.0 is given today's form first."""

import math
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from qkv.language import LANGUAGES
from qkv_grader.course import Assignment, Course
from qkv_grader.course.editions import notebook_of_version_0_1
from qkv_grader.course.source import with_notebook
from qkv_grader.gradebook.basis import (
    Basis,
    changed_parts,
    course_basis,
    deciding_code,
    essence,
    paper_basis,
)
from qkv_grader.gradebook.entries import Book
from qkv_grader.gradebook.policy import graded_items
from qkv_grader.gradebook.stored import Stored, notebook_in, read_stored
from qkv_grader.gradebook.structure import source_digest
from qkv_grader.results import Result
from qkv_grader.submission.editions.recognise import (
    likeliest_papers,
    lines_in,
    paper_for,
    paper_of_notebook,
)
from qkv_grader.writing import as_json

# Version 0.1.0 told its own failures by their words alone.
_FAILURES = ("The grader failed", "このファイルの採点に 2 回失敗しました。")


class Validity:
    def __init__(self, course: Course, assignment_id: str, book: Book) -> None:
        self._course, self._book = course, book
        self._source = course.assignment(assignment_id)
        self._bases: dict[str | None, Basis] = {}

    def paper(self, edition: str | None) -> Assignment:
        paper = paper_for(self._source, edition)
        return paper.assignment if paper else self._source

    def basis(self, edition: str | None) -> Basis:
        if edition not in self._bases:
            self._bases[edition] = self._shared | paper_basis(self.paper(edition))
        return self._bases[edition]

    def changes(self, stored: Stored) -> list[str]:
        """The parts of its basis that differ now. With none, it stands."""
        if not stored.basis:
            return ["graders"]
        return changed_parts(stored.basis, self.basis(stored.result.edition))

    def read(self, folder: Path) -> Stored | None:
        stored = read_stored(folder)
        return self.migrated(stored, folder) if stored and not stored.basis else stored

    def migrated(self, stored: Stored, folder: Path) -> Stored:
        """Version 0.1.0 kept one digest, of the source notebook's very bytes and all else.

        It comes back without a basis where that cannot be told.
        """
        result = stored.result
        source, language = self._former_digests.get(stored.graders, (None, ""))
        paper = paper_of_notebook(self._source, notebook_in(folder))
        if source:
            paper = likeliest_papers(self._source, lines_in(source.notebook["cells"]))[0]
            basis = self._shared | paper_basis(source)
        elif self._only_prose_is_seen_to_differ(result, paper.assignment):
            basis = self.basis(paper.edition.id)
        else:
            return stored
        # That version marked strictly, whatever the course does now.
        basis = {part: digest for part, digest in basis.items() if part != "marking"}
        is_fault = result.message.startswith(_FAILURES)
        result = replace(result, edition=paper.edition.id, grader_fault=is_fault)
        return replace(stored, result=result, basis=basis, language=language)

    @cached_property
    def _shared(self) -> Basis:
        return course_basis(self._course, self._source.id)

    @cached_property
    def _former_digests(self) -> dict[str, tuple[Assignment, str]]:
        """For the source as it is and as `qkv init` wrote it, in each language of feedback."""
        source, found = self._source, {}
        versions = [(source.path.read_bytes(), source)]
        if first := notebook_of_version_0_1(source.id, self._course.config.language):
            versions.append((as_json(first), with_notebook(source, first)))
        for content, version in reversed(versions):
            for language in LANGUAGES:
                found[self._course.former_digest(source.id, content, language)] = version, language
        return found

    def _only_prose_is_seen_to_differ(self, result: Result, paper: Assignment) -> bool:
        """The source was saved since, and the gradebook and the result show no other change."""
        book = self._book
        if self._source.lesson.origin or book.source_digest in (None, source_digest(self._source)):
            return False
        code = deciding_code(paper).items()
        # The gradebook has no solutions to compare.
        solved = {exercise.name for exercise in paper.exercises}
        if any(
            essence(book.source_cells.get(name, "")) != essence(text)
            for name, text in code
            if name not in solved
        ):
            return False
        points = {name: worth for name, (_, worth) in graded_items(paper).items()}
        keys = {question.id: question.key for question in paper.questions}
        return result.status == "ungraded" or (
            points.keys() == {item.id for item in result.items}
            and all(math.isclose(item.max_score, points[item.id]) for item in result.items)
            and all(
                (item.status == "passed") == (item.chosen == keys[item.id])
                for item in result.items
                if item.id in keys
            )
        )
