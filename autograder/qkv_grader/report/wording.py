"""From the ids of an item's mistakes to the words that the student read."""

import functools
import importlib
import pkgutil
import re
from collections.abc import Iterable, Sequence
from types import ModuleType

from qkv import diagnosis, mistakes
from qkv.language import tr, translations_in
from qkv.mistakes import Mistake
from qkv.results import Item
from qkv_grader.authoring import torch_mistakes
from qkv_grader.course import Course
from qkv_grader.course.catalogue import read_catalogue
from qkv_grader.course.language import speaking
from qkv_grader.course.loading import load_module

NUMBERED_FAULT = re.compile(r"(?m)^\d+\. (.+)\n?(\S.*)?")


@functools.cache
def general_mistakes() -> tuple[Mistake, ...]:
    """Those that the kit can name in any exercise."""
    found = pkgutil.walk_packages(diagnosis.__path__, f"{diagnosis.__name__}.")
    modules = [mistakes, *(importlib.import_module(module.name) for module in found)]
    return tuple(dict.fromkeys(_constants(modules)))


def known_mistakes(course: Course, assignment_id: str) -> list[Mistake]:
    """The lesson's and the general ones, in the course's language. It loads the graders."""
    lesson = course.lesson(assignment_id)
    known = [one.mistake for one in read_catalogue(course, assignment_id) if one.mistake]
    with course.assignment(assignment_id).supporting.in_reach():
        known += _constants([*map(load_module, course.grader_files(assignment_id)), torch_mistakes])
    own = translations_in(lesson.public_translations(course.config.language))
    with speaking(course):
        return [
            Mistake(one.id, *(own.get(text) or tr(text) for text in (one.observed, one.advice)))
            for one in dict.fromkeys([*known, *general_mistakes()])
        ]


def needs_lookup(item: Item) -> bool:
    """A result that lists no rules has one mistake, and its message opens with that one's lines."""
    return bool(item.mistakes and (item.rules or item.mistakes[1:]))


def mistakes_told(item: Item, known: Sequence[Mistake]) -> list[Mistake]:
    observed, advice, *_ = [*item.message.splitlines(), "", ""]
    if not needs_lookup(item):
        return [Mistake(name, observed, advice) for name in item.mistakes]
    is_numbered = item.message.startswith("1. ")
    faults = NUMBERED_FAULT.findall(item.message) if is_numbered else [(observed, advice)]
    # A fault may have no id, and then the order does not tell which is which.
    is_in_order = len(faults) == len(item.mistakes)
    told = []
    for position, name in enumerate(item.mistakes):
        # Two exercises may use one id for different words.
        named = [one for one in known if one.id == name]
        quoted = [one for one in named if one.observed in item.message]
        read = [Mistake(name, *faults[position])] if is_in_order else []
        told.append([*quoted, *read, *named, Mistake(name, name, "")][0])
    return told


def _constants(modules: Iterable[ModuleType]) -> list[Mistake]:
    members = (member for module in modules for member in vars(module).values())
    return [member for member in members if isinstance(member, Mistake)]
