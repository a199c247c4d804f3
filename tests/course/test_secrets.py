"""Solutions, hidden tests and mark schemes stay out of the release, or there is no release."""

import json

import nbformat
import pytest
from nbgrader import preprocessors

from qkv_grader.course import stock_course
from qkv_grader.course.source import is_id_cell, is_quiz_answer, text_of
from qkv_grader.errors import UserError
from qkv_grader.publish.release import release_text
from qkv_grader.submission.cells.release import released_text
from qkv_grader.verify.kit_loading import kit_complaints
from support.courses import edit_source, exported, files_in, make_course, nbgrader, run, submit
from support.notebooks import new_cell, position, solved, source_cell, write_course
from support.tiny import own_cells

FIRST = "01-softmax"
TESTS = ("### BEGIN HIDDEN TESTS", "### END HIDDEN TESTS")
SOLUTION = ("### BEGIN SOLUTION", "### END SOLUTION")
SCHEME = ("=== BEGIN MARK SCHEME ===", "=== END MARK SCHEME ===")


def lesson_of(folder, *cells):
    return write_course(folder, {"own": list(cells)}).assignment("own")


def cell_of(role, *lines):
    kind = "markdown" if role in ("task", "manual", "locked") else "code"
    points = 1 if role in ("test", "task", "manual") else None
    return source_cell("mine", "\n".join(lines), role, kind, points)


@pytest.mark.parametrize(
    ("role", "lines", "line"),
    [
        ("test", ["shown", "### START HIDDEN TESTS", "secret", TESTS[1]], 2),
        ("test", [TESTS[0], "secret", "### STOP HIDDEN TESTS"], 3),
        ("test", ["# begin hidden tests", "secret", "# end hidden tests"], 1),
        ("test", ["### BEGIN HIDDEN TEST", "secret", "### END HIDDEN TEST"], 1),
        ("test", ["### BEGIN HIDEN TESTS (edges)", "secret", "### END HIDEN TESTS (edges)"], 1),
        ("test", ["### BEGIN_HIDDEN_TESTS", "secret", "### END_HIDDEN_TESTS"], 1),
        ("test", ["### BEGIN\u3000HIDDEN TESTS", "secret", "### END  HIDDEN TESTS"], 1),
        ("test", ["### HIDDEN TESTS BEGIN", "secret", "### HIDDEN TESTS END"], 1),
        ("test", ["### BEIGN HIDDEN TESTS", "secret"], 1),
        ("test", ["### BEGINHIDDENTESTS", "secret"], 1),
        ("test", ["secret", TESTS[1]], 2),
        ("test", ["### ここから", "secret", TESTS[1]], 3),
        ("test", [TESTS[0], "secret"], 1),
        ("test", [TESTS[0], TESTS[0], "secret", TESTS[1]], 2),
        ("test", [TESTS[0], TESTS[1], "secret", TESTS[1]], 4),
        ("test", [TESTS[1], "secret", TESTS[0]], 1),
        ("test", [TESTS[0], "secret", SOLUTION[1]], 3),
        ("test", [SOLUTION[0], "secret", SOLUTION[1]], 1),
        ("answer", [*SOLUTION, "### BEGIN SOLUTON", "secret", "### END SOLUTON"], 3),
        ("answer", [*SOLUTION, TESTS[0], "secret", TESTS[1]], 3),
        ("manual", [SOLUTION[0], SCHEME[0], SOLUTION[1], "secret", SCHEME[1]], 5),
        ("task", ["=== BEGIN MARKING SCHEME ===", "secret", "=== END MARKING SCHEME ==="], 1),
        ("task", ["<!-- Begin mark scheme -->", "secret", "<!-- End mark scheme -->"], 1),
        ("locked", ["shown", SCHEME[0], "secret", SCHEME[1]], 2),
    ],
)
def test_a_flawed_marker_is_refused_by_cell_and_line(tmp_path, role, lines, line):
    cell = cell_of(role, *lines)
    with pytest.raises(UserError, match=rf"Cell 2 \(mine\), line {line}: `{lines[line - 1][:9]}"):
        release_text(lesson_of(tmp_path, new_cell("# Own", "markdown"), cell))
    assert "secret" not in released_text(cell)


def test_a_stray_marker_takes_no_code_from_grading():
    setup = source_cell("setup", f"import math\n{TESTS[1]}\nimport sys", "locked")
    assert released_text(setup) == text_of(setup)


def test_a_label_is_no_marker(tmp_path):
    with pytest.raises(UserError, match="line 1: `### HIDDEN TESTS` is no marker"):
        release_text(lesson_of(tmp_path, cell_of("test", "### HIDDEN TESTS", "secret")))


def test_sound_cells_are_released_as_stock_nbgrader_releases_them(tmp_path):
    prose = [
        "## Hidden tests",
        "### Solution",
        "# Mark scheme",
        "# Start with the solution of part 1",
        "# Start evolution",
        "# Find solution",
        "# Send solution",
        "# and solutions",
        "# end of hidden layer",
        "Begin solution checking at the end.",
        "START_HIDDEN = 3",
        "end_solution = 3",
    ]
    cells = [
        *own_cells(),
        new_cell("\n".join(prose), "markdown"),
        source_cell("a", "\n".join([*prose, *TESTS]), "test", points=1),
        source_cell("b", "\n".join([SOLUTION[0], *SCHEME, SOLUTION[1]]), "manual", points=1),
        source_cell("c", "\n".join(["Because.", *SCHEME]), "manual", "markdown", points=1),
    ]
    for lesson in (lesson_of(tmp_path, *cells), *stock_course().assignments()):
        theirs = nbformat.reads(json.dumps(lesson.notebook), as_version=4)
        for step in ("ClearSolutions", "ClearHiddenTests", "ClearMarkScheme"):
            theirs, _ = getattr(preprocessors, step)().preprocess(theirs, {})
        ours = json.loads(release_text(lesson))["cells"]
        for source, one, other in zip(lesson.notebook["cells"], ours, theirs.cells, strict=True):
            assert text_of(one) == released_text(source)
            assert is_quiz_answer(source) or is_id_cell(source) or text_of(one) == other.source


