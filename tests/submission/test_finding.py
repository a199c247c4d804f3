"""The file to grade in a student's folder, and the time at which it came."""

import io
import os
import zipfile
from datetime import UTC, datetime

import pytest

from qkv_grader.course.config import Limits
from qkv_grader.errors import UnreadableSubmission
from qkv_grader.submission import find_submission, needs_instructor, read_timestamp
from support import notebooks as nb
from support.tiny import WRONG_DOUBLE

NAME = "01-tiny.ipynb"
CHECKPOINT = ".ipynb_checkpoints/01-tiny-checkpoint.ipynb"


def zipped(files):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return stream.getvalue()


@pytest.fixture
def find(tmp_path, lesson):
    folder = tmp_path / "submitted"
    folder.mkdir()

    def find(files, megabytes=50):
        for name, content in files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(content)
        return find_submission(folder, lesson, Limits(notebook_mb=megabytes))

    find.folder = folder
    return find


@pytest.fixture(scope="module")
def work(good):
    return nb.to_bytes(good)


@pytest.fixture(scope="module")
def untouched(lesson):
    return nb.to_bytes(nb.blank(lesson))


def test_clutter_is_ignored(find, work, untouched, good, tiny):
    found = find(
        {
            NAME: work,
            CHECKPOINT: untouched,
            "timestamp.txt": b"2026-01-01 00:00:00 UTC",
            "qkv-kit.zip": zipped({"qkv/checks.py": b"def double(x): return 1"}),
            "qkv-kit (1)/qkv/checks.py": b"def double(x): return 1",
            f"__MACOSX/._{NAME}": b"\0\5",
            "copy.ipynb": work,
            "01-tiny.py": nb.as_script(nb.without_cells(good, "essay", "table")),
            "01-tiny.pdf": b"%PDF-",
            "data.json": b'{"a": 1}',
            "02-other.ipynb": nb.to_bytes(nb.solved(tiny.assignment("02-other"))),
        }
    )
    assert (found.path, found.content, found.repairs) == (find.folder / NAME, work, [])


@pytest.mark.parametrize(
    "name",
    [
        "01-tiny (1).ipynb",
        "01-tiny-2.ipynb",
        "01-TINY.IPYNB",
        "01-tiny/01-tiny.ipynb",
        "01-tiny.ipynb.txt",
        "01-tiny.json",
        "01-tiny",
        "課題 のコピー.ipynb",
    ],
)
def test_a_renamed_notebook(find, work, name):
    found = find({name: work})
    assert found.content == work
    assert found.repairs == [f"{name} was graded in place of {NAME}."]


def test_a_script(find, good):
    assert find({"work.py.txt": nb.as_script(good)}).content == nb.as_script(good)


def test_a_zip(find, work):
    inner = zipped({"../課題/a.ipynb": work, "__MACOSX/._a.ipynb": b"\0", "qkv-kit.zip": b""})
    found = find({"work.zip": zipped({"inner.zip": inner})})
    assert found.content == work
    assert found.path == find.folder / "work.zip/inner.zip/課題/a.ipynb"


def test_the_solved_copy_beats_the_blank_original(find, work, untouched):
    found = find({NAME: untouched, "01-tiny-Copy1.ipynb": work})
    assert found.content == work
    assert found.repairs[1:] == [f"(!) {NAME} has no answers, and was not graded."]


def test_among_solved_copies_the_fullest_then_the_rightly_named_wins(find, good, work):
    wrong = nb.to_bytes(nb.edited(good, double=WRONG_DOUBLE))
    partial = nb.to_bytes(nb.edited(good, q_size="q_size = None"))
    assert find({NAME: partial, "z.ipynb": work}).content == work
    found = find({NAME: wrong, "a.ipynb": work})
    assert found.content == wrong
    assert [*map(needs_instructor, found.repairs)] == [True, True]


def test_the_highest_copy_number_is_taken_for_the_newest(find, good, work):
    wrong = nb.to_bytes(nb.edited(good, double=WRONG_DOUBLE))
    assert find({"a (9).ipynb": wrong, "a (10).ipynb": work, "a.ipynb": wrong}).content == work


@pytest.mark.parametrize("main", ["cut", "blank"])
def test_a_checkpoint_is_the_last_resort(find, work, untouched, main):
    found = find({NAME: work[:500] if main == "cut" else untouched, CHECKPOINT: work})
    assert found.content == work
    assert any(map(needs_instructor, found.repairs))


def test_a_blank_copy_never_stands_in_for_damaged_work(find, work, untouched):
    with pytest.raises(UnreadableSubmission, match="mine.ipynb: .*cut off"):
        find({NAME: untouched, "mine.ipynb": work[:500]})


