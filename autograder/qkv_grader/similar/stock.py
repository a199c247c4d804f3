"""What a lesson gives every student, and the solutions that it should not have given."""

import ast
import re
import unicodedata
from collections import defaultdict
from dataclasses import dataclass

from qkv.language import LANGUAGES
from qkv_grader.course import Assignment
from qkv_grader.course.comments import comments_in
from qkv_grader.course.editions import editions_of
from qkv_grader.course.source import grade_id
from qkv_grader.course.translation import translate_assignment
from qkv_grader.similar.forms import Form, Step, definitions_in, operation_of, steps_in
from qkv_grader.similar.papers import answers_in
from qkv_grader.submission.cells.release import released_text

# In bytes of its letters: about ten words of English, or seventeen characters of Japanese.
SHORTEST_SENTENCE = 50
# An answer is long from this `Form.size`. A stock softmax has 11, and a layer norm 19.
LONG = 24
# Where the solution itself takes this many statements, there are many ways to write a shorter one.
MANY_STATEMENTS, LONG_AMONG_MANY = 4, 12

_CODE_IN_TEXT = re.compile(r"(?s)```\w*\n(.*?)```|`([^`\n]+)`")
_SENTENCE_END = re.compile(r"\.(?:\s|$)|。|^Why:")
_MARKER = re.compile(r"(?m)^.*(BEGIN|END) SOLUTION.*\n?")
_WORKING = (ast.Assign, ast.AugAssign, ast.Return, ast.If, ast.For, ast.While)


@dataclass(frozen=True)
class Solution:
    text: str
    form: Form | None
    sentences: frozenset[str]


class Stock:
    """Over all editions, the package's included, and in each language."""

    def __init__(self, source: Assignment) -> None:
        editions = [edition.assignment for edition in editions_of(source)]
        editions += [translate_assignment(one, code) for one in editions for code in LANGUAGES]
        cells = [cell for edition in editions for cell in edition.notebook["cells"]]
        shown = {(cell["cell_type"], released_text(cell)) for cell in cells}
        self._shown = letters(" ".join(text for _, text in shown))
        self.solutions = self._solutions(editions)
        self.example_ids = {one.example_id for one in editions if one.example_id}
        # What the lesson's text, its hints and its stubs spell out.
        self._given: set[Step] = set()
        stubs = {released_text(one) for one in cells if grade_id(one) in self.solutions}
        prose = (text for kind, text in shown if kind == "markdown")
        quoted = {"".join(found) for text in prose for found in _CODE_IN_TEXT.findall(text)}
        for code in stubs | quoted:
            self._given |= steps_in(code, definitions_in(source.setup))
        solutions = [(name, one) for name, listed in self.solutions.items() for one in listed]
        self._open = {name for name, one in solutions if _has_many_statements(one.text)}
        forms = (one.form for _, one in solutions if one.form)
        self._operations = set(map(operation_of, self._given.union(*(one.steps for one in forms))))
        self._operations |= {word for code in quoted for word in re.findall(r"\w+", code)}

    def is_long(self, exercise: str, form: Form) -> bool:
        return form.size >= (LONG_AMONG_MANY if exercise in self._open else LONG)

    def chosen_steps(self, form: Form) -> list[Step]:
        """Without what the lesson spells out, and the calls of its other exercises."""
        steps = sorted(form.steps - self._given)
        return [step for step in steps if operation_of(step) not in self.solutions]

    def uses(self, step: Step) -> bool:
        """Whether a solution has its operation, or the lesson's text names it."""
        return operation_of(step) in self._operations

    def with_form(self, exercise: str, form: Form | None) -> Solution | None:
        return next((one for one in self.solutions[exercise] if form and one.form == form), None)

    def quoted_in(self, exercise: str, text: str) -> Solution | None:
        """The solution from whose comments `text` has a sentence, however it is wrapped."""
        typed, solutions = letters(text), self.solutions[exercise]
        quoted = max(solutions, key=lambda one: sum(part in typed for part in one.sentences))
        return quoted if any(part in typed for part in quoted.sentences) else None

    def own_sentences(self, code: str, shortest: int) -> frozenset[str]:
        """Of its comments, as `letters` gives them, but for those that the lesson shows."""
        parts = (letters(part) for one in comments_in(code) for part in _SENTENCE_END.split(one))
        long = (part for part in parts if len(part.encode()) >= shortest)
        return frozenset(part for part in long if part not in self._shown)

    def _solutions(self, editions: list[Assignment]) -> dict[str, list[Solution]]:
        found: dict[str, dict[str, Solution]] = defaultdict(dict)
        for edition in editions:
            for name, answer in answers_in(edition.notebook["cells"], edition, {}).items():
                text = _MARKER.sub("", answer.text)
                sentences = self.own_sentences(text, SHORTEST_SENTENCE)
                found[name].setdefault(text, Solution(text, answer.form, sentences))
        return {name: list(by_text.values()) for name, by_text in found.items()}


def letters(text: str) -> str:
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", text).casefold())


def _has_many_statements(solution: str) -> bool:
    nodes = (node for one in definitions_in(solution).values() for node in ast.walk(one))
    return sum(isinstance(node, _WORKING) for node in nodes) >= MANY_STATEMENTS
