"""The paths of a student's modules and data files after an import."""

import json

import pytest

from qkv_grader.gradebook.records import class_records
from support.lms import ID, make_zip, qkv, small_course, work
from support.notebooks import new_cell

NOTEBOOK = f"{ID}.ipynb"
MOODLE = "A_7_assignsubmission_file"


@pytest.fixture
def course(tmp_path):
    return small_course(tmp_path / "course")


@pytest.fixture
def take(course, tmp_path):
    def run(files, *options):
        return qkv(course, "import", make_zip(tmp_path / "d.zip", files), "-a", "01", *options)

    return run


def folder_of(course):
    return min(course.root.glob(f"submitted/*/{ID}"))


def stored(course):
    folder = folder_of(course)
    paths = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_text("utf-8") for path in paths}


def notebook(code):
    return json.dumps({"cells": [new_cell(code)], "nbformat": 4, "metadata": {}})


def under(prefix, files):
    return {prefix + name: content for name, content in files.items()}


def canvas(files, first=10):
    return {f"a_1_{number}_{name}": files[name] for number, name in enumerate(files, first)}


@pytest.mark.parametrize(
    "prefix", ["s1/", "class/s1/", f"s1/{ID}/", f"{MOODLE}/", f"{MOODLE}_/hw/", f"{MOODLE}_"]
)
def test_folders_are_kept(course, take, prefix):
    others = {"backup/helpers.py": "old", "helpers.py": "new", "data/a/one.txt": "1"}
    code = notebook("import helpers")
    take(under(prefix, others | {"w.ipynb": code}) | classmate(prefix))
    assert stored(course) == others | {NOTEBOOK: code}


def classmate(prefix):
    return {"class/s2/w.ipynb": "b"} if prefix.startswith("class") else {}


def test_no_path_leaves_the_folder_or_takes_a_reserved_name(course, take):
    names = [
        "../a.txt",
        "timestamp.txt/b",
        f"{NOTEBOOK}/c",
        "data",
        "data/d",
        "nul/e:",
        "x/" * 3000,
    ]
    files = {f"{MOODLE}_{name.rstrip('/')}": str(n) for n, name in enumerate(names)}
    said = take(files | under(f"{MOODLE}/", {"w.ipynb": "w", "data/timestamp.txt": "2000"}))
    assert stored(course) == {
        NOTEBOOK: "w",
        "file/a.txt": "0",
        "timestamp.txt_/b": "1",
        f"{NOTEBOOK}_/c": "2",
        "data (2)": "3",
        "data/d": "4",
        "nul_/e_": "5",
        "x/" * 250 + "x": "6",
    }
    assert "data/timestamp.txt" in said


@pytest.mark.parametrize(
    ("code", "uploads", "expected"),
    [
        ("import helpers", ["helpers-1.py"], {"helpers.py": 0}),
        (
            "from helpers import f",
            ["helpers.py", "helpers-1.py", "helpers-2.py"],
            {"helpers.py": 2, "earlier-uploads/helpers-1.py": 1, "earlier-uploads/helpers.py": 0},
        ),
        ("", ["h-0f8fad5b-d9cb-469f-a165-70867728950e.py"], {"h.py": 0}),
        ("%run step-1", ["step-1.py"], {"step-1.py": 0}),
        ("x-1; open('x.txt')", ["x.txt", "x-1.txt"], {"x.txt": 1, "earlier-uploads/x.txt": 0}),
        ("open('x.tar.gz')", ["x-2.tar.gz"], {"x.tar.gz": 0}),
        ("open('p.txt'), open('p-1.txt')", ["p.txt", "p-1.txt"], {"p.txt": 0, "p-1.txt": 1}),
        ("open('p-1.txt')", ["p-1-1.txt"], {"p-1.txt": 0}),
        ("open(f'p-{i}.txt')", ["p-1.txt", "p-2.txt"], {"p-1.txt": 0, "p-2.txt": 1}),
        ("glob('*.txt')", ["p-1.txt", "p-2.txt"], {"p-1.txt": 0, "p-2.txt": 1}),
        ("open(name)", ["p-1.txt", "p-2.txt"], {"p-1.txt": 0, "p-2.txt": 1, "p.txt": 1}),
        ("open('timestamp.txt')", ["timestamp-1.txt"], {"timestamp (2).txt": 0}),
    ],
)
def test_canvas_numbers_are_undone_unless_they_are_the_students(
    course, take, code, uploads, expected
):
    files = {name: str(number) for number, name in enumerate(uploads)}
    take(canvas(files | {"w-1.ipynb": notebook(code)}))
    texts = {name: str(number) for name, number in expected.items()}
    assert stored(course) == texts | {NOTEBOOK: notebook(code)}


