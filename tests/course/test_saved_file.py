"""`check_file`: a student's last look before handing in."""

import functools
import os

import pytest
from IPython.core.inputtransformer2 import TransformerManager

from qkv.checking.saved_notebook import check_file, find_notebook, inspect_file
from qkv_grader.course import stock_course
from qkv_grader.course.config import Limits
from qkv_grader.course.source import text_of
from qkv_grader.engine.quiz import mark_quiz
from qkv_grader.submission.read import read_submission
from support.notebooks import blank, solved, source_cell, source_of, to_bytes, with_cell

LESSON = stock_course().assignment("01-softmax")
SOLVED = solved(LESSON)
QUESTION = LESSON.questions[0].id


@pytest.mark.parametrize(
    ("content", "ran", "expected"),
    [
        (to_bytes(SOLVED), [source_of(SOLVED, "softmax")], {"work.ipynb": "passed"}),
        (b"\xef\xbb\xbf" + to_bytes(SOLVED), [], {"work.ipynb": "passed"}),
        (None, [], {"work.ipynb": "unattempted"}),
        (to_bytes(SOLVED)[:-50], [], {"work.ipynb": "error"}),
        (to_bytes(SOLVED), ["def softmax(x):\n    return x"], {"softmax": "failed"}),
        (to_bytes(solved(LESSON, softmax="def softmax(:")), [], {"softmax": "error"}),
        (to_bytes(solved(LESSON, **{QUESTION: f"{QUESTION} = 7"})), [], {QUESTION: "error"}),
        (
            to_bytes(solved(LESSON, softmax=source_of(blank(LESSON), "softmax"))),
            [],
            {"softmax": "unattempted"},
        ),
    ],
    ids=["complete", "marked", "absent", "cut", "unsaved", "syntax", "quiz", "incomplete"],
)
def test_what_it_says_of_a_file(tmp_path, content, ran, expected):
    path = tmp_path / "work.ipynb"
    if content:
        path.write_bytes(content)
    items, _ = inspect_file(LESSON.id, path, {"In": ran})
    assert {item.id: item.status for item in items} == expected


def history(*notebooks):
    """As IPython keeps it, after Run All on each."""
    cells = [c for notebook in notebooks for c in notebook["cells"] if c["cell_type"] == "code"]
    return [TransformerManager().transform_cell(text_of(cell)) for cell in cells]


def verdict(folder, saved, *ran, lesson=LESSON, namespace=None):
    path = folder / "work.ipynb"
    path.write_bytes(to_bytes(saved))
    items, _ = inspect_file(lesson.id, path, {**(namespace or {}), "In": history(*ran)})
    return {i.id: i.message.partition(":")[0] if i.status == "failed" else i.status for i in items}


def with_helper(helper):
    answer = "def softmax(x, axis=-1):\n    return outer(x, axis)"
    work = with_cell(solved(LESSON, softmax=answer), helper, after="setup")
    return with_cell(work, "def outer(x, axis):\n    return help_(x, axis)", after="setup")


COMPLETE = {"work.ipynb": "passed"}


@pytest.mark.parametrize(
    ("before", "after", "name"),
    [
        ("def help_(x, a): return x", "def help_(x, a): return -x", "help_"),
        ("def help_(x, a): return (", "def help_(x, a): return x", "help_"),
        ("", "from math import exp as help_", "help_"),
        ("from math import log as help_", "from math import exp as help_", "help_"),
        ("", "from math import *", "import *"),
        ("E = 1\nhelp_ = lambda x, a: E", "E = 2\nhelp_ = lambda x, a: E", "E"),
        ("help_ = {}", "help_ = {}\nhelp_['a'] = 1", "help_"),
        ("help_ = []", "help_ = []\nhelp_.append(1)", "help_"),
        ("help_ = 1\nhelp_ *= 2", "help_ = 1", "help_"),
        ("help_ = 1\nhelp_ = 2", "help_ = 1", "help_"),
        ("help_ = 1\nhelp_ = 2", "help_ = 2\nhelp_ = 1", "help_"),
        ("help_ = 1\nhelp_ *= 2\nhelp_ *= 2", "help_ = 1\nhelp_ *= 2", "help_"),
        ("help_ = 1\nhelp_ += 1\nhelp_ *= 2", "help_ = 1\nhelp_ *= 2\nhelp_ += 1", "help_"),
        ("U = 1\nhelp_ = U\nU = 2", "U = 1\nU = 2\nhelp_ = U", "help_"),
        ("def help_(): return 1\ndef help_(): return 2", "def help_(): return 1", "help_"),
        ("help_ = {1: 2}", "help_ = {1: 2}\nhelp_.pop(1)", "help_"),
        ("help_ = {1: 2}\ndel help_[1]", "help_ = {1: 2}", "help_"),
        ("help_ = []\nfor i in [1]: help_.append(i)", "help_ = []", "help_"),
        ("%%time\nhelp_ = 1", "%%time\nhelp_ = 2", "help_"),
        ("import a.b\nhelp_ = a", "import a.c, a.b\nhelp_ = a", "a"),
    ],
)
def test_an_unsaved_change_to_what_an_answer_needs_is_not_saved(tmp_path, before, after, name):
    before, after = with_helper(before), with_helper(after)
    assert verdict(tmp_path, before, before, after) == {name: "Not saved"}
    assert verdict(tmp_path, after, before, after) == COMPLETE


