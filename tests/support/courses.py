"""Instructors' courses to test with, and the commands that run in them."""

import contextlib
import csv
import gc
import json
import multiprocessing
import os
import shutil
import sqlite3
import subprocess
import sys
import tempfile
from datetime import UTC, datetime
from pathlib import Path

import yaml

from qkv_grader.course import Course
from qkv_grader.course.yaml_text import YamlDocument
from qkv_grader.nbgrader.create import create_course
from support.notebooks import to_bytes

SCRIPTS = Path(sys.executable).parent
SLOW_IMPORTS = [
    "pytest",
    "nbgrader.apps.nbgraderapp",
    "qkv_grader.nbgrader.create",
    "qkv_grader.nbgrader.grading",
    "qkv_grader.publish.build",
]


def make_course(path, ids=("01-softmax",), language="en"):
    return create_course(path, language, list(ids))


def copy_course(course, path):
    return Course(shutil.copytree(course.root, path))


def files_in(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def edit_source(course, assignment_id, change):
    """`change` edits the list of source cells in place. Gives the course as it then is."""
    path = course.notebook_path("source", assignment_id)
    notebook = json.loads(path.read_bytes())
    change(notebook["cells"])
    path.write_bytes(to_bytes(notebook))
    return Course(course.root)


def submit(course, student, assignment_id, work, timestamp=None, name=None):
    """`work` is a notebook or bytes; `timestamp` a datetime, or the text of timestamp.txt."""
    folder = course.root / "submitted" / student / assignment_id
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / (name or f"{assignment_id}.ipynb")
    path.write_bytes(work if isinstance(work, bytes) else to_bytes(work))
    if isinstance(timestamp, datetime):
        timestamp = f"{timestamp.astimezone(UTC):%Y-%m-%d %H:%M:%S.%f %Z}"
    if timestamp:
        (folder / "timestamp.txt").write_text(timestamp, encoding="utf-8")
    return path


def edit_config(course, change):
    """`change` edits course.yaml's data in place. Gives the course as it then is."""
    path = course.root / "course.yaml"
    data = YamlDocument(path).data
    change(data)
    path.write_text(yaml.safe_dump(data, allow_unicode=True), encoding="utf-8")
    return Course(course.root)


def open_gradebook(course):
    from nbgrader.api import Gradebook

    return Gradebook(f"sqlite:///{course.root / 'gradebook.db'}", course.config.course_id)


def set_manual(course, student, assignment_id, grade_id, score=None, comment=None):
    """As the formgrader does it."""
    place = (grade_id, assignment_id, assignment_id, student)
    with open_gradebook(course) as gradebook:
        if score is not None:
            grade = gradebook.find_grade(*place)
            grade.manual_score, grade.needs_manual_grade = score, False
        if comment is not None:
            gradebook.find_comment(*place).manual_comment = comment
        gradebook.db.commit()


def gradebook_rows(course):
    """Every grade and comment, without the random row ids, so that two gradebooks compare."""
    joins = (
        "JOIN base_cell c ON c.id = x.cell_id JOIN submitted_notebook n ON n.id = x.notebook_id"
        " JOIN submitted_assignment s ON s.id = n.assignment_id"
        " JOIN assignment a ON a.id = s.assignment_id ORDER BY 1, 2, 3"
    )
    who = "a.name, s.student_id, c.name"
    queries = (
        f"SELECT {who}, auto_score, manual_score, needs_manual_grade, s.timestamp, s.extension,"
        f" n.late_submission_penalty FROM grade x {joins}",
        f"SELECT {who}, auto_comment, manual_comment FROM comment x {joins}",
    )
    with contextlib.closing(sqlite3.connect(course.root / "gradebook.db")) as db:
        assert db.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        return [row for query in queries for row in db.execute(query)]


def environment(folder, **variables):
    """Keeps Jupyter's and nbgrader's own files out of the user's home."""
    home = Path(folder).parent / ".jupyter-home"
    places = ("JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR")
    path = f"{SCRIPTS}{os.pathsep}{os.environ['PATH']}"
    return os.environ | {name: str(home / name) for name in places} | {"PATH": path} | variables


def run(folder, program, *arguments, code=0, variables=None, **options):
    """Runs an installed command, and checks its exit code."""
    done = subprocess.run(
        [SCRIPTS / program, *map(str, arguments)],
        cwd=folder,
        env=environment(folder, **variables or {}),
        capture_output=True,
        encoding="utf-8",
        stdin=subprocess.DEVNULL,
        timeout=900,
        **options,
    )
    assert done.returncode == code, done.stdout + done.stderr
    return done


def nbgrader(folder, *arguments, code=0):
    """Runs nbgrader's own command line, in a fork that has its slow imports done. Gives the log."""
    if "forkserver" not in multiprocessing.get_all_start_methods():
        done = run(folder, "nbgrader", *arguments, code=code)
        return done.stdout + done.stderr
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(SLOW_IMPORTS)
    variables = environment(folder)
    with tempfile.NamedTemporaryFile("r", encoding="utf-8") as log:
        process = context.Process(target=_nbgrader, args=(folder, arguments, variables, log.name))
        process.start()
        process.join()
        text = log.read()
    assert process.exitcode == code, text
    return text


def _nbgrader(folder, arguments, variables, log):
    from nbgrader.apps.nbgraderapp import main

    # Or the collector would touch, and so copy, every page of the imports.
    gc.freeze()
    os.chdir(folder)
    os.environ.update(variables)
    for stream in (1, 2):
        os.dup2(os.open(log, os.O_WRONLY | os.O_APPEND), stream)
    sys.argv = ["nbgrader", *map(str, arguments)]
    main()


def exported(course, *options):
    """The rows of `nbgrader export`, by assignment and student."""
    nbgrader(course.root, "export", *options)
    with (course.root / "grades.csv").open(encoding="utf-8", newline="") as file:
        return {(row["assignment"], row["student_id"]): row for row in csv.DictReader(file)}
