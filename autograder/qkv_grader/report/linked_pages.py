"""The report's own copies of the feedback pages, in a folder beside it.

Those in feedback/ may be absent or out of date, and `qkv feedback` may remove one later.
"""

import contextlib
from pathlib import Path
from urllib.parse import quote

from qkv_grader.course import Course
from qkv_grader.errors import UserError
from qkv_grader.feedback.folder import each_feedback
from qkv_grader.gradebook.term import Term
from qkv_grader.terminal import progress_bar
from qkv_grader.writing import write_whole

# It keeps grades out of git wherever the report is written, and shows that the folder is ours.
MARKER = ".gitignore"
MARKER_TEXT = (
    b"# Written by `qkv report`, version 1. The next run replaces this folder's pages.\n*\n"
)


def pages_folder(report: Path) -> Path:
    return report.with_name(f"{report.name.removesuffix('.html')}_files")


def write_pages(course: Course, term: Term, report: Path) -> dict[tuple[str, str], str]:
    """Gives the link from `report` to each, by student and assignment."""
    folder, links = pages_folder(report), {}
    _claim(folder)
    outdated = set(folder.glob("*/*.html"))
    everyone = (feedback for name in term.records for feedback in each_feedback(course, name))
    with progress_bar("Feedback pages", sum(map(len, term.records.values()))) as advance:
        for feedback in everyone:
            advance()
            if feedback.page is not None:
                student, name = feedback.record.student, feedback.record.assignment
                path = write_whole(folder / student / f"{name}.html", feedback.page)
                outdated.discard(path)
                links[student, name] = quote(path.relative_to(report.parent).as_posix())
    for path in outdated:
        path.unlink()
        with contextlib.suppress(OSError):
            path.parent.rmdir()
    return links


def _claim(folder: Path) -> None:
    marker = folder / MARKER
    if marker.is_file() and marker.read_bytes().startswith(MARKER_TEXT.partition(b",")[0]):
        return
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise UserError(
            f"The report keeps its feedback pages in {folder}, which holds something else. "
            "Move that away, or give another name with --output."
        )
    write_whole(marker, MARKER_TEXT)
