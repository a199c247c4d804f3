import json
import stat
import zipfile

import pytest

from qkv_grader.gradebook.records import read_students
from qkv_grader.lms import archive
from support.courses import edit_config
from support.lms import ID, canvas_gradebook, make_zip, qkv, small_course, worksheet, write_csv
from support.notebooks import source_cell, to_bytes, write_course

NOTEBOOK = f"{ID}.ipynb"
ON_TIME = "Friday, 17 April 2026, 11:05 PM"


@pytest.fixture
def course(tmp_path):
    return small_course(tmp_path / "course")


@pytest.fixture
def take(course, tmp_path):
    def run(files, *options, code=0):
        path = make_zip(tmp_path / "download.zip", files)
        return qkv(course, "import", path, "--assignment", "01", *options, code=code)

    return run


def stored(course, folder="submitted"):
    root = course.root / folder
    files = (path for path in root.rglob("*") if path.is_file())
    return {
        p.relative_to(root).as_posix().replace(f"/{ID}/", "/"): p.read_text("utf-8") for p in files
    }


def record(course):
    return json.loads((course.root / "imports" / ID / "record.json").read_bytes())


def test_canvas_names(course, take):
    said = take(
        {
            "studentone_101_9001_01-norms-2.ipynb": "a",
            "学生二号_LATE_102_9002_課題_1_2.ipynb": "b",
            "student_three_late_103_9003_work.ipynb": "c",
            "studentfour_104_text.html": "d",
            "studentone_101_9000_timestamp.txt": "2000-01-01 00:00:00 UTC",
            "__MACOSX/._studentone_101_9001_x.ipynb": "clutter",
            "notes.docx": "?",
        },
        code=1,
    )
    assert stored(course) == {
        f"canvas-101/{NOTEBOOK}": "a",
        f"canvas-102/{NOTEBOOK}": "b",
        f"canvas-103/{NOTEBOOK}": "c",
        "canvas-104/text.html": "d",
    }
    assert "does not say whose work it is.\n    notes.docx" in said
    assert "no penalty is taken" in said and "    canvas-102 (学生二号); canvas-103 (" in said
    assert record(course)["version"] == 1
    assert record(course)["students"]["canvas-102"]["lms_id"] == "102"


def test_the_roster_s_names_are_shown_in_their_own_order(course, take, tmp_path):
    rows = canvas_gradebook([("Two, Student", 2, "s2", ""), ("学生, 三号", 3, "s3", "")])
    files = {"twostudent_LATE_2_20_x.ipynb": "a", "学生三号_LATE_3_30_x.ipynb": "b"}
    said = take(files, "--roster", write_csv(tmp_path / "g.csv", rows))
    assert "canvas-2 (Student Two); canvas-3 (学生 三号)" in said
    assert "canvas-2,Student Two," in (course.root / "imports" / ID / "late.csv").read_text("utf-8")


def test_the_form_for_late_times_is_read_and_never_overwritten(course, take):
    files = {"a_LATE_1_10_x.ipynb": "a", "b_LATE_2_20_x.ipynb": "b"}
    take(files)
    form = course.root / "imports" / ID / "late.csv"
    form.write_bytes(form.read_bytes().replace(b"canvas-1,a,", b"canvas-1,a,2026-04-18 09:00"))
    assert "earlier form, such as late.csv, also need --times" in " ".join(take(files).split())
    said = take(files, "--times", form, "--timezone", "Asia/Tokyo")
    assert stored(course)["canvas-1/timestamp.txt"] == "2026-04-18 00:00:00.000000 UTC"
    assert "canvas-2/timestamp.txt" not in stored(course)
    assert "taken as Asia/Tokyo" in said and b"09:00" in form.read_bytes()
    take(files)
    assert "canvas-1/timestamp.txt" in stored(course)


@pytest.mark.parametrize(
    "name",
    [
        "学生 一号_7_assignsubmission_file/課題.ipynb",
        "学生 一号_7_assignsubmission_file_/sub/課題.ipynb",
        "学生 一号_7_assignsubmission_file_課題.ipynb",
        "unzipped/学生 一号_7_assignsubmission_file/課題.ipynb",
        "参加者_7_assignsubmission_file/課題.ipynb",
    ],
)
def test_moodle_layouts_take_id_and_time_from_the_worksheet(course, take, tmp_path, name):
    rows = worksheet([(7, "一号 学生", "S1@example.edu", "評定のため提出", ON_TIME)], "ja")
    take({name: "a"}, "--roster", write_csv(tmp_path / "w.csv", rows))
    assert stored(course) == {
        f"s1@example.edu/{NOTEBOOK}": "a",
        "s1@example.edu/timestamp.txt": "2026-04-17 23:05:00.000000 UTC",
    }
    assert read_students(course)["s1@example.edu"].last_name == "一号 学生"


