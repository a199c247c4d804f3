"""The start cell: a notebook that carries its kit, and a handout's that looks for it."""

import functools
import json
import random
import re
import shutil
import subprocess
import sys
import zipfile
from importlib import metadata

import pytest

from qkv.language import KIT_FILE
from qkv_grader.course import stock_course
from qkv_grader.course.source import text_of
from qkv_grader.course.translation import translate_assignment
from qkv_grader.errors import UserError
from qkv_grader.handout.archive import FOLDER, write_handout
from qkv_grader.handout.contents import files_beside
from qkv_grader.handout.requirements import requirements_file
from qkv_grader.handout.standalone import with_files, write_standalone
from qkv_grader.publish.examples import examples_for
from qkv_grader.publish.release import release_text
from qkv_grader.submission.read import read_submission
from support.courses import copy_course, edit_config, make_course, nbgrader, run, submit
from support.environments import can_import, fresh_environment
from support.kernels import run_cells, said
from support.leaks import leaks
from support.learner import FIRST, NO_SHIFT
from support.notebooks import (
    as_colab,
    as_script,
    new_cell,
    position,
    solved,
    to_bytes,
    without_metadata,
    without_our_notes,
)
from support.worked import make_quiz

STOCK = stock_course()
LESSON, SECOND = STOCK.assignment(FIRST), STOCK.assignment_ids[1]
# Those of Colab's packages that the NumPy lessons could use.
COLAB = ["anywidget", "ipykernel", "matplotlib", "numpy", "scipy"]
HELPER = "def shifted(x, axis):\n    return x - x.max(axis, keepdims=True)"
WITH_HELPER = (
    "def softmax(x, axis=-1):\n    e = np.exp(shifted(x, axis))\n"
    "    return e / e.sum(axis, keepdims=True)"
)


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    course = make_course(tmp_path_factory.mktemp("standalone") / "course")
    (course.root / "source" / FIRST / "data").mkdir()
    (course.root / "source" / FIRST / "data" / "words.txt").write_text("cats", encoding="utf-8")
    return course


@pytest.fixture(scope="module")
def notebook(course):
    (path,) = write_standalone(course, None, course.root / "handout")
    return json.loads(path.read_bytes())


@pytest.fixture(scope="module")
def python(tmp_path_factory):
    folder = tmp_path_factory.mktemp("colab")
    python = fresh_environment(folder / "venv", COLAB)
    assert not any(can_import(python, name, folder) for name in ("qkv", "babel", "pip", "torch"))
    return python


def cell_of(notebook, name="qkv-start"):
    return next(cell for cell in notebook["cells"] if cell["id"] == name)


@functools.cache
def stock_files(name, language):
    return files_beside(STOCK.assignment(name), examples_for(STOCK, name), language)


@functools.cache
def carrying(name, language):
    """A stock lesson's standalone notebook."""
    release = release_text(translate_assignment(STOCK.assignment(name), language))
    return json.loads(with_files(release, stock_files(name, language), language))


def filled(notebook, **answers):
    work = {cell["id"]: cell for cell in solved(LESSON, **answers)["cells"]}
    return notebook | {"cells": [dict(work.get(cell["id"], cell)) for cell in notebook["cells"]]}


def with_start_code(notebook, change):
    start = cell_of(notebook)
    changed = start | {"source": change(text_of(start))}
    return notebook | {"cells": [changed if c is start else c for c in notebook["cells"]]}


def read(course, content, name="01_softmax.ipynb"):
    return read_submission(content, name, course.assignment(FIRST), course.config.limits)


def test_it_is_the_release_with_a_folded_cell_before_the_set_up(course, notebook):
    start = notebook["cells"][position(notebook, "setup") - 1]
    assert text_of(start).startswith("#@title Run this cell first")
    assert start["metadata"]["cellView"] == "form" and start["metadata"]["jupyter"]["source_hidden"]
    assert without_our_notes(notebook) == json.loads(release_text(course.assignment(FIRST)))


