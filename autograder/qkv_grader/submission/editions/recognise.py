"""Which edition a file is, by the lines that it has. No metadata is needed, and none believed."""

import json
import re
from collections import deque
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from qkv_grader.course import Assignment
from qkv_grader.course.digests import file_digest
from qkv_grader.course.editions import edition_id, editions_of
from qkv_grader.course.source import grade_id, text_of
from qkv_grader.submission.cells.template import once_per_assignment, template_of
from qkv_grader.submission.editions.paper import Paper

STAMP = re.compile(r"\n{0,2}<!-- edition [0-9a-f]{16} -->")

_CONTEXT_LINES = 8
_OPTION = re.compile(r"\d\. ")
_NAMED = re.compile(r"(?:(?:def|class) +)?(\w+) *[=(:]")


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

    def fit(paper: Paper) -> tuple[int, int, bool]:
        edition = paper.edition.assignment
        names = {slot.name for slot in template_of(edition).slots if slot.is_answer}
        return len(_signs(edition) & lines), -len(names - lines), paper.edition.is_released

    papers = papers_of(source)
    fits = list(map(fit, papers)) if len(papers) > 1 else [(0, 0, True)]
    return [paper for paper, one in zip(papers, fits, strict=True) if one == max(fits)]


def paper_of_notebook(source: Assignment, path: Path) -> Paper:
    """For a file that Jupyter or we saved. The source's own, if it cannot be read."""
    try:
        lines = lines_of(map(text_of, json.loads(path.read_bytes())["cells"]))
    except (OSError, ValueError, LookupError, TypeError, AttributeError):
        return papers_of(source)[0]
    return likeliest_papers(source, lines)[0]


def lines_of(texts: Iterable[str]) -> set[str]:
    """Alike in a notebook and in a script that quotes it. Each name that is set counts as one."""
    found = set()
    for text in texts:
        above: deque[str] = deque(maxlen=_CONTEXT_LINES)
        for line in filter(None, (line.strip('#" \t') for line in text.split("\n"))):
            found.add(line)
            if named := _NAMED.match(line):
                found.add(named[1])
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


@once_per_assignment
def _signs(edition: Assignment) -> set[str]:
    template = template_of(edition)
    texts = [*(slot.text for slot in template.slots), *template.translations, _stamp_of(edition)]
    return lines_of(texts) | {slot.name for slot in template.slots if slot.is_answer}
