"""Writing files that users keep."""

import json
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any


def as_json(document: Any) -> bytes:
    return (json.dumps(document, indent=1, ensure_ascii=False, sort_keys=True) + "\n").encode()


def write_whole(path: Path, content: bytes, mode: int | None = None) -> Path:
    """All of `content` or none of it, whatever interrupts. A link is replaced, not followed."""
    write_together({path: content}, mode)
    return path


def write_together(files: dict[Path, bytes], mode: int | None = None) -> None:
    """Each is written whole. The last vouches for the others: it is absent while they change."""
    drafts = {path: path.with_name(f".{path.name}.{os.getpid()}.partial") for path in files}
    try:
        for path, draft in drafts.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            draft.write_bytes(files[path])
            if mode is not None:
                draft.chmod(mode)
        if len(files) > 1:
            path.unlink(missing_ok=True)
        for path, draft in drafts.items():
            draft.replace(path)
    finally:
        for draft in drafts.values():
            draft.unlink(missing_ok=True)


def write_files(folder: Path, files: Mapping[str, bytes]) -> None:
    """By their paths within `folder`."""
    for name, content in files.items():
        write_whole(folder / name, content)


def replace_file(path: Path, content: bytes) -> None:
    """`write_whole` for a file that its owner may have linked or protected. Both are kept."""
    write_whole(path.resolve(), content, path.stat().st_mode if path.exists() else None)
