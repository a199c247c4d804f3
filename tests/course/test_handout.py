"""What enrolled students receive: it runs with nothing else installed, and leaks nothing."""

import ast
import hashlib
import io
import json
import re
import shutil
import zipfile
from dataclasses import replace

import nbformat
import pytest
from jupyter_client.kernelspec import KernelSpec
from jupyter_client.manager import AsyncKernelManager
from nbclient import NotebookClient

from qkv.checking.drawing import listed
from qkv.checking.examples import FrozenExercise
from qkv.checking.typed_numbers import read_numbers, written
from qkv.running.values import arrays_in
from qkv_grader.course import stock_course
from qkv_grader.course.catalogue import read_catalogue
from qkv_grader.course.editions import key_cell
from qkv_grader.course.source import grade_id
from qkv_grader.course.translation import translate_assignment
from qkv_grader.engine.marking import WATCHED, Marker
from qkv_grader.engine.plugin import with_graders
from support.courses import make_course, run
from support.environments import can_import, fresh_environment
from support.notebooks import edited, new_cell, solved, to_bytes

IDS = stock_course().assignment_ids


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
    """Every file of the archive, those in the zips inside it too."""

    def members(content, prefix=""):
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            for name in archive.namelist():
                if name.endswith(".zip"):
                    yield from members(archive.read(name), f"{name}/")
                else:
                    yield prefix + name, archive.read(name).decode()

    return dict(members((course.root / "handout.zip").read_bytes()))


def run_cells(python, folder, cells):
    """In a real kernel. Any traceback fails the test."""
    manager = AsyncKernelManager()
    argv = [str(python), "-m", "ipykernel_launcher", "-f", "{connection_file}"]
    manager._kernel_spec = KernelSpec(argv=argv, language="python", env={"OMP_NUM_THREADS": "1"})
    notebook = nbformat.v4.new_notebook()
    notebook.cells = [nbformat.from_dict({**c, "source": "".join(c["source"])}) for c in cells]
    client = NotebookClient(notebook, km=manager, resources={"metadata": {"path": folder}})
    return client.execute(cleanup_kc=True).cells


def said(cells):
    outputs = [output for cell in cells for output in cell.get("outputs", [])]
    return "\n".join(o.get("text") or o.get("data", {}).get("text/plain", "") for o in outputs)


@pytest.mark.parametrize("name", IDS)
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


def squeezed(text):
    return re.sub(r"\s|\\n|[\"'\\#]", "", text)


def solution_lines(assignment):
    """Lines that are long enough to give something away."""
    for exercise in assignment.exercises:
        for region in re.findall(r"(?s)BEGIN SOLUTION(.*?)### END", exercise.solution):
            lines = (squeezed(line.partition("#")[0]) for line in region.splitlines())
            yield from (line for line in lines if len(line) > 40)


def test_it_holds_no_solution_and_no_grader(course, files):
    everything = squeezed("".join(set(files.values())))
    lines = [line for assignment in course.assignments() for line in solution_lines(assignment)]
    assert len(lines) > 40
    assert [line for line in lines if line in everything] == []
    assert not re.search(r"BEGINSOLUTION|BEGINHIDDEN|grade_cell|@wrong|@rule|edits_of", everything)
    exercises = {e.name for assignment in course.assignments() for e in assignment.exercises}
    for name, text in files.items():
        if name.endswith(".py"):
            assert not exercises & {getattr(node, "name", "") for node in ast.parse(text).body}


def test_it_never_names_the_full_package(files):
    assert [name for name, text in files.items() if "qkv_grader" in text] == []


def test_it_holds_no_seed_and_no_key_even_as_a_hash(course, files):
    everything = "".join(set(files.values()))
    plain = squeezed(everything)
    secrets = [course.config.seed]
    assert course.config.seed not in everything
    for source in course.assignments():
        for question in source.questions + translate_assignment(source, "ja").questions:
            assert not any(squeezed(text) in plain for text in question.explanations)
            assert not re.search(rf"{question.id}\W{{1,6}}\d", everything)
            key = question.typed_key
            secrets += [str(key), *(f"{question.id}{glue}{key}" for glue in ("", ":", "=", " = "))]
    for secret in secrets:
        for algorithm in ("md5", "sha1", "sha256"):
            assert hashlib.new(algorithm, secret.encode()).hexdigest()[:16] not in everything


def test_it_holds_no_formula_of_a_worked_question(course, files):
    for source in course.assignments():
        own = squeezed("".join(text for name, text in files.items() if f"/{source.id}/" in name))
        formulas = [f for one in source.questions if one.numeric for f in one.numeric.formulas]
        assert len(formulas) >= 6
        assert [f for f in formulas if len(f) > 20 and squeezed(f) in own] == []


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


def test_it_holds_no_hidden_case(course, files):
    def drawn(examples):
        arrays = arrays_in([[example.case.args, example.case.kwargs] for example in examples])
        return {a.tobytes() for a in arrays if a.dtype.kind == "f" and len(set(a.flat)) > 12}

    def hidden(session):
        markers = [Marker(session, name) for name in IDS]
        examiners = [m.examiner(e.name) for m in markers for e in m.assignment.exercises]
        return drawn(example for examiner in examiners for example in examiner.hidden)

    kits = [json.loads(text) for name, text in files.items() if "/qkv/examples/" in name]
    frozen = [FrozenExercise.from_json(data) for kit in kits for data in kit["exercises"].values()]
    secret = with_graders(course, IDS, hidden)
    assert len(kits) == len(IDS) and len(secret) > 200
    assert not secret & drawn(example for exercise in frozen for example in exercise.examples)


def test_answer_cells_are_as_nbgrader_releases_them(course, files):
    for assignment in course.assignments():
        cells = json.loads(files[f"qkv-course/{assignment.id}/{assignment.id}.ipynb"])["cells"]
        text = {grade_id(cell): "".join(cell["source"]) for cell in cells}
        assert all(text[q.id] == f"{q.id} = None" for q in assignment.questions)
        assert all("raise NotImplementedError()" in text[e.name] for e in assignment.exercises)
