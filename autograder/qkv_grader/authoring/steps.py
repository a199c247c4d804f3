"""Listing the steps of an exercise, so that feedback can say how far an answer is right."""

from collections.abc import Callable, Iterator
from typing import Any, TypeVar

import numpy as np

from qkv.diagnosis.steps import Step

Steps = Iterator[Step]
Listing = TypeVar("Listing", bound=Callable[..., Steps])


def steps_of(*exercise_names: str) -> Callable[[Listing], Listing]:
    """Mark a generator that takes a call's arguments, as NumPy arrays, and yields each `step`."""

    def mark(listing: Listing) -> Listing:
        vars(listing)["steps_of"] = exercise_names
        return listing

    return mark


def step(words: str, advice: str, /, optional: bool = False, **values: Any) -> Step:
    """Each keyword is a value that it gives, or a list of right ones. The last step has none."""
    choices = {name: one if isinstance(one, list) else [one] for name, one in values.items()}
    arrays = {name: [np.array(one) for one in several] for name, several in choices.items()}
    return Step(words, advice, arrays, optional)
