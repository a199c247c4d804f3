"""A two-exercise course with a private grader, for testing the engine apart from the lessons."""

import textwrap

from qkv_grader.course import Course
from qkv_grader.engine import Job
from support.notebooks import solved, source_cell, to_bytes, with_cell, write_course

ID = "tiny"
CENTRE = "def centre(x):\n    return x - x.mean(axis=-1, keepdims=True)"
SPREAD = "def spread(x):\n    return np.sqrt((centre(x) ** 2).sum(axis=-1))"

GRADER = """
import numpy as np

from qkv.mistakes import FAILS_ON_BATCHES
from qkv_grader.authoring import Mistake, call, exercise, right, rule, wrong

SMALL = np.array([[1.0, 2.0, 6.0], [0.0, 4.0, 5.0]])


@exercise("centre", shortcuts=["numpy.average"])
class TestCentre:
    @rule("Each row sums to 0.", weight=3, essential=True, examples=[call(SMALL)])
    def test_values(self, compare, rng):
        compare(call(rng.normal(size=(3, 5))), call(rng.normal(size=(4, 4))))

    @rule("Batch axes may come first.", examples=[call(np.arange(12.0).reshape(2, 3, 2) ** 2)])
    def test_batches(self, compare, rng):
        compare(call(rng.normal(size=(2, 3, 4))))


@exercise("spread")
class TestSpread:
    @rule("It is the centred row's length.", weight=3, examples=[call(SMALL)])
    def test_values(self, student, reference, rng):
        x = rng.normal(size=(3, 5))
        np.testing.assert_allclose(student(x), reference(x), rtol=1e-5)

    @rule("Batch axes may come first.", cause=FAILS_ON_BATCHES)
    def test_batches(self, compare, rng):
        compare(call(rng.normal(size=(2, 3, 4))))


COLUMNS = Mistake("columns", "Your columns sum to 0.", "Look at the axis.")


@wrong("centre", COLUMNS)
def down_the_columns(x):
    return x - x.mean(axis=-2, keepdims=True)
"""


def make_course(folder, own_cells=(), limits="{cpu_seconds: 1, memory_mb: 256, file_mb: 2}"):
    cells = [source_cell("setup", "import math\nimport numpy as np", "locked")]
    for name, solution in (("centre", CENTRE), ("spread", SPREAD)):
        head, body = solution.split("\n")
        region = f"{head}\n    ### BEGIN SOLUTION\n{body}\n    ### END SOLUTION"
        hidden = f'### BEGIN HIDDEN TESTS\ngrade_cell("{ID}", "{name}")\n### END HIDDEN TESTS'
        cells += [source_cell(name, region, "answer")]
        cells += [source_cell(f"test_{name}", f'check("{name}")\n{hidden}', "test", points=4)]
    write_course(folder, {ID: [*cells, *own_cells]})
    (folder / "graders" / ID).mkdir(parents=True)
    (folder / "graders" / ID / "tiny.py").write_text(GRADER, encoding="utf-8")
    config = f"seed: tiny-secret\nassignments:\n  - id: {ID}\nlimits: {limits}\n"
    (folder / "course.yaml").write_text(config, encoding="utf-8")
    return Course(folder)


def make_course_with_files(folder):
    """Its solutions and its grader import a module, and read a file, from beside the notebook."""
    make_course(folder, limits="{cpu_seconds: 1, file_mb: 2, notebook_mb: 4}")
    source, grader = folder / "source" / ID / f"{ID}.ipynb", folder / "graders" / ID / "tiny.py"
    text = source.read_text("utf-8").replace("import math", "from shipped import AXIS")
    text = text.replace("axis=-1", "axis=AXIS").replace(
        "** 2", "** int(open('data/power.txt').read())"
    )
    source.write_text(text, "utf-8")
    grader.write_text("from shipped import AXIS" + GRADER.replace("=-2", "=AXIS - 1"), "utf-8")
    source.with_name("shipped.py").write_text("AXIS = -1", "utf-8")
    source.with_name("data").mkdir()
    (source.with_name("data") / "power.txt").write_text("2", "utf-8")
    return Course(folder)


def grade(engine, course, scratch=None, **answers):
    """The solved notebook with these answers in place, and a scratch cell at the end."""
    answers = {name: textwrap.dedent(code).strip() for name, code in answers.items()}
    notebook = solved(course.assignment(ID), **answers)
    if scratch:
        notebook = with_cell(notebook, textwrap.dedent(scratch).strip())
    return engine.grade(Job(ID, "tiny.ipynb", to_bytes(notebook), keep_notebook=True))
