"""The learner's language, and the translation of messages into it."""

import functools
import io
import json
import os
import zipfile
from collections.abc import Callable, Iterable
from importlib import resources
from importlib.resources.abc import Traversable
from pathlib import Path

LANGUAGES = ("en", "ja")
KIT_FILE = "qkv-kit.zip"
WORKSPACE_FILE = ".qkv-workspace.json"
KIT_SETTINGS = "qkv/kit.json"

# Gives the files for a language.
TranslationFiles = Callable[[str], Iterable[Traversable]]

_chosen: str | None = None
_sources: list[TranslationFiles] = []


def tr(text: str) -> str:
    """`text` in the learner's language; unchanged where it has no translation."""
    language = current_language()
    return text if language == "en" else _all_translations(language).get(text, text)


def use_language(language: str | None) -> None:
    """Speak `language` from now on. None goes back to what the surroundings say."""
    global _chosen
    _chosen = language


def current_language() -> str:
    language = _chosen or os.environ.get("QKV_LANG") or _language_here()
    return language if language in LANGUAGES else "en"


def find_workspace(start: Path) -> Path | None:
    """The self-learner's workspace that holds `start`, if any."""
    start = start.resolve()
    return next((p for p in (start, *start.parents) if (p / WORKSPACE_FILE).is_file()), None)


def own_zip() -> str | None:
    """The zip that this code runs from. None where it is installed."""
    return getattr(__spec__.loader, "archive", None)


def kit_file() -> str:
    """The zip that says which lesson and language this is. Another's may lie in the folder."""
    return own_zip() or KIT_FILE


@functools.cache
def _language_here() -> str:
    try:
        if workspace := find_workspace(Path.cwd()):
            return json.loads((workspace / WORKSPACE_FILE).read_bytes())["language"]
        with zipfile.ZipFile(kit_file()) as kit:
            return json.loads(kit.read(KIT_SETTINGS))["language"]
    except (OSError, ValueError, KeyError, TypeError, zipfile.BadZipFile):
        return "en"


def add_translations(source: TranslationFiles) -> None:
    """Further gettext files, which win over the earlier ones."""
    if source not in _sources:
        _sources.append(source)
        _all_translations.cache_clear()


@functools.cache
def _all_translations(language: str) -> dict[str, str]:
    own = resources.files("qkv").joinpath("locale").iterdir()
    files = sorted((file for file in own if file.name.startswith(f"{language}.")), key=str)
    return translations_in([*files, *(file for source in _sources for file in source(language))])


def translations_in(files: Iterable[Traversable]) -> dict[str, str]:
    """Of gettext files, and of the JSON that a kit's zip has in their place."""
    found: dict[str, str] = {}
    for file in files:
        found |= (json.loads if file.name.endswith(".json") else _parse)(file.read_bytes())
    return found


@functools.cache
def _parse(content: bytes) -> dict[str, str]:
    """The finished translations in a gettext file."""
    from babel.messages.pofile import read_po

    entries = [entry for entry in read_po(io.BytesIO(content)) if entry.id and not entry.fuzzy]
    return {str(entry.id): str(entry.string) for entry in entries if entry.string}
