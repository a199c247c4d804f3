"""What the engine is asked, and what it answers."""

import json
from collections.abc import Callable
from dataclasses import dataclass, field, replace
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
    # The student's data files and modules, as `Found.files` has them.
    files: dict[str, bytes] = field(default_factory=dict, hash=False)
    # In place of the course's. A self-learner's workspace has its own.
    marking: str | None = None

    def ungraded(self, cause: str, max_score: float, grader_fault: bool = False) -> "Graded":
        result = Result(self.path, self.student, self.assignment, "ungraded", cause)
        return Graded(replace(result, max_score=max_score, grader_fault=grader_fault))

    def to_frames(self) -> list[bytes]:
        fields = {**vars(self), "files": list(self.files)}
        return [fields.pop("content"), json.dumps(fields).encode(), *self.files.values()]

    @classmethod
    def from_frames(cls, next_frame: Callable[[], bytes]) -> "Job":
        content, fields = next_frame(), json.loads(next_frame())
        fields["files"] = {name: next_frame() for name in fields["files"]}
        return cls(**fields, content=content)


@dataclass(frozen=True)
class Graded:
    result: Result
    # `Submission.notebook`. Where the instructor added graded cells, it has the outputs of a run.
    notebook: dict[str, Any] | None = None

    def to_bytes(self) -> bytes:
        return json.dumps({"result": self.result.to_json(), "notebook": self.notebook}).encode()

    @classmethod
    def from_json(cls, fields: dict[str, Any]) -> "Graded":
        return cls(Result.from_json(fields["result"]), fields["notebook"])
