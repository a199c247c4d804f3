"""`qkv demo`."""

import json
import shutil
from datetime import UTC, datetime, timedelta
from pathlib import Path

from qkv_grader.course import Course
from qkv_grader.course.config import CONFIG_FILE
from qkv_grader.demo.synthetic import student_id, synthetic_class
from qkv_grader.errors import UserError
from qkv_grader.gradebook import layout
from qkv_grader.nbgrader.create import create_course
from qkv_grader.nbgrader.grading import grade_class
from qkv_grader.nbgrader.summary import Summary
from qkv_grader.terminal import tell

MARKER = ".qkv-demo.json"
# One NumPy assignment and one torch assignment.
DUE = {
    "01-softmax": datetime(2026, 4, 17, 23, 59, tzinfo=UTC),
    "05-multi-head": datetime(2026, 5, 15, 23, 59, tzinfo=UTC),
}
LATE, EXTENDED, RENAMED, DAMAGED = map(student_id, (2, 4, 6, 5))


def run_demo(directory: Path, students: int) -> None:
    from qkv_grader.report import write_report

    root = directory.expanduser().resolve()
    before = _claim(root)
    tell(f"Making a course and a synthetic class of {students} in {root}")
    is_new = not (root / CONFIG_FILE).exists()
    course = create_course(root)
    if is_new:
        course = _set_policy(course, students)
    _remove_students(course, [student_id(n) for n in range(students + 1, before + 1)])
    _mark(root, students)
    for assignment_id in DUE:
        _hand_in(course, assignment_id, students)

    summary = Summary(course)
    grade_class(course, list(DUE), report=summary.add)
    summary.show()
    report = write_report(course)
    print(
        f"\nThe class is synthetic, and its late, renamed and damaged files are deliberate.\n"
        f"To look further, in {root}:\n"
        "  autograded/    each notebook, with its marks and diagnoses\n"
        "  course.yaml    change the late policy, then run `qkv grade`\n"
        "  qkv feedback   writes a page for each student\n"
        "  qkv similar    lists many, since the class has few answers to draw from\n"
        "  qkv export     writes the grades as CSV\n"
        f"Open the class report in a browser: {report}"
    )


def _claim(root: Path) -> int:
    """The size of the class that an earlier demo left. Any other folder is refused."""
    if (root / MARKER).exists():
        try:
            return int(json.loads((root / MARKER).read_bytes())["students"])
        except (ValueError, LookupError, TypeError):
            return 0
    if root.exists() and (not root.is_dir() or any(root.iterdir())):
        raise UserError(f"{root} exists and is no earlier demo. Name a new or empty folder.")
    root.mkdir(parents=True, exist_ok=True)
    _mark(root, 0)
    return 0


def _mark(root: Path, students: int) -> None:
    (root / MARKER).write_text(json.dumps({"version": 1, "students": students}), encoding="utf-8")


def _set_policy(course: Course, students: int) -> Course:
    path = course.root / CONFIG_FILE
    text = path.read_text("utf-8").replace("grace: 0 minutes", "grace: 15 minutes")
    text = text.replace("per_day: 0%", "per_day: 10%").replace("penalty: 100%", "penalty: 50%")
    has_extension = EXTENDED in map(student_id, range(1, students + 1))
    for assignment_id, due in DUE.items():
        entry = f"  - id: {assignment_id}\n"
        extension = f"    extensions:\n      {EXTENDED}: 3 days\n" if has_extension else ""
        text = text.replace(entry, f"{entry}    due: {due:%Y-%m-%d %H:%M}\n{extension}")
    path.write_text(text, encoding="utf-8")
    return Course(course.root)


def _hand_in(course: Course, assignment_id: str, students: int) -> None:
    """Work that is there already stays, with whatever a visitor has done to it."""
    is_first = assignment_id == next(iter(DUE))
    for number, work in enumerate(synthetic_class(course, assignment_id, students, 0.6)):
        folder = layout.submitted(course, work.student, assignment_id)
        if (folder / layout.TIMESTAMP_FILE).exists():
            continue
        name, content = f"{assignment_id}.ipynb", work.content
        if is_first and work.student == RENAMED:
            name = f"{assignment_id} (1).ipynb"
        if is_first and work.student == DAMAGED:
            content = content[: len(content) // 2]
        hours = 30 if work.student in (LATE, EXTENDED) else -1 - number * 7 % 72
        time = DUE[assignment_id] + timedelta(hours=hours)
        folder.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
        (folder / layout.TIMESTAMP_FILE).write_bytes(f"{time:%Y-%m-%d %H:%M:%S.%f %Z}".encode())


def _remove_students(course: Course, students: list[str]) -> None:
    if not students:
        return
    from nbgrader.api import Gradebook

    url = f"sqlite:///{course.root / layout.GRADEBOOK_FILE}"
    with Gradebook(url, course.config.course_id) as gradebook:
        known = {student.id for student in gradebook.students}
        for student in students:
            if student in known:
                gradebook.remove_student(student)
            for step in ("submitted", "autograded", "feedback"):
                shutil.rmtree(course.root / step / student, ignore_errors=True)
