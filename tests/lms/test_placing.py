"""Whose work each file of a download is, and when it was handed in."""

from datetime import UTC, datetime

import pytest

from qkv_grader.course import Course
from qkv_grader.feedback.keys import early_keys_warning
from qkv_grader.gradebook.ledger import read_ledger
from qkv_grader.gradebook.records import read_students
from qkv_grader.lms.matching import NoMatch, people_for
from qkv_grader.lms.roster import read_roster
from qkv_grader.submission import read_timestamp
from support.courses import edit_config
from support.lms import ID, canvas_gradebook, make_zip, qkv, small_course, worksheet, write_csv

EIGHT_IN_TOKYO = datetime(2027, 1, 31, 11, tzinfo=UTC)
ONE = {"Student One_7_assignsubmission_file/x.ipynb": "a"}


@pytest.fixture
def course(tmp_path):
    course = small_course(tmp_path / "course")
    return edit_config(course, lambda data: data.update(timezone="Asia/Tokyo"))


@pytest.fixture
def take(course, tmp_path):
    def run(files, *options, roster=None, times=None, code=0):
        for option, rows in {"--roster": roster, "--times": times}.items():
            if rows:
                options += (option, write_csv(tmp_path / f"{option[2:]}.csv", rows))
        path = make_zip(tmp_path / "download.zip", files)
        return qkv(course, "import", path, "-a", "01", *options, code=code)

    return run


def work_of(course):
    paths = course.root.glob(f"submitted/*/{ID}/{ID}.ipynb")
    return {path.parts[-3]: path.read_text("utf-8") for path in paths}


def time_of(course, student):
    return read_timestamp(course.root / "submitted" / student / ID, "UTC")


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("timestamp.txt", b"2027-01-31 20:00:00"),
        ("Timestamp.TXT", "2027-01-31 20:00\r\n".encode("utf-16")),
        ("timestamp.txt.txt", "2027年1月31日 20時00分".encode("cp932")),
    ],
)
def test_a_collected_time_with_no_zone_is_on_the_courses_clock(course, take, name, content):
    take({"s1/x.ipynb": "a", f"s1/{name}": content})
    assert time_of(course, "s1") == EIGHT_IN_TOKYO


@pytest.mark.parametrize("title", ["Timestamp", "タイムスタンプ", "Submitted"])
def test_a_rosters_column_never_replaces_the_works_time(course, take, title):
    files = {"s1/x.ipynb": "a", "s1/timestamp.txt": "2027-01-31 11:00:00 UTC", "s2/x.ipynb": "b"}
    rows = [[title, "student id", "name"], *(["2027-03-01 09:00", s, "A"] for s in ("s1", "s2"))]
    said = take(files, roster=rows)
    assert time_of(course, "s1") == EIGHT_IN_TOKYO
    is_of_the_work = title == "Submitted"
    assert bool(time_of(course, "s2")) == is_of_the_work == ("is not used" not in said)
    take(files, times=rows)
    assert time_of(course, "s1") == datetime(2027, 3, 1, tzinfo=UTC)


@pytest.mark.parametrize("typed", ["3. 2. 2027 10:00", "3 2 2027 10:00", "2027-11-07 01:30"])
def test_an_ambiguous_time_in_a_sheet_imports_nothing(course, take, typed):
    rows = [["student id", "submitted"], ["s1", typed]]
    said = take({"s1.ipynb": "a"}, "--timezone", "America/New_York", times=rows, code=2)
    assert f"line 2: {typed!r}" in said and "ambiguous" in said
    assert not work_of(course)


@pytest.mark.parametrize("as_folder", [False, True])
def test_no_file_vanishes_unlisted(course, tmp_path, as_folder):
    work = {
        ". A_7002_assignsubmission_file/work.ipynb": "a",
        "._7003_assignsubmission_file_work.ipynb": "b",
        "C_7004_assignsubmission_file/.work.ipynb": "c",
    }
    others = [
        "C_7004_assignsubmission_file/._.work.ipynb",
        "C_7004_assignsubmission_file/timestamp.txt.txt",
        "D_7005_assignsubmission_file/.old/work.ipynb",
        "__MACOSX/. A_7002_assignsubmission_file/._work.ipynb",
    ]
    files, source = work | dict.fromkeys(others, "2020-01-01 00:00"), tmp_path / "download"
    if as_folder:
        for name, text in files.items():
            (source / name).parent.mkdir(parents=True, exist_ok=True)
            (source / name).write_text(text, encoding="utf-8")
    said = qkv(course, "import", source if as_folder else make_zip(source, files), "-a", "01")
    assert work_of(course) == {"moodle-7002": "a", "moodle-7003": "b", "moodle-7004": "c"}
    assert time_of(course, "moodle-7004") is None
    for name in (*others[:2], "D_7005_assignsubmission_file/.old", "__MACOSX"):
        assert name in said


