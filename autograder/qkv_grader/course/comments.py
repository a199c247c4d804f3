"""The comments of a code cell, which differ between languages where the code does not."""

import ast
import io
import re
import tokenize
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

from qkv_grader.course.regions import HIDDEN_TESTS, SOLUTION, cut_regions

JAPANESE_COMMENT_WIDTH = 44

_FOR_TOOLS = re.compile(r"#(#|!|%| *(YOUR CODE HERE|noqa|type:|fmt:|ruff:))")
_BRACKETS = re.compile(r"\([^()]*\)|\[[^\[\]]*\]")
_WORD = re.compile(r"\b[A-Za-z]{2,}\b")
_LIKE_CODE = re.compile(r"[\w.]+(\(|\[| = )")
_CLAUSE = re.compile(r".+?(?:[。、]|$)")


@dataclass(frozen=True)
class _Comment:
    # Its lines, from 0, as the bounds of a slice.
    start: int
    end: int
    # The code or the indentation that stands before it.
    lead: str
    text: str

    @property
    def stands_alone(self) -> bool:
        return not self.lead.strip()


def map_comments(code: str, change: Callable[[str], str]) -> str:
    """With `change` applied to each comment in words that students see. Adjacent lines are one."""
    lines = code.split("\n")
    shown = list(enumerate(lines))
    for kind in (SOLUTION, HIDDEN_TESTS):
        shown = cut_regions(shown, kind).kept
    numbers = {number for number, _ in shown}
    prose = (one for one in _comments(code) if one.start in numbers and _is_prose(one.text))
    changes = [(one, change(_words(one.text))) for one in _joined(prose)]
    for one, words in reversed(changes):
        if words != _words(one.text):
            words = " ".join(words.split())
            parts = _wrapped(words) if one.stands_alone else [words]
            lines[one.start : one.end] = [f"{one.lead}# {part}" for part in parts]
    return "\n".join(lines)


def wordless(code: str) -> str:
    """The same in every language: each comment keeps its place and loses its words."""
    lines = code.strip().split("\n")
    for one in reversed(_joined(_comments(code.strip()))):
        lines[one.start : one.end] = [f"{one.lead}#"]
    # A cell of comments alone has nothing else to be told by.
    return "\n".join(lines) if any(line.strip("# ") for line in lines) else code.strip()


def comments_in(code: str) -> list[str]:
    """The words of each comment. Adjacent lines are one."""
    return [_words(one.text) for one in _joined(_comments(code))]


def _comments(code: str) -> Iterator[_Comment]:
    """As far as the cell reads as Python."""
    lines = code.split("\n")
    try:
        for token in tokenize.generate_tokens(io.StringIO(code).readline):
            if token.type == tokenize.COMMENT:
                row, column = token.start
                yield _Comment(row - 1, row, lines[row - 1][:column], token.string)
    except (tokenize.TokenError, SyntaxError, ValueError):
        return


def _joined(comments: Iterator[_Comment]) -> list[_Comment]:
    found: list[_Comment] = []
    for one in comments:
        if found and one.stands_alone and (found[-1].end, found[-1].lead) == (one.start, one.lead):
            found[-1] = replace(found[-1], end=one.end, text=f"{found[-1].text} {_words(one.text)}")
        else:
            found.append(one)
    return found


def _words(comment: str) -> str:
    return comment.removeprefix("#").strip()


def _is_prose(comment: str) -> bool:
    """False for a marker, a shape such as `(..., n, d)`, and code that is switched off."""
    words = _words(comment)
    has_words = bool(_WORD.search(_BRACKETS.sub("", words)))
    return has_words and not _FOR_TOOLS.match(comment) and not _is_code(words)


def _is_code(text: str) -> bool:
    try:
        return bool(_LIKE_CODE.match(text) and ast.parse(text))
    except SyntaxError:
        return False


def _wrapped(words: str) -> list[str]:
    """Japanese has no spaces, so its lines end where a clause does."""
    lines: list[str] = []
    for clause in _CLAUSE.findall(words):
        if lines and len(lines[-1] + clause) <= JAPANESE_COMMENT_WIDTH:
            lines[-1] += clause
        else:
            lines.append(clause.lstrip())
    return lines
