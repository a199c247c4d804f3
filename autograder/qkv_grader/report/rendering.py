"""The report's templates, which share their frame and filters with the feedback page."""

from typing import Any

from qkv_grader.feedback.rendering import render_from


def render(template: str, **values: Any) -> bytes:
    return render_from("qkv_grader.report", template, values)
