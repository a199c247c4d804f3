"""A catalogued answer's outcomes, each worked out when it is first asked for."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from typing import Any

from qkv.checking.examples import Example
from qkv.running.calls import Outcome, run

Surroundings = Callable[[], AbstractContextManager[None]]


class OnDemand(Sequence[Outcome]):
    """The first call rules out most suspects, so the others are seldom made."""

    def __init__(
        self, answer: Callable[..., Any], examples: Sequence[Example], beside_source: Surroundings
    ) -> None:
        self._answer, self._examples, self._beside_source = answer, examples, beside_source
        self._known: dict[int, Outcome] = {}

    def __len__(self) -> int:
        return len(self._examples)

    def __getitem__(self, position: Any) -> Any:
        if position not in self._known:
            with self._beside_source():
                self._known[position] = run(self._answer, self._examples[position].case)
        return self._known[position]
