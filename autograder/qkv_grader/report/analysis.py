"""A class's results as figures: scores, exercises, mistakes and quiz questions."""

import re
import statistics
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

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

    @property
    def difficulty(self) -> float | None:
        """As item analysis defines it: the share of answers that are right."""
        return self.right / self.answered if self.answered else None

    @property
    def lure(self) -> int | None:
        """The wrong option that was chosen most."""
        wrong = [
            option for option, _ in self.chosen.most_common() if option not in self.question.key
        ]
        return wrong[0] if wrong else None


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
                if had.id in now and (chosen := items[had.id].chosen):
                    places = option_places(had.options, now[had.id].options)
                    items[had.id] = replace(items[had.id], chosen=[places[n - 1] for n in chosen])
    return papers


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
    )


def _sections(assignment: Assignment) -> dict[str, str]:
    sections, heading = {}, ""
    for cell in assignment.notebook["cells"]:
        if cell["cell_type"] == "markdown":
            heading = [heading, *re.findall(r"(?m)^## +(.+)", text_of(cell))][-1]
        sections[grade_id(cell)] = heading
    return sections
