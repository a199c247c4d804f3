"""The kit as one importable zip, which travels beside each notebook."""

import io
import json
import zipfile
from collections.abc import Iterator, Mapping

from qkv.checking.examples import EXAMPLES_FOLDER
from qkv.language import KIT_SETTINGS, LANGUAGES, translations_in
from qkv_grader.course.lesson import Lesson, stock_lesson
from qkv_grader.places import KIT, package_translations
from qkv_grader.publish.examples import Frozen, to_text
from qkv_grader.writing import as_json

KIT_VERSION = 1


def kit_zip(frozen: Frozen, language: str, lesson: Lesson | None = None) -> bytes:
    files = {
        f"qkv/{path.relative_to(KIT).as_posix()}": path.read_bytes()
        for path in sorted(KIT.rglob("*"))
        if path.is_file() and not {"__pycache__", "locale"} & {*path.relative_to(KIT).parts}
    }
    for other in LANGUAGES[1:]:
        known = translations_in([KIT / "locale" / f"{other}.po"])
        known |= _translations(frozen, lesson or stock_lesson(frozen["assignment"]), other)
        # Parsed, so that students need no library to read them.
        files[f"qkv/locale/{other}.json"] = as_json(known)
    files[f"{EXAMPLES_FOLDER}{frozen['assignment']}.json"] = to_text(frozen).encode()
    files[KIT_SETTINGS] = json.dumps({"version": KIT_VERSION, "language": language}).encode()
    return repeatable_zip(files)


def _translations(frozen: Frozen, lesson: Lesson, language: str) -> dict[str, str]:
    """The lesson's own, and those of the mistakes and drivers that it takes from the package."""
    # A text is a whole string there, or starts a driver's docstring.
    shown = json.dumps(list(set(_texts_in(frozen))))
    package = translations_in(package_translations(language))
    borrowed = {text: other for text, other in package.items() if json.dumps(text)[:-1] in shown}
    return borrowed | translations_in(lesson.public_translations(language))


def _texts_in(data: object) -> Iterator[str]:
    """Arrays are passed over. They are nearly all of the data, and hold no words."""
    if isinstance(data, str):
        yield data
    elif isinstance(data, dict) and list(data) not in (["array"], ["tensor"]):
        yield from _texts_in([*data, *data.values()])
    elif isinstance(data, list | tuple):
        for part in data:
            yield from _texts_in(part)


def repeatable_zip(files: Mapping[str, bytes]) -> bytes:
    """The same files always give the same bytes."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in files.items():
            entry = zipfile.ZipInfo(name)
            entry.external_attr = 0o644 << 16
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()
