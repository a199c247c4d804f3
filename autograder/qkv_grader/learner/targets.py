"""From the paths that someone typed to the files to grade, each with its course and assignment."""

import dataclasses
import functools
import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from qkv.language import find_workspace, tr
from qkv_grader.course import Course, find_course, stock_course
from qkv_grader.errors import UnreadableSubmission, UserError
from qkv_grader.learner.standing import is_started
from qkv_grader.learner.workspace import marking_at
from qkv_grader.results import Result
from qkv_grader.submission import identify_assignment
from qkv_grader.submission.cells.document import read_document
from qkv_grader.submission.companions import named_beside

DEFINITION = re.compile(r"(?m)^(?:def|class)\s+(\w+)|^(\w+)\s*=[^=]")


@dataclass(frozen=True)
class Target:
    course: Course
    assignment: str
    path: Path
    content: bytes

    @functools.cached_property
    def marking(self) -> str:
        return marking_at(self.path.parent, self.course)

    def files(self, checked: Collection[Path] = ()) -> dict[str, bytes]:
        """Its data files and modules. Scripts that are `checked` together are not shared."""
        files = named_beside(self.path, self.content, self.course.config.limits)
        others = checked if self.path.suffix.lower() == ".py" else ()
        return {name: files[name] for name in files if self.path.parent / name not in others}


def course_for(path: Path) -> Course:
    """The course that holds `path`, else the one that holds the current folder, else the stock."""
    if course := find_course(path):
        return course
    # A workspace gives the same results from wherever it is checked.
    return (None if find_workspace(path) else find_course(Path.cwd())) or stock_course()


def find_targets(paths: Sequence[Path], assignment: str | None) -> list[Target | Result]:
    """A file that cannot be graded comes back as its ungraded result."""
    for path in paths:
        if not path.exists():
            raise UserError(tr("There is no file or folder {path}.").format(path=path))
    course_of = functools.cache(course_for)
    found: list[Target | Result] = []
    for path in dict.fromkeys(paths):
        if not path.is_dir():
            found += _targets(path, course_of(path.parent), assignment)
            continue
        course = course_of(path)
        wanted = assignment and course.resolve_id(assignment)
        inside = [t for file in _notebooks_in(path) for t in _in_folder(file, course, wanted)]
        if not inside:
            words = tr("There is no notebook to check in {path}.")
            raise UserError(words.format(path=path.resolve()))
        found += inside
    return found


def is_notebook(relative: Path) -> bool:
    """Whether a path inside a folder is a notebook, and no checkpoint or other hidden copy."""
    hidden = any(part.startswith(".") or part == "__MACOSX" for part in relative.parts)
    return relative.suffix.lower() == ".ipynb" and not hidden


def without_blank_originals(results: list[Result]) -> list[Result]:
    """Where `<assignment>.ipynb` is blank and a copy beside it has the work, the copy counts."""

    def place(result: Result) -> tuple[Path, str | None]:
        return Path(result.path).parent, result.assignment

    worked = {place(result) for result in results if is_started(result)}
    blank = {
        place(result): result
        for result in results
        if result.status == "graded" and not is_started(result) and place(result) in worked
        if Path(result.path).name == f"{result.assignment}.ipynb"
    }
    kept = []
    for result in results:
        original = blank.get(place(result))
        if original is None:
            kept.append(result)
        elif original is not result:
            note = tr("{name} beside this file is blank, so it was left out.")
            repairs = [*result.repairs, note.format(name=Path(original.path).name)]
            kept.append(dataclasses.replace(result, repairs=repairs))
    return kept


def read_file(path: Path, course: Course) -> bytes:
    limit = course.config.limits.notebook_mb
    if not path.is_file():
        raise UnreadableSubmission(tr("It is not an ordinary file."))
    try:
        if path.stat().st_size > limit * 2**20:
            words = tr("It is larger than the limit of {limit} MB. Clear its outputs and save it.")
            raise UnreadableSubmission(words.format(limit=limit))
        return path.read_bytes()
    except OSError as error:
        words = tr("It could not be read: {cause}.").format(cause=error.strerror)
        raise UnreadableSubmission(words) from None


def _notebooks_in(folder: Path) -> Iterator[Path]:
    for path in sorted(folder.rglob("*")):
        if is_notebook(path.relative_to(folder)) and not path.is_dir():
            yield path


def _in_folder(path: Path, course: Course, wanted: str | None) -> list[Target | Result]:
    """In a folder, `--assignment` leaves out the notebooks of other assignments."""
    (found,) = _targets(path, course, None)
    if not wanted or found.assignment == wanted:
        return [found]
    return [] if found.assignment else _targets(path, course, wanted)


def _targets(path: Path, course: Course, assignment: str | None) -> list[Target | Result]:
    wanted = course.resolve_id(assignment) if assignment else None
    try:
        content = read_file(path, course)
        if wanted:
            assignments = [wanted]
        elif path.suffix.lower() == ".py":
            assignments = _assignments_defined_in(content, path, course)
        else:
            assignments = [_assignment_of(content, path, course)]
    except UnreadableSubmission as error:
        return [Result(str(path), None, wanted, "ungraded", str(error))]
    return [Target(course, assignment_id, path, content) for assignment_id in assignments]


def _assignment_of(content: bytes, path: Path, course: Course) -> str:
    if assignment_id := identify_assignment(content, str(path), course):
        return assignment_id
    read_document(content, path.name, course.config.limits)  # Names the cause, if unreadable.
    raise UnreadableSubmission(
        tr(
            "Nothing in it tells which assignment it is. Check the names of your functions, "
            "or name the assignment with --assignment."
        )
    )


def _assignments_defined_in(content: bytes, path: Path, course: Course) -> list[str]:
    # A pattern, since a file with a syntax error still deserves its diagnosis.
    cells = read_document(content, path.name, course.config.limits).cells
    names = {"".join(found) for cell in cells for found in DEFINITION.findall(cell.text)}
    defined = [
        assignment.id
        for assignment in course.assignments()
        if names & {*(e.name for e in assignment.exercises), *(q.id for q in assignment.questions)}
    ]
    return defined or [_assignment_of(content, path, course)]
