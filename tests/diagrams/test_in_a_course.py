"""A diagram's way from a lesson's folder to the student, and what it must leave alone."""

import json
import re
import zipfile
from pathlib import Path

import pytest
from PIL import Image

from qkv_grader.course import Course
from qkv_grader.course.copying import starter
from qkv_grader.course.diagrams import attached, drawn_file, drawn_in
from qkv_grader.course.editions import edition_id
from qkv_grader.course.lesson import DIAGRAMS_FILE
from qkv_grader.course.source import text_of
from qkv_grader.errors import UserError
from qkv_grader.feedback.page import feedback_html
from qkv_grader.gradebook.records import class_records
from qkv_grader.handout.archive import write_handout
from qkv_grader.learner.workspace import Workspace
from qkv_grader.markup import to_html, to_text
from qkv_grader.nbgrader.create import add_lesson
from qkv_grader.nbgrader.grading import grade_class
from qkv_grader.publish.build import build_course
from qkv_grader.publish.diagrams.drawing import redrawn
from qkv_grader.publish.diagrams.proofs import diagram_flaws
from qkv_grader.verify.files import stale
from support.courses import copy_course, edit_source, files_in, make_course, nbgrader, run, submit
from support.notebooks import new_cell, solved

ID, NAME = "warm-up", "unit_rows.jpg"
GUIDE = Path(__file__).parents[2] / "docs" / "authoring.md"


def pictures_in(notebook):
    cells = (notebook if isinstance(notebook, dict) else json.loads(notebook))["cells"]
    return {name: picture for cell in cells for name, picture in attached(cell).items()}


def pictures_of(course, step="release"):
    return pictures_in(course.notebook_path(step, ID).read_bytes())


def handed_out(course):
    write_handout(course, [ID], course.root / "handout.zip")
    with zipfile.ZipFile(course.root / "handout.zip") as archive:
        return pictures_in(archive.read(f"qkv-course/{ID}/{ID}.ipynb"))


def edit_file(course, name, old, new):
    path = course.lesson(ID).folder / name
    assert old in (text := path.read_text(encoding="utf-8"))
    path.write_text(text.replace(old, new), encoding="utf-8")
    return Course(course.root)


def with_prose(course, text):
    cell = new_cell(text, "markdown") | {"id": "added"}
    return edit_source(course, ID, lambda cells: cells.append(cell))


def complaints(course):
    return list(stale(Course(course.root), course.lesson(ID).examples()))


ENGLISH, JAPANESE = pictures_in(starter().notebook), drawn_in(starter().lesson, "ja")


@pytest.fixture(scope="module")
def template(tmp_path_factory):
    return add_lesson(make_course(tmp_path_factory.mktemp("diagrams") / "course"), ID, None)


@pytest.fixture
def course(template, tmp_path):
    return copy_course(template, tmp_path / "course")


def test_each_language_gets_its_own_picture(course, tmp_path):
    assert ENGLISH.keys() == JAPANESE.keys() == {NAME} and ENGLISH != JAPANESE
    assert pictures_of(course) == handed_out(course) == ENGLISH
    workspace = Workspace(tmp_path / "work", "ja")
    workspace.fill(course)
    assert pictures_in(workspace.notebook(ID).read_bytes()) == JAPANESE
    japanese = add_lesson(make_course(tmp_path / "ja", language="ja"), ID, None)
    assert pictures_of(japanese, "source") == pictures_of(japanese) == JAPANESE
    assert handed_out(japanese) == JAPANESE


def test_nbgrader_alone_releases_it(course):
    course.notebook_path("release", ID).unlink()
    nbgrader(course.root, "generate_assignment", ID, "--force")
    assert pictures_of(course) == ENGLISH