def test_it_runs_with_only_colabs_packages(notebook, python, tmp_path):
    (tmp_path / KIT_FILE).write_bytes(stock_files(SECOND, "ja")[KIT_FILE])
    start, check_file = cell_of(notebook), cell_of(notebook, "demo_saved")
    as_in_colab = new_cell("import sys\nsys.modules['google.colab'] = type(sys)('google.colab')")
    work = filled(notebook)
    upload = new_cell(f"open('01_softmax.ipynb', 'wb').write({to_bytes(as_colab(work))!r})")
    first = [as_in_colab, start, cell_of(notebook, "setup"), check_file]
    slip = [new_cell(NO_SHIFT), new_cell("check('softmax')")]

    cells = run_cells(python, tmp_path, [*first, *work["cells"], upload, check_file, *slip])

    assert said(cells[1:2]) == "Ready. Run this cell again whenever the kernel has restarted.\n"
    assert "softmax: still to do" in said(cells[3:4]) and "q_" in said(cells[3:4])
    assert all(f"{exercise.name}: passed" in said(cells) for exercise in LESSON.exercises)
    assert "The cells that you have run hold an answer to every" in said(cells[4:-4])
    assert "01_softmax.ipynb: passed" in said(cells[-3:-2])
    assert "overflow" in said(cells[-1:])
    outputs = [output.get("data", {}) for cell in cells for output in cell.get("outputs", [])]
    assert sum("image/png" in data for data in outputs) >= 3
    assert any("application/vnd.jupyter.widget-view+json" in data for data in outputs)
    assert {path.name for path in tmp_path.iterdir()} == {KIT_FILE, "01_softmax.ipynb", "data"}
    assert (tmp_path / "data" / "words.txt").read_bytes() == b"cats"


def test_notebooks_that_share_a_kernel_each_use_their_own_kit(notebook, python, tmp_path):
    (tmp_path / "data").mkdir()
    (tmp_path / "data" / "words.txt").write_bytes(b"mine")
    setup, japanese = cell_of(notebook, "setup"), carrying(SECOND, "ja")
    own = new_cell("from qkv import check\ncheck('softmax')")
    other = new_cell("from qkv import check\ncheck('gram_scores')")
    cells = [cell_of(notebook), setup, own, cell_of(japanese), other, cell_of(notebook), own]

    cells = [said([cell]) for cell in run_cells(python, tmp_path, cells)]

    assert "`data/words.txt` in this folder is not the lesson's" in cells[0]
    assert (tmp_path / "data" / "words.txt").read_bytes() == b"mine"
    assert "softmax: still to do" in cells[2] and cells[6] == cells[2]
    # This Python has no pip.
    assert '%pip install "matplotlib-fontja>=1.1"`' in cells[3] and "numpy" not in cells[3]
    assert "準備ができました" not in cells[3]
    assert "gram_scores: 未" in cells[4]


def test_it_names_torch_and_works_elsewhere_if_it_cannot_write(notebook, python, tmp_path):
    # In the way of the folder `data`, even for root.
    (tmp_path / "data").write_bytes(b"")
    cells = [cell_of(notebook), new_cell("print(open('data/words.txt').read())")]
    files = stock_files(FIRST, "en") | {"model.py": b"import torch"}
    cells += [cell_of(json.loads(with_files(release_text(LESSON), files, "en")))]

    moved, words, torch = (said([c]) for c in run_cells(python, tmp_path, cells, allow_errors=True))

    assert "cannot be written beside the notebook" in moved and words == "cats\n"
    assert torch.startswith("This lesson needs PyTorch") and len(torch.splitlines()) == 2


def test_a_numpy_lesson_that_shows_the_real_model_says_that_torch_is_missing(python, tmp_path):
    lesson = STOCK.assignment("12-long-context")
    names = ("qkv-start", "setup", "choose_folder", "demo_load_model", "demo_window_loss")
    cells = [cell_of(carrying(lesson.id, "en"), name) for name in names]
    cells.insert(2, cell_of(solved(lesson), "window_mask"))
    assert "%pip install torch transformers" in said(run_cells(python, tmp_path, cells))
    assert "torch" in requirements_file(release_text(lesson))


