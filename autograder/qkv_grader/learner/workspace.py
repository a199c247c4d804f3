"""The learner's folder: making it, and bringing it up to date without touching any work."""

import hashlib
import json
import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from qkv.language import LANGUAGES, WORKSPACE_FILE, find_workspace, tr, use_language
from qkv_grader.course import Course, find_course, stock_course
from qkv_grader.course.translation import translate_notebook
from qkv_grader.errors import UserError
from qkv_grader.writing import as_json, replace_file

WORKSPACE_VERSION = 1
DEFAULT_FOLDER = "qkv-workspace"
MARKINGS = ("partial", "strict")


@dataclass
class Workspace:
    root: Path
    language: str | None = None
    # The digest of each notebook as it was handed out. One that still has it holds no work.
    handed_out: dict[str, str] = field(default_factory=dict)
    marking: str = "partial"

    @classmethod
    def read(cls, root: Path) -> "Workspace":
        """A missing or damaged marker only means that every notebook counts as work."""
        saved = read_json(root / WORKSPACE_FILE)
        version = saved.get("version")
        if isinstance(version, int) and version > WORKSPACE_VERSION:
            words = tr("{path} was made by a newer qkv-course. Upgrade the package to use it.")
            raise UserError(words.format(path=root))
        # Version 0.1.0 wrote no marking, and its workspaces keep their marks.
        unstated = "strict" if (root / WORKSPACE_FILE).is_file() else cls.marking
        marking = str(saved.get("marking", unstated)).lower()
        if marking not in MARKINGS:
            words = tr('In {path}, `marking` must be "partial" or "strict".')
            raise UserError(words.format(path=root / WORKSPACE_FILE))
        language, handed_out = saved.get("language"), saved.get("handed_out")
        return cls(
            root,
            language if language in LANGUAGES else None,
            handed_out if isinstance(handed_out, dict) else {},
            marking,
        )

    def save(self) -> None:
        saved = {"language": self.language, "marking": self.marking, "handed_out": self.handed_out}
        replace_file(self.root / WORKSPACE_FILE, as_json({"version": WORKSPACE_VERSION, **saved}))

    def notebook(self, assignment_id: str) -> Path:
        return self.root / assignment_id / f"{assignment_id}.ipynb"

    def is_as_handed_out(self, assignment_id: str, content: bytes) -> bool:
        return self.handed_out.get(assignment_id) == digest(content)

    def fill(self, course: Course) -> list[str]:
        """Writes each notebook that is missing, or outdated and never saved. Returns their ids."""
        written = []
        for assignment_id in course.assignment_ids:
            path = self.notebook(assignment_id)
            present = path.read_bytes() if path.is_file() else None
            untouched = present is not None and self.is_as_handed_out(assignment_id, present)
            if os.path.lexists(path) and not untouched:
                continue
            fresh = self._fresh(course, assignment_id)
            if fresh != present:
                replace_file(path, fresh)
                self.handed_out[assignment_id] = digest(fresh)
                written.append(assignment_id)
        self.save()
        return written

    def _fresh(self, course: Course, assignment_id: str) -> bytes:
        release = release_notebook(course, assignment_id)
        language, lesson = self.language or "en", course.lesson(assignment_id)
        return as_json(translate_notebook(release, assignment_id, language, lesson))

    def is_outdated(self, course: Course, assignment_id: str) -> bool:
        """After `fill`: whether the learner was handed other text than they would get today."""
        path = self.notebook(assignment_id)
        is_untouched = path.is_file() and self.is_as_handed_out(assignment_id, path.read_bytes())
        if is_untouched or assignment_id not in self.handed_out:
            return False
        return not self.is_as_handed_out(assignment_id, self._fresh(course, assignment_id))

    def lacking(self, course: Course, assignment_id: str) -> list[str]:
        """The exercises and questions that the learner's notebook never mentions."""
        text = json.dumps(read_json(self.notebook(assignment_id)))
        assignment = course.assignment(assignment_id)
        names = [e.name for e in assignment.exercises] + [q.id for q in assignment.questions]
        return [name for name in names if name not in text] if "cells" in text else []


def nearest_workspace() -> Path | None:
    """The workspace that holds the current folder, or that a plain `qkv start` made in it."""
    return find_workspace(Path.cwd() / DEFAULT_FOLDER)


def marking_at(path: Path, course: Course) -> str:
    """The course's marking, or on the stock course that of the workspace that holds `path`."""
    root = find_workspace(path) if course.is_stock else None
    return Workspace.read(root).marking if root else course.config.marking


def speak_as_around(path: Path) -> None:
    """QKV_LANG decides the language, else a workspace or course around `path`, else one here."""
    if os.environ.get("QKV_LANG"):
        return
    for place in (path, Path.cwd() / DEFAULT_FOLDER):
        if root := find_workspace(place):
            return use_language(Workspace.read(root).language)
        if course := find_course(place):
            return use_language(course.config.language)


def course_here() -> Course:
    """The course for a command that is given no path. It also sets the language."""
    speak_as_around(Path(DEFAULT_FOLDER))
    return find_course(Path.cwd()) or stock_course()


def release_notebook(course: Course, assignment_id: str) -> dict[str, Any]:
    path = course.notebook_path("release", assignment_id)
    if notebook := read_json(path):
        return notebook
    words = tr("{path} is missing or damaged. Run `qkv build` in {folder}.")
    raise UserError(words.format(path=path, folder=course.root))


def read_json(path: Path) -> dict[str, Any]:
    """Empty where the file is missing or holds no JSON object."""
    try:
        document = json.loads(path.read_bytes())
    except (OSError, ValueError, RecursionError):
        return {}
    return document if isinstance(document, dict) else {}


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
