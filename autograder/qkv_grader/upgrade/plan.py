"""What an upgrade would do to one assignment."""

from dataclasses import dataclass, field
from pathlib import Path

from packaging.version import Version

from qkv_grader.course import Course, stock_course
from qkv_grader.course.copying import LessonCopy, copy_lesson
from qkv_grader.course.digests import cell_digests, file_digest
from qkv_grader.course.editions import notebook_of_version_0_1
from qkv_grader.course.lesson import content_of
from qkv_grader.course.origin import ORIGIN_FILE, Origin
from qkv_grader.course.source import Cell, grade_id, nbgrader_of, text_of
from qkv_grader.released import archive
from qkv_grader.upgrade.merging import Choice, by_key, choose, merge_cells
from qkv_grader.version import VERSION
from qkv_grader.writing import as_json, replace_file


@dataclass(frozen=True)
class Difference:
    """Of a file or a cell. A side that lacks it has None."""

    name: str
    choice: Choice
    ours: str | None
    package: str | None
    # A Markdown cell that is neither a question nor graded.
    is_prose: bool = False


@dataclass
class Plan:
    assignment: str
    copied_from: str
    has_copy: bool
    differences: list[Difference] = field(default_factory=list)
    # By their paths within the course. None removes a file.
    writes: dict[Path, bytes | None] = field(default_factory=dict)
    # The package's version of each file in which the instructor's edit stands instead.
    declined: dict[Path, bytes] = field(default_factory=dict)
    # Why it must stay as it is.
    obstacle: str = ""

    def write_into(self, root: Path) -> None:
        for path, content in self.writes.items():
            if content is None:
                (root / path).unlink(missing_ok=True)
            else:
                replace_file(root / path, content)


def plan_upgrade(course: Course, assignment_id: str) -> Plan | None:
    """None for a lesson of the instructor's own."""
    folder, copied = course.lesson(assignment_id).folder, course.lesson(assignment_id).origin
    origin = copied or _released_origin(course, assignment_id)
    if not origin or origin.lesson not in stock_course().assignment_ids:
        return None
    plan = Plan(assignment_id, origin.package_version, has_copy=bool(copied))
    if Version(origin.package_version) > Version(VERSION):
        plan.obstacle = f"Its copy is newer than this package, {VERSION}. Upgrade the package."
        return plan
    package = copy_lesson(origin.lesson, assignment_id, course.config.language)
    # Recording the package's file of that name would turn the instructor's own into an edit of it.
    if clashes := [path for path in package.clashes(folder) if path.name not in origin.files]:
        names = ", ".join(path.relative_to(course.root).as_posix() for path in clashes)
        plan.obstacle = f"The package's lesson needs the name of your {names}. Rename yours."
        return plan
    _plan_files(plan, course, origin, package)
    _plan_notebook(plan, course, origin, package)
    if plan.writes or (package.origin.files, package.origin.cells) != (origin.files, origin.cells):
        # Last, so that a run that was cut short can be repeated.
        plan.writes[folder.relative_to(course.root) / ORIGIN_FILE] = package.origin.to_bytes()
    return plan


def _released_origin(course: Course, assignment_id: str) -> Origin | None:
    """Version 0.1.0 copied the notebook alone, and kept no record."""
    if not (notebook := notebook_of_version_0_1(assignment_id, course.config.language)):
        return None
    cells = cell_digests(notebook["cells"])
    return Origin(lesson=assignment_id, package_version=archive.VERSION, cells=cells)


def _plan_files(plan: Plan, course: Course, origin: Origin, package: LessonCopy) -> None:
    folder = course.lesson(plan.assignment).folder
    ours = {path.name: content_of(path) for path in folder.glob("*") if path.is_file()}
    digests = {name: file_digest(content) for name, content in ours.items()}
    for name, choice in choose(origin.files, digests, package.origin.files).items():
        path, theirs = folder.relative_to(course.root) / name, package.files.get(name)
        if choice is Choice.TAKE:
            plan.writes[path] = theirs
        elif choice is Choice.CONFLICT and theirs is not None:
            plan.declined[path] = theirs
        if choice is not Choice.SAME and plan.has_copy:
            texts = _shown(ours.get(name)), _shown(theirs)
            plan.differences.append(Difference(name, choice, *texts))


def _plan_notebook(plan: Plan, course: Course, origin: Origin, package: LessonCopy) -> None:
    ours = course.assignment(plan.assignment)
    path = ours.path.relative_to(course.root)
    cells, choices = merge_cells(origin.cells, ours.notebook["cells"], package.notebook["cells"])
    if cells != ours.notebook["cells"]:
        plan.writes[path] = as_json(ours.notebook | {"cells": cells})
    if Choice.CONFLICT in choices.values():
        plan.declined[path] = as_json(package.notebook)
    sides = [by_key(notebook["cells"]) for notebook in (ours.notebook, package.notebook)]
    for key, choice in choices.items():
        if choice is not Choice.SAME:
            mine, theirs = (side.get(key) for side in sides)
            is_prose = all(_is_prose(cell) for cell in (mine, theirs) if cell)
            texts = _cell_text(mine), _cell_text(theirs)
            plan.differences.append(Difference(f"cell {key}", choice, *texts, is_prose))


def _is_prose(cell: Cell) -> bool:
    return cell["cell_type"] == "markdown" and not grade_id(cell)


def _shown(content: bytes | None) -> str | None:
    return None if content is None else content.decode(errors="replace")


def _cell_text(cell: Cell | None) -> str | None:
    if cell is None:
        return None
    points = nbgrader_of(cell).get("points")
    return text_of(cell) + ("" if points is None else f"\n({float(points):g} points)")