@pytest.mark.parametrize(
    ("cells", "ran", "is_saved"),
    [
        (["T = 1", "T *= 2"], ["T = 1", "T *= 2", "T *= 2"], True),
        (["T = 1", "T *= 2"], ["T = 1", "T *= 2", "T = 1"], True),
        (["T = 1", "T = 2"], ["T = 2", "T = 1"], True),
        (["U = 1", "T = U", "U = 2"], ["U = 1", "U = 2", "T = U"], True),
        (["T = 1\nT *= 2"], ["T = 1", "T *= 2"], True),
        (["T = 1", "T *= 2"], ["T = 1\nT *= 2"], True),
        (["T = np.ones(1)"], ["T = np.ones(1)", "np.sort(T)\nprint(np.append(T, 1))"], True),
        (["T = 1", "T *= 2\nU = 0"], ["T = 1", "T *= 2\nU = 0", "T = 1", "U = 0"], False),
        (["T = 1", "T *= 2"], ["T = 1"], False),
    ],
)
def test_cells_may_run_in_any_order_but_not_be_edited_unsaved(tmp_path, cells, ran, is_saved):
    def notebook(texts):
        work = solved(LESSON, softmax="def softmax(x, axis=-1):\n    return x * T")
        return functools.reduce(with_cell, texts, work)

    expected = COMPLETE if is_saved else {"T": "Not saved"}
    assert verdict(tmp_path, notebook(cells), notebook(ran)) == expected


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("Q = [1]\nQ.append(2)", "Q = [1]"),
        ("Q = [1, 2]", "Q = [1, 2]\nQ.pop()"),
        ("Q = 1\nQ = 2", "Q = 2\nQ = 1"),
    ],
)
def test_an_unsaved_change_to_a_question_is_not_saved(tmp_path, before, after):
    before, after = (
        solved(LESSON, **{QUESTION: t.replace("Q", QUESTION)}) for t in (before, after)
    )
    assert verdict(tmp_path, before, before, after) == {QUESTION: "Not saved"}


@pytest.mark.parametrize("lesson", stock_course().assignments(), ids=lambda lesson: lesson.id)
def test_a_solved_lesson_passes_after_a_second_run_backwards(tmp_path, lesson):
    work = solved(lesson)
    backwards = {"cells": work["cells"][::-1]}
    assert verdict(tmp_path, work, work, backwards, lesson=lesson) == COMPLETE


def test_an_unsaved_module_or_answer_of_the_instructors_own_is_not_saved(tmp_path):
    def work(number):
        notebook = with_cell(with_helper("from m import help_"), f"%%writefile m.py\nx = {number}")
        notebook["cells"].append(source_cell("mine", f"def cube(x): return x**{number}", "answer"))
        return notebook

    assert verdict(tmp_path, work(2), work(3)) == {"m.py": "Not saved", "cube": "Not saved"}


def test_what_no_answer_needs_may_be_unsaved(tmp_path):
    scratch = "x = shifted = 3\nnp.exp(2)\nprint(softmax(x))\nimport numpy as np  # again"
    assert verdict(tmp_path, SOLVED, blank(LESSON), with_cell(SOLVED, scratch)) == COMPLETE
    assert verdict(tmp_path, SOLVED, blank(LESSON)) == COMPLETE


def test_a_fix_that_an_old_cell_further_down_undoes_is_named(tmp_path):
    fixed = with_helper("def help_(x, a): return x")
    saved = with_cell(fixed, "def help_(x, a): return 0", after="softmax")
    assert "defines this twice" in verdict(tmp_path, saved, saved, fixed)["help_"]


STUB = "    raise NotImplementedError()"


@pytest.mark.parametrize(
    ("body", "done"),
    [
        (f"    if axis:\n        return x\n    else:\n        return -x\n{STUB}", True),
        (f"    try:\n        return x\n    finally:\n        pass\n{STUB}", True),
        (f"    with np.errstate():\n        return x\n{STUB}", True),
        (f"    if x is None:\n    {STUB}\n    return x", True),
        ("    %time x\n    return x", True),
        (f"    def inner():\n        return x\n{STUB}", False),
        (f"{STUB}\n    return x", False),
        ("    pass", False),
        ("    ...", False),
        ('    """To do."""', False),
        ("    return None", False),
    ],
)
def test_an_exercise_is_done_if_it_can_give_a_result(tmp_path, body, done):
    work = solved(LESSON, softmax=f"def softmax(x, axis=-1):\n{body}")
    expected = COMPLETE if done else {"softmax": "unattempted"}
    assert verdict(tmp_path, work, work) == verdict(tmp_path, work) == expected


