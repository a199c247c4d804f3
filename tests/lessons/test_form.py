"""Every stock lesson opens, sets an exercise and asks a question in the same form."""

import json
import re

import pytest

from qkv_grader.course import stock_course
from qkv_grader.course.source import grade_id, text_of

COURSE = stock_course()
BULLETS = r"(?:- .+\n)"
OPENING = re.compile(
    r"# .+\n\n"
    r"(?s:.+?)\n\n"
    rf"\*\*By the end you can\*\*\n\n{BULLETS}{{3,4}}\n"
    r"\*\*Time\.\*\* About (?P<minutes>\d+) minutes\.(?s:.*?)\n\n"
    r"\*\*What you need from earlier lessons\.\*\*(?s:.+?)\n\n"
    r"\*\*How to work\.\*\*(?s:.+?)\n\n"
    r"<details><summary>Rules for every exercise</summary>\n\n(?s:.+?)\n\n</details>"
)
RULES = "**The rules that it grades**\n\n"
EDGE_CASES = "Edge cases, also graded"
MOST_OPEN_RULES = 3


@pytest.fixture(params=COURSE.assignment_ids)
def lesson(request):
    return COURSE.assignment(request.param)


def prose(cells):
    return "\n\n".join(text_of(cell) for cell in cells if cell["cell_type"] == "markdown")


def tasks(lesson):
    """Each exercise's text by name, from its heading down to its answer cell."""
    cells = lesson.notebook["cells"]
    ids = [grade_id(cell) for cell in cells]
    return {
        exercise.name: prose(cells[: ids.index(exercise.name)]).rpartition("### Exercise")[2]
        for exercise in lesson.exercises
    }


def open_part(text):
    return re.sub(r"(?s)<details>.*?</details>", "", text)


def test_the_opening_has_goals_a_time_what_is_needed_and_folded_rules(lesson):
    text = text_of(lesson.notebook["cells"][0])
    opening = OPENING.match(text)
    assert opening, "CONTRIBUTING.md has the form."
    assert 45 <= int(opening["minutes"]) <= 90
    assert not re.search(r"float(32|64)|dtype|\de-\d", open_part(text))


def test_exercises_are_numbered_in_order(lesson):
    headings = re.findall(r"(?m)^#+ Exercise\b.*", prose(lesson.notebook["cells"]))
    assert headings == [
        f"### Exercise {number}: `{exercise.name}`"
        for number, exercise in enumerate(lesson.exercises, 1)
    ]


def test_an_exercise_shows_its_core_rules_and_folds_the_rest(lesson):
    for name, task in tasks(lesson).items():
        rules = open_part(task).partition(RULES)[2]
        assert 1 <= len(re.findall(r"(?m)^ *- ", rules)) <= MOST_OPEN_RULES, name
        folds = re.findall(r"<summary>(.*?)</summary>", task)
        hints = folds[1:] if folds[:1] == [EDGE_CASES] else folds
        assert hints, name
        assert hints == [f"Hint {number}" for number in range(1, len(hints) + 1)], name


def test_a_ruled_out_call_is_named_in_the_open(lesson):
    frozen = json.loads((lesson.lesson.folder / "examples.json").read_bytes())["exercises"]
    for name, task in tasks(lesson).items():
        calls = [path.rpartition(".")[2] for path in frozen[name]["shortcuts"]]
        body = open_part(task).partition("\n")[2]
        code = " ".join(re.findall(r"`[^`]+`", body))
        assert not calls or any(call in code for call in calls), name


def test_questions_are_numbered_in_order(lesson):
    openings = [" ".join(question.text.split()[:2]) for question in lesson.questions]
    assert openings == [f"**Question {number}.**" for number in range(1, len(openings) + 1)]
