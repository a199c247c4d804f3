"""A lesson's page: its prose as Markdown for the generator, and each other cell as HTML."""

import base64
import io
import json
import mimetypes
import re
from dataclasses import dataclass, field
from typing import Any

from markupsafe import Markup
from PIL import Image
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer

from qkv.checking.drawing import ID_NAME
from qkv.language import tr
from qkv.widgets.base import script
from qkv.widgets.quiz_player import player_words
from qkv_grader import pictures
from qkv_grader.course.digests import file_digest
from qkv_grader.course.source import Cell, grade_id, text_of
from qkv_grader.feedback.rendering import templates_of
from qkv_grader.handout.standalone import with_files
from qkv_grader.learner.live import as_played
from qkv_grader.learner.solution import worked
from qkv_grader.markup import to_html
from qkv_grader.publish.kit import repeatable_zip
from qkv_grader.site.demonstrations import Shown, Widget
from qkv_grader.site.lesson import Role, SiteLesson, role_of
from qkv_grader.site.libraries import Libraries
from qkv_grader.site.wording import in_scripts, in_templates
from qkv_grader.writing import as_json

ATTACHMENT = re.compile(r"attachment:[^\s)\"']+")
RUN_IN_PAGE = ("support", "plain", "answer", "check", "numbers")
TITLE = re.compile(r"(?m)^# \S")


@dataclass
class Page:
    markdown: str = ""
    # By the comment that holds each one's place in the Markdown.
    pieces: dict[str, str] = field(default_factory=dict)
    # What the Markdown may link to, and what the pieces do, by name.
    linked: dict[str, bytes] = field(default_factory=dict)
    served: dict[str, bytes] = field(default_factory=dict)

    def add_prose(self, markdown: str) -> None:
        self.markdown += f"{markdown}\n\n"

    def add_html(self, html: str) -> None:
        place = f"<!--qkv-piece-{len(self.pieces)}-->"
        self.pieces[place] = html
        self.add_prose(place)

    def serve(self, content: bytes, suffix: str) -> str:
        """Named by its content, so that a browser never pairs the page with a stale file."""
        name = file_digest(content) + suffix
        self.served[name] = content
        return name


