"""Keeping the gettext files in step with the English text: `make translations`."""

import ast
import io
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from babel.messages.catalog import Catalog
from babel.messages.pofile import write_po

from qkv.language import LANGUAGES, translations_in
from qkv_grader.authoring.calls import DRIVERS_FILES
from qkv_grader.course import stock_course
from qkv_grader.course.copying import starter
from qkv_grader.course.source import text_of
from qkv_grader.course.translation import map_prose
from qkv_grader.places import KIT, PACKAGE, STARTER
from qkv_grader.publish.diagrams.drawing import drawings_of, redrawn

# The functions whose string arguments a learner reads, and which arguments those are.
MARKED = {"tr": slice(0, 1), "rule": slice(0, 1), "Mistake": slice(1, 3), "wrong": slice(1, 3)}
MARKED |= {"step": slice(0, 2), "verdict": slice(0, 1)}
NOTICE = "# Model-translated. `make translations` generates each msgid; edit only the msgstr.\n"


def wanted(language: str) -> dict[Path, list[str]]:
    """Each gettext file of the package, with the English texts that it must translate."""
    course, texts = stock_course(), {}
    drivers = _summaries((KIT / "drivers").glob("*.py"))
    in_kit = texts[KIT / "locale" / f"{language}.po"] = _in_files(KIT.rglob("*.py")) + drivers
    program = _in_files(path for path in PACKAGE.rglob("*.py") if path.parent != STARTER)
    texts[PACKAGE / "locale" / f"{language}.po"] = [t for t in program if t not in in_kit]
    for assignment in [*course.assignments(), starter()]:
        lesson = assignment.lesson
        code = [text_of(c) for c in assignment.notebook["cells"] if c["cell_type"] == "code"]
        public = [text for source in code for text in _in_code(source)]
        public += _in_files(lesson.files("*.py")) + _summaries(lesson.files(DRIVERS_FILES))
        texts[lesson.folder / f"{language}.public.po"] = public
        prose: list[str] = []
        map_prose(assignment.notebook, lambda text, found=prose: found.append(text) or text)  # type: ignore[misc,func-returns-value]
        prose += [text for drawing in drawings_of(lesson, "en") for text in drawing.texts()]
        texts[lesson.folder / f"{language}.po"] = prose
    return {path: list(dict.fromkeys(filter(None, found))) for path, found in texts.items()}


def po_file(texts: Iterable[str], translations: Mapping[str, str]) -> bytes:
    messages = Catalog(charset="utf-8")
    for text in texts:
        # Babel would take a percentage in prose for a format, and flag it.
        messages.add(text, translations.get(text, "")).flags.clear()
    body = io.BytesIO()
    write_po(body, messages, width=0, omit_header=True)
    header = 'msgid ""\nmsgstr "Content-Type: text/plain; charset=utf-8\\n"\n\n'
    return f"{NOTICE}{header}".encode() + body.getvalue().rstrip() + b"\n"


def _in_files(paths: Iterable[Path]) -> list[str]:
    return [text for path in sorted(paths) for text in _in_code(path.read_text(encoding="utf-8"))]


def _in_code(source: str) -> Iterator[str]:
    calls = [node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.Call)]
    for node in sorted(calls, key=lambda node: (node.lineno, node.col_offset)):
        if shown := MARKED.get(getattr(node.func, "id", getattr(node.func, "attr", ""))):
            named = [k.value for k in node.keywords if k.arg in ("observed", "advice", "text")]
            for argument in [*node.args[shown], *named]:
                if isinstance(argument, ast.Constant) and isinstance(argument.value, str):
                    yield argument.value


def _summaries(drivers: Iterable[Path]) -> list[str]:
    """The first lines of docstrings, which are shown with a failing example."""
    return [
        summary.partition("\n")[0]
        for path in sorted(drivers)
        for node in ast.parse(path.read_bytes()).body
        if isinstance(node, ast.FunctionDef) and not node.name.startswith("_")
        if (summary := ast.get_docstring(node))
    ]


def update_files(language: str) -> None:
    """A text that has moved to another file takes its translation along."""
    texts = wanted(language)
    present = [path for path in texts if path.is_file()]
    anywhere = translations_in(present)
    for path, english in texts.items():
        known = anywhere | translations_in([path] if path in present else [])
        path.write_bytes(po_file(english, known))
        if missing := sum(text not in known for text in english):
            print(f"{path}: {missing} to translate")


if __name__ == "__main__":
    for code in LANGUAGES[1:]:
        update_files(code)
    # The starter is in no course, so no `qkv build` reaches it.
    for file, content in redrawn(starter(), LANGUAGES[0]).items():
        file.write_bytes(content)
