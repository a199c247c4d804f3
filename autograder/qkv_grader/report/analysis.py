"""A class's results as figures: scores, exercises, mistakes and quiz questions."""

import re
import statistics
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from qkv.mistakes import Mistake
from qkv.results import Item
from qkv_grader.course import Assignment, Question
from qkv_grader.course.editions import option_places
from qkv_grader.course.source import grade_id, text_of
from qkv_grader.gradebook.records import Record
from qkv_grader.report.wording import mistakes_told
from qkv_grader.results import total

BINS = 10
# With fewer answers a correlation is mostly chance.
FEWEST_TO_CORRELATE = 10
# In place of an option's number: one that is no longer offered, or a value with no diagnosis.
OTHER = 0

# Each graded submission's items, by id.
Papers = list[dict[str, Item]]


@dataclass(frozen=True)
class ExerciseFigures:
    name: str
    # The heading that it stands under in the lesson.
    section: str
    passed: int
    wrong: int
    unattempted: int
    # Wrong answers for which no mistake could be named.
    unexplained: int

    @property
    def asked(self) -> int:
        """How many had it in their edition."""
        return self.passed + self.wrong + self.unattempted


@dataclass(frozen=True)
class MistakeFigures:
    mistake: Mistake
    students: list[str]
    exercises: list[str]


@dataclass(frozen=True)
class QuestionFigures:
    question: Question
    answered: int
    right: int
    chosen: Counter[int]
    discrimination: float | None
    # Of `chosen`, those in answers that are not right.
    missed: Counter[int] = field(default_factory=Counter)
    # Answers that could not be read, or whose numbers no id was typed for.
    unread: int = 0

    @property
    def key(self) -> list[int]:
        """Typed numbers count as options, in the order of their explanations."""
        return [1] if self.question.numeric else self.question.key

    @property
    def accepted(self) -> set[int]:
        """Options beside the key that earned the marks."""
        return set(self.chosen - self.missed) - {*self.key, OTHER}

    @property
    def difficulty(self) -> float | None:
        """As item analysis defines it: the share of answers that are right."""
        return self.right / self.answered if self.answered else None

    @property
    def lure(self) -> int | None:
        """The wrong option that was chosen most."""
        ranked = (option for option, _ in self.missed.most_common())
        return next((option for option in ranked if option not in (*self.key, OTHER)), None)


def papers_of(
    records: list[Record], assignment: Assignment | None = None
) -> dict[str, dict[str, Item]]:
    """With `assignment`, chosen options have the numbers that they have there."""
    now = {question.id: question for question in assignment.questions} if assignment else {}
    papers = {}
    for record in records:
        if record.result and record.result.status == "graded":
            papers[record.student] = items = {item.id: item for item in record.result.items}
            for had in record.paper.questions if record.paper else ():
                if had.id in now:
                    item = items[had.id]
                    items[had.id] = replace(item, chosen=_chosen_now(item, had, now[had.id]))
    return papers


def _chosen_now(item: Item, had: Question, now: Question) -> list[int] | None:
    if item.status not in ("passed", "failed") or bool(had.numeric) != bool(now.numeric):
        return None
    if not (had.numeric and now.numeric):
        places = option_places(had.options, now.options)
        return [places[number - 1] for number in item.chosen or ()]
    if item.status == "passed":
        return [1]
    which = had.numeric.instance(item.drawn_for).which(item.typed or [])
    formula, wrong = had.numeric.formulas[which] if which else "", now.numeric.formulas[1:]
    return [wrong.index(formula) + 2 if formula in wrong else OTHER]


def histogram(scores: list[float], max_score: float) -> list[int]:
    """Tenths of the maximum. The last bin also holds full marks and extra credit."""
    counts = Counter(
        max(0, min(BINS - 1, int(round(BINS * score / (max_score or 1), 6)))) for score in scores
    )
    return [counts[index] for index in range(BINS)]


def exercise_figures(assignment: Assignment, papers: Papers) -> list[ExerciseFigures]:
    sections, figures = _sections(assignment), []
    for name in [*(exercise.name for exercise in assignment.exercises), *assignment.own_tests]:
        items = [paper[name] for paper in papers if name in paper]
        statuses = Counter(item.status for item in items)
        wrong = [item for item in items if item.status not in ("passed", "unattempted")]
        figures.append(
            ExerciseFigures(
                name,
                sections[name],
                statuses["passed"],
                len(wrong),
                statuses["unattempted"],
                unexplained=sum(not item.mistakes for item in wrong),
            )
        )
    return figures


def mistake_figures(
    papers: dict[str, dict[str, Item]], known: Sequence[Mistake] = ()
) -> list[MistakeFigures]:
    """Commonest first. A student counts once for a mistake, in however many exercises."""
    cases: dict[Mistake, list[tuple[str, str]]] = defaultdict(list)
    for student, paper in papers.items():
        for item in paper.values():
            if item.status != "passed":
                for mistake in mistakes_told(item, known):
                    cases[mistake].append((student, item.id))
    figures = [
        MistakeFigures(
            mistake,
            students=sorted({student for student, _ in pairs}),
            exercises=[name for name, _ in Counter(name for _, name in pairs).most_common()],
        )
        for mistake, pairs in cases.items()
    ]
    return sorted(figures, key=lambda one: (-len(one.students), one.mistake.id))


def question_figures(question: Question, papers: Papers) -> QuestionFigures:
    asked = [(paper[question.id], paper) for paper in papers if question.id in paper]
    answers = [(item, paper) for item, paper in asked if item.chosen]
    right = [float(item.status == "passed") for item, _ in answers]
    rest = [round(total(list(paper.values())) - item.score, 4) for item, paper in answers]
    varies = len(set(right)) > 1 and len(set(rest)) > 1
    enough = varies and len(answers) >= FEWEST_TO_CORRELATE
    return QuestionFigures(
        question,
        answered=len(answers),
        right=int(sum(right)),
        chosen=Counter(option for item, _ in answers for option in item.chosen or ()),
        discrimination=statistics.correlation(right, rest) if enough else None,
        missed=Counter(
            option for item, _ in answers if item.status != "passed" for option in item.chosen or ()
        ),
        unread=sum(item.status == "error" for item, _ in asked),
    )


def _sections(assignment: Assignment) -> dict[str, str]:
    sections, heading = {}, ""
    for cell in assignment.notebook["cells"]:
        if cell["cell_type"] == "markdown":
            heading = [heading, *re.findall(r"(?m)^## +(.+)", text_of(cell))][-1]
        sections[grade_id(cell)] = heading
    return sections