def as_released(course, files):
    """Leaves the folder with these files and the record with no paths, as version 0.1.0 did."""
    for path in sorted(folder_of(course).rglob("*"), reverse=True):
        path.unlink() if path.is_file() else path.rmdir()
    for name, text in files.items():
        (folder_of(course) / name).write_text(text, encoding="utf-8")
    record = course.root / "imports" / ID / "record.json"
    ledger = json.loads(record.read_bytes())
    for entry in ledger["students"].values():
        del entry["arrangement"], entry["earlier_arrangements"]
    record.write_text(json.dumps(ledger), encoding="utf-8")


@pytest.mark.parametrize("is_released", [False, True])
@pytest.mark.parametrize(
    "second", [{"helpers.py": "h", "b.txt": "b"}, {"helper.py": "h", "data/b.txt": "b"}]
)
def test_a_corrected_name_is_a_resubmission(course, take, second, is_released):
    first = {"helper.py": "h", "b.txt": "b"}
    take(under(f"{MOODLE}/", first | {"w.ipynb": "w"}))
    if is_released:
        as_released(course, first | {NOTEBOOK: "w"})
    assert "1 replaced" in take(under(f"{MOODLE}/", second | {"w.ipynb": "w"}))
    assert "1 unchanged" in take(under(f"{MOODLE}/", second | {"final.ipynb": "w"}))
    assert "older than the work" in take(under(f"{MOODLE}/", first | {"w.ipynb": "w"}))
    assert stored(course) == second | {NOTEBOOK: "w"}


def test_canvas_renaming_is_no_change_but_the_students_is(course, take):
    code = notebook("import helpers; open('p-1.txt')")
    take(canvas({"w.ipynb": code, "helpers.py": "h", "p.txt": "p"}))
    assert "1 replaced" in take(
        canvas({"w-1.ipynb": code, "helpers-1.py": "h", "p-1.txt": "p"}, 20)
    )
    again = canvas({"w-2.ipynb": code, "helpers-2.py": "h", "p-1-1.txt": "p"}, 30)
    assert "1 unchanged" in take(again)
    assert stored(course) == {NOTEBOOK: code, "helpers.py": "h", "p-1.txt": "p"}


@pytest.mark.parametrize(
    ("files", "flat", "path"),
    [
        (under(f"{MOODLE}/", {"w.ipynb": "w", "data/a.txt": "a"}), "a.txt", "data/a.txt"),
        (canvas({"w.ipynb": "w", "h-1.py": "a"}), "h-1.py", "h.py"),
    ],
)
def test_what_the_released_version_stored_stays_until_forced(course, take, files, flat, path):
    take(files)
    as_released(course, {NOTEBOOK: "w", flat: "a"})
    for download in (files, under("unzipped/", files)):
        said = take(download)
        assert "1 unchanged" in said and "other names or folders" in said
    assert stored(course) == {NOTEBOOK: "w", flat: "a"}
    assert "1 replaced" in take(files, "--force")
    assert stored(course) == {NOTEBOOK: "w", path: "a"}
    assert "1 unchanged" in take(files, "--force")


def test_imported_work_finds_its_files_at_grading(course, take):
    def uses(path):
        return work(course, row_norms=f"from lib.core import row_norms\nopen({path!r}).close()")

    right = "import numpy as np\ndef row_norms(X):\n    return np.sqrt((X * X).sum(axis=-1))"
    top = {"w.ipynb": uses("data/a.txt"), "lib/core.py": right, "data/a.txt": ""}
    nested = {"src/w.ipynb": uses("../data/a.txt"), "src/lib/core.py": right, "data/a.txt": ""}
    take(under("s1/", top) | under("s2/", nested))
    qkv(course, "grade", "--jobs", "1")
    assert [one.marks["test_row_norms"].score for one in class_records(course, ID)] == [4, 4]
