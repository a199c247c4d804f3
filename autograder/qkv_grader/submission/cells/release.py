"""What the cells of a source notebook look like to a student."""

import re

from qkv_grader.course.source import Cell, grade_id, is_quiz_answer, nbgrader_of, text_of

# nbgrader's defaults.
CODE_STUB = "# YOUR CODE HERE\nraise NotImplementedError()"
TEXT_STUB = "YOUR ANSWER HERE"

_SOLUTION = re.compile(r"(?ms)^([ \t]*)[^\n]*BEGIN SOLUTION.*?END SOLUTION[^\n]*")
_HIDDEN = re.compile(r"(?ms)^[^\n]*BEGIN (HIDDEN TESTS|MARK SCHEME).*?END \1[^\n]*\n")


def released_text(cell: Cell) -> str:
    """The source cell without its solutions, hidden tests and mark scheme."""
    text = _HIDDEN.sub("", text_of(cell) + "\n")[:-1]
    if not nbgrader_of(cell).get("solution"):
        return text
    stub = CODE_STUB if cell["cell_type"] == "code" else TEXT_STUB
    if is_quiz_answer(cell):
        stub = f"{grade_id(cell)} = None"
    text, regions = _SOLUTION.subn(lambda found: re.sub("(?m)^", found[1], stub), text)
    return text if regions else stub