def test_it_uses_its_own_kit_where_the_package_is_installed(notebook, tmp_path):
    assert metadata.entry_points(group="qkv.hosts")
    setup, where = cell_of(notebook, "setup"), new_cell("import qkv\nprint(qkv.__file__)")
    cells = [setup, where, cell_of(notebook), setup, where, cell_of(notebook, "test_softmax")]

    cells = [said([cell]) for cell in run_cells(sys.executable, tmp_path, cells)]

    assert KIT_FILE not in cells[1] and KIT_FILE in cells[4]
    assert "softmax: still to do" in cells[5]


def test_it_does_nothing_where_nbgrader_grades_in_a_kernel(notebook, tmp_path):
    python = [sys.executable, "-c", "import sys; exec(sys.stdin.read())"]
    code, variables = text_of(cell_of(notebook)).encode(), {"NBGRADER_EXECUTION": "autograde"}
    done = subprocess.run(python, input=code, cwd=tmp_path, env=variables, capture_output=True)
    assert (done.returncode, done.stdout, list(tmp_path.iterdir())) == (0, b"", [])


def test_a_handout_names_a_missing_or_wrong_kit_and_needs_no_restart(python, tmp_path):
    write_handout(STOCK, [FIRST, SECOND], tmp_path / "handout.zip")
    shutil.unpack_archive(tmp_path / "handout.zip", tmp_path)
    notebook = json.loads((tmp_path / FOLDER / FIRST / f"{FIRST}.ipynb").read_bytes())
    start, setup, test = (cell_of(notebook, n) for n in ("qkv-start", "setup", "test_softmax"))

    def upload(lesson, name):
        return new_cell(f"import shutil\nshutil.copy('{FOLDER}/{lesson}/{KIT_FILE}', '{name}');")

    with zipfile.ZipFile(STOCK.root / "tests/released/stored-by-0.1.0.zip") as stored:
        stored.extract(f"course/release/{FIRST}/{KIT_FILE}", tmp_path / FOLDER)
    forget = new_cell("del sys.meta_path[0]\nsys.path_importer_cache.clear()")
    unaided = f"from qkv import check_quiz\ncheck_quiz('{FIRST}')\nprint(ready('softmax'))"
    steps = {
        "missing": [start, setup],
        "skipped": [forget, upload(SECOND, KIT_FILE), setup, new_cell(NO_SHIFT), test],
        "unaided": [new_cell(unaided)],
        "wrong": [start, test],
        "mended": [upload(FIRST, "qkv-kit (1).zip"), setup, test],
        "newer": [upload(f"course/release/{FIRST}", KIT_FILE), start, setup, test],
        "released": [new_cell("import os\nos.remove('qkv-kit (1).zip')"), start, setup, test],
    }
    ran = iter(run_cells(python, tmp_path, sum(steps.values(), []), allow_errors=True))
    shown = {name: said([next(ran) for _ in cells]) for name, cells in steps.items()}

    missing = f"The kit of {FIRST} is not in this folder: {tmp_path}\n"
    assert shown["missing"].count(missing) == 2 and len(shown["missing"].splitlines()) == 6
    assert f"It is the kit of {SECOND}. If this notebook starts" in shown["skipped"]
    assert shown["unaided"].count(f"kit of {SECOND}") == 2 and shown["unaided"].endswith("False\n")
    assert shown["wrong"].count(f"`qkv-kit.zip` is the kit of another lesson, {SECOND}.") == 2
    # Of two kits of this lesson, it takes the one that it was handed out with.
    assert "overflow" in shown["mended"] and shown["mended"].strip() in shown["newer"]
    assert "very large" in shown["released"] and shown["released"] != shown["newer"]


