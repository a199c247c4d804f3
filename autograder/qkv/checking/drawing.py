"""Each student's own numbers, from the id that they type. No key is known here.

Stored work is marked by these draws, so what an id gives must never change.
"""

import hashlib
import re
import unicodedata
from collections.abc import Callable, Mapping
from typing import Any

from qkv.language import tr

ID_NAME = "student_id"

_SHOWN_FOR = "qkv_drawn_for_"
_MAX_TRIES = 1000


def read_id(value: Any) -> str:
    """Alike whatever the case, spaces, quotes and width. Empty if none was typed."""
    text = unicodedata.normalize("NFKC", "" if value is None else str(value))
    return re.sub(r"[\s\"'“”‘’「」【】\[\]]", "", text).casefold()


def mark_of(student_id: str) -> str:
    """For the HTML that shows their numbers. No editor's way of saving changes such a word."""
    return _SHOWN_FOR + student_id.encode(errors="replace").hex()


def ids_shown_in(saved: str) -> set[str]:
    """Those whose numbers stand in the outputs of a saved notebook."""
    marks = re.findall(rf"{_SHOWN_FOR}((?:[0-9a-f]{{2}})+)", saved)
    return {bytes.fromhex(mark).decode(errors="replace") for mark in marks}


def how_to_give_id() -> str:
    return tr(
        "Some questions have numbers of your own, which are drawn from your id. Type it between "
        'the quotes in the cell `student_id = ""`, and run that cell. Without it, those questions '
        "earn nothing."
    )


def draw(
    student_id: str,
    question: str,
    /,
    where: Callable[..., Any] | None = None,
    **choices: Any,
) -> dict[str, Any]:
    """A range or a tuple gives one of its entries, and a list gives a list of draws."""
    for attempt in range(_MAX_TRIES):
        start = f"{student_id}\n{question}\n{attempt}"
        given = {name: _drawn(among, f"{start}\n{name}") for name, among in choices.items()}
        if where is None or where(**given):
            return given
    raise ValueError(f"`where` refused {_MAX_TRIES} draws in a row")


def listed(given: Mapping[str, Any]) -> list[str]:
    return [f"{name} = {value}" for name, value in given.items()]


def _drawn(among: Any, seed: str) -> Any:
    if isinstance(among, list):
        return [_drawn(one, f"{seed}\n{place}") for place, one in enumerate(among)]
    if not isinstance(among, range | tuple):
        return among
    # `random` does not promise the same choices in every version of Python.
    digest = hashlib.sha256(seed.encode(errors="replace")).digest()
    return among[int.from_bytes(digest) % len(among)]
