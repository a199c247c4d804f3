"""The lessons of version 0.1.0, which its courses took from the package and never copied.

The zip is generated, and never changes:
git archive -9 -o 0.1.0.zip 2e07a58 source autograder/qkv_grader/{graders,locale}
"""

import functools
import io
import json
import zipfile
from pathlib import Path
from typing import Any

from qkv.language import translations_in

VERSION = "0.1.0"
ARCHIVE = Path(__file__).with_name(f"{VERSION}.zip")
GRADERS = "autograder/qkv_grader/graders"
# Of that version's engine. It went into the fingerprint of each result.
CODE_DIGEST = bytes.fromhex("333aa83e8107a673047a7decd0eaba9a0db4e93aaad17e81c38fc5baa659516d")


def notebook(assignment_id: str) -> dict[str, Any] | None:
    path = _root() / "source" / assignment_id / f"{assignment_id}.ipynb"
    return json.loads(path.read_bytes()) if path.exists() else None


def prose_translations(assignment_id: str, language: str) -> dict[str, str]:
    path = _root() / "autograder/qkv_grader/locale" / language / f"{assignment_id}.po"
    return translations_in([path] if path.exists() else [])


def grader_code(assignment_id: str) -> list[bytes]:
    folder = _root() / GRADERS / f"lesson_{assignment_id.replace('-', '_')}"
    files = sorted(folder.iterdir(), key=lambda path: path.name) if folder.exists() else []
    return [path.read_bytes() for path in files if path.suffix == ".py" and path.name[0] != "_"]


@functools.cache
def _root() -> zipfile.Path:
    # In memory, since a forked worker would share an open file's position.
    return zipfile.Path(zipfile.ZipFile(io.BytesIO(ARCHIVE.read_bytes())))
