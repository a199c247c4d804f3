"""Which definition of an answer counts, and whose mistake a failure is."""

import ast

import pytest

from qkv.names import Names, needed_for
from qkv_grader.engine import Engine, Job
from qkv_grader.engine.inside import bindings
from support import centring
from support.centring import CENTRE, ID, SPREAD
from support.notebooks import blank, solved, source_cell, to_bytes, with_cell, without_metadata

WRONG = "def centre(x):\n    return x - 1"
HALF_RIGHT = "def centre(x):\n    return x - x.mean(axis=1, keepdims=True)"
LENGTH = "np.sqrt(({} ** 2).sum(axis=-1))"


@pytest.fixture
def mark(engine):
    return lambda notebook, **files: (
        engine.grade(Job(ID, "work.ipynb", to_bytes(notebook), files=files)).result
    )


@pytest.mark.parametrize("after", [None, "centre", "test_centre"])
@pytest.mark.parametrize(
    "experiment",
    [WRONG, "centre = lambda x: x", "kept = centre\ncentre = (lambda f: lambda x: 2 * f(x))(kept)"],
)
def test_an_experiment_that_redefines_a_right_answer_costs_nothing(course, mark, experiment, after):
    result = mark(with_cell(solved(course.assignment(ID)), experiment, after))
    assert result.score == 8
    assert any("`centre` was marked as it stood before" in line for line in result.repairs)


def test_the_better_definition_counts_wherever_it_is(course, mark, grade):
    assert grade(CENTRE, centre=WRONG).score == 8
    assert grade(WRONG, centre=HALF_RIGHT).items[0].score == 3
    assert grade(HALF_RIGHT, centre=WRONG).items[0].score == 3
    assert mark(without_metadata(with_cell(solved(course.assignment(ID)), WRONG))).score == 8
    below_stub = with_cell(blank(course.assignment(ID), spread=SPREAD), CENTRE, "centre")
    assert mark(with_cell(below_stub, WRONG)).score == 8


def test_within_one_cell_the_last_definition_counts(grade):
    assert grade(centre=f"{CENTRE}\n{WRONG}").items[0].score == 0


def test_an_instructors_own_test_takes_the_better_definition_too(tmp_path):
    right, wrong = "def cube(x):\n    return x**3", "def cube(x):\n    return x"
    stub = "def cube(x):\n    ### BEGIN SOLUTION\n    return x**3\n    ### END SOLUTION"
    test = source_cell("own", "print('ran')\nassert cube(2) == 8", "test", points=1)
    course = centring.make_course(tmp_path, [source_cell("cube", stub, "answer"), test])
    with Engine(course, [ID], jobs=1) as engine:
        pairs = [(right, wrong), (wrong, right), (wrong, wrong)]
        graded = [centring.grade(engine, course, last, cube=own) for own, last in pairs]
    assert [one.result.score for one in graded] == [9, 9, 8]
    assert all(str(one.notebook).count("'ran\\n'") == 1 for one in graded)


@pytest.mark.parametrize(
    "spread",
    [
        f"def timed(f):\n    return lambda *a: f(*a)\n@timed\n{SPREAD}",
        f"class Timed:\n    def __init__(self, f): self.f = f\n"
        f"    def __call__(self, x): return self.f(x)\n@Timed\n{SPREAD}",
        f"import functools\n@functools.partial\n{SPREAD}",
        f"def spread(x, f=centre):\n    return {LENGTH.format('f(x)')}",
        f"STEPS = {{1: [centre]}}\ndef spread(x):\n    return {LENGTH.format('STEPS[1][0](x)')}",
        f"spread = (lambda f: lambda x: {LENGTH.format('f(x)')})(centre)",
    ],
)
def test_a_mistake_is_charged_once_however_it_is_reached(grade, spread):
    decorated = f"def logged(f):\n    return lambda x: f(x)\n@logged\n{WRONG}"
    for centre in (WRONG, decorated):
        assert [item.score for item in grade(centre=centre, spread=spread).items] == [0, 4]


def test_a_mistake_is_charged_once_inside_a_module(course, mark):
    work = blank(course.assignment(ID), centre="from mine import *")
    result = mark(work, **{"mine.py": f"import numpy as np\n{WRONG}\n{SPREAD}".encode()})
    assert [item.score for item in result.items] == [0, 4]


def test_the_work_for_a_definition_does_not_grow_with_their_number():
    class Counting(dict):
        looks = 0

        def get(self, *arguments):
            self.looks += 1
            return super().get(*arguments)

        def __iter__(self):
            self.looks += len(self)
            return super().__iter__()

        def items(self):
            self.looks += len(self)
            return super().items()

    def looks(count):
        namespace = Counting()
        record = bindings.Bindings(namespace, ["centre"])
        for statement in ast.parse("".join(f"def f{n}(): 0\n" for n in range(count))).body:
            namespace[statement.name] = print
            record.note(statement, list(ast.walk(statement)))
        return namespace.looks

    assert 0 < looks(1600) <= 10 * looks(160)


def test_what_a_statement_binds():
    code = "import a.b, c as d\nt[i].u = [e for e in f if (g := e)]\nh = lambda j: (k := j)"
    names = Names(*ast.parse(code).body)
    assert (names.defines, names.binds, names.fills) == ({"h"}, {"a", "d", "g", "h"}, {"t"})
    body = ast.parse("x = 1\nw = {}\nw[0] = v\nv = 2\nz = 3\ndef f(x): return w[x]").body
    assert needed_for(["f"], body, surely=True) == {1, 2, 3, 5}
