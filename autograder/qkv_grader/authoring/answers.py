"""Marking right answers, wrong answers, and the edits that turn the one into the other."""

import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, TypeVar

from qkv.mistakes import Mistake

Answer = TypeVar("Answer", bound=Callable)


@dataclass(frozen=True, eq=False)
class Edit:
    name: str
    mistake: Mistake
    # Each piece of code, and what takes its place.
    changes: Mapping[str, str]


@dataclass(frozen=True)
class Edits:
    answers: tuple[Callable[..., Any], ...]

    def wrong(self, mistake: Mistake | str, /, *texts: str, **edits: Mapping[str, str]) -> None:
        """Each keyword is one way to make `mistake`: a wrong answer from each answer it fits.

        Give a `Mistake`, or else its id, what was observed, and the advice.
        """
        if isinstance(mistake, str) and len(texts) == 2:
            mistake = Mistake(mistake, *texts)
        elif texts or not isinstance(mistake, Mistake):
            raise TypeError("Start with a Mistake, or with an id, what was observed, and advice.")
        if not edits:
            raise TypeError(f'{mistake.id} needs an edit, as in name={{"old code": "new code"}}')
        for name, changes in edits.items():
            if not _is_edit(changes):
                raise TypeError(f'{name} must have the form {{"old code": "new code"}}')
            edit = Edit(name, mistake, changes)
            for answer in self.answers:
                vars(answer)["edits"].append(edit)


def wrong(exercise_name: str, mistake: Mistake) -> Callable[[Answer], Answer]:
    """Catalogue a function or class as a wrong answer that makes `mistake`."""
    return _catalogue(exercise_name, mistake)


def right(exercise_name: str) -> Callable[[Answer], Answer]:
    """Catalogue a function or class as a correct answer, written another way than the reference."""
    return _catalogue(exercise_name, None)


def edits_of(*answers: Callable[..., Any]) -> Edits:
    """Wrong answers as edits of these right ones, each named as its exercise or marked `@right`."""
    here = sys._getframe(1).f_globals["__name__"]
    for answer in answers:
        if answer.__module__ != here:
            raise TypeError(f"{answer.__name__} must stand in the same file as its edits.")
        if "catalogued_as" not in vars(answer):
            right(answer.__name__)(answer)
        if vars(answer)["catalogued_as"][1]:
            raise TypeError(f"{answer.__name__} is marked @wrong. Edit a right answer.")
        if "edits" not in vars(answer):
            answer.edits = []  # type: ignore[attr-defined]
    return Edits(answers)


def _catalogue(exercise_name: str, mistake: Mistake | None) -> Callable[[Answer], Answer]:
    def mark(answer: Answer) -> Answer:
        answer.catalogued_as = (exercise_name, mistake)  # type: ignore[attr-defined]
        return answer

    return mark


def _is_edit(changes: object) -> bool:
    if not isinstance(changes, Mapping) or not changes:
        return False
    return all(type(old) is type(new) is str and old.strip() for old, new in changes.items())
