"""Ordinary code for files, folders and modules works in the scratch folder as in Jupyter."""

import pytest

from qkv_grader.engine import Engine, Job
from support import centring
from support.centring import CENTRE, ID, SPREAD
from support.notebooks import solved, source_cell, to_bytes, with_cell

FILES = {"top.txt": b"2", "data/two.txt": b"2", "my data/two.txt": b"2", "data/lib.py": b"TWO = 2"}


def squaring_by(power):
    return SPREAD.replace("** 2", f"** {power}")


def reading(name):
    return squaring_by(f"int(open({name!r}).read())")


@pytest.fixture
def hand_in(engine, course):
    def grade(spread, later="", files=FILES):
        notebook = with_cell(solved(course.assignment(ID), spread=spread), later)
        return engine.grade(Job(ID, "tiny.ipynb", to_bytes(notebook), files=files)).result

    return grade


@pytest.mark.parametrize(
    "line",
    [
        "shutil.copy('top.txt', d / 'two.txt')",
        "shutil.copy2('data/two.txt', d)",
        "shutil.copytree('data', d, dirs_exist_ok=True)",
        "shutil.move(shutil.copy('data/two.txt', '.'), d)",
        "(f := d / 'two.txt').touch(); f.open('r+').write('2'); f.touch(); f.chmod(mode=0o600)",
        "f = open(d / 'two.txt', 'w'); f.write('2'); os.fchmod(f.fileno(), 0o600); f.close()",
        "shutil.unpack_archive(shutil.make_archive('a', 'zip', 'data'), d)",
        "tarfile.open(shutil.make_archive('a', 'gztar', 'data')).extractall(d)",
    ],
)
def test_file_code_that_sets_modes_and_times_gets_its_marks(hand_in, line):
    above = "import os, pathlib, shutil, tarfile, tempfile\ndef power():\n"
    above += "    with tempfile.TemporaryDirectory() as name:\n        d = pathlib.Path(name)\n"
    above += f"        {line}\n        return int((d / 'two.txt').read_text())\n"
    result = hand_in(above + squaring_by("power()"))
    assert (result.score, result.repairs) == (8, []), result.items[1].message


@pytest.mark.parametrize(
    ("spread", "later"),
    [
        ("import os\nos.chdir('data')\n" + reading("two.txt"), ""),
        ("import os\nos.chdir('data')\n" + reading("two.txt"), "os.chdir('..')"),
        ("%cd data\nTWO = int(open('two.txt').read())\n" + squaring_by("TWO"), ""),
        ('%cd -q "my data"\n' + reading("two.txt"), ""),
        ("cd data\nfrom lib import TWO\n" + squaring_by("TWO"), ""),
        ("%cd data\n%cd -\nTWO = int(open('top.txt').read())\n" + squaring_by("TWO"), ""),
        ("%cd /content/mine\n%cd ..\nTWO = int(open('top.txt').read())\n" + squaring_by("TWO"), ""),
        ("%cd data\nimport os\n" + squaring_by("(1 + os.path.exists('two.txt'))"), "%cd .."),
        (reading("two.txt"), "%cd data"),
        (reading("top.txt"), "%cd data"),
    ],
)
def test_a_change_of_folder_is_followed(hand_in, spread, later):
    result = hand_in(spread, later)
    assert (result.score, result.flags) == (8, [])


def test_a_file_in_none_of_the_folders_is_absent(hand_in):
    assert [flag.kind for flag in hand_in("%cd data\n" + reading("three.txt")).flags] == ["absent"]


def test_an_own_test_finds_files_in_either_folder(tmp_path):
    tests = {"theirs": "assert two() == '2'", "ours": "open('top.txt')"}
    cells = [source_cell(name, code, "test", points=1) for name, code in tests.items()]
    course = centring.make_course(tmp_path, cells)
    centre = f"%cd data\ndef two():\n    return open('two.txt').read()\n{CENTRE}"
    notebook = to_bytes(solved(course.assignment(ID), centre=centre))
    with Engine(course, [ID], jobs=1) as engine:
        assert engine.grade(Job(ID, "tiny.ipynb", notebook, files=FILES)).result.score == 10


@pytest.mark.parametrize(
    ("line", "power", "file"),
    [
        ("from wave import TWO", "TWO", "wave.py"),
        ("import code", "code.TWO", "code.py"),
        ("from email.mine import TWO", "TWO", "email/mine.py"),
    ],
)
def test_a_module_that_pythons_own_hides_is_named_as_the_cause(hand_in, line, power, file):
    (flag,) = hand_in(f"{line}\n{squaring_by(power)}", files={file: b"TWO = 2"}).flags
    assert flag.kind == "shadowed" and "another name" in flag.for_student


def test_a_missing_library_or_part_of_a_package_is_absent(hand_in):
    for line in ("from no_such_library import TWO", "from data import TWO"):
        assert [flag.kind for flag in hand_in(f"{line}\n{squaring_by('TWO')}").flags] == ["absent"]