def test_an_imported_module_comes_along(find, good):
    notebook = nb.to_bytes(nb.with_cell(good, "from helpers import two"))
    found = find({NAME: notebook, "helpers.py": b"two = 2"})
    assert (found.files, found.repairs) == ({"helpers.py": b"two = 2"}, [])


REFUSED = {
    "no notebook.$": {"timestamp.txt": b"now"},
    "only notes.txt": {"notes.txt": b"Sorry."},
    "work.pdf: .*PDF": {"work.pdf": b"%PDF-1.4"},
    "work.docx: .*Word": {"work.docx": zipped({"word/document.xml": b""})},
    "work.zip: .*damaged": {"work.zip": zipped({NAME: b"{}"})[:40]},
    "big.ipynb: .*1 MB": {"big.ipynb": b" " * (2**20 + 1)},
    "work.zip/big.ipynb: .*1 MB": {"work.zip": zipped({"big.ipynb": b" " * 2**21})},
    "limit of 2000": {"work.zip": zipped({f"{n}.csv": b"" for n in range(2001)})},
    "limit of 50": {f"{n}.py": b"" for n in range(51)},
}


@pytest.mark.parametrize("cause", REFUSED)
def test_nothing_to_grade(find, cause):
    with pytest.raises(UnreadableSubmission, match=cause):
        find(REFUSED[cause], megabytes=1)


@pytest.mark.skipif(os.name != "posix", reason="needs links and pipes")
def test_links_and_pipes_are_left_alone(find, tmp_path, work, untouched):
    (tmp_path / "classmate").mkdir()
    (tmp_path / "classmate" / NAME).write_bytes(work)
    (find.folder / "link.ipynb").symlink_to(tmp_path / "classmate" / NAME)
    (find.folder / "folder").symlink_to(tmp_path / "classmate")
    for name in ("pipe.ipynb", "timestamp.txt"):
        os.mkfifo(find.folder / name)
    with pytest.raises(UnreadableSubmission, match="link or a special file"):
        find({})
    with pytest.raises(UnreadableSubmission, match="timestamp.txt: .*special file"):
        read_timestamp(find.folder, "UTC")
    assert find({NAME: work}).path == find.folder / NAME


def stamp(folder, text, zone="America/Chicago", encoding="utf-8"):
    (folder / "timestamp.txt").write_bytes(text.encode(encoding))
    return read_timestamp(folder, zone)


INSTANT = datetime(2026, 12, 5, 11, 0, tzinfo=UTC)


@pytest.mark.parametrize(
    "text",
    [
        "2026-12-05 11:00:00.000000 UTC",
        "2026-12-05 20:00:00 JST\r\n",
        "2026-12-05 20:00:00 +0900",
        "2026-12-05 03:00:00 -0800",
        "2026-12-05 03:00 \u221208:00",
        "2026-12-05T20:00:00+09:00",
        "2026-12-05T11:00:00.000Z",
        "20261205T110000Z",
        "2026-12-05 16:30 UTC+5:30",
        "2026-12-05 20:00:00 GMT+9",
        "2026-12-05 20:00:00 +0900 (JST)",
        "2026-12-05 20:00 Asia/Tokyo",
        "2026/12/5 8:00 PM jst",
        "２０２６年１２月５日(土) ２０時００分 JST",
        "Sat, 05 Dec 2026 20:00:00 +0900",
        "Sat Dec  5 20:00:00 JST 2026",
        "2026-12-05 05:00:00",
        "2026-12-05 05:00:00 CST",
    ],
)
def test_a_timestamp(tmp_path, text):
    assert stamp(tmp_path, text) == INSTANT


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp932"])
def test_a_timestamps_encoding(tmp_path, encoding):
    assert stamp(tmp_path, "2026年12月5日 20:00", "Asia/Tokyo", encoding) == INSTANT


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "no date"),
        ("2026-12-05", "no date"),
        ("2026-13-05 11:00", "no date"),
        ("2026-12-05 11:00 +9900", "no date"),
        ("05/12/2026 11:00", "in doubt"),
        ("Dec 5 11:00", "in doubt"),
        ("2026-12-05 11:00 IST", "time zone"),
        ("2026-12-05 11:00 0900", "no date"),
        ("2026-12-05 11:00 UTC\n2026-12-06 11:00 UTC", "time zone"),
        ("2026-11-01 01:30", "change of the clocks"),
    ],
)
def test_an_unclear_timestamp(tmp_path, text, cause):
    with pytest.raises(UnreadableSubmission, match=cause):
        stamp(tmp_path, text)


@pytest.mark.parametrize("name", ["Timestamp.TXT", "timestamp.txt.txt"])
def test_a_timestamp_named_on_windows(tmp_path, name):
    (tmp_path / name).write_bytes(b"2026-12-05 20:00 JST")
    assert read_timestamp(tmp_path, "UTC") == INSTANT


def test_no_timestamp(tmp_path):
    assert read_timestamp(tmp_path, "UTC") is None
