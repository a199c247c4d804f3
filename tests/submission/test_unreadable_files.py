"""Encodings and layouts that are read, and files that are refused with their cause."""

import io
import json
import subprocess
import sys
import zipfile

import pytest

from qkv_grader.course.config import Limits
from qkv_grader.course.source import text_of
from qkv_grader.errors import UnreadableSubmission
from qkv_grader.submission import identify_assignment, read_submission
from support import notebooks as nb
from support.tiny import RIGHT, run

# The second bytes of 表, 能 and ソ are backslashes in cp932.
JAPANESE = "表の性能はソフトマックスで決まる。"
ESSAYS = {
    **dict.fromkeys(["utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"], JAPANESE),
    **dict.fromkeys(["cp932", "euc_jp"], JAPANESE),
    "cp1252": "Voilà, c’est déjà écrit.",
    "cp1251": "Куб растёт быстро, потому что показатель степени равен трём. " * 3,
    "gbk": "立方增长得很快，因为指数是三。这是我的回答。" * 3,
    "cp949": "지수가 삼이기 때문에 세제곱은 빠르게 증가합니다. " * 3,
}


@pytest.mark.parametrize("encoding", ESSAYS)
def test_an_encoding(read, good, encoding):
    submission = read(nb.to_bytes(nb.edited(good, essay=ESSAYS[encoding]), encoding))
    assert run(submission) == RIGHT
    assert nb.source_of(submission.notebook, "essay") == ESSAYS[encoding]
    assert len(submission.repairs) == 1


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp932", "euc_jp"])
def test_a_scripts_encoding(read, good, encoding):
    script = nb.as_script(nb.edited(good, q_size="q_size = ２")).decode()
    assert run(read(script.encode(encoding), "work.py")) == RIGHT


@pytest.mark.parametrize("encoding", ["cp932", "euc_jp", "gbk", "utf-16-le"])
def test_the_encoding_is_told_and_named_after_a_large_picture(read, good, encoding):
    essay = ESSAYS[encoding]
    notebook = {"metadata": {}, "picture": "QUJD" * 100_000} | nb.edited(good, essay=essay)
    submission = read(nb.to_bytes(notebook, encoding))
    assert nb.source_of(submission.notebook, "essay") == essay
    name = {"euc_jp": "euc_jis_2004", "gbk": "gb18030"}.get(encoding, encoding)
    assert submission.repairs == [f"The file is not plain UTF-8, and was read as {name}."]


def test_cp932_with_only_signs_and_a_backslashs_byte(read, good):
    notebook = nb.edited(good, essay="± × → " * 9 + "表", q_size="q_size = ２")
    assert run(read(nb.to_bytes(notebook, "cp932"))) == RIGHT


@pytest.mark.parametrize("essay", ["„a‘ ¡¡ £££", "ƒx ±", "Её ответ"])
def test_utf_8_that_only_resembles_mojibake_is_left_alone(read, good, essay):
    submission = read(nb.edited(good, essay=essay))
    assert (nb.source_of(submission.notebook, "essay"), submission.repairs) == (essay, [])


def test_mojibake(read, good):
    notebook = nb.edited(good, q_size="q_size = ２", double="def double(θ):\n    return 2 * θ")
    for encoding in ("cp1252", "latin-1"):
        assert run(read(nb.to_bytes(notebook).decode(encoding).encode())) == RIGHT


def test_stray_bytes(read, good):
    content = nb.to_bytes(nb.edited(good, essay=f"{JAPANESE}@"))
    for stray in (b"\xff", b"\\ud83d", b"\\u0000", b"\t"):
        submission = read(content.replace(b"@", stray) + b"\0\0")
        assert run(submission) == RIGHT
        assert JAPANESE.encode() in nb.to_bytes(submission.notebook)
        json.dumps(submission.notebook, ensure_ascii=False).encode()


@pytest.mark.parametrize("form", [b"```json\n%s}\n```\n", b"// Mine\r\n%s}", b"%s,\n}"])
def test_a_notebook_edited_by_hand(read, good, form):
    notebook = nb.edited(good, essay="[1,\n]")
    submission = read(form % nb.to_bytes(notebook).removesuffix(b"}\n"))
    assert run(submission) == RIGHT
    assert nb.source_of(submission.notebook, "essay") == "[1,\n]"
    assert submission.repairs == ["Stray characters in the notebook's JSON were left out."]


