"""A student's paper: their edition's items and wording, with today's tests, keys and points."""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

from qkv.checking.drawing import ID_NAME
from qkv_grader.course import Assignment, Question
from qkv_grader.course.editions import (
    GUESSED,
    Edition,
    in_order_of,
    is_akin,
    is_worded_alike,
    key_cell,
)
from qkv_grader.course.numeric import drawing_call
from qkv_grader.course.source import (
    QUIZ_ID,
    Cell,
    grade_id,
    is_id_cell,
    nbgrader_of,
    text_of,
    with_notebook,
)
from qkv_grader.submission.cells.template import Role, Slot, template_of


@dataclass(frozen=True, eq=False)
class Paper:
    edition: Edition
    # The source first, as `editions_of` lists them.
    editions: list[Edition]

    @property
    def source(self) -> Assignment:
        return self.editions[0].assignment

    @cached_property
    def assignment(self) -> Assignment:
        if self.edition is self.editions[0]:
            return self.source
        cells = [self._cell(slot) for slot in template_of(self.source).slots if self._keeps(slot)]
        cells += self._for_drawing(cells)
        paper = with_notebook(self.source, self.source.notebook | {"cells": cells})
        points = self._points_per_question()
        return replace(paper, questions=[replace(one, points=points) for one in paper.questions])

    @cached_property
    def lacking(self) -> list[str]:
        """The answers and tasks that were added since, by grade_id."""
        slots = template_of(self.source).slots
        asked = [one.name for one in slots if one.is_asked and not is_id_cell(one.source)]
        return [name for name in asked if name not in self._had]

    @cached_property
    def left_out(self) -> list[str]:
        """What the source gives points for, and this paper does not."""
        kept = _scored(self.assignment)
        return [name for name in _scored(self.source) if name not in kept]

    @cached_property
    def questions(self) -> dict[str, Question]:
        """As the student read them, by id. Each has the last key that its wording had."""
        now = {question.id: question for question in self.source.questions}
        return {
            had.id: self._corrected(had)
            for had in self.edition.assignment.questions
            if had.id in now and (self.edition.is_released or is_akin(had, now[had.id]))
        }

    def keyed_by(self, had: Question) -> Edition:
        """The newest with the same wording."""
        return next(
            edition
            for edition in self.editions
            if any(is_worded_alike(one, had) for one in edition.assignment.questions)
        )

    @cached_property
    def disputed(self) -> list[Question]:
        """Those whose key is not today's, or is not known for sure."""
        return [
            had
            for now in self.source.questions
            if (had := self.questions.get(now.id))
            and (
                _marking(had) != _marking(in_order_of(now, self._in_language_of(now, had).options))
                or GUESSED
                in text_of(template_of(self.keyed_by(had).assignment).by_name[had.id].source)
            )
        ]

    def _in_language_of(self, now: Question, had: Question) -> Question:
        twins = (one for twin in self.edition.twins for one in twin.questions if one.id == had.id)
        return next((one for one in twins if is_akin(one, now)), had)

    def _corrected(self, had: Question) -> Question:
        """A key that changed while its wording did not was a correction, of this wording too."""
        later = reversed(self.editions[: self.editions.index(self.keyed_by(had)) + 1])
        versions = [q for one in later for q in one.assignment.questions if q.id == had.id]
        question = in_order_of(versions[0], had.options)
        for before, after in pairwise(versions):
            earlier = _marking(in_order_of(before, had.options))
            agreed = is_akin(had, before) and earlier == _marking(question)
            if agreed and is_worded_alike(before, after) and _right(before) != _right(after):
                question = replace(in_order_of(after, had.options), text=had.text)
        if question.numeric:
            return replace(question, numeric=replace(question.numeric, drawing=had.drawing))
        return question

    def _for_drawing(self, cells: list[Cell]) -> list[Cell]:
        """The cells that drew this student's numbers, where the source no longer has them."""
        needed = [slot for slot in self._had.values() if self._draws(slot)]
        needed += [self._had[ID_NAME]] if needed else []
        return [slot.source for slot in needed if slot.name not in map(grade_id, cells)]

    def _draws(self, slot: Slot) -> bool:
        """Whether a cell draws numbers for a question that the student had."""
        return slot.role is Role.SKIPPED and any(
            drawing_call(name, slot.text) for name in self.questions
        )

    @cached_property
    def _had(self) -> dict[str, Slot]:
        return template_of(self.edition.assignment).by_name

    @cached_property
    def _excused(self) -> set[str]:
        return set(self.lacking) if self.edition.is_released else set()

    @cached_property
    def _undefined(self) -> set[str]:
        """The variables that only excused answers would set, and what is made from those."""
        defined: set[str] = set()
        undefined: set[str] = set()
        for slot in template_of(self.source).slots:
            is_built_on_one = slot.name not in self._had and slot.reads & undefined
            if slot.name in self._excused or is_built_on_one:
                undefined |= _binds(slot) - defined
            elif slot.role in (Role.SUPPORT, Role.EXERCISE, Role.OWN_ANSWER):
                defined |= _binds(slot)
        return undefined

    def _keeps(self, slot: Slot) -> bool:
        if slot.name == QUIZ_ID and self.source.questions:
            return not self._excused.issuperset(one.id for one in self.source.questions)
        if self._draws(slot):
            return slot.name in self._had and self._draws(self._had[slot.name])
        if slot.name in self._had or not slot.name or not self.edition.is_released:
            return True
        if any(slot.name == f"test_{one.name}" for one in self.source.exercises):
            return slot.name.removeprefix("test_") not in self._excused
        if slot.role not in (Role.OWN_TEST, Role.SUPPORT) or slot.reads & self._undefined:
            return False
        if slot.role is Role.OWN_TEST or not _binds(slot):
            return True
        later = template_of(self.source).slots[slot.position + 1 :]
        return any(one.reads & _binds(slot) and self._keeps(one) for one in later if one.name)

    def _cell(self, slot: Slot) -> Cell:
        had = self._had.get(slot.name)
        if not had:
            return slot.source
        if self._draws(had):
            return had.source
        if question := self.questions.get(slot.name):
            return slot.source | {"source": key_cell(question)}
        if any(slot.name == one.ask_id for one in self.source.questions):
            is_as_had = any(slot.name == one.ask_id for one in self.questions.values())
        elif slot.role is Role.LOCKED_TEXT:
            is_as_had = had.kind == slot.kind and not nbgrader_of(slot.source).get("task")
        else:
            # A test that has grown to cover a new answer would fail for want of it.
            is_as_had = slot.role is Role.OWN_TEST and bool(slot.reads & self._undefined)
            return had.source if is_as_had else slot.source
        return slot.source | {"source": had.source["source"]} if is_as_had else slot.source

    def _points_per_question(self) -> float:
        """While the quiz's total stays as it was, the questions that the student had share it."""
        now, had = self.source.questions, self.edition.assignment.questions
        kept = [question for question in now if question.id not in self._excused]
        if not kept:
            return 0.0
        total = nbgrader_of(template_of(self.source).by_name[QUIZ_ID].source)["points"]
        is_same_total = had and total == nbgrader_of(self._had[QUIZ_ID].source)["points"]
        return float(total) / len(kept) if is_same_total else now[0].points


def _scored(assignment: Assignment) -> list[str]:
    ours = [one.name for one in assignment.exercises] + [one.id for one in assignment.questions]
    return [*ours, *assignment.own_tests, *assignment.manual_cells]


def _binds(slot: Slot) -> set[str]:
    statements = slot.source_statements if slot.kind == "code" else []
    return {name for statement in statements for name in statement.binds}


def _marking(question: Question) -> object:
    return question.numeric.rule if question.numeric else question.key


def _right(question: Question) -> object:
    if question.numeric:
        return question.numeric.rule
    return {question.options[number - 1] for number in question.key}
