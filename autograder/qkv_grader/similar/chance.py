"""How unlikely it is that a student comes to a form alone, judged by the rest of the class.

The measure is bits: each one halves the odds. It ranks matches, and is too rough to be read as a
probability. docs/similar.md says what the constants were tried on.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import combinations

from qkv_grader.similar.forms import Form, Step
from qkv_grader.similar.papers import Paper
from qkv_grader.similar.stock import Stock

# The share of students expected to take a step whose operation the lesson uses, and any other step.
# In a small class these decide, since they count as much as this many classmates do.
USUAL, UNUSUAL, CLASSMATES = 1 / 3, 1 / 10, 6
# One odd habit shows in two or three steps, and must not be enough.
MOST_FOR_A_STEP = 5.0
# Steps are counted in pairs, so a huge answer is judged by a part. No stock solution has 50.
MOST_STEPS = 80


class Census:
    """Who has each form of each exercise, and how many take each step and each two steps."""

    def __init__(self, papers: Sequence[Paper], stock: Stock) -> None:
        self._stock = stock
        self.holders: dict[tuple[str, Form], list[Paper]] = defaultdict(list)
        self._answered = Counter[str]()
        self._taking: dict[str, Counter[Step]] = defaultdict(Counter)
        self._taking_both: dict[str, Counter[tuple[Step, Step]]] = defaultdict(Counter)
        self._bits: dict[tuple[str, Form], float] = {}
        for paper in papers:
            for name, answer in paper.answers.items():
                if answer.form:
                    self.holders[name, answer.form].append(paper)
                    self._answered[name] += 1
                    self._taking[name].update(steps := self._own_steps(answer.form))
                    self._taking_both[name].update(combinations(steps, 2))

    def bits(self, exercise: str, form: Form) -> float:
        if (exercise, form) not in self._bits:
            self._bits[exercise, form] = self._measure(exercise, form)
        return self._bits[exercise, form]

    def bits_within(self, exercise: str, form: Form, group: int) -> float:
        """For a `group` of its holders. No more than its share among everyone else allows."""
        outside = len(self.holders[exercise, form]) - group
        most = math.log2((self._answered[exercise] - group) / outside) if outside else math.inf
        return min(most, self.bits(exercise, form))

    def _measure(self, exercise: str, form: Form) -> float:
        # Those who have the form are left out, or copies would make each other look usual.
        holders = len(self.holders[exercise, form])
        taking = {step: self._taking[exercise][step] - holders for step in self._own_steps(form)}
        steps, total = sorted(taking, key=lambda step: -taking[step]), 0.0
        for position, step in enumerate(steps):
            expected = USUAL if self._stock.uses(step) else UNUSUAL
            share = alone = _share(taking[step], self._answered[exercise] - holders, expected)
            # One choice of method brings several steps, so each is judged by its closest companion.
            for other in steps[:position]:
                both = self._taking_both[exercise][min(step, other), max(step, other)] - holders
                share = max(share, _share(both, taking[other], alone))
            total += min(MOST_FOR_A_STEP, -math.log2(share))
        return total

    def _own_steps(self, form: Form) -> list[Step]:
        return self._stock.chosen_steps(form)[:MOST_STEPS]


def _share(count: int, among: int, expected: float) -> float:
    return (count + expected * CLASSMATES) / (among + CLASSMATES)


def bits_of_choice(matching: int, exercises: int) -> float:
    """What to take off, since of many exercises some few will match by chance."""
    return math.log2(math.comb(exercises, matching))
