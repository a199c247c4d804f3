"""`qkv verify` passes the stock course, and names each kind of flaw in an edited one."""

import re
from collections import defaultdict

import pytest

from qkv_grader.course import stock_course
from qkv_grader.course.catalogue import read_catalogue
from qkv_grader.course.copying import starter
from qkv_grader.course.source import text_of
from qkv_grader.verify.mutants import mutants_of
from qkv_grader.verify.tells import lesson_tells
from support.courses import edit_source, make_course, run
from support.extent import IS_FULL_RUN
from support.notebooks import position

STOCK = stock_course()
LAX_GRADER = """
import numpy as np
from qkv_grader.authoring import Mistake, call, exercise, right, rule, wrong

@exercise("gram_scores")
class TestGram:
    @rule("It is the identity for one.", examples=[call(np.eye(1))])
    def test_one(self, compare):
        compare(call(np.eye(1)))

@wrong("gram_scores", Mistake("unscaled", "Not scaled.", "Scale."))
def unscaled(X):
    return X @ X.T

@right("gram_scores")
def doubled(X):
    return 2 * X @ X.T
"""


@pytest.mark.parametrize("name", STOCK.assignment_ids)
def test_a_stock_lesson_is_sound(name):
    pairs = int(IS_FULL_RUN or name == "01-softmax")
    said = run(STOCK.root, "qkv", "verify", name, "--jobs", "1", "--pairs", pairs).stdout
    assert said.startswith(f"ok     {name}:")


@pytest.mark.parametrize("name", STOCK.assignment_ids)
def test_a_stock_lesson_has_enough_questions_and_mistakes(name):
    assignment, mistakes = STOCK.assignment(name), defaultdict(set)
    for entry in read_catalogue(STOCK, name):
        mistakes[entry.exercise] |= {entry.mistake} - {None}
    assert len(assignment.questions) >= 6 and len(assignment.exercises) >= 4
    assert all(len(mistakes[exercise.name]) >= 3 for exercise in assignment.exercises)


def test_lessons_import_only_what_stays_public():
    """A course's copy of a lesson must go on working under later packages."""
    public = r"qkv(\.(mistakes|drivers|plots)(\.\w+)?)?|qkv_grader\.(cells|authoring(\.\w+)?)"
    lessons = [*STOCK.assignments(), starter()]
    code = [path.read_text("utf-8") for one in lessons for path in one.lesson.files("*.py")]
    code += [text_of(cell) for one in lessons for cell in one.notebook["cells"]]
    imported = set(re.findall(r"(?m)^\s*(?:from|import) (qkv[\w.]*)", "\n".join(code)))
    assert "qkv_grader.authoring" in imported
    assert [name for name in imported if not re.fullmatch(public, name)] == []


def test_a_lax_grader_and_a_stale_release_are_named_with_their_fixes(tmp_path):
    name = "02-symmetry"
    course = make_course(tmp_path / "course", [name])
    (course.root / "graders" / name / "lax.py").write_text(LAX_GRADER, encoding="utf-8")

    def keep_one_exercise(cells):
        others = [e.name for e in course.assignment(name).exercises if e.name != "gram_scores"]
        for cell in (*others, *(f"test_{other}" for other in others)):
            del cells[position({"cells": cells}, cell)]
        setup = cells[position({"cells": cells}, "setup")]
        setup["source"] = [line for line in setup["source"] if "qkv-kit.zip" not in line]

    edit_source(course, name, keep_one_exercise)
    output = run(course.root, "qkv", "verify", "--mutants", "--jobs", "1", code=1).stdout
    for complaint in (
        "does not match its source. Run `qkv build`",
        "The visible checks do not match the graders",
        "returns its first argument earns marks for gram_scores",
        "lax.py: unscaled gets full marks",
        "lax.py: doubled is refused",
        "`gram_scores` needs 2 correct answers",
        "A mutant survives",
        "Students would get `No module named 'qkv'` in cell 2 (setup)",
    ):
        assert complaint in output


def test_keys_that_keep_one_position_are_a_tell(tmp_path):
    course = make_course(tmp_path / "course")

    def first_option_always(cells):
        for question in (one for one in course.assignment("01").questions if one.options):
            cell = cells[position({"cells": cells}, question.id)]
            cell["source"] = [
                f"{question.id} = 1\n" if line.startswith("q_") else line for line in cell["source"]
            ]

    edited = edit_source(course, "01-softmax", first_option_always)
    assert any("prefer option 1" in tell for tell in lesson_tells(edited, "01-softmax"))


def test_mutants_cover_operators_axes_constants_transposes_and_dropped_steps():
    solution = "def f(x):\n    x = x - x.max(axis=-1)\n    return x @ x.T / 2"
    changes = {mutant.description for mutant in mutants_of(solution)}
    assert changes >= {
        "x @ x.T -> x * x.T",
        "-1 -> -2",
        "2 -> 3",
        "x.T -> x",
        "x = x - x.max(axis=-1) -> pass",
    }
