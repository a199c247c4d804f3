"""Which assignment a file belongs to."""

import re
import unicodedata
from dataclasses import dataclass

from qkv.language import tr
from qkv_grader.course import Assignment, Course
from qkv_grader.course.source import QUIZ_ID, SETUP_ID, grade_id
from qkv_grader.errors import UnreadableSubmission
from qkv_grader.submission.cells.document import Document, read_document

_CHECKED = re.compile(r"""(?m)^(?:qkv\.)?check(?:_quiz)?\(["']([\w-]+)["']\)""")
_ASKED = re.compile(r"(?m)^(q_\w+)[ \t]*=[ \t]*(?:None|\[?\d)")
_DEFINED = re.compile(r"(?m)(?:\bdef|\bclass)[^\S\n]+(\w+)|^(\w+)[ \t]*=[ \t]*lambda\b")


class Unrelated(UnreadableSubmission):
    """A sound file that is no attempt at this assignment."""


@dataclass(frozen=True)
class _Signs:
    # What only a handout puts in a file: checks and nbgrader's ids.
    handout: set[str]
    # Quiz answers, but also variables such as `q_len`.
    assigned: set[str]
    defined: set[str]

    @classmethod
    def of(cls, document: Document) -> "_Signs":
        code = "\n".join(c.text for c in document.cells if c.kind != "markdown" or c.grade_id)
        ids = {cell.grade_id for cell in document.cells} - {QUIZ_ID}
        handout = set(_CHECKED.findall(code))
        handout |= {name.removeprefix("test_") for name in ids if name.startswith(("test_", "q_"))}
        defined = {name or other for name, other in _DEFINED.findall(code)}
        return cls(handout, set(_ASKED.findall(code)), defined)

    def count_for(self, assignment: Assignment) -> tuple[int, int]:
        """How many signs of the assignment's handout there are, and how many of its exercises."""
        exercises = {exercise.name for exercise in assignment.exercises}
        return len((self.handout | self.assigned) & _names(assignment)), len(
            self.defined & exercises
        )


def _names(assignment: Assignment) -> set[str]:
    ids = (grade_id(cell).removeprefix("test_") for cell in assignment.notebook["cells"])
    return {assignment.id, *ids}


def identify_assignment(content: bytes, name: str, course: Course) -> str | None:
    """The assignment's id, by the file's content or else by its name or path."""
    candidates = course.assignment_ids
    try:
        signs = _Signs.of(read_document(content, name, course.config.limits))
    except UnreadableSubmission:
        return _by_name(name, candidates)
    present = [one for one in candidates if course.notebook_path("source", one).is_file()]
    scores = {one: sum(signs.count_for(course.assignment(one))) for one in present}
    if best := max(scores.values(), default=0):
        candidates = [one for one in scores if scores[one] == best]
        if len(candidates) == 1:
            return candidates[0]
    return _by_name(name, candidates)


def _by_name(path: str, candidates: list[str]) -> str | None:
    def words(text: str) -> str:
        return "-" + "-".join(re.findall(r"\d+|[^\W\d_]+", text.casefold())) + "-"

    file, *folders = map(words, re.split(r"[/\\]", unicodedata.normalize("NFKC", path))[::-1])
    whole = {one: words(one) for one in candidates}
    topics = {one: words(one.lstrip("0123456789")) for one in candidates}
    for part, names in ((file, whole), *((folder, whole) for folder in folders), (file, topics)):
        found = [one for one in candidates if names[one].strip("-") and names[one] in part]
        longest = [one for one in found if all(names[other] in names[one] for other in found)]
        if found:
            return longest[0] if len(longest) == 1 else None
    return None


def refuse_unrelated(document: Document, assignment: Assignment) -> None:
    signs = _Signs.of(document)
    ours, defined = signs.count_for(assignment)
    # Lessons build on each other, so a helper may well share its name with another's exercise.
    if len(signs.handout - _names(assignment)) > max(ours, 1) and 2 * defined <= len(
        assignment.exercises
    ):
        message = tr("The file belongs to another assignment, not to {assignment}.")
        raise Unrelated(message.format(assignment=assignment.id))
    if not (ours or defined or _has_any_trace(document, assignment)):
        message = tr("The file holds none of the exercises or questions of {assignment}.")
        raise Unrelated(message.format(assignment=assignment.id))


def _has_any_trace(document: Document, assignment: Assignment) -> bool:
    names = [e.name for e in assignment.exercises] + [q.id for q in assignment.questions]
    if not names:
        return True
    ids = {grade_id(cell) for cell in assignment.notebook["cells"]} - {"", SETUP_ID, QUIZ_ID}
    either = "|".join(map(re.escape, names))
    bound = re.compile(
        rf"(?m)^[^\S\n]*(({either})[^\S\n]*[=＝]|(def|class) +({either})\b"
        rf"|(from \S+ )?import\b.*(\*|\b({either})\b))"
    )
    return any(cell.grade_id in ids or bound.search(cell.text) for cell in document.cells)
