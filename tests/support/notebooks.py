"""Submissions to test with: solved, blank or altered. No helper changes its argument."""

import copy
import json

from qkv_grader.course import Course
from qkv_grader.course.source import grade_id, nbgrader_of, text_of
from qkv_grader.submission.cells.release import released_text


def blank(assignment, **sources):
    """The notebook as released. Keywords replace the text of cells, by grade_id."""
    notebook = copy.deepcopy(assignment.notebook)
    for cell in notebook["cells"]:
        cell["source"] = released_text(cell)
    return edited(notebook, **sources)


def solved(assignment, **sources):
    """The released notebook with the reference answers typed in."""
    answers = {
        grade_id(cell): "\n".join(
            line for line in text_of(cell).split("\n") if not line.endswith(" SOLUTION")
        )
        for cell in assignment.notebook["cells"]
        if nbgrader_of(cell).get("solution")
    }
    for question in assignment.questions:
        answers[question.id] = f"{question.id} = {question.typed_key}"
    return blank(assignment, **(answers | sources))


def position(notebook, name):
    """The index of the first cell with this grade_id."""
    return [grade_id(cell) for cell in notebook["cells"]].index(name)


def source_of(notebook, name):
    return text_of(notebook["cells"][position(notebook, name)])


def edited(notebook, **sources):
    notebook = copy.deepcopy(notebook)
    for name, source in sources.items():
        notebook["cells"][position(notebook, name)]["source"] = source
    return notebook


def new_cell(source, kind="code"):
    cell = {"cell_type": kind, "metadata": {}, "source": source}
    return cell | {"execution_count": None, "outputs": []} if kind == "code" else cell


def with_cell(notebook, source, after=None, kind="code"):
    """With a cell of the student's own after the cell `after`, or at the end."""
    notebook = copy.deepcopy(notebook)
    cells = notebook["cells"]
    cell = new_cell(source, kind) | {"id": f"added-{len(cells)}"}
    cells.insert(position(notebook, after) + 1 if after else len(cells), cell)
    return notebook


def with_copy(notebook, name, source=None):
    """With the cell pasted again below itself, metadata and all, and perhaps then rewritten."""
    notebook = copy.deepcopy(notebook)
    index = position(notebook, name)
    cell = copy.deepcopy(notebook["cells"][index])
    notebook["cells"].insert(index + 1, cell if source is None else cell | {"source": source})
    return notebook


def without_cells(notebook, *names):
    cells = [cell for cell in notebook["cells"] if grade_id(cell) not in names]
    return copy.deepcopy(notebook | {"cells": cells})


def without_our_notes(notebook):
    """A handout's, less its start cell and the cells that show points and dates."""
    ours = ("qkv-note-", "qkv-start")
    cells = [cell for cell in notebook["cells"] if not cell["id"].startswith(ours)]
    return notebook | {"cells": cells}


def retyped(notebook, name, kind):
    notebook = copy.deepcopy(notebook)
    index = position(notebook, name)
    old = notebook["cells"][index]
    kept = {key: old[key] for key in ("id", "metadata") if key in old}
    notebook["cells"][index] = new_cell(text_of(old), kind) | kept
    return notebook


def without_metadata(notebook):
    """With no metadata and no cell ids."""
    cells = [new_cell(text_of(cell), cell["cell_type"]) for cell in notebook["cells"]]
    return {"cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 4}


def as_colab(notebook):
    """In Colab's layout: nbformat 4.0, with ids under `metadata.id`."""
    notebook = copy.deepcopy(notebook)
    for index, cell in enumerate(notebook["cells"]):
        cell["metadata"]["id"] = cell.pop("id", f"colab{index}")
    return notebook | {"nbformat_minor": 0, "metadata": {"colab": {"provenance": []}}}


def as_script(notebook):
    """The code cells as the bytes of a .py file."""
    code = [text_of(cell) for cell in notebook["cells"] if cell["cell_type"] == "code"]
    return ("\n\n\n".join(code) + "\n").encode()


def to_bytes(notebook, encoding="utf-8"):
    """As Jupyter saves it. What the encoding cannot hold becomes `?`."""
    cells = [cell | {"source": text_of(cell).splitlines(True)} for cell in notebook["cells"]]
    text = json.dumps(notebook | {"cells": cells}, indent=1, ensure_ascii=False, sort_keys=True)
    return (text + "\n").encode(encoding, "replace")


def source_cell(name, source, role, kind="code", points=None):
    """A source notebook's cell. `role` is `answer`, `test`, `manual`, `task` or `locked`."""
    marks = {
        "grade_id": name,
        "schema_version": 3,
        "grade": role in ("test", "manual"),
        "solution": role in ("answer", "manual"),
        "locked": role in ("test", "task", "locked"),
        "task": role == "task",
    }
    if points is not None:
        marks["points"] = points
    return new_cell(source, kind) | {"id": f"cell-{name}", "metadata": {"nbgrader": marks}}


def write_course(folder, sources):
    """A course in `folder`, from a list of source cells for each assignment id."""
    for assignment_id, cells in sources.items():
        cells = [{"id": f"prose-{index}"} | cell for index, cell in enumerate(cells)]
        kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
        notebook = {"cells": cells, "metadata": {"kernelspec": kernel}}
        path = folder / "source" / assignment_id / f"{assignment_id}.ipynb"
        path.parent.mkdir(parents=True)
        path.write_bytes(to_bytes(notebook | {"nbformat": 4, "nbformat_minor": 5}))
    listed = "".join(f"  - id: {assignment_id}\n" for assignment_id in sources)
    config = f"version: 1\nseed: tests\nassignments:\n{listed}"
    (folder / "course.yaml").write_text(config, encoding="utf-8")
    return Course(folder)
