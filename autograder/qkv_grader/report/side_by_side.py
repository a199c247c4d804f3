"""The report's part on similar work: which code stands beside which, within a page's room."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from qkv_grader.course import Course
from qkv_grader.gradebook.records import Record
from qkv_grader.similar import Finding, compare_class
from qkv_grader.similar.wording import CAUTION, TITLES, remarks, what_matches

# Characters of code: for one answer, and for all of an assignment.
MOST_IN_A_PANE, MOST_IN_ALL = 3000, 100_000
# Of a group, the first is shown beside this many of the others.
MOST_PARTNERS = 3


@dataclass(frozen=True)
class Pane:
    # None for the stock solution.
    students: list[str] | None
    code: str


@dataclass(frozen=True)
class Pair:
    item: str
    panes: tuple[Pane, Pane]

    @property
    def size(self) -> int:
        return sum(len(pane.code) for pane in self.panes)


@dataclass(frozen=True)
class Entry:
    title: str
    text: str
    students: list[str]
    pairs: list[Pair]
    # Whether some of its code is not shown.
    is_cut: bool


@dataclass(frozen=True)
class SimilarWork:
    entries: list[Entry]
    remarks: list[str]
    caution: str = CAUTION


def similar_work(course: Course, assignment_id: str, records: Sequence[Record]) -> SimilarWork:
    comparison = compare_class(course, assignment_id, records)
    wanted = [list(_pairs(finding)) for finding in comparison.findings]
    entries = []
    for finding, pairs, shown in zip(comparison.findings, wanted, _fitting(wanted), strict=True):
        is_cut = len(shown) < len(pairs) or bool(pairs and finding.papers[1 + MOST_PARTNERS :])
        title, text = TITLES[finding.kind], what_matches(finding)
        entries.append(Entry(title, text, finding.students, shown, is_cut))
    return SimilarWork(entries, list(remarks(comparison)))


def _pairs(finding: Finding) -> Iterator[Pair]:
    first, *others = finding.papers
    for name, solution in finding.solutions.items():
        own = _pane(first.students, first.answers[name].text)
        yield Pair(name, (own, _pane(None, solution.text)))
    for other in others[:MOST_PARTNERS] if finding.kind == "shared-answer" else ():
        for name in finding.items:
            left, right = (_pane(one.students, one.answers[name].text) for one in (first, other))
            yield Pair(name, (left, right))


def _pane(students: list[str] | None, code: str) -> Pane:
    code = code.rstrip()
    return Pane(students, code[:MOST_IN_A_PANE] + "\n…" * (len(code) > MOST_IN_A_PANE))


def _fitting(wanted: list[list[Pair]]) -> list[list[Pair]]:
    """Each finding gets its first pair before any gets its second."""
    shown: list[list[Pair]] = [[] for _ in wanted]
    room = MOST_IN_ALL
    for turn in range(max(map(len, wanted), default=0)):
        for pairs, taken in zip(wanted, shown, strict=True):
            if turn < len(pairs):
                if (room := room - pairs[turn].size) < 0:
                    return shown
                taken.append(pairs[turn])
    return shown
