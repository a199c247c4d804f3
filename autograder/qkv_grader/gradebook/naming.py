"""Which student each id in course.yaml means, and what to say where that is in doubt."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Protocol

from qkv_grader.course.config import did_you_mean
from qkv_grader.gradebook.roster import Match

EXTENSION, EXCUSAL = "an extension", "an excusal"
NO_ROSTER = "No roster that `qkv import` was given has it."


class People(Protocol):
    """A `ClassList`, or what Gradescope knows in its place."""

    @property
    def with_work(self) -> set[str]: ...

    def named(self, typed: str) -> list[Match]: ...

    def all_ids(self) -> list[str]: ...


@dataclass
class Naming:
    people: People
    # Each is an id as typed, and a sentence.
    doubts: list[tuple[str, str]] = field(default_factory=list)
    # The ids that match nobody, each with what it was given.
    unknown: list[tuple[str, str]] = field(default_factory=list)

    def find(self, ids: Iterable[str], what: str) -> dict[str, Match]:
        """`what` is what course.yaml gives them. An id that is in doubt is left out."""
        return {typed: match for typed in ids if (match := self._one(typed, what))}

    def all_doubts(self) -> Iterator[tuple[str, str]]:
        yield from self.doubts
        for typed, what in self.unknown:
            text = f"course.yaml gives {what}, but no work has this student id."
            hint = did_you_mean(typed, self.people.all_ids()) or NO_ROSTER
            yield typed, f"{text} {hint}".strip()

    def _one(self, typed: str, what: str) -> Match | None:
        found = self.people.named(typed)
        if typed in self.people.with_work:
            if others := [one.member or one.folder for one in found if one.folder != typed]:
                text = f"goes to the folder of this name, not to {' or '.join(others)}"
                self.doubts.append((typed, f"course.yaml gives {what}, which {text}."))
            return next((one for one in found if one.folder == typed), Match(typed))
        if len(found) == 1:
            return found[0]
        if found:
            rivals = " or ".join(one.member or one.folder for one in found)
            text = f"this id could be {rivals}, so nobody has it. Write one of those."
            self.doubts.append((typed, f"course.yaml gives {what}, but {text}"))
        else:
            self.unknown.append((typed, what))
        return None
