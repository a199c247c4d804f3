"""The further answers that `accept` gives a question, checked against it."""

import re
import unicodedata

from qkv_grader.course import Question
from qkv_grader.course.editions import is_akin, option_places

# Options' numbers, in order.
Answer = list[int]


def read_accepted(question: Question, typed: list[str | list[str]]) -> list[Answer]:
    """A ValueError names the fix."""
    if question.several and not all(isinstance(one, list) for one in typed):
        # [1, 3] could be one answer, or two options that may each be added.
        raise ValueError(
            "several options are right here, so put each further answer whole in brackets of its "
            f"own, as in [[1, 2]]. The key is {question.key}."
        )
    answers = []
    for one in typed:
        options = _options(question, one if isinstance(one, str) else ",".join(one))
        answers += [[option] for option in options] if isinstance(one, str) else [options]
    if question.key in answers:
        raise ValueError(f"{shown(question.key)} is the key already. Options count from 1.")
    return answers


def in_own_numbers(answers: list[Answer], now: Question, had: Question) -> list[Answer]:
    """As the student's edition numbers its options. Those that it lacks are left out."""
    if not is_akin(had, now):
        return []
    own = {place: n for n, place in enumerate(option_places(had.options, now.options), 1)}
    return [sorted(own[place] for place in one) for one in answers if own.keys() >= set(one)]


def is_guess(answers: list[Answer], now: Question, had: Question, chosen: list[int]) -> bool:
    """Whether it takes a person to tell if `chosen` is one of the answers."""
    if not is_akin(had, now):
        return True
    is_new = any(now.options[n - 1] not in had.options for one in answers for n in one)
    return is_new and any(had.options[n - 1] not in now.options for n in chosen)


def shown(answer: Answer) -> str:
    return str(answer if len(answer) > 1 else answer[0])


def _options(question: Question, typed: str) -> Answer:
    numbers = [str(number) for number in range(1, len(question.options) + 1)]
    parts = re.split(r"\s*[,、]\s*", unicodedata.normalize("NFKC", typed))
    for part in parts:
        if part not in numbers:
            raise ValueError(f"`{part}` is no option. Give a number from 1 to {len(numbers)}.")
    return sorted(set(map(int, parts)))
