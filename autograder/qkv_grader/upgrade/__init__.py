"""`qkv upgrade`: bringing a course's copies of the stock lessons up to the package's."""

import contextlib
import shutil
import tempfile
from collections.abc import Iterable
from datetime import datetime
from pathlib import Path

from qkv_grader.course import Course, editions, stock_course
from qkv_grader.errors import UserError
from qkv_grader.gradebook import layout
from qkv_grader.gradebook.database import transaction as transaction
from qkv_grader.gradebook.posting import post
from qkv_grader.publish.build import build_course
from qkv_grader.terminal import printable
from qkv_grader.upgrade.display import describe_moves, describe_plan
from qkv_grader.upgrade.plan import Plan, plan_upgrade
from qkv_grader.upgrade.trial import try_upgrade
from qkv_grader.writing import replace_file

BACKUPS = "backups"
DECLINED = "from-package"


def upgrade_course(course: Course, apply: bool = False) -> bool:
    """Prints what differs. False if an assignment must stay as it is."""
    if course.is_stock:
        raise UserError("These are the package's own lessons. Run this in a course of yours.")
    layout.require_usual_layout(course)
    with layout.grading_lock(course) if apply else contextlib.nullcontext():
        plans = [plan for name in course.assignment_ids if (plan := plan_upgrade(course, name))]
        for plan in plans:
            _show(course, plan)
        ready = [plan for plan in plans if plan.writes and not plan.obstacle]
        if ready and apply:
            _apply(course, ready)
        elif ready:
            print("\nNothing was changed. `qkv upgrade --apply` does the above.")
    _mention_other_lessons(course)
    return not any(plan.obstacle for plan in plans)


def _show(course: Course, plan: Plan) -> None:
    _print(describe_plan(plan))
    if plan.writes:
        try:
            _print(describe_moves(try_upgrade(course, plan)))
        except UserError as error:
            plan.obstacle = f"Once upgraded, it would not work. {error}"
    if plan.obstacle:
        _print(f"  Stays as it is. {plan.obstacle}".split("\n"))


def _apply(course: Course, plans: list[Plan]) -> None:
    backup = _back_up(course, plans)
    for plan in plans:
        editions.remember_earlier(course.assignment(plan.assignment))
        plan.write_into(course.root)
    upgraded, ids = Course(course.root), [plan.assignment for plan in plans]
    build_course(upgraded, ids)
    for name in ids:
        post(upgraded, name)
    place = backup.relative_to(course.root).as_posix()
    print(f"\nUpgraded {', '.join(ids)}. What was replaced is in {place}/.")
    if any(plan.declined for plan in plans):
        print(f"Where your edit stayed, the package's version is in {place}/{DECLINED}/.")
    print("Next: `qkv grade`, until which scores that new graders decide are blank.")
    print("`qkv handout` has the new notebooks.")


def _back_up(course: Course, plans: list[Plan]) -> Path:
    (course.root / BACKUPS).mkdir(exist_ok=True)
    backup = Path(
        tempfile.mkdtemp(prefix=f"{datetime.now():%Y-%m-%d-%H%M%S}-", dir=course.root / BACKUPS)
    )
    for plan in plans:
        release = course.notebook_path("release", plan.assignment)
        for path in [*(course.root / name for name in plan.writes), *release.parent.glob("*")]:
            if path.is_file():
                copy = backup / path.relative_to(course.root)
                copy.parent.mkdir(parents=True, exist_ok=True)
                shutil.copy2(path, copy)
        for name, content in plan.declined.items():
            replace_file(backup / DECLINED / name, content)
    return backup


def _mention_other_lessons(course: Course) -> None:
    origins = {name: course.lesson(name).origin for name in course.assignment_ids}
    present = {*origins, *(origin.lesson for origin in origins.values() if origin)}
    if absent := [name for name in stock_course().assignment_ids if name not in present]:
        print(f"\nThe package also has {', '.join(absent)}. Add one with `qkv new {absent[0]}`.")


def _print(lines: Iterable[str]) -> None:
    for line in lines:
        print(printable(line), flush=True)
