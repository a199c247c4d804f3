"""A lesson's folder: its rules, answers, drivers, translations and public examples."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from qkv_grader.course.origin import Origin, read_origin
from qkv_grader.places import stock_lessons

EXAMPLES_FILE = "examples.json"
DIAGRAMS_FILE = "_diagrams.py"


@dataclass(frozen=True)
class Lesson:
    # The course's own, which need not exist.
    folder: Path

    @property
    def origin(self) -> Origin | None:
        return read_origin(self.folder)

    @property
    def folders(self) -> list[Path]:
        """Where its files are. With no copy of its own, a course has the package's beneath."""
        beneath = [] if self.origin else [stock_lessons() / self.folder.name]
        return [path for path in dict.fromkeys([*beneath, self.folder]) if path.is_dir()]

    def files(self, pattern: str) -> list[Path]:
        return [path for folder in self.folders for path in sorted(folder.glob(pattern))]

    @property
    def layers(self) -> list[list[Path]]:
        """The stock files, then those that the instructor added, whose graders replace them."""
        files = self.files("[!_.]*.py")
        copied = origin.files if (origin := self.origin) else {}
        added = [path for path in files if path.parent == self.folder and path.name not in copied]
        return [layer for layer in ([path for path in files if path not in added], added) if layer]

    @property
    def code_files(self) -> list[Path]:
        return [path for path in self.files("[!.]*.py") if path.name != DIAGRAMS_FILE]

    @property
    def code(self) -> list[tuple[str, bytes]]:
        """All that grades it, in a form that does not depend on where the folder is."""
        ranks = {path: rank for rank, layer in enumerate(self.layers) for path in layer}
        return [(f"{ranks.get(path)}/{path.name}", content_of(path)) for path in self.code_files]

    def examples(self) -> dict[str, Any] | None:
        """What the last build left."""
        try:
            return json.loads(self.files(EXAMPLES_FILE)[-1].read_bytes())
        except (IndexError, ValueError):
            return None

    def public_translations(self, language: str) -> list[Path]:
        """Of rules, diagnoses and labels. Students get these."""
        return self.files(f"{language}.public.po")

    def prose_translations(self, language: str) -> list[Path]:
        """Of the notebook. These stay back, because the explanations give the keys away."""
        return self.files(f"{language}.po")


def stock_lesson(assignment_id: str) -> Lesson:
    return Lesson(stock_lessons() / assignment_id)


def content_of(path: Path) -> bytes:
    """Git and editors on Windows change line ends, which is no edit."""
    return path.read_bytes().replace(b"\r\n", b"\n")
