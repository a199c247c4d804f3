"""One assignment's findings, of each kind."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from qkv_grader.course import Assignment, Course
from qkv_grader.gradebook.records import Record, class_records
from qkv_grader.similar.chance import Census, bits_of_choice
from qkv_grader.similar.papers import Paper, Pile, read_pile
from qkv_grader.similar.shared import Sharing
from qkv_grader.similar.stock import Solution, Stock

Kind = Literal["stock-solution", "shared-answer", "shared-id"]

# The bits that a student's matches with the stock solution need together.
STOCK_BITS = 18.0


@dataclass(frozen=True)
class Finding:
    assignment: str
    kind: Kind
    papers: list[Paper]
    # Exercises, and for a typed id the questions whose numbers were drawn from it.
    items: list[str]
    # By exercise, the stock solution that the answer matches.
    solutions: dict[str, Solution] = field(default_factory=dict)
    # The exercises whose answers have that solution's comments.
    quoted: list[str] = field(default_factory=list)
    typed_id: str = ""
    # How many exercises have the same code, short answers included.
    matching: int = 0

    @property
    def students(self) -> list[str]:
        return sorted(student for paper in self.papers for student in paper.students)

    def to_json(self) -> dict[str, Any]:
        return {key: getattr(self, key) for key in ("assignment", "kind", "students", "items")}


@dataclass(frozen=True)
class Comparison:
    assignment: str
    pile: Pile
    findings: list[Finding]
    # By exercise, how many share an unusual answer that too many have for it to be listed.
    widespread: dict[str, int]


def compare_class(
    course: Course, assignment_id: str, records: Sequence[Record] | None = None
) -> Comparison:
    assignment = course.assignment(assignment_id)
    records = class_records(course, assignment.id) if records is None else records
    return compare_pile(assignment, read_pile(course, assignment, records))


def compare_pile(assignment: Assignment, pile: Pile) -> Comparison:
    stock = Stock(assignment)
    census = Census(pile.papers, stock)
    sharing = Sharing(pile.papers, stock, census)
    groups = sharing.groups()
    findings = [
        *(
            Finding(assignment.id, "shared-answer", one.papers, one.items, matching=one.matching)
            for one in groups
        ),
        *_shared_ids(assignment, pile.papers, stock),
        *_like_the_stock(assignment, pile.papers, stock, census),
    ]
    return Comparison(assignment.id, pile, findings, sharing.widespread(groups))


def _shared_ids(assignment: Assignment, papers: list[Paper], stock: Stock) -> Iterator[Finding]:
    by_id = defaultdict(list)
    for paper in papers:
        for typed in sorted(set(paper.typed_ids.values()) - stock.example_ids):
            by_id[typed].append(paper)
    for typed, holders in by_id.items():
        if len(holders) > 1:
            items = list(dict.fromkeys(name for paper in holders for name in paper.typed_ids))
            yield Finding(assignment.id, "shared-id", holders, items, typed_id=typed)


def _like_the_stock(
    assignment: Assignment, papers: list[Paper], stock: Stock, census: Census
) -> Iterator[Finding]:
    for paper in papers:
        quoted, long, bits = {}, {}, {}
        for name, answer in paper.answers.items():
            if solution := stock.quoted_in(name, answer.text):
                quoted[name] = solution
            if answer.form and (solution := stock.with_form(name, answer.form)):
                bits[name] = census.bits(name, answer.form)
                if stock.is_long(name, answer.form) and stock.chosen_steps(answer.form):
                    long[name] = solution
        total = sum(bits.values()) - bits_of_choice(len(bits), len(paper.answers))
        matched = (long if quoted or total >= STOCK_BITS else {}) | quoted
        solutions = {name: matched[name] for name in paper.answers if name in matched}
        drawn = {name: one for name, one in paper.typed_ids.items() if one in stock.example_ids}
        if items := [*solutions, *drawn]:
            typed = next(iter(drawn.values()), "")
            evidence = solutions, list(quoted), typed, len(bits)
            yield Finding(assignment.id, "stock-solution", [paper], items, *evidence)
