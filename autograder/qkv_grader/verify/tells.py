"""Whether a quiz's keys can be told without understanding it: what the blind rules score."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np

from qkv.checking.quiz_answers import MOST_OPTIONS
from qkv.language import LANGUAGES
from qkv_grader.course import Course, Question
from qkv_grader.course.translation import translate_assignment
from qkv_grader.verify.blind_rules import Rule, habits, rules

# What the best blind rule may score on the whole stock course, whose wording can be tuned.
STOCK_CEILING = 0.35
# The best of many rules beats chance by luck. A tell is a score that random keys seldom allow.
SELDOM = 0.05
_DRAWS = 1000

# A "select all" has at least two right options, or it is shown as a single choice.
_COUNTS = range(2, MOST_OPTIONS + 1)
_SETS = [one for count in _COUNTS for one in combinations(range(1, MOST_OPTIONS + 1), count)]
_TICKINGS = [
    "all that it likes best",
    *(f"the {count} that it likes best" for count in _COUNTS),
    *(f"options {', '.join(map(str, one))}" for one in _SETS),
]


@dataclass(frozen=True)
class BlindScore:
    """The best blind rule on some questions. Scores are shares of the questions."""

    rule: str
    score: float
    chance: float
    # How often the best rule does as well when the keys are drawn at random.
    luck: float
    # The questions on which it beats a guess.
    helped: list[str]
    # Names the translation, where the questions are not as the source has them.
    where: str = ""

    @property
    def summary(self) -> str:
        return f"the best blind rule scores {self.score:.0%}{self.where} (chance {self.chance:.0%})"

    @property
    def tell(self) -> str:
        return (
            f"A rule that never reads the question scores {self.score:.0%}{self.where} "
            f"(chance {self.chance:.0%}): {self.rule}. "
            f"Reword or reorder the options of some of {', '.join(self.helped)}."
        )


def lesson_tells(course: Course, name: str) -> Iterator[str]:
    """A lesson has too few questions to try combined rules on: one of those always fits."""
    return (best.tell for best in _scores(course, [name], combined=False) if best.luck < SELDOM)


def course_scores(course: Course) -> list[BlindScore]:
    return list(_scores(course, course.assignment_ids, combined=True))


def course_tells(scores: list[BlindScore], is_stock: bool) -> Iterator[str]:
    for best in scores:
        if best.luck < SELDOM or (is_stock and best.score > STOCK_CEILING):
            yield best.tell


def best_blind(questions: Sequence[Question], *, combined: bool = True) -> BlindScore | None:
    """None if there is no choice question. Each counts alike, and tied options share a mark."""
    questions = [question for question in questions if question.options]
    if not questions:
        return None
    tried = list(rules(list(habits(questions[0])), combined=combined))
    tables = [_marks(question, tried) for question in questions]
    several = np.array([question.several for question in questions])

    # Row 0 has the real keys. The seed is fixed, so that a course always gets the same verdict.
    rng = np.random.default_rng(0)
    real = [_keys(question).index(tuple(sorted(question.key))) for question in questions]
    drawn = rng.integers([len(table) for table in tables], size=(_DRAWS, len(tables)))
    keys = np.vstack([real, drawn])

    singles = np.zeros((len(keys), len(tried)))
    ranked = np.zeros((len(keys), len(tried), 1 + len(_COUNTS)))
    fixed = np.zeros((len(keys), len(_SETS)))
    for question, table, key in zip(questions, tables, keys.T, strict=True):
        if question.several:
            ranked += table[key]
            fixed[np.arange(len(keys)), np.array(list(map(_SETS.index, _keys(question))))[key]] += 1
        else:
            singles += table[key, :, 0]
    totals = (singles + np.maximum(ranked.max(axis=2), fixed.max(axis=1, keepdims=True))).round(9)

    best = int(totals[0].argmax())
    rule = ", then ".join(tried[best]) or "guess"
    if several.any():
        ticking = _TICKINGS[np.concatenate([ranked[0, best], fixed[0]]).argmax()]
        rule += f'; in a "select all", tick {ticking}'
    return BlindScore(
        rule,
        score=float(totals[0, best]) / len(questions),
        chance=float(np.mean([1 / len(table) for table in tables])),
        luck=float(np.mean(totals.max(axis=1) >= totals[0, best])),
        helped=[
            question.id
            for question, table, key in zip(questions, tables, real, strict=True)
            if question.several or table[key, best, 0] > 1 / len(table)
        ],
    )


def _scores(course: Course, ids: Sequence[str], combined: bool) -> Iterator[BlindScore]:
    """The stock course is released in each language. Any other is as its notebooks have it."""
    for language in LANGUAGES if course.is_stock else LANGUAGES[:1]:
        lessons = [translate_assignment(course.assignment(name), language) for name in ids]
        questions = [question for lesson in lessons for question in lesson.questions]
        if best := best_blind(questions, combined=combined):
            yield best if language == LANGUAGES[0] else replace(best, where=f" in {language}.po")


def _keys(question: Question) -> list[tuple[int, ...]]:
    """Each key that a student must think possible."""
    numbers = range(1, len(question.options) + 1)
    if question.several:
        return [one for one in _SETS if one[-1] in numbers]
    return [(number,) for number in numbers]


def _marks(question: Question, tried: list[Rule]) -> np.ndarray:
    """Expected marks, by possible key, by rule, and by how many options the rule ticks."""
    liking, size = habits(question), len(question.options)
    likes = [[[liking[name][at] for name in rule] for at in range(size)] for rule in tried]
    # How many options each rule puts before each option.
    ranks = np.array([[sum(other > own for other in row) for own in row] for row in likes])
    ticked = np.array([[at + 1 in key for at in range(size)] for key in _keys(question)])[:, None]
    # A rule can give a key only if it puts no wrong option before a right one.
    fits = np.where(ticked, ranks, 0).max(axis=2) <= np.where(ticked, size, ranks).min(axis=2)
    counts = ticked.sum(axis=2)
    ways = [fits & (counts == count) for count in (_COUNTS if question.several else [1])]
    if question.several:
        ways.insert(0, (ticked == (ranks == 0)).all(axis=2))
    answers = np.stack(ways, axis=2)
    return answers / np.maximum(answers.sum(axis=0), 1)
