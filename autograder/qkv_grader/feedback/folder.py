"""A student's folder in feedback/, laid out as nbgrader's exchange expects it."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from qkv_grader.course import Course
from qkv_grader.course.language import speaking
from qkv_grader.feedback.page import feedback_html
from qkv_grader.gradebook import layout
from qkv_grader.gradebook.needs_instructor import why_ungraded
from qkv_grader.gradebook.records import Record, each_record
from qkv_grader.writing import write_whole

RECEIPT = (layout.SECRET_FILE, layout.TIMESTAMP_FILE)


@dataclass(frozen=True)
class Feedback:
    """One student's, as the gradebook stands now."""

    record: Record
    # None where the work or its graders have changed, or it was never graded.
    page: bytes | None
    # By name: the page under each name that it is fetched by, and the exchange's receipt.
    files: dict[str, bytes]

    @property
    def is_for_exchange(self) -> bool:
        return layout.SECRET_FILE in self.files

    @property
    def shortfall(self) -> str:
        """For the instructor: why the student does not get a final score."""
        record = self.record
        if record.excused:
            return ""
        if record.result is None:
            return f"No page. {record.problem}"
        if record.score is None and record.result.status == "ungraded":
            return "The page says why the work could not be graded."
        if record.score is not None and record.needs_manual_grade:
            return "The page has no total until you give your marks."
        cause = why_ungraded(record)
        return cause and f"The page has no total. {cause}"

    def write(self, folder: Path) -> None:
        """Also removes earlier pages, which would go out with marks that no longer hold."""
        for path in [*folder.glob("*.html"), *(folder / name for name in RECEIPT)]:
            if path.name not in self.files:
                path.unlink(missing_ok=True)
        for name, content in self.files.items():
            write_whole(folder / name, content)
        if folder.is_dir() and not any(folder.iterdir()):
            folder.rmdir()

    def is_in(self, folder: Path) -> bool:
        paths = {folder / name: content for name, content in self.files.items()}
        return bool(paths) and all(p.is_file() and p.read_bytes() == c for p, c in paths.items())


def each_feedback(
    course: Course, assignment_id: str, students: list[str] | None = None
) -> Iterator[Feedback]:
    assignment = course.assignment(assignment_id)
    with speaking(course):
        records = list(each_record(course, assignment.id, students))
    for record in records:
        if record.result is None:
            yield Feedback(record, None, {})
            continue
        with speaking(course):
            page = feedback_html(course, assignment, record)
        yield Feedback(record, page, _files(course, record, page))


def _files(course: Course, record: Record, page: bytes) -> dict[str, bytes]:
    work = layout.submitted(course, record.student, record.assignment)
    names = [record.assignment, *layout.own_notebooks(course, record.assignment)]
    receipt = {}
    if all((work / name).is_file() and not (work / name).is_symlink() for name in RECEIPT):
        receipt = {name: (work / name).read_bytes() for name in RECEIPT}
        # A student fetches feedback by the name of the notebook that they submitted.
        if not (work / f"{record.assignment}.ipynb").exists():
            names += [notebook.stem for notebook in work.glob("*.ipynb")]
    return {f"{name}.html": page for name in names} | receipt
