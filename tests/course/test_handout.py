"""What enrolled students receive: it runs with nothing else installed, and leaks nothing."""

import json
import shutil
from dataclasses import replace

import pytest

from qkv.checking.drawing import listed
from qkv.checking.typed_numbers import read_numbers, written
from qkv_grader.course import stock_course
from qkv_grader.course.catalogue import read_catalogue
from qkv_grader.course.editions import key_cell
from qkv_grader.course.source import grade_id
from qkv_grader.engine.marking import WATCHED
from support.courses import make_course, run
from support.environments import can_import, fresh_environment
from support.extent import full_run_only
from support.kernels import run_cells, said
from support.leaks import formulas_of, leaks, opened, solution_lines
from support.notebooks import edited, new_cell, solved, to_bytes

IDS = stock_course().assignment_ids
# They train a model or run a real one for half a minute. Lesson 08 stands for them.
LONG = ("06-training", "10-run-gpt2", "11-induction", "12-long-context")


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    course = make_course(tmp_path_factory.mktemp("handout") / "course", IDS)
    run(course.root, "qkv", "handout")
    return course


@pytest.fixture(scope="module")
def unpacked(course, tmp_path_factory):
    folder = tmp_path_factory.mktemp("student")
    shutil.unpack_archive(course.root / "handout.zip", folder)
    return folder / "qkv-course"


@pytest.fixture(scope="module")
def python(unpacked):
    requirements = (unpacked / "requirements.txt").read_text(encoding="utf-8").splitlines()
    python = fresh_environment(unpacked.parent / "venv", requirements)
    assert can_import(python, "numpy", unpacked)
    assert not any(can_import(python, name, unpacked) for name in ("qkv", "qkv_grader", "pytest"))
    return python


@pytest.fixture(scope="module")
def files(course):
    """The archive, and the first lesson's standalone notebook."""
    run(course.root, "qkv", "handout", IDS[0], "--standalone")
    names = ("handout.zip", f"handout/{IDS[0]}.ipynb")
    return {name: (course.root / name).read_bytes() for name in names}


@pytest.mark.parametrize(
    "name", [pytest.param(name, marks=full_run_only) if name in LONG else name for name in IDS]
)
def test_a_notebook_runs_untouched_then_solved_and_names_a_mistake(course, unpacked, python, name):
    assignment, path = course.assignment(name), unpacked / name / f"{name}.ipynb"
    untouched, finished = json.loads(path.read_bytes())["cells"], solved(assignment)
    path.write_bytes(to_bytes(finished))
    entry = next(e for e in read_catalogue(course, name) if e.mistake not in (None, *WATCHED))
    slip = [new_cell(entry.source), new_cell(f"check({entry.exercise!r})")]

    cells = run_cells(python, path.parent, [*untouched, *finished["cells"], *slip])

    before, after = cells[: len(untouched)], cells[len(untouched) : -len(slip)]
    for exercise in assignment.exercises:
        assert f"{exercise.name}: still to do" in said(before)
        assert f"{exercise.name}: passed" in said(after)
    assert "student_id: still to do" in said(before) and "drawn from your id" not in said(after)
    for question in (one for one in assignment.questions if one.drawing):
        given = listed(question.numeric.instance(assignment.example_id).given)
        assert "\n    ".join(given) in said(after)
    assert "first, then run this cell again" not in said(after)
    assert "holds an answer to every exercise and question" in said(after)
    outputs = [output for cell in after for output in cell.get("outputs", [])]
    assert sum("image/png" in output.get("data", {}) for output in outputs) >= 3
    assert entry.mistake.observed in said(cells[-1:])
    shown = json.dumps(cells, ensure_ascii=False)
    assert not any(text in shown for q in assignment.questions for text in q.explanations)


def test_it_holds_no_solution_key_formula_hidden_case_or_seed(course, files):
    assert sum(len(list(solution_lines(one))) for one in course.assignments()) > 40
    assert all(len(formulas_of(one)) >= 6 for one in course.assignments())
    assert f"handout/{IDS[0]}.ipynb/packed-0/qkv-kit.zip/qkv/language.py" in opened(files)
    assert leaks(course, files) == []


def test_the_kit_carries_the_licence(files):
    licence = (stock_course().root / "LICENSE").read_text(encoding="utf-8")
    assert opened(files)[f"handout.zip/qkv-course/{IDS[0]}/qkv-kit.zip/qkv/LICENSE"] == licence


def with_another_key(question):
    if not (numeric := question.numeric):
        return replace(question, key=[n % len(question.options) + 1 for n in question.key])
    formulas = tuple(f"np.array({formula}) + 1" for formula in numeric.formulas)
    example = written([n + 1 for n in read_numbers(numeric.example, numeric.several)])
    return replace(question, numeric=replace(numeric, formulas=formulas, example=example))


def test_other_keys_and_another_seed_give_the_same_archive(course, tmp_path):
    """So nothing in it is derived from either, by whatever hash."""
    other = make_course(tmp_path / "other", IDS)
    assert other.config.seed != course.config.seed
    for assignment in other.assignments():
        cells = {one.id: key_cell(with_another_key(one)) for one in assignment.questions}
        assignment.path.write_bytes(to_bytes(edited(assignment.notebook, **cells)))
    run(other.root, "qkv", "handout")
    assert (other.root / "handout.zip").read_bytes() == (course.root / "handout.zip").read_bytes()


def test_answer_cells_are_as_nbgrader_releases_them(course, files):
    texts = opened(files)
    for assignment in course.assignments():
        path = f"handout.zip/qkv-course/{assignment.id}/{assignment.id}.ipynb"
        cells = json.loads(texts[path])["cells"]
        text = {grade_id(cell): "".join(cell["source"]) for cell in cells}
        assert all(text[q.id] == f"{q.id} = None" for q in assignment.questions)
        assert all("raise NotImplementedError()" in text[e.name] for e in assignment.exercises)
