"""A quiz question, as its cells in the source notebook give it."""

import ast
import re
from collections.abc import Mapping
from dataclasses import dataclass

from qkv.checking.quiz_answers import FEWEST_OPTIONS, MOST_OPTIONS, Form, read_answer
from qkv_grader.course.numeric import REMARK, Numeric, read_numeric


class Flaw(ValueError):
    """In a source notebook. The message names the fix."""


@dataclass(frozen=True)
class Question:
    id: str
    points: float
    text: str
    options: list[str]
    key: list[int]
    explanations: list[str]
    # Where numbers are typed. It then has no options or key, and an explanation for each formula.
    numeric: Numeric | None = None

    @property
    def several(self) -> bool:
        return len(self.key) > 1

    @property
    def form(self) -> Form:
        if self.numeric:
            return Form(0, self.numeric.several, self.numeric.is_drawn, self.numeric.tolerance > 0)
        return Form(len(self.options))

    @property
    def drawing(self) -> str:
        """The call that draws each student's own numbers, if any."""
        return self.numeric.drawing if self.numeric else ""

    @property
    def typed_key(self) -> str:
        """As it stands after the `=` in the source."""
        if self.numeric:
            return self.numeric.example
        return str(self.key if self.several else self.key[0])

    @property
    def ask_id(self) -> str:
        return _ask_id(self.id)


def wording_of(asked: str) -> tuple[str, list[str]]:
    """A question's text and its options, as far as they are numbered in order."""
    text, *listed = re.split(r"(?m)^(\d)\. +", asked)
    in_order = listed[::2] == [str(number + 1) for number in range(len(listed) // 2)]
    return text.strip(), [option.strip() for option in listed[1::2]] if in_order else []


def _ask_id(name: str) -> str:
    return f"ask_{name.removeprefix('q_')}"


def read_question(
    name: str, texts: Mapping[str, str], demonstrations: list[str], points: float
) -> Question:
    """`texts` are those of the source's cells, by grade_id."""
    ask_id = _ask_id(name)
    if ask_id not in texts:
        raise Flaw(f"{name} needs its question in a read-only Markdown cell with the id {ask_id}.")
    text, options = wording_of(texts[ask_id])
    answer, *explained = re.split(r"(?m)^# *(\d)[.:] +", texts[name])
    if REMARK.search(texts[name]) and not (options and explained):
        return _numeric_question(name, texts, demonstrations, points)
    count = len(options)
    if not FEWEST_OPTIONS <= count <= MOST_OPTIONS:
        raise Flaw(
            f"{ask_id} needs two to six options, on lines that start with `1. `, `2. ` and so on. "
            f"For a typed number, {name} needs a line `# Key: <why>` instead."
        )
    if explained[::2] != [str(number + 1) for number in range(count)]:
        raise Flaw(
            f"{name} needs an explanation for each of its {count} options, on lines that start "
            f"with `# 1. ` to `# {count}. `."
        )
    try:
        typed = re.findall(rf"(?m)^{re.escape(name)}\s*=\s*(.+)", answer)[0]
        key = read_answer(ast.literal_eval(typed), count)
    except (ValueError, SyntaxError, IndexError):
        key = []
    if not key:
        raise Flaw(
            f"{name} needs a key from 1 to {count}, or a list of them, such as `{name} = 2`."
        )
    return Question(name, points, text, options, key, list(map(comment_prose, explained[1::2])))


def _numeric_question(
    name: str, texts: Mapping[str, str], demonstrations: list[str], points: float
) -> Question:
    try:
        numeric, explained = read_numeric(name, texts[name], demonstrations)
    except ValueError as flaw:
        raise Flaw(str(flaw)) from None
    text = texts[_ask_id(name)].strip()
    return Question(name, points, text, [], [], list(map(comment_prose, explained)), numeric)


def comment_prose(comment: str) -> str:
    first, *rest = comment.splitlines()
    further = [line.strip().lstrip("#") for line in rest if "###" not in line]
    return " ".join(line.strip() for line in (first, *further) if line.strip())
