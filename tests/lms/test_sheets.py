import csv
import io
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from qkv_grader.errors import UserError
from qkv_grader.lms.roster import read_roster
from qkv_grader.lms.sheet import read_sheet
from qkv_grader.lms.times import read_time
from qkv_grader.spreadsheet import as_text
from support.lms import canvas_gradebook, worksheet, write_csv

TOKYO = ZoneInfo("Asia/Tokyo")


@pytest.mark.parametrize("delimiter", ",;\t")
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp932", "utf-16", "utf-16-le"])
def test_a_japanese_worksheet_reads_alike_however_it_is_saved(tmp_path, encoding, delimiter):
    rows = worksheet([(7, "学生 一号", "s1@example.edu", "提出", "-")], "ja")
    rows = [["評定ワークシート"], [], *rows, [""] * 10]
    path = write_csv(tmp_path / "w.csv", rows, encoding, delimiter=delimiter)
    roster = read_roster(path)
    people = [(one.id, one.name, one.email) for one in roster.people.values()]
    assert (roster.kind, people) == ("moodle", [("7", "学生 一号", "s1@example.edu")])
    assert roster.sheet.to_bytes() == path.read_bytes()


@pytest.mark.parametrize("delimiter", ";\t")
def test_a_name_with_a_comma_is_not_taken_for_the_header(tmp_path, delimiter):
    rows = canvas_gradebook([("Student, Test", 5, "s5", ""), ("Student, Other", 6, "s6", "")])
    roster = read_roster(write_csv(tmp_path / "g.csv", rows, delimiter=delimiter))
    assert (roster.kind, list(roster.people)) == ("canvas", ["5", "6"])


def test_a_stray_zero_byte_is_not_taken_for_utf_16(tmp_path):
    (tmp_path / "r.csv").write_bytes(b"student id,name\n1,a\0\n")
    assert list(read_roster(tmp_path / "r.csv").people) == ["1"]


def test_western_accents_are_not_taken_for_kanji(tmp_path):
    rows = canvas_gradebook([("Schüler, Élève", 5, "s5", "")])
    person = read_roster(write_csv(tmp_path / "g.csv", rows, "cp1252")).people["5"]
    assert (person.last_name, person.first_name) == ("Schüler", "Élève")


@settings(derandomize=True, max_examples=60, deadline=None, database=None)
@given(
    rows=st.lists(st.lists(st.text('a,;" \n\r学'), min_size=2, max_size=2), min_size=1),
    delimiter=st.sampled_from(",;\t"),
    quoting=st.sampled_from([csv.QUOTE_ALL, csv.QUOTE_MINIMAL]),
)
def test_setting_a_cell_changes_no_other(tmp_path_factory, rows, delimiter, quoting):
    rows = [["id", "x", "y"], *(["1", *row] for row in rows)]
    path = tmp_path_factory.getbasetemp() / "any.csv"
    write_csv(path, rows, "utf-8", delimiter=delimiter, quoting=quoting)
    sheet = read_sheet(path, lambda titles: "x" in titles, "x")
    assert sheet.to_bytes() == path.read_bytes()
    sheet.set(sheet.rows[0], 1, "7,5")
    rows[1][1] = "7,5"
    written = io.StringIO(sheet.to_bytes().decode(), newline="")
    assert list(csv.reader(written, delimiter=delimiter)) == rows


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "no header row"),
        (b"PK\x03\x04...", "Save the sheet as CSV"),
        (b"student id,name\n", "lists no student"),
        (b'student id,name\n1,a\n2,"b\n', "line 3: a quotation mark is not closed"),
        (b"student id,name\n1,a,b\n", "line 2: there are more cells"),
        (b"student id,name\n1,a\n1,b\n", "line 3: the id 1 is also on line 2"),
        (b"student id,name,Name\n1,a,b\n", "two columns called 'Name'"),
        (b"Student,ID,Section\na,1.23457E+17,s\n", "a spreadsheet rounded the id"),
    ],
)
def test_a_broken_sheet_is_refused_with_its_cause(tmp_path, content, cause):
    (tmp_path / "r.csv").write_bytes(content)
    with pytest.raises(UserError, match=cause):
        read_roster(tmp_path / "r.csv")


@pytest.mark.parametrize(
    "typed",
    [
        "Friday, 17 April 2026, 11:05 PM",
        "Friday, April 17, 2026, 11:05 PM",
        "2026年 04月 17日(金曜日) 23:05",
        "２０２６年４月１７日（金） 午後11時5分",
        "Apr 17, 2026 at 11:05pm",
        "2026/4/17 23:05",
        "4/17/2026 23:05",
        "17.04.2026 23:05",
        "2026-04-17T14:05:00Z",
        "2026-04-17 23:05 JST",
        "2026-04-17 09:05 -05:00",
        "2026-04-17 16:05 UTC+2",
    ],
)
def test_times_as_moodle_and_people_write_them(typed):
    assert read_time(typed, TOKYO) == datetime(2026, 4, 17, 14, 5, tzinfo=UTC)


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ("04/05/2026 10:00", "more than one date"),
        ("26/04/17 10:00", "more than one date"),
        ("2026-04-17", "no time of day"),
        ("46129.96", "no time of day"),
        ("Apr 17 at 11:05pm", "lacks a year"),
        ("2026-13-04 10:00", "not a date and time"),
        ("2026-04-17 10:00 CST", "no clear zone"),
    ],
)
def test_an_unclear_time_is_never_guessed(typed, cause):
    with pytest.raises(ValueError, match=cause):
        read_time(typed, TOKYO)


def test_formulas_become_text_and_other_cells_stay():
    assert [as_text(cell) for cell in ("=1+1", " @a", "+1", "\t-2")] == [
        "'=1+1",
        "' @a",
        "'+1",
        "'\t-2",
    ]
    assert [as_text(cell) for cell in ("a=b", "-", '="=1"', "")] == ["a=b", "-", '="=1"', ""]
    assert as_text('="a"&B1&"c"').startswith("'")