def test_a_class_that_works_may_have_an_empty_method(tmp_path):
    lesson = stock_course().assignment("06-training")
    text = source_of(solved(lesson), "PointerModel") + "\n    def reset(self):\n        pass"
    work, live = solved(lesson, PointerModel=text), lesson.reference()
    assert verdict(tmp_path, work, work, lesson=lesson, namespace=live) == COMPLETE


@pytest.mark.parametrize(
    ("typed", "status"),
    [
        ("Q: int = 1", None),
        ("Q = ２", None),
        ("Q, other = 1, 9", None),
        ("other = Q = 1", None),
        ("Q = np.array([1, 3])", None),
        ("Q = []; Q.append(3)", None),
        ("Q = None\n2", None),
        ("Q: int = None", "unattempted"),
        ("Q = []", "unattempted"),
        ("Q: int = 7", "error"),
        ("Q = [1]\nQ.append(7)", "error"),
        ("Q = 1 + 1", "error"),
        ("Q = {1}\nQ.add(4)", None),
        ("Q = [1]\nQ = Q + [4]", None),
        ("Q = [1]\nif False: Q.append(2)", None),
        ("Q = [1, 2]\nQ.pop()", "error"),
        ("Q = [1, 2]\n%time Q.pop()", "error"),
        ("Q = [1, 2]\ndel Q[1]", "error"),
        ("Q = [1]\nfor i in [4]: Q.append(i)", "error"),
        ("Q = [1]; z = Q; z.append(4)", "error"),
        ("Q = list(sorted([1]))", "error"),
        ("Q = [1]\nQ.remove(1)", "error"),
        ("Q = None\nprint(Q)", "unattempted"),
    ],
)
def test_a_question_is_read_as_grading_reads_it(tmp_path, typed, status):
    work = solved(LESSON, **{QUESTION: typed.replace("Q", QUESTION)})
    assert verdict(tmp_path, work, work) == ({QUESTION: status} if status else COMPLETE)
    answers = read_submission(to_bytes(work), "work.ipynb", LESSON, Limits()).answers
    graded = mark_quiz(LESSON, answers, explain=False)[0].status
    assert graded == status if status else graded in ("passed", "failed")


def test_a_second_answer_to_a_question_is_named(tmp_path):
    work = with_cell(SOLVED, f"{QUESTION} = {LESSON.questions[0].key[0] % 4 + 1}")
    assert "defines this twice" in verdict(tmp_path, work, work)[QUESTION]


@pytest.mark.parametrize(
    ("files", "session", "found"),
    [
        ({"01_softmax": SOLVED}, None, "01_softmax"),
        ({"mine": SOLVED, "notes": {"cells": []}}, "01-softmax", "mine"),
        ({"01-softmax": blank(LESSON), "01-softmax (1)": SOLVED}, None, "01-softmax (1)"),
        ({"01-softmax": blank(LESSON), "saved-as": SOLVED}, "01-softmax", "saved-as"),
        ({"backup": SOLVED, "mine": blank(LESSON)}, "mine", "mine"),
        ({"mine": SOLVED, "01-softmax": SOLVED}, "mine", "mine"),
        ({"notes": {"cells": []}}, None, "01-softmax"),
    ],
)
def test_the_running_notebook_is_found_under_any_name(tmp_path, monkeypatch, files, session, found):
    monkeypatch.chdir(tmp_path)
    for age, (name, notebook) in enumerate(files.items()):
        (tmp_path / f"{name}.ipynb").write_bytes(to_bytes(notebook))
        os.utime(f"{name}.ipynb", (age, age))
    told = {"__session__": str(tmp_path / f"{session}.ipynb")} if session else {}
    assert find_notebook(LESSON.id, {"In": history(SOLVED), **told}).stem == found


def test_a_wrong_lesson_name_passes_nothing(tmp_path, monkeypatch, capsys):
    (tmp_path / LESSON.id).mkdir()
    monkeypatch.chdir(tmp_path / LESSON.id)
    (tmp_path / LESSON.id / "mine.ipynb").write_bytes(to_bytes(blank(LESSON)))
    check_file("mine")
    assert "softmax: still to do" in capsys.readouterr().out
    check_file("01_softmax", "mine.ipynb")
    assert "no lesson `01_softmax`" in capsys.readouterr().out
