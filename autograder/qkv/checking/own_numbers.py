"""The cell that shows a student the numbers of a worked question."""

import sys
from typing import Any

from qkv.checking.drawing import ID_NAME, draw, how_to_give_id, listed, mark_of, read_id
from qkv.checking.live_answers import as_typed
from qkv.display.report import message_html
from qkv.language import tr

__all__ = ["listed", "own_numbers"]


def own_numbers(question: str, /, **choices: Any) -> None:
    """Show the numbers that the calling notebook's `student_id` draws from `choices`."""
    student_id = read_id(as_typed(ID_NAME, sys._getframe(1).f_globals))
    text = how_to_give_id()
    if student_id:
        lines = listed(draw(student_id, question, **choices))
        heading = tr("The numbers for `{id}`:").format(id=student_id)
        text = "\n    ".join([heading, *lines])
    ipython = sys.modules.get("IPython")
    if not (ipython and ipython.get_ipython()):
        print(text)
        return
    classes = f"qkv-report tex2jax_ignore mathjax_ignore {mark_of(student_id)}"
    html = f'<div class="{classes}">{message_html(text)}</div>'
    ipython.display.display({"text/plain": text, "text/html": html}, raw=True)
