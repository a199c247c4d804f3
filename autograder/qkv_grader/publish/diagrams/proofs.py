"""`qkv diagrams`: a sheet of a lesson's diagrams to look at, and what is wrong with them."""

from collections.abc import Iterator
from itertools import accumulate
from pathlib import Path

from PIL import Image

from qkv_grader.course import Assignment
from qkv_grader.course.diagrams import REFERENCE, attached, shown_in
from qkv_grader.course.lesson import DIAGRAMS_FILE, Lesson
from qkv_grader.course.source import text_of
from qkv_grader.errors import UserError
from qkv_grader.publish.diagrams.drawing import drawings_of, languages_of
from qkv_grader.publish.diagrams.legibility import flaws_of
from qkv_grader.publish.diagrams.painting import painted

# JupyterLab's two themes.
GROUNDS = ("#FFFFFF", "#111111")
GAP = 24


def write_sheet(lesson: Lesson, target: Path, only: str | None = None) -> None:
    """A row for each diagram, and a column for each language."""
    languages = [drawings_of(lesson, language) for language in languages_of(lesson)]
    rows = [
        [painted(drawing.picture()) for drawing in versions]
        for versions in zip(*languages, strict=True)
        if only in (None, versions[0].name.removesuffix(".jpg"))
    ]
    if not rows:
        named = f" named {only}" if only else ""
        raise UserError(f"{lesson.folder / DIAGRAMS_FILE} has no diagram{named}.")
    width = max(image.width for row in rows for image in row) + 2 * GAP
    tops = list(accumulate((max(one.height for one in row) + GAP for row in rows), initial=GAP))
    sheet = Image.new("RGB", (width * len(languages), tops[-1]))
    for index, images in enumerate(zip(*rows, strict=True)):
        sheet.paste(GROUNDS[index % 2], (index * width, 0, (index + 1) * width, sheet.height))
        for image, top in zip(images, tops, strict=False):
            sheet.paste(image, (index * width + GAP, top))
    try:
        sheet.save(target, "PNG")
    except OSError as error:
        raise UserError(f"{target} cannot be written: {error.strerror}.") from None


def diagram_flaws(assignment: Assignment) -> Iterator[str]:
    lesson, cells = assignment.lesson, assignment.notebook["cells"]
    for language in languages_of(lesson):
        for drawing in drawings_of(lesson, language):
            yield from (f"{drawing.name} ({language}): {f}" for f in flaws_of(drawing.picture()))
    names = {drawing.name for drawing in drawings_of(lesson, "en")}
    for cell in filter(shown_in, cells):
        pasted = cell.get("attachments", {}).keys() - attached(cell).keys()
        for found in REFERENCE.finditer(text_of(cell)):
            if (name := found["name"]) not in names | pasted:
                yield f"A cell shows {name}, but {DIAGRAMS_FILE} has no diagram of that name."
            elif name in names and not found["alt"].strip():
                yield f"{name} has no alternative text. Say what it shows between the `![` and `]`."
