"""Freezing public examples for the visible checks."""

import ast
import json
import zipfile
from collections.abc import Sequence
from typing import Any

from qkv.checking.drawing import listed
from qkv.checking.examples import EXAMPLES_FOLDER, Example, FrozenExercise, read_exercise
from qkv.checking.quiz_answers import Form
from qkv.checking.typed_numbers import read_numbers
from qkv.diagnosis.compare import difference
from qkv.diagnosis.matching import Suspect
from qkv.language import KIT_FILE
from qkv.mistakes import Mistake
from qkv.running.driver_code import sources_of
from qkv_grader.course import Assignment, Course
from qkv_grader.course.folder import stock_course
from qkv_grader.course.numeric import Numeric
from qkv_grader.errors import UserError

EXAMPLES_VERSION = 2

Frozen = dict[str, Any]


def freeze(course: Course, ids: Sequence[str]) -> dict[str, Frozen]:
    from qkv_grader.engine.marking import Marker
    from qkv_grader.engine.plugin import Session, with_graders

    def one(session: Session, assignment_id: str) -> Frozen:
        marker = Marker(session, assignment_id)
        assignment = marker.assignment
        exercises = {e.name: marker.freeze(e.name) for e in assignment.exercises}
        cases = [example.case for one in exercises.values() for example in one.examples]
        return {
            "generated": "By `qkv build`. Do not edit.",
            "version": EXAMPLES_VERSION,
            "assignment": assignment_id,
            **_quiz_of(assignment),
            "drivers": sources_of(name for case in cases for name in (case.driver, case.view)),
            "exercises": {name: exercise.to_json() for name, exercise in exercises.items()},
        }

    return with_graders(course, ids, lambda session: {name: one(session, name) for name in ids})


def examples_for(course: Course, assignment_id: str) -> Frozen:
    """The stock data where the assignment is unedited, which saves loading torch."""
    stock, lesson = stock_course(), course.lesson(assignment_id)
    original = origin.lesson if (origin := lesson.origin) else assignment_id
    if not course.is_stock and original in stock.assignment_ids:
        ours, theirs = course.assignment(assignment_id), stock.assignment(original)
        same_code = _code(ours.reference_code()) == _code(theirs.reference_code())
        # The solutions may read such a file, and the stock lessons have none.
        same_code = same_code and not ours.supporting.at_grading
        if lesson.code == theirs.lesson.code and same_code and (frozen := stored(stock, original)):
            return {**frozen, "assignment": assignment_id, **_quiz_of(ours)}
    return freeze(course, [assignment_id])[assignment_id]


def _quiz_of(assignment: Assignment) -> Frozen:
    for question in assignment.questions:
        if question.numeric:
            _require_own_key(assignment, question.numeric)
    forms = {question.id: question.form for question in assignment.questions}
    unusual = {name: vars(form) for name, form in forms.items() if form != Form()}
    return {"questions": list(forms), "forms": unusual}


def _require_own_key(assignment: Assignment, numeric: Numeric) -> None:
    """An author who corrects only the number, or only the formula, must hear of it."""
    instance = numeric.instance(assignment.example_id)
    if instance.which(read_numbers(numeric.example, numeric.several)) != 0:
        raise UserError(
            f"{assignment.path}: {numeric.question_id} is {numeric.example}, but its formula gives "
            f"{instance.key_text} for {', '.join(listed(instance.given))}. Correct one of them."
        )


def stored(course: Course, assignment_id: str) -> Frozen | None:
    """What the last build left for students."""
    if course.is_stock:
        return course.lesson(assignment_id).examples()
    try:
        with zipfile.ZipFile(course.root / "release" / assignment_id / KIT_FILE) as kit:
            return json.loads(kit.read(f"{EXAMPLES_FOLDER}{assignment_id}.json"))
    except (OSError, ValueError, KeyError, zipfile.BadZipFile):
        return None


def to_text(frozen: Frozen) -> str:
    return json.dumps(frozen, separators=(",", ":")) + "\n"


def equivalent(old: Frozen | None, new: Frozen) -> bool:
    """Equal but for rounding and libraries' error texts, which differ between machines."""
    if not old or _outline(old) != _outline(new):
        return False
    # Version 1 has no steps, and has the texts and the drivers' names of its day.
    is_recent = old["version"] > 1
    return all(
        _same_exercise(read_exercise(old, name), read_exercise(new, name), is_recent)
        for name in new["exercises"]
    )


def _outline(frozen: Frozen) -> list[Any]:
    questions = [frozen["questions"], frozen.get("forms", {})]
    return [frozen["assignment"], questions, list(frozen["exercises"])]


def _same_exercise(old: FrozenExercise, new: FrozenExercise, is_recent: bool) -> bool:
    def named(mistake: Mistake) -> Mistake | str:
        return mistake if is_recent else mistake.id

    def words(exercise: FrozenExercise) -> list[Any]:
        rules = [example.rule for example in exercise.examples]
        causes = {rule: named(mistake) for rule, mistake in exercise.causes.items()}
        return [exercise.parameters, exercise.shortcuts, causes, rules]

    def substance(example: Example) -> list[Any]:
        left_out = {} if is_recent else {"driver": None, "view": None}
        steps = [vars(step) for step in example.steps] if is_recent else []
        return [vars(example.case) | left_out, example.expected.value, steps]

    def alike(one: Suspect, other: Suspect) -> bool:
        outcomes = zip(one[1], other[1], new.examples, strict=True)
        return named(one[0]) == named(other[0]) and not any(
            difference(was.value, now.value, example.case) for was, now, example in outcomes
        )

    def covers(some: list[Suspect], others: list[Suspect]) -> bool:
        return all(any(alike(one, other) for other in others) for one in some)

    if words(old) != words(new) or any(
        difference(substance(before), substance(after), after.case)
        for before, after in zip(old.examples, new.examples, strict=True)
    ):
        return False
    return covers(old.suspects, new.suspects) and covers(new.suspects, old.suspects)


def _code(source: str) -> str:
    # Without comments, which a translation changes.
    return ast.dump(ast.parse(source))
