"""The working folder, which follows the notebook as far as the scratch folder goes."""

import contextlib
import os
import sys
from collections.abc import Iterable, Iterator

MAX_TRIED = 8


def is_within(path: str | bytes, folder: str) -> bool:
    return os.path.join(os.path.realpath(os.fsdecode(path)), "").startswith(
        os.path.join(os.path.realpath(folder), "")
    )


class Folders:
    def __init__(self, scratch: str, home: str) -> None:
        os.chdir(home)
        self._scratch = scratch
        self._home = self._current = self._previous = self._entered = os.getcwd()
        self._visited = [self._home]
        self._by_answer: dict[str, str] = {}
        # As in Jupyter, modules there come after Python's own and before installed ones.
        installed = (i for i, folder in enumerate(sys.path) if folder.endswith("-packages"))
        position = next(installed, 0)
        sys.path[position:position] = ["", self._home]

    def cd(self, target: str) -> None:
        """For `%cd`. A path on the student's computer is taken for the notebook's folder."""
        if target == "-":
            target = self._previous
        elif not target or target.startswith(("/", "~")) or target[1:2] == ":":
            target = self._home
        # The magic only prints its error.
        with contextlib.suppress(OSError):
            self._previous = os.getcwd()
            os.chdir(target)

    def after_statement(self) -> None:
        with contextlib.suppress(OSError):
            if (folder := os.getcwd()) == self._current:
                return
            if is_within(folder, self._scratch):
                self._current = folder
                self._visited.append(folder)
        self.resume()

    def resume(self) -> None:
        """Go to where the notebook's statements have got to."""
        self._enter(self._current)

    def settle(self, answers: Iterable[str]) -> None:
        self._by_answer |= dict.fromkeys(answers, self._current)

    def go_home(self) -> None:
        self._enter(self._home)

    def tries(self, answer: str = "") -> Iterator[None]:
        """Stand where the answer was checked, then, while a file is missing, in each other folder.

        Cells may have been run in any order. Without an answer, the notebook's folder is first.
        """
        first = self._by_answer.get(answer, self._home)
        for folder in list(dict.fromkeys([first, *reversed(self._visited)]))[:MAX_TRIED]:
            # An answer that changes folder itself stays there between calls.
            if folder != self._entered:
                self._enter(folder)
            yield

    def _enter(self, folder: str) -> None:
        self._entered = folder
        for candidate in (folder, self._home):
            with contextlib.suppress(OSError):
                return os.chdir(candidate)
