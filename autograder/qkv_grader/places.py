"""Where the package keeps its own files, in a checkout and in a wheel."""

from pathlib import Path

import qkv

PACKAGE = Path(__file__).resolve().parent
KIT = Path(qkv.__file__).resolve().parent
# The small lesson that `qkv new` copies.
STARTER = PACKAGE / "starter"
# Where a wheel has the stock course, laid out as an instructor's is.
IN_WHEEL = PACKAGE / "stock"


def stock_root() -> Path:
    return IN_WHEEL if IN_WHEEL.is_dir() else PACKAGE.parents[1]


def is_clone(folder: Path) -> bool:
    """After `pip install .` the package is elsewhere, and a clone looks like a course folder."""
    return (folder / "autograder" / PACKAGE.name).is_dir() and not (folder / "graders").exists()


def stock_lessons() -> Path:
    """The folder of the stock lessons' folders."""
    return IN_WHEEL / "graders" if IN_WHEEL.is_dir() else PACKAGE.parent / "lessons"


def package_translations(language: str) -> list[Path]:
    """Of the stock lessons' public texts, and of the commands."""
    lessons = sorted(stock_lessons().glob(f"*/{language}.public.po"))
    return [*lessons, *(PACKAGE / "locale").glob(f"{language}.po")]