def test_a_worksheet_given_later_renames_ungraded_work(course, take, tmp_path):
    files = {"Student One_7_assignsubmission_file/x.ipynb": "a"}
    assert "no times" in take(files)
    assert stored(course) == {f"moodle-7/{NOTEBOOK}": "a"}
    rows = worksheet([(7, "Student One", "s1@example.edu", "", "-")])
    take(files, "--roster", write_csv(tmp_path / "w.csv", rows))
    take(files)
    assert stored(course) == {f"s1@example.edu/{NOTEBOOK}": "a"}


def test_namesakes_and_a_shared_address_stay_apart(course, take, tmp_path):
    files = {f"Same Name_{n}_assignsubmission_file/x.ipynb": str(n) for n in (7, 8)}
    rows = worksheet([(n, "Same Name", "both@example.edu", "", "-") for n in (7, 8)])
    take(files, "--roster", write_csv(tmp_path / "w.csv", rows))
    assert stored(course) == {f"moodle-7/{NOTEBOOK}": "7", f"moodle-8/{NOTEBOOK}": "8"}


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ((99, "Student One", "a@example.edu", "", "-"), "use this assignment's worksheet"),
        ((7, "Student One", "a@example.edu", "", "3/4/2026 10:00"), "line 2: '3/4/2026 10:00'"),
    ],
)
def test_a_wrong_worksheet_imports_nothing(course, take, tmp_path, row, cause):
    sheet = write_csv(tmp_path / "w.csv", worksheet([row]))
    files = {"Student One_7_assignsubmission_file/x.ipynb": "a"}
    assert cause in take(files, "--roster", sheet, code=2)
    assert not stored(course)


def test_repeating_keeps_a_repair_and_resubmitting_keeps_the_earlier_version(course, take):
    first = {"a_1_10_x.ipynb": "first"}
    take(first)
    (course.root / "submitted/canvas-1" / ID / NOTEBOOK).write_text("repaired", encoding="utf-8")
    assert "0 new, 0 replaced, 1 unchanged" in take(first)
    assert "1 replaced" in take({"a_1_11_x-1.ipynb": "second"})
    assert "older than the work imported before" in take(first)
    assert stored(course) == {f"canvas-1/{NOTEBOOK}": "second"}
    take(first, "--force")
    assert stored(course, f"imports/{ID}/earlier") == {
        f"canvas-1/1/{NOTEBOOK}": "repaired",
        f"canvas-1/2/{NOTEBOOK}": "second",
    }


def test_the_newest_of_two_uploads_gets_the_name_that_is_graded_first(course, take):
    take({f"a_1_10_{NOTEBOOK}": "old", f"a_LATE_1_11_{ID}-1.ipynb": "new"})
    assert stored(course) == {f"canvas-1/{NOTEBOOK}": "new", f"canvas-1/{ID} (2).ipynb": "old"}
    assert record(course)["students"]["canvas-1"]["late"] is True


def test_anonymous_work_is_linked_once_canvas_shows_the_names(course, take):
    take({"anon_aB3xZ_10_x.ipynb": "a", "LATE_anon_12345_20_x.ipynb": "b"})
    assert set(stored(course)) == {f"anon-aB3xZ/{NOTEBOOK}", f"anon-12345/{NOTEBOOK}"}
    (course.root / "autograded/anon-12345" / ID).mkdir(parents=True)
    take({"one_1_10_x.ipynb": "a", "two_LATE_2_20_x.ipynb": "b"})
    take({"anon_aB3xZ_10_x.ipynb": "a"})
    ids = {name: entry["lms_id"] for name, entry in record(course)["students"].items()}
    assert ids == {"canvas-1": "1", "anon-12345": "2"}
    assert len(stored(course)) == 2


def test_a_plain_folder(course, tmp_path):
    files = {
        "s1.ipynb": "a",
        f"s2_{ID} (1).ipynb": "b",
        f"s3/{ID}/x.ipynb": "c",
        f"s3/{ID}/timestamp.txt": "2026-04-18 09:00:00 JST",
        "学生四号.ipynb": "d",
        "s5_2026_04_17.ipynb": "e",
        NOTEBOOK: "nobody's",
        "twin.ipynb": "f",
        "Twin/x.ipynb": "g",
    }
    for name, text in files.items():
        (tmp_path / "in" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "in" / name).write_text(text, encoding="utf-8")
    (tmp_path / "in/s6.ipynb").symlink_to(course.root / "course.yaml")
    said = qkv(course, "import", tmp_path / "in", "-a", "01", code=1)
    students = {"s1": "a", "s2": "b", "s3": "c", "学生四号": "d", "s5_2026_04_17": "e"}
    assert stored(course) == {f"{name}/{NOTEBOOK}": text for name, text in students.items()} | {
        "s3/timestamp.txt": "2026-04-18 00:00:00.000000 UTC"
    }
    assert "it is a link.\n    s6.ipynb" in said
    assert "Twin and twin would share one student id" in said
    assert f"whose work it is.\n    {NOTEBOOK}" in said


