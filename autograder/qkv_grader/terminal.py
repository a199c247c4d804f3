"""Writing to the instructor's terminal."""

import contextlib
import sys
from collections.abc import Callable, Iterator


def tell(message: str) -> None:
    print(f"qkv: {printable(message)}", file=sys.stderr, flush=True)


def printable(text: str) -> str:
    """Students choose their files' names, which must not steer the terminal."""
    return "".join(c if c.isprintable() else " " for c in text)


def labelled(student: str, name: str) -> str:
    """An id such as canvas-5003 tells the instructor nothing by itself."""
    return f"{student} ({name})" if name and name != student else student


@contextlib.contextmanager
def progress_bar(label: str, total: int) -> Iterator[Callable[[], None]]:
    """Gives the function to call after each step. A log gets the finished bar only."""
    from rich import progress
    from rich.console import Console

    columns = (progress.BarColumn(), progress.MofNCompleteColumn(), progress.TimeRemainingColumn())
    console = Console(stderr=True)
    with progress.Progress(
        label, *columns, console=console, refresh_per_second=4, redirect_stdout=False
    ) as bar:
        task = bar.add_task(label, total=total)
        yield lambda: bar.advance(task)
