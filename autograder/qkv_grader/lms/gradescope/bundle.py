"""The zip: two scripts, this package, and one assignment of the course."""

import json
import re
import sqlite3
import tomllib
from contextlib import closing
from importlib import metadata
from pathlib import Path

from qkv_grader.course import Course
from qkv_grader.course.config import CONFIG_FILE
from qkv_grader.course.editions import EDITIONS
from qkv_grader.course.lesson import content_of
from qkv_grader.gradebook.policy import Policy, graded_items
from qkv_grader.lms.gradescope.submitters import addresses_by_id
from qkv_grader.places import KIT, PACKAGE, stock_lessons

SETTINGS_FILE = "autograder.json"
SETTINGS_VERSION = 1
# setup.sh installs torch itself. Grading needs none of the others, which are large.
LEFT_OUT = {"torch", "jupyterlab", "nbgrader", "watchfiles"}


def bundle_files(course: Course, assignment_id: str) -> dict[str, bytes]:
    # A mistake in it is better found now than by a student. The zip has no gradebook.
    with closing(sqlite3.connect(":memory:")) as no_gradebook:
        Policy(course, assignment_id, no_gradebook)
    here = Path(__file__).parent
    # A checkout on Windows may have changed the line ends, which bash cannot read.
    files = {name: content_of(here / name) for name in ("setup.sh", "run_autograder")}
    addresses = addresses_by_id(course, assignment_id)
    settings = {"version": SETTINGS_VERSION, "assignment": assignment_id, "addresses": addresses}
    files[SETTINGS_FILE] = json.dumps(settings).encode()
    files["requirements.txt"] = "".join(f"{line}\n" for line in _requirements()).encode()
    files[f"course/{CONFIG_FILE}"] = (course.root / CONFIG_FILE).read_bytes()
    for step in ("source", "release", "graders", EDITIONS):
        files |= _tree(course.root / step / assignment_id, f"course/{step}/{assignment_id}")
    for package in (KIT, PACKAGE):
        files |= _tree(package, f"package/{package.name}")
    files = {name: content for name, content in files.items() if _is_needed(name)}
    # They lie beneath a course with no copy, and an instructor's grader may borrow their drivers.
    return files | _tree(stock_lessons(), f"package/{PACKAGE.name}/stock/graders")


def automatic_points(course: Course, assignment_id: str) -> float:
    dropped, items = (
        Policy(course, assignment_id).dropped,
        graded_items(course.assignment(assignment_id)),
    )
    return sum(points for name, (_, points) in items.items() if name not in dropped)


def manual_cells(course: Course, assignment_id: str) -> list[str]:
    """The cells that a person grades, which the autograder's points leave out."""
    dropped = course.config.assignment(assignment_id).drop
    return [name for name in course.assignment(assignment_id).manual_cells if name not in dropped]


def _requirements() -> list[str]:
    project = PACKAGE.parents[1] / "pyproject.toml"
    if PACKAGE.parent.name == "autograder" and project.is_file():
        # An editable install's metadata stays as it was before the last `git pull`.
        lines = tomllib.loads(project.read_text("utf-8"))["project"]["dependencies"]
    else:
        lines = [line for line in metadata.requires("qkv-course") or [] if "extra ==" not in line]
    return [line for line in lines if re.split(r"[^\w.-]", line)[0].lower() not in LEFT_OUT]


def _tree(folder: Path, prefix: str) -> dict[str, bytes]:
    inside = (path.relative_to(folder) for path in folder.rglob("*") if path.is_file())
    return {
        f"{prefix}/{path.as_posix()}": (folder / path).read_bytes()
        for path in inside
        if not any(part.startswith((".", "__pycache__")) for part in path.parts)
    }


def _is_needed(name: str) -> bool:
    # A wheel holds the stock notebooks, whose solutions would only be one more copy to guard.
    return not name.startswith(f"package/{PACKAGE.name}/stock/")