def with_images():
    def attach(cell, *names):
        return cell | {"attachments": {name: {"image/png": "AAAA"} for name in names}}

    question = '![q](attachment:the%20task.png) <img src="attachment:a.png.png">'
    answer = f"{question}\n{SOLUTION[0]}\n![a](attachment:a.png)\n{SOLUTION[1]}"
    scheme = f"{question}\n{SCHEME[0]}\n![a](attachment:a.png)\n{SCHEME[1]}"
    return [
        attach(source_cell("whole", "![a](attachment:a.png)", "manual", "markdown", 1), "a.png"),
        *(
            attach(
                source_cell(role, text, role, "markdown", 1), "the task.png", "a.png.png", "a.png"
            )
            for role, text in (("manual", answer), ("task", scheme))
        ),
    ]


def attachments_in(notebook):
    return [sorted(cell.get("attachments", [])) for cell in json.loads(notebook)["cells"][-3:]]


SHOWN_IMAGES = [[], ["a.png.png", "the task.png"], ["a.png.png", "the task.png"]]


def test_images_of_model_answers_and_mark_schemes_are_removed(tmp_path):
    assert attachments_in(release_text(lesson_of(tmp_path, *with_images()))) == SHOWN_IMAGES


def test_every_way_to_release_refuses_and_grading_goes_on(tmp_path):
    course = make_course(tmp_path / "course")
    course = edit_source(course, FIRST, lambda cells: cells.extend(with_images()))
    nbgrader(course.root, "generate_assignment", FIRST, "--force")
    assert attachments_in(course.notebook_path("release", FIRST).read_bytes()) == SHOWN_IMAGES
    lesson, before = course.assignment(FIRST), files_in(course.root / "release")
    submit(course, "student-001", FIRST, solved(lesson))

    def slip(cells):
        for name, old, new in (
            ("setup", "import numpy", f"{SOLUTION[1]}\nimport numpy"),
            ("softmax", "### END", "# "),
            ("test_softmax", "BEGIN", "START"),
        ):
            cell = cells[position({"cells": cells}, name)]
            cell["source"] = text_of(cell).replace(old, new)

    edit_source(course, FIRST, slip)
    said = [nbgrader(course.root, "generate_assignment", FIRST, "--force", code=1)]
    for command, code in (("build", 2), ("handout", 2), ("verify", 1)):
        done = run(course.root, "qkv", command, code=code)
        said.append(done.stdout + done.stderr)
    complaints = {
        "softmax": "line 3: `### BEGIN SOLUTION` is never closed",
        "test_softmax": "line 3: `### START HIDDEN TESTS` is no marker",
        "setup": "line 4: `### END SOLUTION` closes nothing",
    }
    for text in said:
        for name, complaint in complaints.items():
            assert f"Cell {position(lesson.notebook, name) + 1} ({name}), {complaint}" in text
        assert "Traceback" not in text
    assert files_in(course.root / "release") == before
    assert not (course.root / "handout.zip").exists()
    nbgrader(course.root, "autograde", FIRST)
    assert float(exported(course)[FIRST, "student-001"]["raw_score"]) == lesson.max_score


def test_markers_from_nbgraders_configuration_are_honoured(tmp_path):
    cell = cell_of("test", "shown", "# START HIDDEN", "secret", "# STOP HIDDEN")
    course = write_course(tmp_path / "course", {"own": [cell]})
    (course.root / "nbgrader_config.py").write_text(
        "from qkv_grader.nbgrader import configure\n"
        "configure(c, __file__)\n"
        "c.ClearHiddenTests.begin_test_delimeter = 'START HIDDEN'\n"
        "c.ClearHiddenTests.end_test_delimeter = 'STOP HIDDEN'\n",
        encoding="utf-8",
    )
    nbgrader(course.root, "generate_assignment", "own")
    (released,) = json.loads(course.notebook_path("release", "own").read_bytes())["cells"]
    assert text_of(released) == "shown"


LOAD = 'import sys\nsys.path.append("qkv-kit.zip")'


@pytest.mark.parametrize(
    ("setup", "complaint"),
    [
        (LOAD, None),
        ("import os, sys\n%time 1\nsys.path[:0] = [os.path.abspath('qkv-kit.zip')]", None),
        ("import math", "`No module named 'qkv'` in cell 2."),
        (f"from qkv import ready\n{LOAD}", "`No module named 'qkv'` in cell 1 (setup)"),
        (LOAD.replace("sys.path", "# sys.path"), "in cell 2"),
        (LOAD.replace("qkv-kit", "qkv_kit"), "in cell 2"),
        (LOAD.replace("import sys", ""), "cell 1 raises NameError"),
        (f"{LOAD}\nimport qkv\nimport qkv_grader.cells", "Students have no `qkv_grader`"),
    ],
)
def test_verify_says_why_students_would_not_find_the_kit(tmp_path, setup, complaint):
    cells = [source_cell("setup", setup, "locked"), new_cell("from qkv import check")]
    found = list(kit_complaints(lesson_of(tmp_path, *cells)))
    assert [complaint in text for text in found] == ([True] if complaint else [])
