"""A small homework, and the edits that an instructor makes to it during a term."""

import json
import re

from qkv_grader.course import Course
from qkv_grader.course.editions import in_order_of, key_cell
from qkv_grader.course.source import grade_id, text_of
from qkv_grader.gradebook.records import class_records
from qkv_grader.nbgrader.create import create_course
from support.courses import edit_config, edit_source
from support.notebooks import edited, new_cell, solved, source_cell, source_of, write_course
from support.tiny import checked, region

HW = "hw"
COLOURS = ["Red, like a rose.", "Green, like grass.", "Blue, like the sky.", "Grey, like ash."]
CUBE = "def cube(x):\n    return x**POWER"


def question(slug, key):
    options = "".join(f"\n{number}. {text}" for number, text in enumerate(COLOURS, 1))
    reasons = "".join(f"\n# {number}. About {text}" for number, text in enumerate(COLOURS, 1))
    return [
        source_cell(
            f"ask_{slug}", f"What is the colour of {slug}?\n{options}", "locked", "markdown"
        ),
        source_cell(f"q_{slug}", region(f"q_{slug} = {key}{reasons}"), "answer"),
    ]


def answer_and_test(name, body, test, points):
    return [
        source_cell(name, f"def {name}(x):\n{region(body, '    ')}", "answer"),
        source_cell(f"{name}_tests", test, "test", points=points),
    ]


def essay(name, points=3):
    return source_cell(name, "A model answer.", "manual", "markdown", points=points)


def make_homework(folder):
    """Released, and worth 4 for `cube`, 3 for `essay` and 1 for each of two questions."""
    cells = [
        new_cell("# Homework\n\nAnswer everything.", "markdown"),
        source_cell("setup", "POWER = 3", "locked"),
        *answer_and_test("cube", "return x**POWER", "assert cube(2) == 8", 4),
        source_cell("prompt", "Say why cubes grow fast.", "locked", "markdown"),
        essay("essay"),
        *question("lawns", 2),
        *question("seas", 3),
        checked(HW, "quiz", "pass"),
    ]
    write_course(folder, {HW: cells})
    return create_course(folder)


def handed_in(course, assignment_id=HW, **answers):
    """The notebook in release/, with right answers but for those given."""
    release = json.loads(course.notebook_path("release", assignment_id).read_bytes())
    right = solved(Course(course.root).assignment(assignment_id))
    names = [
        grade_id(c) for c in release["cells"] if c["metadata"].get("nbgrader", {}).get("solution")
    ]
    return edited(release, **{name: source_of(right, name) for name in names} | answers)


def change_cell(course, name, change, assignment_id=HW):
    def edit(cells):
        change(next(cell for cell in cells if grade_id(cell) == name))

    return edit_source(course, assignment_id, edit)


def reword(course, name, old, new, assignment_id=HW):
    def change(cell):
        assert old in text_of(cell)
        cell["source"] = text_of(cell).replace(old, new)

    return change_cell(course, name, change, assignment_id)


def set_points(course, name, points, assignment_id=HW):
    def change(cell):
        cell["metadata"]["nbgrader"]["points"] = points

    return change_cell(course, name, change, assignment_id)


def rotate_options(course, name, assignment_id=HW):
    """Each option moves up by one, and the key with it."""
    (asked,) = [one for one in course.assignment(assignment_id).questions if one.id == name]
    moved = in_order_of(asked, asked.options[1:] + asked.options[:1])
    listed = "".join(f"\n{number}. {text}" for number, text in enumerate(moved.options, 1))
    for cell, text in {asked.ask_id: f"{asked.text}\n{listed}", name: key_cell(moved)}.items():
        course = change_cell(
            course, cell, lambda c, text=text: c.update(source=text), assignment_id
        )
    return course


def set_key(course, name, key, assignment_id=HW):
    def change(cell):
        cell["source"] = re.sub(rf"{name} = .*", f"{name} = {key}", text_of(cell))

    return change_cell(course, name, change, assignment_id)


def add_cells(course, added, assignment_id=HW):
    """Above the quiz's test."""

    def edit(cells):
        place = [grade_id(cell) for cell in cells].index("test_quiz")
        cells[place:place] = added

    return edit_source(course, assignment_id, edit)


def save_in_jupyter(course, assignment_id=HW):
    """Other metadata, outputs and layout, and the same cells."""
    path = course.notebook_path("source", assignment_id)
    notebook = json.loads(path.read_bytes())
    notebook["metadata"]["language_info"] = {"name": "python", "version": "3.13.1"}
    for cell in notebook["cells"]:
        cell["metadata"]["tags"] = []
        if cell["cell_type"] == "code":
            cell["execution_count"] = 1
    path.write_text(json.dumps(notebook, indent=2), encoding="utf-8")
    return Course(course.root)


def set_policy(course, **keys):
    return edit_config(course, lambda config: config["assignments"][0].update(keys))


def records(course, assignment_id=HW):
    return {one.student: one for one in class_records(Course(course.root), assignment_id)}


def kinds(record):
    return [notice.kind for notice in record.notices]
