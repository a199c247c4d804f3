"""Notice a call of a library function that an exercise rules out, under whatever alias."""

import contextlib
import sys
from collections.abc import Iterator, Sequence
from types import FrameType
from typing import Any


@contextlib.contextmanager
def watch_for(shortcuts: Sequence[str]) -> Iterator[list[str]]:
    """Yield a list that collects the shortcuts called inside the block.

    Only a shortcut's first and last parts count, so `torch.softmax` also covers
    `torch.nn.functional.softmax` and the tensor method.
    """
    used: list[str] = []
    if not shortcuts:
        yield used
        return
    wanted = {(name.split(".")[0], name.split(".")[-1]): name for name in shortcuts}
    names = {function for _, function in wanted}

    def notice(frame: FrameType, event: str, target: Any) -> None:
        if event == "call" and frame.f_code.co_name in names:
            module, name = frame.f_globals.get("__name__"), frame.f_code.co_name
        elif event == "c_call" and (name := _bare_name(target.__name__)) in names:
            owner = type(target.__self__).__mro__[-2:][0]
            module = target.__module__ or owner.__module__
        else:
            return
        if shortcut := wanted.get((str(module).split(".")[0], name)):
            used.append(shortcut)

    before = sys.getprofile()
    sys.setprofile(notice)
    try:
        yield used
    finally:
        sys.setprofile(before)


def _bare_name(name: str) -> str:
    # torch.linalg.matrix_rank is the built-in linalg_matrix_rank; torch.special is alike.
    return name.removeprefix("linalg_").removeprefix("special_")