def test_a_stray_nul_in_a_script(read, good):
    assert run(read(nb.as_script(good).replace(b"2 * x", b"2 * x\0"), "work.py")) == RIGHT


def test_nbformat_3(read, good):
    cells = [
        {"cell_type": "code", "input": text_of(cell).split("\n")}
        if cell["cell_type"] == "code"
        else {"cell_type": "markdown", "source": text_of(cell)}
        for cell in good["cells"]
    ]
    old = {"metadata": {}, "nbformat": 3, "worksheets": [{"cells": [*cells, None]}]}
    assert run(read(json.dumps(old).encode())) == RIGHT


def test_content_outranks_the_ending(read, good):
    assert run(read(good, "work.py")) == RIGHT
    assert run(read(nb.as_script(good), "work.ipynb")) == RIGHT


def zipped(name):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:
        archive.writestr(name, "text")
    return stream.getvalue()


REFUSED = {
    "empty": [b"", b" \r\n", b"\xef\xbb\xbf", b"\0" * 99, b'{"cells": []}'],
    "cut off": [b"{", b'{"cells": [', b'{"cells": [{"source": "\xe3\x81', b'{"cells": [tr'],
    "damaged at line 2": [b'{"cells":\n[,]\n}'],
    "merge conflict": [b'{"cells": [\n<<<<<<< HEAD\n]}'],
    "no notebook": [b'{"name": 1}'],
    "PDF": [b"%PDF-1.7\n\xe2\xe3"],
    "HTML": [b"<!DOCTYPE html>\ndef double(x):", "\n<html>".encode("utf-16")],
    "zip": [zipped("01-tiny.ipynb")],
    "Word": [zipped("word/document.xml"), b"\xd0\xcf\x11\xe0\xa1\xb1"],
    "neither": [b"See my drive.", bytes(range(256))],
    "100 levels": [b'{"cells":' + b"[" * n + b"]" * n + b"}" for n in (101, 100_000)],
    "limit of 2000": [json.dumps({"cells": [{}] * 2001}).encode()],
    "more code": [json.dumps({"cells": [{"source": "x = 1\n" * 200_000}]}).encode()],
    "none of the exercises": [json.dumps({"cells": [{"source": "print(1)"}]}).encode()],
}


@pytest.mark.parametrize("cause", REFUSED)
def test_a_refusal_names_its_cause(read, cause):
    for content in REFUSED[cause]:
        with pytest.raises(UnreadableSubmission, match=cause):
            read(content)


def test_the_size_limit(good, lesson):
    content = nb.to_bytes(good).ljust(2**20)
    assert read_submission(content, "a.ipynb", lesson, Limits(notebook_mb=1)).answers
    with pytest.raises(UnreadableSubmission, match="1 MB .*notebook_mb"):
        read_submission(content + b" ", "a.ipynb", lesson, Limits(notebook_mb=1))


def test_another_assignment_is_refused_and_identified(read, tiny, good):
    other = nb.solved(tiny.assignment("02-other"))
    for content in (
        nb.to_bytes(other),
        nb.to_bytes(nb.without_metadata(other)),
        nb.as_script(other),
    ):
        with pytest.raises(UnreadableSubmission, match="another assignment"):
            read(content)
        assert identify_assignment(content, "01-tiny.ipynb", tiny) == "02-other"


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("me_01_Tiny (1).pdf", "01-tiny"),
        ("work/02-other/Untitled.ipynb", "02-other"),
        ("02-other\\０１－ｔｉｎｙ.ipynb", "01-tiny"),
        ("other.ipynb", "02-other"),
        ("another.ipynb", None),
        ("01-tiny and 02-other.ipynb", None),
    ],
)
def test_the_name_identifies_what_the_content_cannot(tiny, name, expected):
    assert identify_assignment(b"%PDF-", name, tiny) == expected


def test_clean_work_imports_nothing_heavy(tiny, good):
    code = (
        "import sys, pathlib\n"
        "from qkv_grader.course import Course\n"
        "from qkv_grader.submission import read_submission\n"
        "course = Course(pathlib.Path(sys.argv[1]))\n"
        "lesson, limits = course.assignment('01-tiny'), course.config.limits\n"
        "read_submission(sys.stdin.buffer.read(), 'a.ipynb', lesson, limits)\n"
        "print(*{'nbformat', 'IPython', 'numpy'} & set(sys.modules))"
    )
    command = [sys.executable, "-c", code, str(tiny.root)]
    assert subprocess.check_output(command, input=nb.to_bytes(good)).strip() == b""
