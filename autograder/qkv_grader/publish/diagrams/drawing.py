"""Keeping a lesson's pictures in step with its `_diagrams.py` and its translations."""

import base64
import contextlib
import traceback
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from qkv.language import LANGUAGES, translations_in
from qkv_grader.authoring.diagrams.lettering import Translate
from qkv_grader.authoring.diagrams.pictures import Diagram, Picture
from qkv_grader.course import Assignment
from qkv_grader.course.diagrams import (
    DRAWN_VERSION,
    Drawn,
    attached,
    digest_in,
    drawn_file,
    drawn_in,
    with_diagrams,
)
from qkv_grader.course.lesson import DIAGRAMS_FILE, Lesson
from qkv_grader.course.loading import load_module
from qkv_grader.errors import UserError
from qkv_grader.writing import as_json


@dataclass(frozen=True)
class Drawing:
    """One diagram in one language."""

    name: str
    diagram: Diagram
    translate: Translate
    file: Path

    def texts(self) -> list[str]:
        with self._explaining():
            return self.diagram.texts()

    def digest(self) -> str:
        with self._explaining():
            return self.diagram.digest(self.translate)

    def picture(self) -> Picture:
        # Here and below, matplotlib loads only when there is something to draw.
        from qkv_grader.publish.diagrams.typesetting import width_of

        with self._explaining():
            return self.diagram.drawn(self.translate, width_of)

    def current(self, *earlier: Drawn) -> str:
        """An earlier picture if it still holds, since another machine's bytes would differ."""
        digest = self.digest()
        for pictures in earlier:
            if digest_in(pictures.get(self.name, "")) == digest:
                return pictures[self.name]
        from qkv_grader.publish.diagrams.painting import jpeg_of

        return base64.b64encode(jpeg_of(self.picture(), digest)).decode()

    @contextlib.contextmanager
    def _explaining(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            frames = traceback.extract_tb(error.__traceback__)
            lines = [f", line {one.lineno}" for one in frames if one.filename == str(self.file)]
            raise UserError(
                f"{self.file}{''.join(lines[-1:])}: {self.name} cannot be drawn: "
                f"{type(error).__name__}: {error}"
            ) from error


def drawings_of(lesson: Lesson, language: str) -> list[Drawing]:
    known = translations_in(lesson.prose_translations(language))
    return [
        Drawing(f"{name}.jpg", value, lambda text: known.get(text, text), file)
        for file in lesson.files(DIAGRAMS_FILE)[-1:]
        for name, value in vars(load_module(file)).items()
        if isinstance(value, Diagram)
    ]


def languages_of(lesson: Lesson) -> list[str]:
    return [LANGUAGES[0], *(one for one in LANGUAGES[1:] if lesson.prose_translations(one))]


def redrawn(assignment: Assignment, language: str) -> dict[Path, bytes]:
    """The files whose pictures are stale, as they should be. `language` is the notebook's."""
    lesson, notebook, files = assignment.lesson, assignment.notebook, {}
    held = {name: one for cell in notebook["cells"] for name, one in attached(cell).items()}
    kept = {other: drawn_in(lesson, other) for other in languages_of(lesson)[1:]}

    def current(wanted: str, *earlier: Drawn) -> Drawn:
        return {one.name: one.current(*earlier) for one in drawings_of(lesson, wanted)}

    shown = current(language, held, *kept.values())
    if (renewed := with_diagrams(notebook, shown)) != notebook:
        files[assignment.path] = as_json(renewed)
    for other, before in kept.items():
        if lesson.folder.is_dir() and (now := current(other, before, shown)) != before:
            stored = {"version": DRAWN_VERSION, "pictures": now}
            files[lesson.folder / drawn_file(other)] = as_json(stored)
    return files
