"""Grades ROOT/submission into ROOT/results/results.json, inside Gradescope's container."""

import json
import math
import sys
from datetime import datetime
from pathlib import Path
from typing import Any

from qkv.display.report import item_text
from qkv.language import tr, use_language
from qkv.results import Item
from qkv_grader.course import Assignment, Course
from qkv_grader.engine import Engine
from qkv_grader.engine.jobs import Job
from qkv_grader.errors import UnreadableSubmission, UserError
from qkv_grader.flags import told_to_student
from qkv_grader.gradebook import notices
from qkv_grader.gradebook.disclosure import message_for_student, why_raised
from qkv_grader.gradebook.policy import Policy
from qkv_grader.gradebook.scores import number
from qkv_grader.lms.gradescope.bundle import SETTINGS_FILE, automatic_points
from qkv_grader.lms.gradescope.submitters import THE_WORK, Submitters
from qkv_grader.results import Result
from qkv_grader.submission import find_submission
from qkv_grader.submission.editions.recognise import paper_for


def grade_submission(root: Path) -> None:
    course, assignment_id = _open(root)
    try:
        assignment = course.assignment(assignment_id)
        found = find_submission(root / "submission", assignment, course.config.limits)
        result = _grade(
            course, Job(assignment_id, found.path.name, found.content, files=found.files)
        )
        repairs = told_to_student([*found.repairs, *result.repairs])
    except UnreadableSubmission as cause:
        result, repairs = Result("", None, assignment_id, "ungraded", str(cause)), []
    if result.status == "graded":
        results = _graded(course, assignment_id, result, repairs, _metadata(root), _settings(root))
    else:
        results = _ungraded(result)
    results |= {"output_format": "text", "test_output_format": "text"}
    results |= {"stdout_visibility": "hidden", "extra_data": {"status": result.status}}
    (root / "results").mkdir(exist_ok=True)
    (root / "results" / "results.json").write_text(json.dumps(results), encoding="utf-8")


def try_solutions(root: Path) -> None:
    """Fails the image's build, so that no student is the first to meet a broken autograder."""
    course, assignment_id = _open(root)
    source = course.assignment(assignment_id).path
    result = _grade(course, Job(assignment_id, source.name, source.read_bytes()))
    if not result.passed:
        causes = [
            f"{item.id}: {item_text(item, details=True)}"
            for item in result.items
            if item.status != "passed"
        ]
        raise UserError("\n".join(["The solutions do not pass here.", result.message, *causes]))
    print(f"The solutions of {assignment_id} get {result.score:g} of {result.max_score:g}.")


def _open(root: Path) -> tuple[Course, str]:
    course = Course(root / "source" / "course")
    use_language(course.config.language)
    return course, _settings(root)["assignment"]


def _settings(root: Path) -> dict[str, Any]:
    return json.loads((root / "source" / SETTINGS_FILE).read_bytes())


def _grade(course: Course, job: Job) -> Result:
    with Engine(course, [job.assignment], jobs=1) as engine:
        result = engine.grade(job).result
        for protection in engine.unenforced():
            print(f"Not enforced here: {protection}", file=sys.stderr)
    return result


def _metadata(root: Path) -> dict[str, Any]:
    path = root / "submission_metadata.json"
    return json.loads(path.read_bytes()) if path.is_file() else {}


def _graded(
    course: Course,
    assignment_id: str,
    result: Result,
    repairs: list[str],
    metadata: dict[str, Any],
    settings: dict[str, Any],
) -> dict[str, Any]:
    policy, student = (
        Policy(course, assignment_id, people=Submitters.of(metadata, settings)),
        THE_WORK,
    )
    submitted = datetime.fromisoformat(metadata["created_at"]) if "created_at" in metadata else None
    assignment = course.assignment(assignment_id)
    paper = paper_for(assignment, result.edition)
    amended = policy.amendments.apply(result, paper.assignment if paper else assignment)
    items = [item for item in amended.result.items if item.id not in policy.dropped]
    is_excused = student in policy.excused
    score, most, penalty = policy.tally(student, items, None if is_excused else submitted)
    tests = [_test(assignment, item, amended.raised.get(item.id)) for item in items]
    if is_excused:
        repairs = [*repairs, notices.excused().for_student]
    elif (
        submitted
        and (cutoff := policy.cutoff_for(student))
        and policy.is_past_cutoff(student, submitted)
    ):
        told = notices.past_cutoff(*map(policy.on_the_clock, (submitted, cutoff))).for_student
        way_back = tr("If you handed in earlier, activate that submission in Submission History.")
        repairs = [*repairs, told, way_back]
    elif penalty:
        # The amount is capped by the score, so it could tell how many quiz answers are right.
        late = tr("Days late: {days}. The course's late penalty is taken off your total.")
        repairs = [*repairs, late.format(days=policy.days_late(student, submitted))]
    if most and not math.isclose(most, whole := automatic_points(course, assignment_id)):
        # Gradescope has one maximum for everyone.
        scaled = tr(
            "Your notebook is of an earlier edition, with {most} points. Your total is scaled to "
            "{whole}."
        )
        repairs = [*repairs, scaled.format(most=number(most, 2), whole=number(whole, 2))]
        score = round(score * whole / most, 6)
    return {"score": score, "output": "\n".join(repairs), "tests": tests}


def _test(assignment: Assignment, item: Item, raised_by: str | None) -> dict[str, Any]:
    is_question = any(question.id == item.id for question in assignment.questions)
    told = message_for_student(assignment, item)
    output = item_text(item, details=True) if told == item.message else told
    return {
        "name": item.id,
        "score": item.score,
        "max_score": item.max_score,
        "status": "passed" if item.status == "passed" or raised_by else "failed",
        "output": f"{why_raised(raised_by)}\n{output}".strip() if raised_by else output,
        # Students may submit again and again, so an instant verdict would give the key away.
        "visibility": "after_published" if is_question else "visible",
    }


def _ungraded(result: Result) -> dict[str, Any]:
    # Gradescope has no blank score.
    advice = tr("Your file could not be graded, so this 0 is not a mark. Please submit it again.")
    test = {"name": tr("Could not be graded"), "status": "failed", "output": result.message}
    return {"score": 0, "output": f"{advice}\n{result.message}", "tests": [test]}


if __name__ == "__main__":
    try:
        (try_solutions if "--trial" in sys.argv else grade_submission)(Path(sys.argv[-1]))
    except UserError as error:
        sys.exit(f"qkv: {error}")
