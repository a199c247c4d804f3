"""Which edition a file is, by what it has. No metadata is needed."""

import json
import re
from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from qkv_grader.course import Assignment
from qkv_grader.course.digests import file_digest
from qkv_grader.course.editions import edition_id, editions_of
from qkv_grader.course.source import Cell, grade_id, nbgrader_of, text_of
from qkv_grader.submission.cells.template import once_per_assignment, template_of
from qkv_grader.submission.editions.paper import Paper

STAMP = re.compile(r"\n{0,2}<!-- edition [0-9a-f]{16} -->")

_CONTEXT_LINES = 8
_OPTION = re.compile(r"\d\. ")
_SHORTEST_PROSE = 12
_NAMED = re.compile(r"(?:def|class) +(?P<defined>\w+)|(?P<assigned>\w+) *[=:]")


@once_per_assignment
def papers_of(source: Assignment) -> list[Paper]:
    editions = editions_of(source)
    return [Paper(edition, editions) for edition in editions]


@once_per_assignment
def _current_id(source: Assignment) -> str:
    return edition_id(source)


def paper_for(source: Assignment, edition: str | None) -> Paper | None:
    """None for the source as it is, and for an edition that the course does not know."""
    if edition in (None, _current_id(source)):
        return None
    return next((paper for paper in papers_of(source) if paper.edition.id == edition), None)


def last_released(source: Assignment) -> str:
    editions = [paper.edition for paper in papers_of(source)]
    return next((edition for edition in editions if edition.file), editions[0]).id


def likeliest_papers(source: Assignment, lines: set[str]) -> list[Paper]:
    """Those that fit the work equally well, newest first. `lines` is from `lines_of`."""
    papers = papers_of(source)
    if len(papers) == 1:
        return papers
    every = (_signs(paper.edition.assignment) for paper in papers)
    # As against a script with the answers alone.
    is_copy = any(2 * len(signs.prose & lines) >= signs.least_prose > 0 for signs in every)
    first = next((one.assignment for one in papers[0].editions if one.is_first), None)

    def lacks_its_stamp(paper: Paper, signs: _Signs) -> bool:
        """Whether a whole copy would have one. It matters only where the items differ."""
        if not first or not paper.edition.is_released or signs.labels == _signs(first).labels:
            return False
        asks_otherwise = paper.lacking or signs.labels - _signs(first).labels
        return bool(is_copy and asks_otherwise) and _stamp_of(paper.edition.assignment) not in lines

    def fit(paper: Paper) -> tuple[int, ...]:
        """The surest evidence first. A student may write any one line of code by chance."""
        signs, own = _signs(paper.edition.assignment), _stamp_of(paper.edition.assignment)
        return (
            len(signs.prose & lines) + (own in lines),
            len(signs.labels & lines) + sum(test <= lines for test in signs.tests),
            not lacks_its_stamp(paper, signs),
            0 if is_copy else len(signs.asked & lines) - len(signs.asked - lines),
            # Answers that a script leaves out are no sign of a lesson that was never handed out.
            is_copy or paper.edition.is_released,
            -len(signs.labels - lines),
            len(signs.code & lines) - len(signs.code - lines),
            paper.edition.is_released,
        )

    fits = list(map(fit, papers))
    return [paper for paper, one in zip(papers, fits, strict=True) if one == max(fits)]


def lines_in(cells: list[Cell]) -> set[str]:
    return lines_of(map(text_of, cells), map(grade_id, cells))


def paper_of_notebook(source: Assignment, path: Path) -> Paper:
    """For a file that Jupyter or we saved. The source's own, if it cannot be read."""
    try:
        lines = lines_in(json.loads(path.read_bytes())["cells"])
    except (OSError, ValueError, LookupError, TypeError, AttributeError):
        return papers_of(source)[0]
    return likeliest_papers(source, lines)[0]


def lines_of(texts: Iterable[str], ids: Iterable[str] = ()) -> set[str]:
    """Alike in a notebook and in a script that quotes it. Each cell's id and definition is one."""
    found = set(map(_label, ids))
    for text in texts:
        above: deque[str] = deque(maxlen=_CONTEXT_LINES)
        for line in filter(None, (line.strip('#" \t') for line in text.split("\n"))):
            # The comment after a line of code may be in another language.
            found.update((line, line.partition("  # ")[0]))
            if named := _NAMED.match(line):
                name = named["defined"] or named["assigned"]
                found.add(_label(name) if name.startswith("q_") else _definition(name))
            if _OPTION.match(line):
                # Two questions may have the same options, so each also counts with its question.
                found.update(f"{earlier}\n{line}" for earlier in above)
            else:
                above.append(line)
    return found


def stamp(source: Assignment, notebook: Any) -> None:
    """Marks a release that follows another, so that taking out what is new leaves a trace."""
    own = _stamp_of(source)
    earlier = [edition.assignment for edition in editions_of(source) if edition.file]
    if all(_stamp_of(edition) == own for edition in earlier):
        return
    prose = (c for c in notebook["cells"] if c["cell_type"] == "markdown" and not grade_id(c))
    if cell := next(prose, None):
        cell["source"] = f"{text_of(cell).rstrip()}\n\n{own}"


@once_per_assignment
def _stamp_of(edition: Assignment) -> str:
    """Only what students see goes into it, so that a new key or test needs no new release."""
    shown = [
        (slot.name, slot.text.split())
        for slot in template_of(edition).slots
        if not slot.is_withdrawn
    ]
    return f"<!-- edition {file_digest(repr([one for one in shown if any(one)]).encode())} -->"


def _definition(name: str) -> str:
    return f"\0def {name}"


def _label(name: str) -> str:
    return f"\0{name}"


@dataclass(frozen=True)
class _Signs:
    """An edition's, as `lines_of` gives them."""

    # In every language, and how many lines that is in one.
    prose: set[str]
    least_prose: int
    # The ids of its answers and tasks.
    labels: set[str]
    tests: list[set[str]]
    # The definitions that a student is to write.
    asked: set[str]
    code: set[str]


@once_per_assignment
def _signs(edition: Assignment) -> _Signs:
    def telling(texts: Iterable[str]) -> set[str]:
        return {
            line for line in lines_of(texts) if len(line) >= _SHORTEST_PROSE and line[0] != "\0"
        }

    template = template_of(edition)
    slots = [slot for slot in template.slots if not slot.is_withdrawn]
    prose = telling(slot.text for slot in slots if slot.kind != "code" and not slot.is_answer)
    locked = [slot for slot in slots if slot.kind == "code" and slot.is_locked]
    tests = (lines_of([slot.text]) for slot in locked if nbgrader_of(slot.source).get("grade"))
    return _Signs(
        prose=prose | telling(template.translations),
        least_prose=len(prose),
        labels={_label(slot.name) for slot in slots if slot.is_asked},
        tests=list(filter(None, tests)),
        asked=set(map(_definition, template.wanted)),
        code={line for line in lines_of(slot.text for slot in locked) if line[0] != "\0"},
    )
