"""How unlikely it is that a student comes to a form alone, judged by the rest of the class.

The measure is bits: each one halves the odds. Steps are taken as independent, which they are not,
so it ranks matches and is no probability. docs/similar.md has what the constants were tried on.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence

from qkv_grader.similar.forms import Form, Step
from qkv_grader.similar.papers import Paper
from qkv_grader.similar.stock import Stock

# The share of students expected to take a step that a stock solution takes, and any other step.
# In a small class these decide, since they count as much as this many classmates do.
USUAL, UNUSUAL, CLASSMATES = 1 / 3, 1 / 8, 8
# One odd habit shows in two or three steps, and must not be enough.
MOST_FOR_A_STEP = 5.0


class Census:
    """Who has each form of each exercise, and how many take each step."""

    def __init__(self, papers: Sequence[Paper], stock: Stock) -> None:
        self._stock = stock
        self.holders: dict[tuple[str, Form], list[Paper]] = defaultdict(list)
        self.answered = Counter[str]()
        self._taking: dict[str, Counter[Step]] = defaultdict(Counter)
        for paper in papers:
            for name, answer in paper.answers.items():
                if answer.form:
                    self.holders[name, answer.form].append(paper)
                    self.answered[name] += 1
                    self._taking[name].update(answer.form.steps)

    def bits(self, exercise: str, form: Form) -> float:
        """Those who have the form are left out, or copies would make each other look usual."""
        holders = len(self.holders[exercise, form])
        others, total = self.answered[exercise] - holders, 0.0
        for step in sorted(form.steps - self._stock.given):
            expected = USUAL if self._stock.takes(exercise, step) else UNUSUAL
            taking = self._taking[exercise][step] - holders + expected * CLASSMATES
            total += min(MOST_FOR_A_STEP, math.log2((others + CLASSMATES) / taking))
        return total

    def bits_within(self, exercise: str, form: Form, group: int) -> float:
        """For a `group` of its holders. No more than its share among everyone else allows."""
        outside = len(self.holders[exercise, form]) - group
        most = math.log2((self.answered[exercise] - group) / outside) if outside else math.inf
        return min(most, self.bits(exercise, form))
