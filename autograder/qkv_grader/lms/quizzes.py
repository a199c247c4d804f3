"""Quizzes as any LMS is given them: what counts, in variants, and what none can hold."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal

from qkv.checking.drawing import listed
from qkv.checking.typed_numbers import written
from qkv.language import tr
from qkv_grader.course import Assignment, Course, Question
from qkv_grader.course.numeric import Instance, Numeric
from qkv_grader.errors import UserError
from qkv_grader.gradebook.policy import Policy

VARIANTS = 20

# A question's name, and a sentence on how the LMS will treat it otherwise than qkv does.
Limit = tuple[str, str]

_DRAWS = 10 * VARIANTS
_PICTURE = re.compile(r"!\[[^\n]*\]\(|<img\b")
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


@dataclass(frozen=True)
class Asked:
    question: Question
    # With its assignment, for the instructor.
    name: str
    # Empty for a choice question, and one for numbers that are not drawn.
    variants: list[Instance]

    @property
    def is_pool(self) -> bool:
        return len(self.variants) > 1

    def label(self, index: int) -> str:
        return f"{self.question.id}-{index + 1:02}" if self.is_pool else self.question.id

    def wording(self, variant: Instance) -> str:
        """Markdown, with the numbers that the notebook would show in a cell below it."""
        given = "\n".join(listed(variant.given))
        return f"{self.question.text}\n\n```\n{given}\n```" if given else self.question.text

    def diagnoses(self, variant: Instance) -> str:
        """Markdown, for an LMS that cannot tell which wrong value was typed."""
        line = tr("If you got {value}: {explanation}")
        return "\n".join(
            "- " + line.format(value=written(variant.rounded(wrong)), explanation=explanation)
            for wrong, explanation in zip(
                variant.wrong, self.question.explanations[1:], strict=True
            )
            if variant.which(wrong)
        )


@dataclass(frozen=True)
class Quiz:
    assignment: Assignment
    asked: list[Asked]
    # Those that hold in any LMS.
    limits: list[Limit]


def quizzes_to_export(course: Course, assignment_id: str | None) -> list[Quiz]:
    wanted = [assignment_id] if assignment_id else course.assignment_ids
    quizzes = read_quizzes(course, [one for one in wanted if course.assignment(one).questions])
    if not any(quiz.asked for quiz in quizzes):
        cause = " course.yaml drops every question." if quizzes else ""
        raise UserError(f"There is no quiz in {', '.join(wanted)}.{cause}")
    return quizzes


def read_quizzes(course: Course, assignment_ids: list[str]) -> list[Quiz]:
    quizzes = []
    for assignment in map(course.assignment, assignment_ids):
        quiz, policy = Quiz(assignment, [], []), Policy(course, assignment.id)
        for question in assignment.questions:
            name = f"{assignment.id}/{question.id}"
            quiz.limits.extend((name, text) for text in _limits(question, policy))
            if question.id in policy.dropped:
                continue
            if found := _NOT_XML.search("".join(_texts(question))):
                raise UserError(
                    f"{assignment.path}: {question.id} holds the control character "
                    f"U+{ord(found[0]):04X}, which XML cannot. Take it out."
                )
            variants = _variants(question.numeric, course.config.seed) if question.numeric else []
            quiz.asked.append(Asked(question, name, variants))
        quizzes.append(quiz)
    return quizzes


def how_to_type() -> str:
    return tr("Type plain numbers only, with no arithmetic, commas or units.")


def exact(value: float) -> Decimal:
    """Less the noise of floats, which an LMS would demand where there is no tolerance."""
    return Decimal(written([value], 12))


def marks(points: float) -> str:
    return f"{points:.7g}"


def _limits(question: Question, policy: Policy) -> Iterator[str]:
    if question.id in policy.dropped:
        yield "Left out, since course.yaml drops it."
        return
    if question.id in (*policy.amendments.accepted, *policy.amendments.given):
        yield "Only the source's key earns marks. `accept` and `full_marks` are not exported."
    if any(map(_PICTURE.search, _texts(question))):
        yield "Its picture is not exported. Add it in the LMS."


def _variants(numeric: Numeric, seed: str) -> list[Instance]:
    """The same at each export of a course. Fewer, where the draws have not as many outcomes."""
    found: dict[str, Instance] = {}
    for number in range(_DRAWS if numeric.is_drawn else 1):
        variant = numeric.instance(f"{seed}-{number}")
        found.setdefault(repr(variant.given), variant)
        if len(found) == VARIANTS:
            break
    return list(found.values())


def _texts(question: Question) -> list[str]:
    return [question.text, *question.options, *question.explanations]
