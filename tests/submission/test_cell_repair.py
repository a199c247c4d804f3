"""Cells that were copied, split, merged, moved, deleted, retyped or stripped of metadata."""

import json

import nbformat
import pytest
from nbgrader.nbgraderformat import MetadataValidator

from qkv_grader.course.source import grade_id, text_of
from qkv_grader.publish.release import release_text
from qkv_grader.submission import needs_instructor
from support import notebooks as nb
from support.tiny import DOUBLE, RIGHT, WRONG_DOUBLE, run

STUB = (
    'def double(x):\n    """One number."""\n    # YOUR CODE HERE\n    raise NotImplementedError()'
)


def moved(notebook, name, index):
    cells = list(notebook["cells"])
    cells.insert(index, cells.pop(nb.position(notebook, name)))
    return notebook | {"cells": cells}


def split(notebook, first, *others):
    notebook = nb.edited(notebook, double=first)
    for piece in reversed(others):
        notebook = nb.with_cell(notebook, piece, after="double")
    return notebook


def relabelled(notebook, change):
    cells = [cell | {"metadata": change(cell)} for cell in notebook["cells"]]
    return notebook | {"cells": cells}


def merged(notebook):
    code = nb.as_script(notebook).decode()
    essay = notebook["cells"][nb.position(notebook, "essay")]
    return notebook | {"cells": [nb.new_cell(code), essay]}


CHANGES = {
    "answer copied": lambda n: nb.with_copy(n, "double"),
    "test copied": lambda n: nb.with_copy(nb.with_copy(n, "test_double"), "cube_tests"),
    "second try below": lambda n: nb.with_copy(nb.edited(n, double=WRONG_DOUBLE), "double", DOUBLE),
    "stub copied below": lambda n: nb.with_copy(n, "double", STUB),
    "stub at the end": lambda n: nb.with_cell(n, STUB),
    "stub in the same cell": lambda n: nb.edited(n, double=f"{DOUBLE}\n{STUB}"),
    "answer above the stub": lambda n: nb.with_cell(nb.edited(n, double=STUB), DOUBLE, "setup"),
    "answer at the end": lambda n: nb.with_cell(nb.edited(n, double=STUB), DOUBLE),
    "answer in the test": lambda n: nb.edited(n, double=STUB, test_double=f"{DOUBLE}\ncheck('x')"),
    "answer in the set-up": lambda n: nb.edited(n, double=STUB, setup=f"import math\n{DOUBLE}"),
    "own answer after its test": lambda n: moved(n, "cube", nb.position(n, "cube_tests")),
    "split between lines": lambda n: split(n, "def double(x):", "    y = 2 * x", "    return y"),
    "split after a line": lambda n: split(n, "def double(x):\n    y = 2 * x", "    return y"),
    "split after the indent": lambda n: split(n, "def double(x):\n    y = 2 * x\n    ", "return y"),
    "split in brackets": lambda n: split(n, "def double(x):\n    return (2 *", "x)"),
    "split in the docstring": lambda n: split(n, 'def double(x):\n    """A', 'b."""\n    return 8'),
    "merged with its test": lambda n: nb.edited(
        nb.without_cells(n, "test_double", "demo_double"),
        double="\n".join(nb.source_of(n, i) for i in ("double", "test_double", "demo_double")),
    ),
    "all merged": merged,
    "set-up deleted": lambda n: nb.without_cells(n, "setup", "constants"),
    "set-up emptied": lambda n: nb.edited(n, setup="", constants="# POWER = 3"),
    "set-up last": lambda n: moved(moved(n, "setup", 99), "constants", 99),
    "support edited": lambda n: nb.edited(n, constants="POWER = 2"),
    "tests deleted": lambda n: nb.without_cells(
        n, "test_double", "test_quiz", "cube_tests", "tidy"
    ),
    "own test edited": lambda n: nb.edited(n, cube_tests="assert cube(2) == 9"),
    "Markdown": lambda n: nb.retyped(n, "double", "markdown"),
    "raw": lambda n: nb.retyped(nb.retyped(n, "double", "raw"), "q_size", "raw"),
    "fenced": lambda n: nb.retyped(
        nb.edited(n, double=f"Mine:\n```python\n{DOUBLE}\n```"), "double", "markdown"
    ),
    "quiz as Markdown": lambda n: nb.retyped(n, "q_size", "markdown"),
    "set-up as Markdown": lambda n: nb.retyped(n, "setup", "markdown"),
    "old try switched off": lambda n: nb.with_cell(
        nb.retyped(nb.edited(n, double=WRONG_DOUBLE), "double", "markdown"), DOUBLE, "setup"
    ),
    "no metadata": nb.without_metadata,
    "only ids": lambda n: relabelled(n, lambda cell: {}),
    "odd metadata": lambda n: relabelled(n, lambda cell: {"nbgrader": [1], "id": {}}),
    "foreign metadata": lambda n: relabelled(n, lambda c: {"nbgrader": {"grade_id": "cell-1f"}}),
}


