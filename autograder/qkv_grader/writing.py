"""Writing files that users keep."""

import json
import os
import shutil
from pathlib import Path
from typing import Any


def as_json(document: Any) -> bytes:
    return (json.dumps(document, indent=1, ensure_ascii=False, sort_keys=True) + "\n").encode()


def replace_file(path: Path, content: bytes) -> None:
    """All of `content` or none of it, whatever interrupts. A link and a mode are kept."""
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{os.getpid()}.tmp")
    try:
        draft.write_bytes(content)
        if path.exists():
            shutil.copymode(path, draft)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
