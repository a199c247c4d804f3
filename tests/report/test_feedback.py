import html
import re
import zipfile

import nbformat
from markdown_it import MarkdownIt

from qkv import language
from qkv_grader.feedback.page import feedback_html
from qkv_grader.gradebook.records import class_records
from support.courses import edit_config, make_course, nbgrader, set_manual, submit
from support.lms import ID, qkv, work
from support.notebooks import blank, solved, to_bytes, without_cells

SECRETS = ("reference-only", "model-essay", "hidden-expectation", "grade_cell", "HIDDEN")


def page(course, student):
    return (course.root / "feedback" / student / ID / f"{ID}.html").read_text("utf-8")


def words(course, student):
    body = page(course, student).partition("<body>")[2]
    return " ".join(html.unescape(re.sub("<[^>]+>", "", body)).split())


def release(course):
    edit_config(course, lambda data: data["assignments"][0].update(release_explanations=True))


def test_marks_diagnosis_code_comment_and_penalty(course):
    qkv(course, "feedback", code=1)
    text = words(course, "moodle-7")
    assert "1.5 / 10" in text and "takes 1 off your 2.5 points" in text
    assert "You return squared lengths." in text and "return (X * X).sum(axis=-1)" in text
    assert "Marked by your instructor 2.5 / 3" in text and "Good. <img" in text


def test_no_page_shows_a_test_a_solution_or_a_key(course):
    gutted = without_cells(solved(course.assignment(ID)), "row_norms", "essay", "q_scale")
    submit(course, "gutted", ID, gutted)
    qkv(course, "grade", "--jobs", 1, code=1)
    qkv(course, "feedback", code=1)
    pages = [path.read_text("utf-8") for path in course.root.glob("feedback/*/*/*.html")]
    with zipfile.ZipFile(course.root / "exports" / f"{ID}-feedback-canvas.zip") as archive:
        pages += [archive.read(name).decode() for name in archive.namelist()]
    assert len(pages) == 16
    for secret in (*SECRETS, "Reason ", "Right option"):
        assert not any(secret in one for one in pages), secret
    assert "q_scale = 2" not in words(course, "gutted")


def test_explanations_come_with_their_release(course):
    release(course)
    assert "are shown" in qkv(course, "feedback", code=1)
    text = words(course, "weak-1")
    assert "B Right option Reason scale 2" in text and "C Your choice Reason scale 3" in text
    assert not any(secret in text for secret in SECRETS)


def test_unfinished_grades_are_not_shown_as_scores(course):
    qkv(course, "feedback", code=1)
    assert "Could not be graded The file is empty.This is not a score" in words(course, "broken")
    assert "Not final yet" in words(course, "canvas-1")
    submit(course, "weak-0", ID, work(course))
    assert "changed since it was graded" in qkv(course, "feedback", code=1)
    assert not list(course.root.glob("feedback/weak-0/*/*.html"))


def test_a_dropped_question_and_a_mark_for_the_whole_quiz_add_up(course):
    set_manual(course, "weak-0", ID, "test_quiz", score=0.5)
    edit_config(course, lambda data: data["assignments"][0].update(drop=["q_scale"]))
    qkv(course, "feedback", code=1)
    text = words(course, "weak-0")
    assert "1.5 / 9" in text and "q_scale Does not count" in text and "add -0.5" in text


def test_the_zips_have_each_lms_s_layout(course):
    qkv(course, "feedback", code=1)
    with zipfile.ZipFile(course.root / "exports" / f"{ID}-feedback-moodle.zip") as archive:
        (name,) = archive.namelist()
        assert name.split("_", 4)[1:] == ["7", "assignsubmission", "file", f"/{ID}-feedback.html"]
        assert archive.read(name).decode() == page(course, "moodle-7")
    with zipfile.ZipFile(course.root / "exports" / f"{ID}-feedback-canvas.zip") as archive:
        assert archive.namelist() == ["one_LATE_1_10_課題.ipynb"]
        notebook = nbformat.reads(archive.read(archive.namelist()[0]).decode(), 4)
    nbformat.validate(notebook)
    shown = MarkdownIt().render(notebook.cells[0].source)
    assert "You return squared lengths." in shown
    assert "&lt;img" in shown and "<img" not in shown


def test_a_page_speaks_the_courses_language(course, monkeypatch):
    monkeypatch.setattr(language, "_all_translations", lambda *_: {"Your answer": "あなたの解答"})
    course = edit_config(course, lambda data: data.update(language="ja"))
    qkv(course, "grade", "--jobs", 1, code=1)
    language.use_language("en")
    qkv(course, "feedback", code=1)
    assert '<html lang="ja">' in page(course, "weak-0") and "あなたの解答" in page(course, "weak-0")


def test_a_student_fetches_the_page_through_the_exchange(tmp_path):
    name = "01-softmax"
    course = make_course(tmp_path / "course", [name])
    home = tmp_path / "student"
    (home / name).mkdir(parents=True)
    (home / name / "renamed.ipynb").write_bytes(to_bytes(blank(course.assignment(name))))
    (home / "nbgrader_config.py").write_text(
        f"c.Exchange.root = {str(course.root / 'exchange')!r}\n"
        f"c.Exchange.cache = {str(home / 'cache')!r}\nc.CourseDirectory.course_id = 'qkv'\n",
        encoding="utf-8",
    )
    nbgrader(course.root, "release_assignment", name)
    nbgrader(home, "submit", name)
    nbgrader(course.root, "collect", name)
    qkv(course, "grade", "--jobs", 1)
    assert "nbgrader release_feedback" in qkv(course, "feedback")
    nbgrader(course.root, "release_feedback", name)
    nbgrader(home, "fetch_feedback", name)
    (fetched,) = home.glob(f"{name}/feedback/*/*.html")
    (record,) = class_records(course, name)
    assert fetched.read_bytes() == feedback_html(course, course.assignment(name), record)
