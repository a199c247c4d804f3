"""Keeping a lesson's pictures in step with its `_diagrams.py` and its translations."""

import base64
import contextlib
import traceback
from collections.abc import Iterator
from dataclasses import dataclass, replace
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
    shown_in,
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


def with_current_diagrams(assignment: Assignment, language: str) -> Assignment:
    """`language` is the notebook's."""
    lesson, cells = assignment.lesson, assignment.notebook["cells"]
    shown = {name for cell in cells for name in shown_in(cell)}
    earlier = _held(assignment), drawn_in(lesson, language)
    drawings = [one for one in drawings_of(lesson, language) if one.name in shown]
    drawn = {one.name: one.current(*earlier) for one in drawings}
    return replace(assignment, notebook=with_diagrams(assignment.notebook, drawn))


def redrawn(assignment: Assignment, language: str) -> dict[Path, bytes]:
    """The files whose pictures are stale, as they should be."""
    lesson, files = assignment.lesson, {}
    current = with_current_diagrams(assignment, language)
    if current.notebook != assignment.notebook:
        files[assignment.path] = as_json(current.notebook)
    for other in languages_of(lesson)[1:] if lesson.folder.is_dir() else ():
        earlier = drawn_in(lesson, other), _held(current)
        drawn = {one.name: one.current(*earlier) for one in drawings_of(lesson, other)}
        if drawn != earlier[0]:
            stored = {"version": DRAWN_VERSION, "pictures": drawn}
            files[lesson.folder / drawn_file(other)] = as_json(stored)
    return files


def _held(assignment: Assignment) -> Drawn:
    cells = assignment.notebook["cells"]
    return {name: picture for cell in cells for name, picture in attached(cell).items()}
