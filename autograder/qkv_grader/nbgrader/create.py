"""`qkv init` and `qkv new`: a course folder of the instructor's own, and a further lesson in it."""

import re
import secrets
from pathlib import Path

from qkv_grader.course import Assignment, Course, stock_course
from qkv_grader.course.config import CONFIG_FILE, Limits, read_config
from qkv_grader.course.copying import copy_lesson
from qkv_grader.course.yaml_text import YamlDocument
from qkv_grader.errors import UserError
from qkv_grader.gradebook import layout
from qkv_grader.gradebook.posting import post
from qkv_grader.terminal import tell
from qkv_grader.writing import replace_file

_COURSE_YAML = """\
version: 1
course_id: qkv
language: {language}

# The clock that due dates are read on, such as Asia/Tokyo or America/New_York.
timezone: UTC

# The hidden test inputs are drawn from this. Keep it from students.
seed: {seed}

# `partial` gives some marks for a near miss, and `strict` only for the rules that hold.
# A change here grades everything again.
marking: partial

# Each 24 hours begun after the grace period costs a share of the assignment's points.
late:
  grace: 0 minutes
  penalty_per_day: 0%
  max_penalty: 100%

# Work earns nothing this long after its due date.
# cutoff: 7 days

# For every assignment. Name a student by any id in the roster.
# extensions:
#   student-003: 2 days
# excused: [student-004]

# After a change here, `qkv grade` recomputes the totals without running any work again.
assignments:
  - id: {first}
    # due: 2027-01-31 23:59
    # extensions:
    #   student-001: 3 days
    #   student-002: 2027-02-07 12:00
    # cutoff: 2027-02-10
    # excused: [student-005]
    # drop: [{example}]  # out of the score and the maximum
{amendments}    # release_explanations: true
{others}
# What one submission may use. A change here grades everything again.
limits:
  cpu_seconds: {limits.cpu_seconds:g}  # for each top-level statement, and for each exercise
  wall_seconds: {limits.wall_seconds:g}  # the backstop for code that waits instead of computing
  memory_mb: {limits.memory_mb}  # beyond the loaded libraries
  processes: {limits.processes}
  output_kb: {limits.output_kb}
  file_mb: {limits.file_mb}
  notebook_mb: {limits.notebook_mb}
"""

_NBGRADER_CONFIG = """\
from pathlib import Path

from qkv_grader.nbgrader import configure

c = get_config()
configure(c, __file__)

# On a shared server, name a folder that students can write to, here and in their configuration.
c.Exchange.root = str(Path(__file__).resolve().parent / "exchange")
"""

_GITIGNORE = f"""\
# Students' work and grades
/submitted/
/autograded/
/feedback/
/exchange/
/imports/
/exports/
/report.html
/report_files/
/*.csv
/*.zip
/removed-grades.jsonl
/{layout.GRADEBOOK_FILE}*
/{layout.LOCK_FILE}
"""


def create_course(
    directory: Path, language: str | None = None, assignment_ids: list[str] | None = None
) -> Course:
    """Adds whatever is missing, so it also completes a run that was cut short."""
    stock, root = stock_course(), directory.expanduser().resolve()
    if root == stock.root:
        raise UserError(f"{root} holds the course's template. Name a new folder.")
    if root.exists() and not root.is_dir():
        raise UserError(f"{root} is a file. Name a folder.")
    root.mkdir(parents=True, exist_ok=True)
    if not (root / CONFIG_FILE).exists():
        ids = assignment_ids or stock.assignment_ids
        _add(root / CONFIG_FILE, _course_yaml(stock, ids, language or "en"))
    settings = read_config(root / CONFIG_FILE)
    if language and language != settings.language:
        raise UserError(
            f"{root} is already a course in `{settings.language}`. "
            f"Name a new folder for one in `{language}`."
        )
    if not _add(root / layout.NBGRADER_CONFIG, _NBGRADER_CONFIG):
        _mention_missing_call(root / layout.NBGRADER_CONFIG)
    _add(root / ".gitignore", _GITIGNORE)
    for name in ("source", "release", "submitted", "exchange"):
        (root / name).mkdir(exist_ok=True)

    course = Course(root)
    for name in course.assignment_ids:
        if name in stock.assignment_ids and not course.notebook_path("source", name).exists():
            copy_lesson(name, name, settings.language).write(course, name)
    _make_ready(
        course, [name for name in course.assignment_ids if layout.uses_engine(course, name)]
    )
    return course


