"""`nbgrader release_assignment` and the formgrader's button."""

from pathlib import Path

from nbgrader.exchange.default import ExchangeReleaseAssignment

from qkv_grader.course import Course
from qkv_grader.handout.terms import Terms
from qkv_grader.nbgrader.hooks import chosen_lessons, without_traceback
from qkv_grader.submission.editions.recognise import paper_of_notebook


class ReleaseAssignment(ExchangeReleaseAssignment):
    """The exchange's copy shows points and dates. The one in release/ could outlast a date."""

    src_path: str
    dest_path: str

    def copy_files(self) -> None:
        # First, so that a mistake in course.yaml releases nothing.
        with without_traceback(self.log):
            noted = self._noted()
        super().copy_files()
        for name, text in noted.items():
            Path(self.dest_path, name).write_bytes(text.encode())

    def _noted(self) -> dict[str, str]:
        course, noted = Course(Path(self.coursedir.root)), {}
        for name in chosen_lessons(course, self.coursedir):
            if (path := Path(self.src_path, f"{name}.ipynb")).is_file():
                # release/ may be older than the source, and is graded as the edition that it is.
                terms = Terms(course, paper_of_notebook(course.assignment(name), path).assignment)
                noted[path.name] = terms.noted_in(path.read_text("utf-8"))
                self.log.info("%s", terms.for_instructor())
        return noted
