"""What the engine is asked, and what it answers."""

from dataclasses import dataclass
from typing import Any

from qkv_grader.results import Result


@dataclass(frozen=True)
class Job:
    assignment: str
    # Shown in the result. Its ending tells a `.py` file from a notebook.
    path: str
    content: bytes
    student: str | None = None
    # Explain the chosen quiz options. Only for self-learners and authors.
    explain: bool = False
    # Send the repaired notebook back.
    keep_notebook: bool = False
    # For proving a course: only these exercises.
    only: list[str] | None = None

    def ungraded(self, cause: str, max_score: float) -> "Graded":
        result = Result(
            self.path, self.student, self.assignment, "ungraded", cause, max_score=max_score
        )
        return Graded(result)


@dataclass(frozen=True)
class Graded:
    result: Result
    # `Submission.notebook`. Where the instructor added graded cells, it has the outputs of a run.
    notebook: dict[str, Any] | None = None
