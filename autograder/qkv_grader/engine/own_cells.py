"""The graded cells that an instructor added: their marks, and the outputs of the run."""

from typing import Any

from qkv.language import tr
from qkv.results import Item
from qkv_grader.course import Assignment
from qkv_grader.course.config import Limits
from qkv_grader.engine.confined import ConfinedStudent
from qkv_grader.engine.launch import Stopped
from qkv_grader.engine.students import stopped_verdict
from qkv_grader.submission import Submission

# HTML and JavaScript from a student would run in the instructor's browser.
KEPT_TYPES = ("text/plain", "text/latex", "image/png", "image/jpeg")


def run_own_cells(
    student: ConfinedStudent, submission: Submission, assignment: Assignment, limits: Limits
) -> list[Item]:
    """Also fills in the outputs of `submission.notebook`."""
    replies = student.run_with_own_tests()
    tests = {
        name: _mark(name, points, None, limits) for name, points in assignment.own_tests.items()
    }
    shown = {n for n in replies if not submission.cells[n].own_test}
    for name, points in assignment.own_tests.items():
        # It runs twice where an answer is defined again below it, and the better run counts.
        runs = [number for number in replies if submission.cells[number].own_test == name]
        marks = {number: _mark(name, points, replies[number], limits) for number in runs}
        if runs:
            shown.add(best := max(runs, key=lambda number: marks[number].score))
            tests[name] = marks[best]
    for number in sorted(shown):
        cell, reply = submission.cells[number], replies[number]
        if cell.index is not None and isinstance(reply, dict):
            target = submission.notebook["cells"][cell.index]
            if target["cell_type"] == "code":
                target["outputs"] = target.get("outputs", []) + _outputs(reply.get("outputs"))
    return list(tests.values())


def _mark(name: str, points: float, reply: Any, limits: Limits) -> Item:
    if not isinstance(reply, dict):
        verdict = stopped_verdict(reply.cause if isinstance(reply, Stopped) else "exit", limits)
        return Item(name, verdict.status, 0.0, points, message=verdict.message)
    error, value = reply.get("error"), reply.get("value")
    if error:
        kind, text = map(str, error) if isinstance(error, list) and len(error) == 2 else ("", "")
        if kind == "NotImplementedError":
            return Item(name, "unattempted", 0.0, points)
        message = tr("Your code raised {error}").format(error=f"{kind}: {text}".strip(": ")[:400])
        if kind == "AssertionError":
            return Item(name, "failed", 0.0, points, message=text[:400] or tr("A test failed."))
        return Item(name, "error", 0.0, points, message=message)
    # As in nbgrader, a cell that ends in a number earns that many points.
    if value is False or (isinstance(value, float) and not value >= points):
        score = value if value > 0 else 0.0
        return Item(name, "failed", score, points, message=tr("A test failed."))
    return Item(name, "passed", points, points)


def _outputs(sent: Any) -> list[dict[str, Any]]:
    outputs: list[dict[str, Any]] = []
    for output in sent if isinstance(sent, list) else []:
        text, data = (output.get("text"), output.get("data")) if type(output) is dict else (0, 0)
        if isinstance(text, str):
            outputs.append({"output_type": "stream", "name": "stdout", "text": text})
        elif isinstance(data, dict):
            kept = {mime: data[mime] for mime in KEPT_TYPES if isinstance(data.get(mime), str)}
            outputs.append({"output_type": "display_data", "metadata": {}, "data": kept})
    return outputs
