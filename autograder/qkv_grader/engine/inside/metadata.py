"""Letting `shutil.copy` and its like work, though seccomp refuses to set modes, owners or times.

The filter cannot tell one path from another, so it stays whole. In the scratch folder these
calls succeed without effect, and elsewhere they still reach it.
"""

import functools
import os
from collections.abc import Callable
from typing import Any

from qkv_grader.engine.inside.folders import is_within

SETTERS = ("chmod", "fchmod", "chown", "fchown", "lchown", "utime")


def ignore_metadata_in(scratch: str) -> None:
    for name in SETTERS:
        setattr(os, name, _ignored_in(scratch, getattr(os, name), follows=name != "lchown"))


def _ignored_in(scratch: str, setter: Callable[..., None], follows: bool) -> Callable[..., None]:
    @functools.wraps(setter)
    def stand_in(*args: Any, **options: Any) -> None:
        target: Any = args[0] if args else options.get("path", options.get("fd"))
        if isinstance(target, int):
            path = f"/proc/self/fd/{target}"
        elif (folder := options.get("dir_fd")) is not None:
            path = os.path.join(f"/proc/self/fd/{folder}", os.fsdecode(target))
        else:
            path = os.fsdecode(target)
        follow = options.get("follow_symlinks", follows)
        is_the_link = not follow and os.path.islink(path)
        if not is_within(os.path.dirname(path) if is_the_link else path, scratch):
            return setter(*args, **options)
        # `Path.touch` makes the file only when told that it is missing.
        os.stat(path, follow_symlinks=follow)

    return stand_in