class LessonWriter:
    """Use it while speaking the lesson's language."""

    def __init__(self, lesson: SiteLesson, shown: Shown, libraries: Libraries) -> None:
        self._lesson, self._shown, self._libraries = lesson, shown, libraries
        self._page = Page(linked=dict(lesson.files))
        self._exercises = {exercise.name: exercise for exercise in lesson.source.exercises}
        self._macros: Any = (
            templates_of(__package__)
            .get_template("cells.html")
            .make_module({"words": in_templates(), "lesson": lesson, "highlighted": _highlighted})
        )
        carrying = with_files(as_json(lesson.notebook).decode(), lesson.files, lesson.language)
        self._notebook = self._page.serve(carrying.encode(), ".ipynb")

    def write(self) -> Page:
        cells = list(enumerate(self._lesson.cells))
        titled = (pair for pair in cells[:2] if role_of(pair[1]) == "prose")
        if title := next((pair for pair in titled if TITLE.search(text_of(pair[1]))), None):
            cells.remove(title)
        self._page.add_prose(self._prose(title[1]) if title else f"# {self._lesson.id}")
        self._page.add_html(self._macros.banner(self._notebook, self._settings()))
        for at, cell in cells:
            if role_of(cell) == "prose":
                self._page.add_prose(self._prose(cell))
            else:
                self._page.add_html(self._cell(at, cell))
        if not self._lesson.runs_in_page:
            self._page.add_html(self._macros.download(self._notebook))
        return self._page

    def _settings(self) -> dict[str, Any]:
        lesson = self._lesson
        settings: dict[str, Any] = {"words": in_scripts(), "id": lesson.id}
        if lesson.runs_in_page:
            settings["files"] = self._page.serve(repeatable_zip(lesson.files), ".zip")
            settings["exercises"] = list(self._exercises)
            settings["cells"] = [
                {
                    "at": at,
                    "name": grade_id(cell),
                    "role": role,
                    "isCode": cell["cell_type"] == "code",
                    "source": text_of(cell),
                    "asked": lesson.question_digest(grade_id(cell)),
                }
                for at, cell in enumerate(lesson.cells)
                if (role := self._role(at, cell)) in RUN_IN_PAGE
            ]
        return settings

    def _role(self, at: int, cell: Cell) -> Role:
        """A demonstration that only sets variables is an ordinary cell, to be built on."""
        is_silent = self._shown.outputs.get(at) == [] and "ready(" not in text_of(cell)
        return "plain" if is_silent else role_of(cell)

    def _prose(self, cell: Cell) -> str:
        def as_file(address: re.Match[str]) -> str:
            for mime, body in pictures.embedded(address[0], cell.get("attachments", {})).items():
                name = file_digest(body.encode()) + (mimetypes.guess_extension(mime) or ".webp")
                self._page.linked[name] = base64.b64decode(body)
                return name
            return address[0]

        return ATTACHMENT.sub(as_file, text_of(cell))

    def _cell(self, at: int, cell: Cell) -> str:
        macros, code, name = self._macros, text_of(cell), grade_id(cell)
        match role_of(cell), self._lesson.runs_in_page:
            case "answer", True:
                is_short = name == ID_NAME or bool(self._lesson.question_digest(name))
                editor = macros.answer(at, name, code, cell["cell_type"] == "code", is_short)
                return editor + self._solution(name) + (macros.scratch() if name == ID_NAME else "")
            case "answer", False:
                return macros.code(code) + self._solution(name)
            case "check", True if name.removeprefix("test_") in self._exercises:
                return ""
            case "check", True:
                return macros.check(at, code)
            case "numbers", True:
                return macros.numbers(at)
            case "saved", True:
                return macros.saved(self._notebook)
            case (("check" | "numbers" | "saved"), False):
                return macros.folded(code)
            case "player", _:
                return self._player()
            case "demo", _:
                outputs = map(self._output, self._shown.outputs.get(at, []))
                return macros.demo(code, list(outputs), "ready(" in code)
        return macros.code(code)

    def _solution(self, name: str) -> str:
        if not (self._lesson.is_open and name in self._exercises):
            return ""
        reasoning, code = worked(self._exercises[name].solution)
        return self._macros.solution(name, Markup(to_html(reasoning, maths="tex")), code)

    def _player(self) -> str:
        if not self._lesson.is_open:
            return self._macros.no_player()
        questions = as_played(self._lesson.course.assignment(self._lesson.id), maths="tex")
        words = player_words() | {"focus": tr("To use the keyboard, click here, or Tab to it.")}
        if not self._lesson.runs_in_page:
            words["reminder"] = tr("Nothing was recorded. For marks, answer in the notebook.")
        content = {"questions": self._libraries.typeset(questions), "words": words}
        return self._output(Widget(script("quiz", ["quiz_numbers"]), content))

    def _output(self, output: dict[str, Any] | Widget) -> Markup:
        serve = self._page.serve
        if isinstance(output, Widget):
            content = json.dumps(output.content, ensure_ascii=False).encode()
            files = serve(output.script.encode(), ".js"), serve(content, ".json")
            return self._macros.widget(*files, output.caption)
        data = output.get("data", {})
        text = output.get("text") or data.get("text/plain", "")
        if "image/png" in data:
            png = base64.b64decode(data["image/png"])
            width, height = Image.open(io.BytesIO(png)).size
            size = output["metadata"].get("image/png", {"width": width, "height": height})
            return self._macros.plot(
                serve(png, ".png"), tr("Plot: {labels}").format(labels=text), size
            )
        if "text/html" in data:
            return Markup(data["text/html"])
        return self._macros.printed(text.rstrip())


def _highlighted(code: str) -> Markup:
    return Markup(highlight(code, PythonLexer(), HtmlFormatter()))