def canvas(*people):
    return canvas_gradebook([(name, number, f"s{number}", "") for name, number in people])


@pytest.mark.parametrize(
    ("name", "people", "user"),
    [
        ("team_2_5003_903_work.ipynb", [("A, B", 5003)], 5003),
        ("lab_1_2_5003_903_4_work.ipynb", [("A, B", 5003)], 5003),
        ("team_2_LATE_5003_903_work.ipynb", [("A, B", 5003), ("C, D", 2)], 5003),
        ("onestudent_2_5003_903_work.ipynb", [("A, B", 5003), ("One, Student", 2)], 2),
    ],
)
def test_the_roster_says_which_number_is_the_canvas_user(course, take, name, people, user):
    take({name: "a"}, roster=canvas(*people))
    assert work_of(course) == {f"canvas-{user}": "a"}


def test_a_canvas_name_that_fits_two_users_is_listed(course, take):
    said = take({"team_2_5003_903_x.ipynb": "a"}, roster=canvas(("A", 2), ("B", 5003)), code=1)
    assert "user 2 or 5003" in said and not work_of(course)


def test_a_canvas_user_guessed_without_a_roster_is_put_right(course, take, tmp_path):
    files, rows = {"team_2_5003_903_x.ipynb": "a"}, canvas(("A, B", 5003))
    assert "team_2_5003_903_x.ipynb as canvas-2" in take(files)
    entry = read_ledger(course, ID).students["canvas-2"]
    (person,) = people_for(read_roster(write_csv(tmp_path / "g.csv", rows)), "canvas-2", entry)
    assert person.id == "5003"
    both = read_roster(write_csv(tmp_path / "g.csv", canvas(("A, B", 5003), ("C, D", 2))))
    with pytest.raises(NoMatch, match="user 2 or 5003"):
        people_for(both, "canvas-2", entry)
    take(files, roster=rows)
    take(files)
    assert work_of(course) == {"canvas-5003": "a"}


def test_two_groups_that_end_in_one_number_are_not_merged(course, take):
    said = take({"red_2_5003_903_x.ipynb": "a", "blue_2_5004_904_x.ipynb": "b"}, code=1)
    assert "red has the same id" in said and work_of(course) == {"canvas-2": "a"}


def with_groups(rows, *groups):
    return [[*row, group] for row, group in zip(rows, ["Group", *groups], strict=True)]


@pytest.mark.parametrize("folder", ["Default group", "デフォルトグループ"])
def test_the_worksheet_places_the_default_group(course, take, folder):
    people = [(n, f"S {n}", f"s{n}@example.edu", "", "2027-01-31 20:00") for n in (7, 8)]
    files = {
        f"{folder}_assignsubmission_file/x.ipynb": "a",
        "A_7_assignsubmission_file/x.ipynb": "b",
    }
    take(files, roster=with_groups(worksheet(people), "Default group", "A"))
    assert work_of(course) == {"s7@example.edu": "a", "s8@example.edu": "b"}
    assert time_of(course, "s7@example.edu") == EIGHT_IN_TOKYO


def test_a_default_group_that_the_worksheet_lacks_is_listed(take):
    files = ONE | {"Default group_assignsubmission_file/x.ipynb": "b"}
    said = take(files, roster=worksheet([(7, "Student One", "s1@example.edu", "", "-")]))
    assert "no row has 'Default group' in a column `Group`.\n    moodle-0" in said


def test_a_suspended_students_name_is_read_without_its_html(course, take):
    name = '<span class="usersuspended">Student O&#039;ne <i class="icon" title="x"></i></span>'
    take(ONE, roster=worksheet([(7, name, "s1@example.edu", "", "-")]))
    assert read_students(course)["s1@example.edu"].name == "Student O'ne"


def granted(status, language="en"):
    return worksheet([(7, "Student One", "s1@example.edu", status, "2027-01-31 19:00")], language)


def extensions(course):
    return {name: entry.extension for name, entry in read_ledger(course, ID).students.items()}


@pytest.mark.parametrize(
    "status",
    [
        "Submitted for grading - Extension granted until: Sunday, 31 January 2027, 8:00 PM",
        "Submitted for grading - Graded - Extension granted until: January 31, 2027, 8:00 PM -",
        "Extension granted until: 2027-01-31 11:00 UTC - Submitted for grading",
        "評定のために提出済み - 次の日時まで延長が許可されました: 2027年 01月 31日(日曜日) 20:00",
    ],
)
def test_moodles_extension_is_stored(course, take, status):
    said = take(ONE, roster=granted(status, "en" if status.isascii() else "ja"))
    assert extensions(course) == {"s1@example.edu": EIGHT_IN_TOKYO}
    assert "extension until 2027-01-31 20:00 JST" in said


