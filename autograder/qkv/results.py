"""The result of a check, as typed data. It is rendered only at the edge."""

from dataclasses import asdict, dataclass
from typing import Any, Literal

ItemStatus = Literal["passed", "failed", "error", "timeout", "unattempted"]
Matrix = list[list[float | None]]


@dataclass(frozen=True)
class Picture:
    """A public example's wrong matrix and the expected one. None stands for NaN or infinity."""

    expected: Matrix
    got: Matrix


@dataclass(frozen=True)
class Item:
    """An exercise, a quiz question, or an auto-graded cell that an instructor added."""

    id: str
    status: ItemStatus
    score: float
    max_score: float
    mistake: str | None = None
    message: str = ""
    chosen: list[int] | None = None
    picture: Picture | None = None

    def to_json(self) -> dict[str, Any]:
        optional = ("chosen", "picture")
        return {k: v for k, v in asdict(self).items() if v is not None or k not in optional}

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> "Item":
        picture = Picture(**data["picture"]) if data.get("picture") else None
        return cls(**{**data, "picture": picture})
