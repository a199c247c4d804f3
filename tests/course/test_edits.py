"""Mistakes as edits of a right answer."""

import re

import pytest

from qkv_grader.course.catalogue import read_answers
from qkv_grader.course.editing import edited
from qkv_grader.errors import UserError

HEAD = """
import math
from qkv_grader.authoring import Mistake, edits_of, right, wrong

def squares(x):
    return [v * v for v in x]

def length(x):
    total = sum(
        squares(x),  # layout and comments do not matter
    )
    return math.sqrt(total)

@right("length")
def by_power(x):
    total = sum(squares(x))
    return total**0.5

both = edits_of(length, by_power)
ODD = Mistake("odd", "It is odd.", "Look again.")
"""


@pytest.fixture
def read(tmp_path):
    def catalogue(code):
        (tmp_path / "mistakes.py").write_text(HEAD + code, encoding="utf-8")
        return read_answers(tmp_path / "mistakes.py")

    return catalogue


def wrong_results(catalogue):
    assert catalogue.flaws == []
    return {one.name: one.answer([3, 4]) for one in catalogue.answers if one.mistake}


@pytest.mark.parametrize(
    ("code", "changes", "result"),
    [
        ("f(x, axis=-1)", {"axis = -1": "axis=0"}, "f(x, axis=0)"),
        ("x + xs + max(x)", {"x": "y"}, "y + xs + max(y)"),
        ("1 + 10 + 0.1", {"1": "2"}, "2 + 10 + 0.1"),
        ("-1000000000.0", {"-1e9": "0"}, "0"),
        ("f('ij')", {'"ij"': "'ji'"}, "f('ji')"),
        ("Q @ K", {"Q": "K", "K": "Q"}, "K @ Q"),
        ("a.T + a", {"a": "b", "a.T": "c"}, "c + b"),
        ("f(a, b)", {"a, b": "b, a"}, "f(b, a)"),
        ("if a:\n    b = 1", {"b = 1": "b = 1\nc = 2"}, "if a:\n    b = 1\n    c = 2"),
    ],
)
def test_an_edit_replaces_whole_pieces_everywhere_at_once(code, changes, result):
    assert edited([code], changes) == [result]


def test_an_edit_makes_a_wrong_answer_of_each_answer_that_it_fits(read):
    edits = 'unrooted={"math.sqrt(total)": "total"}, plain={"sum(squares(x))": "sum(x) + 2"}'
    catalogue = read(f"both.wrong(ODD, {edits})")
    assert wrong_results(catalogue) == {
        "unrooted (an edit of length)": 25,
        "plain (an edit of length)": 3,
        "plain (an edit of by_power)": 3,
    }
    assert [one.answer([3, 4]) for one in catalogue.answers if not one.mistake] == [5, 5]


def test_an_edit_reaches_helpers_and_leaves_the_right_answer_right(read):
    catalogue = read('edits_of(length).wrong("flat", "Flat.", "Square.", flat={"v * v": "2"})')
    assert wrong_results(catalogue) == {"flat (an edit of length)": 2}
    right, wrong, _ = catalogue.answers
    assert right.answer([3, 4]) == 5
    assert (wrong.mistake.id, wrong.mistake.advice) == ("flat", "Square.")
    assert "qkv_grader" not in wrong.source


@pytest.mark.parametrize(
    ("changes", "flaw"),
    [
        ({"np.sqrt": "abs"}, "the edit bad fits no right answer"),
        ({"math.sqrt": "abs", "0.5": "1"}, "must hold each of: `math.sqrt`, `0.5`"),
        ({"total": "total"}, "changes nothing"),
        ({"math.sqrt(total)": "(total"}, "is no valid Python"),
    ],
)
def test_an_edit_that_cannot_be_made_is_a_flaw(read, changes, flaw):
    catalogue = read(f"both.wrong(ODD, bad={changes})")
    (found,) = catalogue.flaws
    assert flaw in found
    assert not any(one.mistake for one in catalogue.answers)


@pytest.mark.parametrize(
    ("code", "complaint"),
    [
        ("both.wrong(ODD)", "odd needs an edit"),
        ('both.wrong(ODD, bad=("a", "b"))', "bad must have the form"),
        ('both.wrong("id", "Observed.", bad={"a": "b"})', "Start with a Mistake"),
        ("from textwrap import dedent; edits_of(dedent)", "must stand in the same file"),
        ('edits_of(wrong("length", ODD)(squares))', "Edit a right answer"),
    ],
)
def test_a_wrong_use_is_named_with_its_line(read, code, complaint):
    line = HEAD.count("\n") + 1
    with pytest.raises(UserError, match=rf"mistakes.py, line {line}, .*{re.escape(complaint)}"):
        read(code)
