"""The check under an exercise, inside a workspace: the full graders on the kernel's functions."""

import dataclasses
import functools
from pathlib import Path
from typing import TYPE_CHECKING, Any

from qkv.checking.checks import missing_id
from qkv.checking.saved_notebook import find_notebook
from qkv.display.report import GuidedItem
from qkv.language import find_workspace, tr
from qkv.results import Item
from qkv_grader.course import Assignment, Course, find_course, stock_course
from qkv_grader.learner.questions import explanation_of, questions_of
from qkv_grader.learner.workspace import marking_at

if TYPE_CHECKING:
    from qkv_grader.markup import Maths


def check(assignment_id: str, name: str, namespace: dict[str, Any]) -> list[Item]:
    """`name` is an exercise, or `quiz`."""
    from qkv_grader.cells import grade_live
    from qkv_grader.engine.quiz import mark_live_quiz

    if name == "quiz":
        paper = _as_saved(assignment_id)
        items = mark_live_quiz(paper, namespace, explain=True)
        items += missing_id((question.form for question in paper.questions), namespace)
        return [dataclasses.replace(item, message=explanation_of(item)) for item in items]
    course = _course(Path.cwd())
    marking = marking_at(Path.cwd(), course)
    items = grade_live(course, assignment_id, name, namespace, explain=True, marking=marking)
    return list(map(_with_next_step, items))


def quiz_questions(assignment_id: str) -> list[dict[str, Any]]:
    """What the quiz player shows, as HTML, with the keys."""
    return as_played(_as_saved(assignment_id))


def as_played(assignment: Assignment, maths: "Maths" = "mathml") -> list[dict[str, Any]]:
    from qkv_grader.learner.practice import for_the_player
    from qkv_grader.markup import to_html

    return [
        {
            "text": to_html(question.text, maths=maths),
            "options": [to_html(option, inline=True, maths=maths) for option in question.options],
            "explanations": [
                to_html(reason, inline=True, maths=maths) for reason in question.explanations
            ],
            "key": question.key,
            **(for_the_player(question.numeric) if question.numeric else {}),
        }
        for question in questions_of(assignment)
    ]


def examples() -> list[dict[str, Any]]:
    """The public examples of a workspace's course, and elsewhere the stock ones."""
    course = _course(Path.cwd()) if find_workspace(Path.cwd()) else stock_course()
    lessons = map(course.lesson, course.assignment_ids)
    return [frozen for lesson in lessons if (frozen := lesson.examples())]


def _as_saved(assignment_id: str) -> Assignment:
    """The learner's notebook may be of an earlier edition, with other questions or options."""
    from qkv_grader.submission.editions.recognise import paper_of_notebook

    source = _course(Path.cwd()).assignment(assignment_id)
    return paper_of_notebook(source, find_notebook(source.id, {})).assignment


def _with_next_step(item: Item) -> Item:
    if item.status == "unattempted":
        step = tr("Run the answer cell after each change, and then this check.")
    elif item.status == "passed":
        step = tr("Save the notebook to keep your progress, and read on.")
    else:
        step = tr(
            "Stuck? Open the hints above, or run `!qkv solution {name}` in a new cell for the "
            "worked solution."
        ).format(name=item.id)
    return GuidedItem(**vars(item), next_step=step)


@functools.cache
def _course(folder: Path) -> Course:
    return find_course(folder) or stock_course()