def test_plain_names_find_their_canvas_row_by_login_but_never_by_canvas_id(course, take, tmp_path):
    sheet = write_csv(tmp_path / "g.csv", canvas_gradebook([("One, S", 1, "s1", "")]))
    said = take({"week/s1_One.ipynb": "a", "week/1.ipynb": "b"}, "--roster", sheet)
    assert stored(course) == {f"canvas-1/{NOTEBOOK}": "a", f"1/{NOTEBOOK}": "b"}
    assert "Not in the roster" in said


@pytest.mark.parametrize("encoding", ["cp932", "utf-8"])
def test_japanese_names_in_a_zip_that_does_not_declare_them(course, tmp_path, encoding):
    name = "表示/ソース.ipynb".encode(encoding)  # In cp932 both parts hold a backslash's byte.
    path = make_zip(tmp_path / "w.zip", {"x" * len(name): "a"})
    path.write_bytes(path.read_bytes().replace(b"x" * len(name), name))
    qkv(course, "import", path, "-a", "01")
    assert stored(course) == {f"表示/{NOTEBOOK}": "a"}


def test_unsafe_entries_are_refused_by_name_and_the_rest_imported(course, take, tmp_path):
    edit_config(course, lambda data: data.update(limits={"notebook_mb": 1}))
    link = zipfile.ZipInfo("b_2_20_x.ipynb")
    link.external_attr = (stat.S_IFLNK | 0o777) << 16
    outside = [f"{tmp_path}/c_3_30_x.ipynb", "../d_4_40_x.ipynb", "..\\e_5_50_x.ipynb"]
    files = {"a_1_10_x.ipynb": "a", link: "course.yaml", "f_6_60_x.ipynb": "0" * (2**20 + 1)}
    said = take(files | dict.fromkeys(outside, "x"), code=1)
    assert stored(course) == {f"canvas-1/{NOTEBOOK}": "a"}
    assert "it is a link.\n    b_2_20_x.ipynb" in said
    assert "course.yaml).\n    f_6_60_x.ipynb" in said
    assert f"outside the archive.\n    {outside[0]}; {outside[1]}; ../e_5_50_x.ipynb" in said
    assert not list(tmp_path.rglob("*_x.ipynb"))


@pytest.mark.parametrize(("limit", "value"), [("MAX_FILES", 1), ("MAX_TOTAL_MB", 0)])
def test_an_oversized_archive_is_refused_whole(course, take, monkeypatch, limit, value):
    monkeypatch.setattr(archive, limit, value)
    assert "download.zip is refused" in take({"a.ipynb": "a", "b.ipynb": "b"}, code=2)
    assert not stored(course)


def test_damage_is_named(course, tmp_path):
    path = make_zip(tmp_path / "d.zip", {"a.ipynb": "spoilt", "b.ipynb": "sound"})
    path.write_bytes(path.read_bytes().replace(b"spoilt", b"SPOILT"))
    assert "it is damaged" in qkv(course, "import", path, "-a", "01", code=1)
    assert stored(course) == {f"b/{NOTEBOOK}": "sound"}
    path.write_bytes(path.read_bytes()[:50])
    assert "cut off" in qkv(course, "import", path, "-a", "01", code=2)


def test_a_record_from_a_newer_version_is_not_touched(course, take):
    take({"a.ipynb": "a"})
    (course.root / "imports" / ID / "record.json").write_bytes(b'{"version": 2}')
    assert "newer qkv" in take({"a.ipynb": "b"}, code=2)
    assert record(course) == {"version": 2}


def test_another_assignments_download_is_refused(tmp_path):
    def cells(name):
        test = source_cell(f"test_{name}", "grade_cell()", "test", points=1)
        return [source_cell(name, f"def {name}(): ...", "answer"), test]

    course = write_course(tmp_path / "two", {"01-a": cells("f"), "02-b": cells("g")})
    path = make_zip(
        tmp_path / "d.zip", {"s_1_10_x.ipynb": to_bytes(course.assignment("2").notebook)}
    )
    assert "are for 02-b, not 01-a" in qkv(course, "import", path, "-a", "01", code=2)
    assert not (course.root / "submitted").exists()
