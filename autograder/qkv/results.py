"""The result of a check, as typed data. It is rendered only at the edge."""

from dataclasses import asdict, dataclass, field
from typing import Any, Literal

ItemStatus = Literal["passed", "failed", "error", "timeout", "unattempted"]
Matrix = list[list[float | None]]


@dataclass(frozen=True)
class Picture:
    """A public example's wrong matrix and the expected one. None stands for NaN or infinity."""

    expected: Matrix
    got: Matrix


@dataclass(frozen=True)
class RuleResult:
    text: str
    held: bool
    # Why it breaks: which of the message's faults do it, or else what was seen.
    note: str = ""


@dataclass(frozen=True)
class RightStep:
    """A step of the solution that the answer was seen to compute, on this line of its cell."""

    name: str
    line: int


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
    # `mistake` is the first of these.
    mistakes: list[str] = field(default_factory=list)
    rules: list[RuleResult] = field(default_factory=list)
    steps: list[RightStep] = field(default_factory=list)
    # What folds away under the message: the failing example in full.
    details: str = ""
    # A typed-number question's answer, and the id that its numbers were drawn from.
    typed: list[float] | None = None
    drawn_for: str | None = None

    def __post_init__(self) -> None:
        if self.mistake and not self.mistakes:
            object.__setattr__(self, "mistakes", [self.mistake])

    def to_json(self) -> dict[str, Any]:
        optional = ("chosen", "picture", "typed", "drawn_for")
        return {k: v for k, v in asdict(self).items() if v is not None or k not in optional}

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> "Item":
        picture = Picture(**data["picture"]) if data.get("picture") else None
        rules = [RuleResult(**rule) for rule in data.get("rules", [])]
        steps = [RightStep(**step) for step in data.get("steps", [])]
        return cls(**{**data, "picture": picture, "rules": rules, "steps": steps})
