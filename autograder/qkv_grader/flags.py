"""What grading found that a person should look at."""

from typing import Any, Self

_MARK = "(!) "


class Flag(str):
    """One of a result's `repairs`. As a string, it is the line that `--json` shows there."""

    kind: str
    for_instructor: str
    # Empty where the student need not know.
    for_student: str

    def __new__(cls, kind: str, for_instructor: str, for_student: str = "") -> Self:
        flag = super().__new__(cls, _MARK + for_instructor)
        flag.kind, flag.for_instructor, flag.for_student = kind, for_instructor, for_student
        return flag

    def __getnewargs__(self) -> tuple[Any, ...]:
        return self.kind, self.for_instructor, self.for_student


def with_flags(repairs: list[str], saved: list[dict[str, str]] | None) -> list[str]:
    """`repairs` as they were before JSON. Version 0.1.0 saved a flag's line alone."""
    if saved is None:
        return [for_instructor(r[len(_MARK) :]) if needs_instructor(r) else r for r in repairs]
    flags: dict[str, str] = {flag: flag for flag in (Flag(**fields) for fields in saved)}
    return [flags.get(repair, repair) for repair in repairs]


def told_to_student(repairs: list[str]) -> list[str]:
    lines = (repair.for_student if isinstance(repair, Flag) else repair for repair in repairs)
    return list(filter(None, lines))


def for_instructor(repair: str) -> Flag:
    """A flag with one wording for both readers, as version 0.1.0 had them."""
    return Flag("repair", repair, repair)


def needs_instructor(repair: str) -> bool:
    """For a line of `repairs` that was read from JSON."""
    return repair.startswith(_MARK)
