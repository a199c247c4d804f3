"""What a student gets of one assignment, in whichever form it is handed out."""

from qkv.language import KIT_FILE
from qkv_grader.course import Assignment, Course
from qkv_grader.handout.terms import Terms
from qkv_grader.publish.diagrams.drawing import with_current_diagrams
from qkv_grader.publish.examples import Frozen
from qkv_grader.publish.kit import kit_zip
from qkv_grader.publish.release import release_text


def noted_notebook(course: Course, assignment: Assignment) -> str:
    """Made from source/, so that it is never stale."""
    release = release_text(with_current_diagrams(assignment, course.config.language))
    return Terms(course, assignment).noted_in(release)


def files_beside(assignment: Assignment, frozen: Frozen, language: str) -> dict[str, bytes]:
    """The kit and the instructor's supporting files, by their paths from the notebook's folder."""
    supporting = assignment.supporting
    files = {n.as_posix(): (supporting.folder / n).read_bytes() for n in supporting.handed_out()}
    return files | {KIT_FILE: kit_zip(frozen, language, assignment.lesson)}
