"""The exchange between an instructor and a student who are different, unprivileged users."""

import os
import sys
import tempfile
from pathlib import Path

import pytest

from qkv_grader.gradebook.database import Student, save_students
from support.extent import full_run_only
from support.lms import ID, NO_ROOT, small_course, work
from support.pages import configure_nbgrader, page_path

pytestmark = pytest.mark.skipif(
    sys.platform != "linux" or os.geteuid() != 0, reason="Only root can act as other users."
)


@pytest.fixture
def server():
    """A folder that all can enter, as pytest's own is not."""
    umask = os.umask(0o022)
    with tempfile.TemporaryDirectory(prefix="qkv-accounts-", dir="/tmp") as folder:
        os.chmod(folder, 0o755)
        yield Path(folder)
    os.umask(umask)


@full_run_only
def test_work_and_feedback_cross_the_exchange(server):
    from support.accounts import make_accounts

    instructor, student = make_accounts(server, "instructor", "student-001")
    exchange = server / "exchange"
    exchange.mkdir()
    exchange.chmod(0o777)
    setting = f"c.Exchange.root = {str(exchange)!r}\nc.CourseDirectory.course_id = 'qkv'\n"
    course = small_course(instructor.home / "course")
    configure_nbgrader(course)
    save_students(course, [Student("student-001")])
    for folder in (course.root, student.home):
        with (folder / "nbgrader_config.py").open("a", encoding="utf-8") as config:
            config.write(setting)
    instructor.take(course.root)

    def teach(program, *arguments):
        # An instructor who keeps their files private must still be able to return them.
        return instructor.run("-m", program, *arguments, folder="course", umask=0o077)

    teach("nbgrader", "generate_assignment", ID)
    teach("nbgrader", "release_assignment", ID)
    student.run("-m", "nbgrader", "fetch_assignment", ID)
    fetched = student.home / ID / f"{ID}.ipynb"
    assert fetched.stat().st_uid == student.uid and b"reference-only" not in fetched.read_bytes()
    assert fetched.with_name("qkv-kit.zip").is_file()
    fetched.write_bytes(work(course, row_norms=NO_ROOT))
    student.run("-m", "nbgrader", "submit", ID, umask=0o077)

    assert "claims to be" not in teach("nbgrader", "collect", ID)
    assert "3.00 / 10" in teach("qkv_grader", "grade", "--jobs", "1")
    teach("qkv_grader", "feedback")
    teach("nbgrader", "release_feedback", ID)
    student.run("-m", "nbgrader", "fetch_feedback", ID)
    (page,) = student.home.glob(f"{ID}/feedback/*/*.html")
    assert page.read_bytes() == page_path(course, "student-001").read_bytes()
    assert b"You return squared lengths." in page.read_bytes()
    for private in (
        course.root / "course.yaml",
        exchange / "qkv/inbound",
        exchange / "qkv/feedback",
    ):
        assert instructor.can_read(private) and not student.can_read(private)