@pytest.mark.parametrize(
    "saved",
    [
        to_bytes,
        lambda work: to_bytes(as_colab(work)),
        lambda work: to_bytes(without_metadata(work)),
        lambda work: to_bytes(work).replace(b"#@title", b"# @title").replace(b'\\n"', b'\\r\\n"'),
        lambda work: to_bytes(work, "ascii"),
        as_script,
    ],
)
def test_it_is_read_as_if_it_had_no_start_cell(course, saved):
    work = filled(carrying(FIRST, "ja"))
    name = "work.py" if saved is as_script else "work.ipynb"
    got, plain = (read(course, saved(one), name) for one in (work, without_our_notes(work)))
    assert (got.repairs, got.answers, got.attempts) == (
        plain.repairs,
        plain.answers,
        plain.attempts,
    )
    assert [c.source.split() for c in got.cells] == [c.source.split() for c in plain.cells]
    assert "qkv-start" not in json.dumps(got.notebook)


@pytest.mark.parametrize("before", ["#@title", "exec(", "import base64", "class KitFinder", None])
def test_what_a_student_types_into_the_cell_is_kept(course, notebook, before):
    typed = f"import os\n{HELPER}\n"

    def type_in(code):
        return code.replace(before, typed + before, 1) if before else f"{code}\n{typed}"

    work = with_start_code(filled(notebook, softmax=WITH_HELPER), type_in)
    submission = read(course, to_bytes(work))
    (own,) = (cell.source for cell in submission.cells if "def shifted" in cell.source)
    assert own.split() == typed.split()
    line = text_of(cell_of(work)).split("\n").index(HELPER.split("\n")[0])
    assert own.split("\n")[line].startswith("def shifted")


def test_large_files_count_towards_no_limit_on_code(course, notebook):
    work = with_start_code(filled(notebook), lambda code: code.replace("UEsDB", "A" * 5 * 2**20, 1))
    assert read(course, to_bytes(work)).attempts.keys() >= {"softmax"}
    assert read(course, as_script(work), "work.py").attempts.keys() >= {"softmax"}


def test_it_gets_the_same_marks_and_shows_on_no_page(course, notebook, tmp_path):
    course = copy_course(course, tmp_path / "course")
    work = filled(notebook, softmax=NO_SHIFT)
    helped = with_start_code(
        filled(notebook, softmax=WITH_HELPER), lambda code: f"{code}\n{HELPER}"
    )
    submit(course, "plain", FIRST, without_our_notes(work))
    submit(course, "colab", FIRST, as_colab(work), name="01_softmax.ipynb")
    submit(course, "typed", FIRST, helped)

    nbgrader(course.root, "autograde", FIRST)
    nbgrader(course.root, "generate_feedback", FIRST)

    graded = json.loads(run(course.root, "qkv", "grade", "--json").stdout)["results"]
    colab, plain, typed = graded
    assert colab["items"] == plain["items"] and plain["score"] < typed["score"] == LESSON.max_score
    assert [one["repairs"] for one in graded] == [[], [], []]
    written = [*course.root.glob("autograded/*/*/*.*"), *course.root.glob("feedback/*/*/*.*")]
    texts = {path: path.read_text(encoding="utf-8") for path in written}
    assert any("shifted" in text for path, text in texts.items() if path.suffix == ".html")
    assert not [path for path, text in texts.items() if re.search("KitFinder|qkv-files", text)]


def test_it_overwrites_no_other_notebook_and_is_never_too_large_to_hand_in(tmp_path):
    course = make_quiz(tmp_path / "course")
    source = course.assignments()[0].path.parent
    with pytest.raises(UserError, match="is no standalone notebook"):
        write_standalone(course, None, source)
    assert write_standalone(course, None, tmp_path) == write_standalone(course, None, tmp_path)
    (source / "noise.bin").write_bytes(random.Random(0).randbytes(2**19))
    course = edit_config(course, lambda data: data.update(limits={"notebook_mb": 1}))
    with pytest.raises(UserError, match="over half of the 1 MB"):
        write_standalone(course, None, tmp_path)


def test_the_scan_for_leaks_sees_into_the_cell(course):
    lesson = course.assignment(FIRST)
    files = stock_files(FIRST, "en") | {"oops.txt": to_bytes(lesson.notebook)}
    found = leaks(
        course, {f"{FIRST}.ipynb": with_files(release_text(lesson), files, "en").encode()}
    )
    assert {leak.partition(":")[0] for leak in found} == {"solutions", "keys", "formulas"}
