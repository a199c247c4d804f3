"""Functions of version 0.1.0 whose successors take other arguments."""

from collections.abc import Iterable, Iterator
from importlib.resources.abc import Traversable
from pathlib import Path

from qkv.language import translations_in
from qkv_grader.publish.translations import po_file
from qkv_grader.submission.files.decode import text_and_repairs


def read_messages(file: Traversable) -> dict[str, str]:
    return translations_in([file])


def write_catalogue(path: Path, texts: Iterable[str], translations: dict[str, str]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(po_file(texts, translations))


def decodings(content: bytes) -> Iterator[tuple[str, list[str]]]:
    yield text_and_repairs(content)