def test_an_extension_follows_the_worksheet_though_the_files_are_the_same(course, take):
    until = "Submitted for grading - Extension granted until: {} January 2027, 8:00 PM".format
    take(ONE, roster=granted("Submitted for grading"))
    take(ONE, roster=granted(until(30)))
    assert "in place of 2027-01-30" in take(ONE, roster=granted(until(31)))
    take(ONE)
    unclear = granted("Submitted for grading - Extension granted until: 3/2/2027 8:00 PM")
    assert "line 2: the extension's date '3/2/2027" in take(ONE, roster=unclear, code=2)
    assert extensions(course) == {"s1@example.edu": EIGHT_IN_TOKYO}
    # A download of somebody else's work comes with the whole class's worksheet.
    rows = granted("Submitted for grading") + worksheet([(8, "B", "", "", "-")])[1:]
    assert "withdrawn" in take({"B_8_assignsubmission_file/x.ipynb": "b"}, roster=rows)
    assert extensions(course) == {"s1@example.edu": None, "moodle-8": None}


def test_one_who_has_an_extension_and_no_work_can_still_hand_in(course, take):
    edit_config(course, lambda data: data["assignments"][0].update(release_explanations=True))
    status = "No submission - Extension granted until: 31 January 2999, 8:00 PM"
    rows = granted("Submitted") + worksheet([(8, "B", "", status, "-")])[1:]
    assert "no work yet.\n    B (participant 8)" in take(ONE, roster=rows)
    take(ONE)
    assert "B (participant 8) until 2999-01-31" in early_keys_warning(Course(course.root), ID)
    rows[2][3] = "No submission"
    take(ONE, roster=rows)
    assert not early_keys_warning(Course(course.root), ID)


def test_a_group_has_its_members_longest_extension(course, take):
    states = ["Submitted - 1 day late", "Submitted - Extension granted until: 2027-01-31 20:00"]
    rows = worksheet([(n, f"S {n}", "", state, "-") for n, state in enumerate(states, 1)])
    said = take({"A_9_assignsubmission_file/x.ipynb": "a"}, roster=with_groups(rows, "A", "A"))
    assert extensions(course) == {"moodle-9": EIGHT_IN_TOKYO} and "extensions differ" in said


NAMES = {
    "cp949": ["김민수", "이서연", "박지훈"],
    "gbk": ["王伟", "李娜", "张敏"],
    "cp1251": ["Студент Один", "Студентка Вторая"],
    "cp932": ["学生 一号"],
    "cp1252": ["Élève Schüler"],
    "utf-16": ["学生 一号"],
}


def import_names(take, tmp_path, names, encoding, *options, code=0):
    rows = [["student id", "name"], *([f"s{n}", name] for n, name in enumerate(names))]
    roster = write_csv(tmp_path / "r.csv", rows, encoding)
    files = {f"s{n}.ipynb": "a" for n in range(len(names))}
    return take(files, "--roster", roster, *options, code=code)


@pytest.mark.parametrize("encoding", NAMES)
def test_a_rosters_names_are_right_and_its_encoding_is_named(course, take, tmp_path, encoding):
    said = import_names(take, tmp_path, NAMES[encoding], encoding)
    assert [student.name for student in read_students(course).values()] == NAMES[encoding]
    assert f"read as {encoding.replace('gbk', 'gb18030')}" in said and NAMES[encoding][0] in said


@pytest.mark.parametrize("name", ["Ana Nuñez", "Nuñez", "Luis Muñoz"])
def test_one_accent_among_english_names_is_not_cyrillic(course, take, tmp_path, name):
    import_names(take, tmp_path, [name, "Amy Lee", "Tom Hall"], "cp1252")
    assert read_students(course)["s0"].name == name


def test_an_encoding_that_cannot_be_told_is_given(course, take, tmp_path):
    # No encoding that is tried has both of these letters' bytes.
    names, encoding = ["ü ÿ"], "cp437"
    said = import_names(take, tmp_path, names, encoding, code=2)
    assert "cannot be told" in said and "--encoding" in said
    for wrong in ("utf-8", "klingon", "hex"):
        assert "--encoding" in import_names(
            take, tmp_path, names, encoding, "--encoding", wrong, code=2
        )
    import_names(take, tmp_path, names, encoding, "--encoding", encoding)
    assert read_students(course)["s0"].name == "ü ÿ"
    # The form for late times has a byte-order mark, whatever the roster beside it is in.
    import_names(take, tmp_path, ["é"], "utf-8-sig", "--encoding", encoding)
    assert read_students(course)["s0"].name == "é"


def test_course_yamls_encoding_is_named(course, take):
    assert "read as" not in take({"s1.ipynb": "a"})
    path = course.root / "course.yaml"
    path.write_bytes("# 春学期の設定\n".encode("cp932") + path.read_bytes())
    assert "course.yaml was read as cp932" in take({"s1.ipynb": "a"})
