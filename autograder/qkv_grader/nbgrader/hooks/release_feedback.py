"""`nbgrader release_feedback` and the formgrader's button."""

import glob
import stat
from collections.abc import Iterator
from pathlib import Path

from nbgrader import utils
from nbgrader.exchange.default import ExchangeReleaseFeedback

from qkv_grader.course import Course
from qkv_grader.feedback.folder import RECEIPT, each_feedback
from qkv_grader.feedback.keys import early_keys_warning
from qkv_grader.nbgrader.hooks import chosen_lessons, chosen_students, course_of, without_traceback
from qkv_grader.nbgrader.hooks.feedback import STAMP, marks_stamp
from qkv_grader.nbgrader.hooks.patches import Explained
from qkv_grader.terminal import printable

OUTDATED = "It no longer agrees with the gradebook. Generate the feedback again{}."


class ReleaseFeedback(ExchangeReleaseFeedback):
    """Sends only pages that agree with the gradebook, for work that came through the exchange."""

    src_path: str

    def copy_files(self) -> None:
        with without_traceback(self.log):
            course = course_of(self.coursedir)
            lessons = chosen_lessons(course, self.coursedir)
            objections = {f: why for name in lessons for f, why in self._of_lesson(course, name)}
            warnings = [early_keys_warning(course, name) for name in lessons]
        sent, failures = 0, []
        for folder in self._folders():
            student, name = folder.parts[-2:]
            if name in lessons:
                objection = objections.get(folder, "submitted/ no longer holds that work.")
            else:
                objection = self._of_plain(folder)
            if objection:
                failures.append(f"The page of {student} was not released. {objection}")
            elif not all((folder / file).exists() for file in RECEIPT):
                message = "%s did not submit through the exchange. Send %s another way."
                self.log.warning(message, printable(student), printable(str(folder)))
            else:
                self._send(folder)
                sent += 1
        for warning in filter(None, warnings if sent else ()):
            self.log.warning("%s", printable(warning))
        if not sent:
            failures.append("No feedback was released.")
        for failure in failures:
            self.log.error("%s", printable(failure))
        if failures:
            raise Explained("\n".join(failures))

    def _folders(self) -> list[Path]:
        """Those that hold a page."""
        pattern = Path(self.src_path).parts[-2:]
        pages = Path(self.src_path).parents[1].glob(str(Path(*pattern, "*.html")))
        excluded = self.coursedir.student_id_exclude.split(",")
        return sorted({page.parent for page in pages if page.parts[-3] not in excluded})

    def _of_lesson(self, course: Course, name: str) -> Iterator[tuple[Path, str]]:
        """Each student's folder, and what speaks against sending it."""
        students = chosen_students(course, self.coursedir, name)
        for feedback in each_feedback(course, name, students):
            student = feedback.record.student
            folder = Path(self.src_path).parents[1] / student / name
            if not any(folder.glob("*.html")):
                fix = feedback.record.problem if feedback.page is None else "Generate it first."
                self.log.warning("%s", printable(f"{student} has no page. {fix}"))
            elif feedback.page is None:
                yield folder, feedback.record.problem
            else:
                yield folder, "" if feedback.is_in(folder) else OUTDATED.format("")

    def _of_plain(self, folder: Path) -> str:
        student, name = folder.parts[-2:]
        for page in folder.glob("*.html"):
            _, found, stamp = page.read_text("utf-8", "replace").rpartition(STAMP)
            if found and found + stamp != marks_stamp(
                self.coursedir.db_url, page.stem, name, student
            ):
                return OUTDATED.format(", with --force")
        return ""

    def _send(self, folder: Path) -> None:
        # The copy keeps the page's mode, and the student's account has to read it.
        for page in folder.glob("*.html"):
            if not (mode := page.stat().st_mode) & stat.S_IROTH:
                page.chmod(mode | stat.S_IRGRP | stat.S_IROTH)
        with (
            utils.temp_attrs(self, src_path=glob.escape(str(folder))),
            utils.temp_attrs(self.coursedir, assignment_id=folder.name),
        ):
            super().copy_files()
