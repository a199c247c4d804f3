"""`qkv build`: everything that is generated from source/."""

from collections.abc import Sequence
from pathlib import Path

from qkv.language import KIT_FILE
from qkv_grader.course import Course, editions
from qkv_grader.course.lesson import EXAMPLES_FILE
from qkv_grader.publish.diagrams.drawing import redrawn
from qkv_grader.publish.examples import equivalent, examples_for, to_text
from qkv_grader.publish.kit import kit_zip
from qkv_grader.publish.release import release_text
from qkv_grader.writing import replace_file


def build_course(course: Course, ids: Sequence[str] | None = None) -> list[Path]:
    """Returns the release notebooks."""
    return [_build(course, course.resolve_id(name)) for name in ids or course.assignment_ids]


def supporting_files(course: Course, assignment_id: str) -> list[Path]:
    """The instructor's data files. As under nbgrader, students get them with the notebook."""
    return course.assignment(assignment_id).supporting.handed_out()


def _build(course: Course, assignment_id: str) -> Path:
    for path, content in redrawn(course.assignment(assignment_id), course.config.language).items():
        replace_file(path, content)
        course.forget(assignment_id)
    assignment, lesson = course.assignment(assignment_id), course.lesson(assignment_id)
    notebook = course.notebook_path("release", assignment_id)
    editions.remember_earlier(assignment)
    text, frozen = release_text(assignment), examples_for(course, assignment_id)
    if not course.is_stock:
        # In source/, because generate_assignment clears release/ and copies from there.
        kit = kit_zip(frozen, course.config.language, lesson)
        _write(assignment.path.with_name(KIT_FILE), kit)
    if lesson.folder.is_dir() and not equivalent(lesson.examples(), frozen):
        _write(lesson.folder / EXAMPLES_FILE, to_text(frozen).encode())
    editions.remember(assignment)
    _write(notebook, text.encode())
    for name in supporting_files(course, assignment_id):
        _write(notebook.parent / name, (assignment.path.parent / name).read_bytes())
    return notebook


def _write(path: Path, content: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content)
