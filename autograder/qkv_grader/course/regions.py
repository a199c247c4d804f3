"""The secret regions of a source cell: where they lie, and what is wrong with their markers."""

import difflib
import functools
import re
import unicodedata
from dataclasses import dataclass
from enum import Enum, auto

# A line with its number in the source cell, from 1.
Line = tuple[int, str]

_OPENING = ("BEGIN", "START", "OPEN")
_CLOSING = ("END", "STOP", "FINISH", "CLOSE")


@dataclass(frozen=True)
class Kind:
    begin: str
    end: str
    # The nbgrader mark of the cells that may hold it, or None for any cell.
    mark: str | None
    # What people call it, without spaces.
    names: tuple[str, ...]


SOLUTION = Kind("BEGIN SOLUTION", "END SOLUTION", "solution", ("SOLUTION",))
HIDDEN_TESTS = Kind(
    "BEGIN HIDDEN TESTS", "END HIDDEN TESTS", "grade", ("HIDDENTESTS", "HIDDEN", "SECRETTESTS")
)
MARK_SCHEME = Kind(
    "BEGIN MARK SCHEME", "END MARK SCHEME", "task", ("MARKSCHEME", "GRADINGSCHEME", "RUBRIC")
)


class Problem(Enum):
    MISSPELT = auto()
    NOT_OPENED = auto()
    NOT_CLOSED = auto()
    NESTED = auto()
    WRONG_CELL = auto()


@dataclass(frozen=True)
class Flaw:
    problem: Problem
    kind: Kind
    line: Line


@dataclass(frozen=True)
class Cut:
    kept: list[Line]
    first_marker: Line | None
    flaws: list[Flaw]


def cut_regions(lines: list[Line], kind: Kind, stub: str | None = None) -> Cut:
    """Replaces each region by `stub`. Around a flawed marker it cuts too much, not too little."""
    kept: list[Line] = []
    flaws: list[Flaw] = []
    first: Line | None = None
    opened: Line | None = None
    settled = 0
    for line in lines:
        number, text = line
        if kind.begin in text or kind.end in text:
            opens = kind.begin in text
        elif (meant := _meant_to_open(text, kind)) is not None:
            opens = meant
            flaws.append(Flaw(Problem.MISSPELT, kind, line))
        else:
            in_doubt = any(flaw.problem is Problem.NOT_OPENED for flaw in flaws)
            kept += [] if opened or in_doubt else [line]
            continue
        if opens and opened:
            flaws.append(Flaw(Problem.NESTED, kind, line))
            continue
        if not opens and not opened:
            flaws.append(Flaw(Problem.NOT_OPENED, kind, line))
            del kept[settled:]
        if stub is not None and (opens or not first):
            indent = text[: len(text) - len(text.lstrip())] if opens else ""
            kept += [(number, indent + part) for part in stub.split("\n")]
        first, opened, settled = first or line, line if opens else None, len(kept)
    if opened:
        flaws.append(Flaw(Problem.NOT_CLOSED, kind, opened))
    return Cut(kept, first, flaws)


def lone_label(lines: list[Line], kind: Kind) -> Line | None:
    """A line such as `### HIDDEN TESTS`, which neither begins nor ends anything."""
    labels = (line for line in lines if line[1].isupper())
    return next((line for line in labels if _like("".join(_words(line[1])), kind.names[:1])), None)


@functools.lru_cache(maxsize=4096)
def _meant_to_open(text: str, kind: Kind) -> bool | None:
    """For a misspelt marker, whether it opens or closes. None for any other line."""
    words = _words(text)
    if not 0 < len(words) <= 4:
        return None
    # In ordinary writing, "send" or "and" is no slip for "end".
    whole, near = "".join(words), 0.65 if words[0] in text else 0.9
    for opens, verbs in ((True, _OPENING), (False, _CLOSING)):
        readings = [(words[0], "".join(words[1:])), (words[-1], "".join(words[:-1]))]
        readings += [(verb, whole.removeprefix(verb)) for verb in verbs if whole.startswith(verb)]
        if any(_like(verb, verbs, near) and _like(name, kind.names) for verb, name in readings):
            return opens
    return None


def _words(text: str) -> list[str]:
    """Of a line that is set like a marker: behind a comment sign or a rule, or in capitals."""
    text = unicodedata.normalize("NFKC", text).strip()
    if not (text.isupper() and "=" not in text or re.match(r"[#%/<=]|[-*]{2}", text)):
        return []
    # After words in capitals, a remark may follow.
    capitals = re.match(r"[\W_]*[A-Z]{3,}(?:[\s_-]+[A-Z]{2,}\b)+", text)
    return re.findall(r"[^\W\d_]+", (capitals[0] if capitals else text).upper())


def _like(word: str, known: tuple[str, ...], cutoff: float = 0.85) -> bool:
    return bool(difflib.get_close_matches(word, known, 1, cutoff))