def assert_fit_for_nbgrader(notebook, lesson):
    node = nbformat.from_dict(notebook)
    assert nbformat.validator.isvalid(node)
    MetadataValidator().validate_nb(node)
    assert len({cell["id"] for cell in notebook["cells"]}) == len(notebook["cells"])
    ids = [sorted(filter(None, map(grade_id, one["cells"]))) for one in (notebook, lesson.notebook)]
    assert ids[0] == ids[1]
    assert not any(secret in json.dumps(notebook) for secret in ("HIDDEN", "== 27", "Secret"))


@pytest.mark.parametrize("change", CHANGES)
def test_correct_work_stays_correct(read, good, lesson, change):
    submission = read(CHANGES[change](good))
    assert run(submission) == RIGHT
    assert submission.repairs or change in (
        "stub at the end",
        "stub in the same cell",
        "own answer after its test",
    )
    assert_fit_for_nbgrader(submission.notebook, lesson)
    assert "return" in nb.source_of(submission.notebook, "double")
    assert nb.source_of(submission.notebook, "essay") == "Because of the exponent."
    assert run(read(submission.notebook)) == RIGHT


@pytest.mark.parametrize("change", CHANGES)
def test_the_same_without_metadata(read, good, lesson, change):
    submission = read(nb.without_metadata(CHANGES[change](good)))
    assert run(submission) == RIGHT
    assert_fit_for_nbgrader(submission.notebook, lesson)


def test_ordinary_work_lists_no_repairs(read, good, lesson):
    with_scratch = nb.with_cell(nb.with_cell(good, "x = double(3)", "double"), "Notes", kind="raw")
    for notebook in (good, nb.blank(lesson), nb.as_colab(good), with_scratch, lesson.notebook):
        assert read(notebook).repairs == []
    assert run(read(good)) == RIGHT


def test_blank_is_what_nbgrader_releases(read, lesson):
    released = json.loads(release_text(lesson))
    assert [*map(text_of, released["cells"])] == [*map(text_of, nb.blank(lesson)["cells"])]
    for notebook in (released, nb.without_metadata(released)):
        submission = read(notebook)
        assert (submission.attempts, submission.answers) == ({}, {})
        assert run(submission)["double"] == "NotImplementedError"


def test_an_answer_that_is_defined_again_keeps_its_own_cell(read, good):
    submission = read(nb.with_cell(good, WRONG_DOUBLE))
    assert run(submission)["double"] == 12
    assert nb.source_of(submission.notebook, "double") == nb.source_of(good, "double")
    assert WRONG_DOUBLE in submission.attempts["double"]
    assert "The better of the two counts." in submission.repairs[0]


def test_prose_in_another_language_gives_no_answers(read, good, lesson):
    def translated(notebook):
        cells = [
            cell | {"source": "説明です。\n" + text_of(cell).partition("\n")[2]}
            if cell["cell_type"] == "markdown" and grade_id(cell) not in ("essay", "tidy")
            else cell
            for cell in notebook["cells"]
        ]
        return notebook | {"cells": cells}

    assert read(translated(good)).repairs == []
    assert run(read(nb.without_metadata(translated(good)))) == RIGHT
    untouched = read(nb.without_metadata(translated(nb.blank(lesson))))
    assert not {"double", "q_size"} & untouched.attempts.keys()


