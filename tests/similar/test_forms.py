import random

import pytest

from qkv_grader.course import stock_course
from qkv_grader.similar.forms import definitions_in, form_of
from support.disguises import DISGUISES

LOOP = """\
import numpy as np
def f(xs, scale):
    total, parts = 0, []
    for x in xs:
        if x > 0:
            parts.append(np.log(x) * total)
        total += scale
    return np.stack(parts, axis=0)
"""


def form(code, name="f"):
    return form_of(name, definitions_in(code), ["other"])


@pytest.mark.parametrize("disguise", DISGUISES)
def test_no_disguise_changes_the_form_of_any_stock_solution(disguise):
    for assignment in stock_course().assignments():
        for exercise in assignment.exercises:
            copy = disguise(exercise.solution, random.Random(0))
            before = form(exercise.solution, exercise.name)
            assert before.steps and form(copy, exercise.name) == before, exercise.name


@pytest.mark.parametrize(
    "edits",
    [
        {"import numpy as np": "import numpy", "np.": "numpy."},
        {"import numpy as np": "from numpy import log, stack", "np.": ""},
        {"xs": "values", "scale": "step"},
        {"total, parts = 0, []": "parts = []\n    total: float = 0.0"},
        {"total += scale": "total = total + scale"},
        {
            "    for x": "    seen = []\n    for x",
            "        if": "        seen.append(x)\n        if",
        },
        {"    for x": "    for _ in range(3):\n        pass\n    for x"},
        {"    for x": "    if scale is None:\n        raise ValueError\n    for x"},
        {"def f(": "%matplotlib inline\ndef g(", "axis=0)": "axis=0)\nf = g"},
    ],
)
def test_what_a_copy_can_change_for_free(edits):
    copy = LOOP
    for old, new in edits.items():
        assert old in copy
        copy = copy.replace(old, new)
    assert form(copy) == form(LOOP)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("> 0", ">= 0"),
        ("axis=0", "axis=1"),
        ("np.log", "np.exp"),
        ("total += scale", "total -= scale"),
        ("* total", "* scale"),
        ("(xs, scale)", "(scale, xs)"),
        ("        total +=", "            total +="),
    ],
)
def test_what_computes_otherwise_has_another_form(old, new):
    assert old in LOOP and form(LOOP.replace(old, new)) != form(LOOP)


def test_helpers_count_by_their_code_and_other_exercises_by_their_name():
    code = "def {0}(x):\n    return x {1} 1\ndef f(x):\n    return {0}(x)".format
    assert form(code("a", "+")) == form(code("b", "+")) != form(code("a", "-"))
    assert form(code("other", "+")) == form(code("other", "-"))


def test_a_class_with_renamed_attributes():
    head = stock_course().assignment("06").exercise("PointerModel")
    copy = head.solution.replace("token_embedding", "a").replace("self", "me")
    assert form(copy, head.name) == form(head.solution, head.name)
    assert form(copy.replace("me.a(", "me.readout("), head.name) != form(copy, head.name)


@pytest.mark.parametrize(
    "code",
    [
        "def f(x:\n    return",
        "def f(x):\n    return " + "x + " * 900 + "x",
        "def f(x):\n" + "    x = x + 1\n" * 21_000,
    ],
    ids=["broken", "deep", "huge"],
)
def test_code_that_has_no_form(code):
    assert form(code) is None


def test_odd_code_has_a_form():
    assert form(f"def f(x):\n    return f(x) + 0x{'f' * 5000}, 1e999, '\\ud800', {{**x}}, [*x]")