def test_an_edit_is_stale_until_it_is_built_and_moves_no_score(course):
    submit(course, "student-001", ID, solved(course.assignment(ID)))
    grade_class(course, [ID], jobs=1)
    edition = edition_id(course.assignment(ID))
    course = edit_file(course, DIAGRAMS_FILE, "radius=50", "radius=60")
    assert len(complaints(course)) == 2
    fresh = handed_out(course)
    build_course(course, [ID])
    assert complaints(course) == []
    assert pictures_of(course, "source") == pictures_of(course) == fresh != ENGLISH

    course = Course(course.root)
    assert edition_id(course.assignment(ID)) == edition
    (record,) = class_records(course, ID)
    assert (record.score, record.result.repairs) == (record.max_score, [])
    assert b"image/jpeg" not in feedback_html(course, course.assignment(ID), record)


def test_only_what_changed_is_drawn_again(course):
    before = files_in(course.root / "source")
    course = edit_file(course, DIAGRAMS_FILE, "units", "directions")
    assert redrawn(course.assignment(ID), "en") == {}
    course = edit_file(course, "ja.po", 'msgstr "結果"', 'msgstr "答え"')
    build_course(course, [ID])
    assert files_in(course.root / "source") == before
    assert drawn_in(course.lesson(ID), "ja")[NAME] != JAPANESE[NAME]


def test_damaged_translated_pictures_stop_nothing_and_are_drawn_again(course):
    path = course.lesson(ID).folder / drawn_file("ja")
    path.write_text("<<<<<<< ours", encoding="utf-8")
    assert drawn_in(course.lesson(ID), "ja") == {}
    assert list(redrawn(course.assignment(ID), "en")) == [path]


def test_the_guides_example(course):
    section = GUIDE.read_text(encoding="utf-8").partition("## Diagrams\n")[2]
    code, prose = re.findall(r"(?s)```(?:python|markdown)\n(.*?)```", section)[:2]
    with (course.lesson(ID).folder / DIAGRAMS_FILE).open("a", encoding="utf-8") as file:
        file.write(code)
    course = with_prose(course, prose)
    run(course.root, "qkv", "diagrams", ID, "-o", "sheet.png")
    assert Image.open(course.root / "sheet.png").width > 2000
    build_course(course, [ID])
    assert pictures_of(course).keys() == {NAME, "scores.jpg"}


def test_a_picture_goes_with_its_line_and_a_pasted_one_stays(course):
    pasted = {"photo.jpg": {"image/jpeg": "AAAA"}}

    def change(cells):
        cell = next(filter(attached, cells))
        cell["source"] = text_of(cell).replace(NAME, "photo.jpg")
        cell["attachments"] |= pasted

    course = edit_source(course, ID, change)
    build_course(course, [ID])
    cells = course.assignment(ID).notebook["cells"]
    assert [cell["attachments"] for cell in cells if "attachments" in cell] == [pasted]
    assert list(diagram_flaws(course.assignment(ID))) == []


@pytest.mark.parametrize(
    ("line", "flaw"),
    [
        ("![Rows.](attachment:unit_row.jpg)", "has no diagram of that name"),
        ("![Rows.](attachment:unit_rows.png)", "has no diagram of that name"),
        (f"![](attachment:{NAME})", "no alternative text"),
    ],
)
def test_a_faulty_line_is_named(course, line, flaw):
    (found,) = diagram_flaws(with_prose(course, line).assignment(ID))
    assert flaw in found


def test_an_error_names_its_line(course):
    course = edit_file(course, DIAGRAMS_FILE, '"$X$"', r'r"$\nosuch$"')
    with pytest.raises(UserError, match=rf"{DIAGRAMS_FILE}, line \d+: {NAME} cannot be drawn"):
        build_course(course, [ID])


def test_away_from_its_cell_it_leaves_its_words():
    text = f"Look.\n\n![Three rows.](attachment:{NAME})"
    assert to_text(text) == "Look.\n\n(Three rows.)"
    assert to_html(text) == "<p>Look.</p>\n<p>(Three rows.)</p>"
