"""Writing files that users keep."""

import json
import os
from pathlib import Path
from typing import Any


def as_json(document: Any) -> bytes:
    return (json.dumps(document, indent=1, ensure_ascii=False, sort_keys=True) + "\n").encode()


def write_whole(path: Path, content: bytes, mode: int | None = None) -> Path:
    """All of `content` or none of it, whatever interrupts. A link is replaced, not followed."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{os.getpid()}.partial")
    try:
        draft.write_bytes(content)
        if mode is not None:
            draft.chmod(mode)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
    return path


def replace_file(path: Path, content: bytes) -> None:
    """`write_whole` for a file that its owner may have linked or protected. Both are kept."""
    write_whole(path.resolve(), content, path.stat().st_mode if path.exists() else None)
