"""Watching an answer's expressions changes nothing that it does, in any style."""

import numpy as np
import pytest

from qkv.running.calls import Call
from qkv.running.experiments import Experiment, run_experiment
from qkv.running.forms import Form
from qkv.running.own_code import read_here
from qkv_grader.course.catalogue import run_as_notebook

X = np.array([1.0, 2.0])
STYLES = """
f = lambda x: x * 2

def f(x):
    y = x + 0
    y *= 2
    return y

def f(x):
    def g():
        nonlocal x
        x = x * 2
    g()
    return x

def f(x):
    match x.shape:
        case (n,) if (y := x * n) is not None:
            return y

def f(x, *, by: Unknown = 2) -> "T":
    print(f"{x!r:>{by}}")
    return sum(one for one in [*[x] * by])

def g(x):
    yield x * 2
def f(x):
    try:
        del y
    except NameError:
        return next(g(x))

import functools
@functools.singledispatch
def f(x):
    global last
    last = x * 2
    return last

class A:
    def g(self, x):
        return x * 2
class B(A):
    def g(self, x):
        self.__x = x
        return super().g(self.__x)
def f(x):
    return B().g(x)
"""
DOUBLING = """
def f(x):
    while x.sum() < 9:
        try:
            x = x * 2
        except Exception:
            pass
"""


def watched(code, **changes):
    namespace = run_as_notebook(f"from __future__ import annotations\n{code}")
    answer = namespace["f"]
    before, own = answer.__code__, read_here(answer)
    changes = {name: change(own) for name, change in changes.items()}
    experiment = Experiment(Form(), own.starts, notes_values=True, **changes)
    outcome = run_experiment(answer, Call((X,)), experiment)
    assert answer.__code__ is before and "__qkv_value__" not in namespace
    return outcome


@pytest.mark.parametrize("code", STYLES.split("\n\n"))
def test_the_result_is_the_same_and_is_noted(code):
    outcome = watched(code)
    assert outcome.error is None and outcome.value.tolist() == [2, 4]
    assert [2, 4] in [noted.value.tolist() for noted in outcome.noted]


def test_a_change_that_keeps_a_loop_going_is_stopped():
    def never_doubled(own):
        return tuple((own.sites[n], "x") for n in own.nodes if type(n).__name__ == "BinOp")

    assert watched(DOUBLING, rewrites=never_doubled).error.kind == "BaseException"
