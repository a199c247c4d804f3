"""The result of a whole submission."""

from dataclasses import dataclass, field
from typing import Any, Literal

from qkv.results import Item
from qkv_grader.flags import Flag, with_flags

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
    # Whether the grader or the machine failed, not the work. The next run then tries it again.
    grader_fault: bool = False
    # The id of the edition that the work was done on.
    edition: str | None = None

    @property
    def flags(self) -> list[Flag]:
        return [repair for repair in self.repairs if isinstance(repair, Flag)]

    @property
    def passed(self) -> bool:
        return self.status == "graded" and all(item.status == "passed" for item in self.items)

    def to_json(self) -> dict[str, Any]:
        items, flags = [item.to_json() for item in self.items], list(map(vars, self.flags))
        return {**vars(self), "items": items, "flags": flags}

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> "Result":
        fields = {**data, "items": [Item.from_json(item) for item in data["items"]]}
        fields["repairs"] = with_flags(fields.get("repairs", []), fields.pop("flags", None))
        return cls(**fields)


def total(items: list[Item]) -> float:
    return round(sum(item.score for item in items), 6)