def test_what_was_added_to_a_locked_cell_runs(read, good):
    demo = nb.source_of(good, "demo_double") + "\nfrom operator import mul"
    notebook = nb.edited(good, demo_double=demo, double="def double(x):\n    return mul(2, x)")
    submission = read(notebook)
    assert run(submission) == RIGHT
    assert nb.source_of(submission.notebook, "demo_double") == nb.source_of(good, "demo_double")


def test_an_answer_may_use_a_demonstrations_variable(read, good):
    notebook = nb.edited(good, double="def double(x):\n    return x * scale // 5")
    assert run(read(notebook)) == RIGHT
    assert run(read(nb.as_script(notebook), "work.py")) == RIGHT


def test_a_demonstration_leaves_the_students_variable_alone(read, good):
    notebook = nb.edited(good, double="scale = 2\ndef double(x):\n    return x * scale")
    assert run(read(notebook)) == RIGHT


def test_an_own_test_has_the_sources_text(read, good, lesson):
    submission = read(nb.edited(good, cube="def cube(x):\n    return 8", cube_tests="pass"))
    (test,) = [cell for cell in submission.cells if cell.own_test]
    assert test.source == nb.source_of(lesson.notebook, "cube_tests")
    assert grade_id(submission.notebook["cells"][test.index]) == "cube_tests"
    assert run(submission)["own"] == []


def test_manual_answers_are_found_without_metadata(read, good):
    notebook = nb.without_metadata(nb.edited(good, essay="See ![](attachment:a.png)"))
    notebook["cells"][nb.position(good, "essay")]["attachments"] = {"a.png": {"image/png": "AA=="}}
    shown = read(notebook).notebook
    essay = shown["cells"][nb.position(shown, "essay")]
    assert essay["source"] == "See ![](attachment:a.png)"
    assert essay["attachments"] == {"a.png": {"image/png": "AA=="}}
    assert nb.source_of(shown, "table") == nb.source_of(good, "table")


def test_a_split_essay_is_whole_again(read, good):
    shown = read(nb.with_copy(good, "essay", "And more.")).notebook
    assert nb.source_of(shown, "essay") == "Because of the exponent.\n\nAnd more."


def test_an_essay_as_code_is_shown_and_not_run(read, good):
    submission = read(nb.retyped(nb.edited(good, essay="print('essay')"), "essay", "code"))
    assert run(submission) == RIGHT
    assert nb.source_of(submission.notebook, "essay") == "print('essay')"


def test_an_essay_below_its_untouched_cell_reaches_the_marker(read, lesson):
    submission = read(nb.with_cell(nb.blank(lesson), "My essay.", "essay", "markdown"))
    assert nb.source_of(submission.notebook, "essay") == "My essay."
    assert [*map(needs_instructor, submission.repairs)] == [True]
    as_comment = read(nb.with_cell(nb.blank(lesson), "# My essay.", "essay"))
    assert [*map(needs_instructor, as_comment.repairs)] == [True]


def test_text_typed_into_a_task_is_kept(read, good):
    submission = read(nb.edited(good, tidy="Keep your code tidy.\nI did."))
    assert submission.notebook["cells"][-1]["source"] == "I did."
    assert [*map(needs_instructor, submission.repairs)] == [True]


def test_a_deleted_answer_is_unattempted(read, good, lesson):
    submission = read(nb.without_cells(good, "double", "essay"))
    assert run(submission) == RIGHT | {"double": "NameError"}
    assert nb.source_of(submission.notebook, "essay") == "YOUR ANSWER HERE"
    assert (
        "Answer cells were missing, and count as unanswered: double, essay." in submission.repairs
    )
    assert_fit_for_nbgrader(submission.notebook, lesson)


def test_an_indented_cell_is_not_swallowed_by_a_whole_function(read, good):
    branches = "def double(x):\n    if x:\n        return two * x\n    else:\n        return 0"
    assert run(read(split(good, branches, "    two = 2"))) == RIGHT
    notebook = nb.edited(good, root="def root(x):\n    x += 1", q_size="    q_size = 2")
    for layout in (dict, nb.without_metadata):
        assert read(layout(notebook)).answers["q_size"] == 2