def add_lesson(course: Course, assignment_id: str, stock_name: str | None = None) -> Course:
    """A copy of a stock lesson, or else the starter. Gives the course as it then is."""
    stock = stock_course()
    stock_id = stock.resolve_id(stock_name) if stock_name else None
    _require_unused(course, assignment_id)
    if assignment_id in stock.assignment_ids:
        if stock_id not in (None, assignment_id):
            raise UserError(
                f"{assignment_id} is another stock lesson's id. Choose one of your own."
            )
        stock_id = assignment_id
    path = course.root / CONFIG_FILE
    listed = YamlDocument(path).with_entry("assignments", "id", assignment_id)
    copy_lesson(stock_id, assignment_id, course.config.language).write(course, assignment_id)
    replace_file(path, listed)
    course = Course(course.root)
    _make_ready(course, [assignment_id])
    return course


def _require_unused(course: Course, assignment_id: str) -> None:
    if not re.fullmatch(r"[^\W_][\w-]{0,63}", assignment_id):
        raise UserError(
            f"{assignment_id!r} cannot be an id. Use up to 64 letters, digits, `-` and `_`, "
            "and start with a letter or a digit, as in hw1."
        )
    # Some file systems ignore case.
    wanted = assignment_id.casefold()
    if wanted in map(str.casefold, course.assignment_ids):
        raise UserError(f"{CONFIG_FILE} already lists {assignment_id}. Choose another id.")
    for parent in (course.root / "source", course.lesson(assignment_id).folder.parent):
        for path in parent.glob("*"):
            if path.name.casefold() == wanted:
                raise UserError(
                    f"{path} exists. Choose another id, or list this one under `assignments` in "
                    f"{CONFIG_FILE} to use it as it is."
                )


def _make_ready(course: Course, ids: list[str]) -> None:
    if unbuilt := [name for name in ids if not course.notebook_path("release", name).exists()]:
        from qkv_grader.publish.build import build_course

        build_course(course, unbuilt)
    if not course.is_stock:
        for name in ids:
            post(course, name)


def _course_yaml(stock: Course, ids: list[str], language: str) -> str:
    first = stock.assignment(ids[0])
    return _COURSE_YAML.format(
        language=language,
        seed=secrets.token_hex(16),
        first=first.id,
        example=first.questions[0].id if first.questions else first.exercises[0].name,
        amendments=_amendments(first),
        others="".join(f"  - id: {name}\n" for name in ids[1:]),
        limits=Limits(),
    )


def _amendments(first: Assignment) -> str:
    """Examples that work as they are, on other items than the one that is dropped."""
    lines = [f"full_marks: [{one.name}]  # for everyone" for one in first.exercises[1:2]]
    for question in [one for one in first.questions[1:] if len(one.key) == 1][:1]:
        other = question.key[0] % len(question.options) + 1
        lines += ["accept:  # a further right option", f"  {question.id}: {other}"]
    return "".join(f"    # {line}\n" for line in lines)


def _add(path: Path, text: str) -> bool:
    """Writes a whole file or none, unless it exists."""
    if path.exists():
        return False
    replace_file(path, text.encode())
    return True


def _mention_missing_call(path: Path) -> None:
    if "qkv_grader" not in path.read_text("utf-8", "replace"):
        tell(
            f"{path} was kept, so `nbgrader autograde` will run work unconfined. To change that, "
            "add `from qkv_grader.nbgrader import configure` and `configure(c, __file__)` to it."
        )
