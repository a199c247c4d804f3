"""The result of a whole submission."""

from dataclasses import dataclass, field
from typing import Any, Literal

from qkv.results import Item

RESULTS_VERSION = 1


@dataclass(frozen=True)
class Result:
    """One submission. An ungraded one has no score, and its message names the cause."""

    path: str
    student: str | None
    assignment: str | None
    status: Literal["graded", "ungraded"]
    message: str = ""
    repairs: list[str] = field(default_factory=list)
    score: float | None = None
    max_score: float | None = None
    items: list[Item] = field(default_factory=list)

    @property
    def passed(self) -> bool:
        return self.status == "graded" and all(item.status == "passed" for item in self.items)

    def to_json(self) -> dict[str, Any]:
        return {**vars(self), "items": [item.to_json() for item in self.items]}

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> "Result":
        return cls(**{**data, "items": [Item.from_json(item) for item in data["items"]]})


def total(items: list[Item]) -> float:
    return round(sum(item.score for item in items), 6)
