"""The further answers that `accept` gives a question, and whether a student's is one of them."""

import re
import unicodedata

from qkv.checking.quiz_answers import read_answer
from qkv.results import Item
from qkv_grader.course import Question
from qkv_grader.course.editions import is_akin, option_places
from qkv_grader.course.numeric import Numeric, is_within

# Options' numbers in order, or typed numbers.
Answer = list[int] | list[float]
Typed = list[str | list[str]]


def read_accepted(question: Question, typed: Typed) -> list[Answer]:
    """A ValueError names the fix."""
    if question.numeric:
        return _numbers(question, question.numeric, typed)
    if question.several and not all(isinstance(one, list) for one in typed):
        # [1, 3] could be one answer, or two options that may each be added.
        raise ValueError(
            "several options are right here, so put each further answer whole in brackets of its "
            f"own, as in [[1, 2]]. The key is {question.key}."
        )
    answers: list[Answer] = []
    for one in typed:
        options = _options(question, one)
        answers += [[option] for option in options] if isinstance(one, str) else [options]
    if question.key in answers:
        raise ValueError(f"{question.typed_key} is the key already. Options count from 1.")
    return answers


def in_own_numbers(answers: list[Answer], now: Question, had: Question) -> list[Answer]:
    """As the student's edition numbers its options. Those that it lacks are left out."""
    if not _asks_the_same(now, had):
        return []
    if now.numeric:
        return answers
    own: dict[float, int] = {
        place: number for number, place in enumerate(option_places(had.options, now.options), 1)
    }
    return [sorted(own[place] for place in one) for one in answers if own.keys() >= set(one)]


def is_among(item: Item, answers: list[Answer], had: Question) -> bool:
    if had.numeric:
        return any(is_within(item.typed or [], one, had.numeric.tolerance) for one in answers)
    return item.chosen in answers


def is_guess(item: Item, answers: list[Answer], now: Question, had: Question) -> bool:
    """Whether it takes a person to tell if the student's answer is one of today's `answers`."""
    if not _asks_the_same(now, had):
        return True
    if now.numeric:
        return False
    is_new = any(now.options[int(n) - 1] not in had.options for one in answers for n in one)
    return is_new and any(had.options[n - 1] not in now.options for n in item.chosen or ())


def _asks_the_same(now: Question, had: Question) -> bool:
    """A sum with another key had other numbers in it, however alike its words."""
    keys = [one.numeric and (one.numeric.rule[0], one.drawing) for one in (now, had)]
    return is_akin(had, now) and keys[0] == keys[1]


def _options(question: Question, typed: str | list[str]) -> list[int]:
    try:
        if options := read_answer(typed, len(question.options)):
            return options
    except ValueError:
        pass
    text = typed if isinstance(typed, str) else f"[{', '.join(typed)}]"
    raise ValueError(f"`{text}` is no option. Give a number from 1 to {len(question.options)}.")


def _numbers(question: Question, numeric: Numeric, typed: Typed) -> list[Answer]:
    if numeric.is_drawn:
        raise ValueError(
            "each student has their own numbers here, so no one number is right for all. Correct "
            "its formula or tolerance in the source, or use `full_marks` or `drop`."
        )
    if numeric.several and all(isinstance(one, str) for one in typed):
        typed = [[str(one) for one in typed]]
    answers: list[Answer] = []
    for one in typed:
        text = unicodedata.normalize("NFKC", one if isinstance(one, str) else ", ".join(one))
        try:
            # As the 024 that is left of [1,024].
            numbers = [] if re.match(r"0\d", text) else question.form.numbers(text)
        except ValueError:
            numbers = []
        if not numbers:
            form = "a row of numbers" if numeric.several else "a number"
            raise ValueError(f"`{text}` is not {form} as the key is: {numeric.example}.")
        answers.append(numbers)
    if numeric.instance().key in answers:
        raise ValueError(f"{numeric.example} is the key already.")
    return answers
