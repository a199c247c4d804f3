"""`check_file`: a student's last look before handing in."""

import pytest

from qkv.checking.saved_notebook import inspect_file
from qkv_grader.course import stock_course
from support.notebooks import blank, solved, source_of, to_bytes

LESSON = stock_course().assignment("01-softmax")
SOLVED = solved(LESSON)
QUESTION = LESSON.questions[0].id


@pytest.mark.parametrize(
    ("content", "ran", "expected"),
    [
        (to_bytes(SOLVED), [source_of(SOLVED, "softmax")], {"work.ipynb": "passed"}),
        (b"\xef\xbb\xbf" + to_bytes(SOLVED), [], {"work.ipynb": "passed"}),
        (None, [], {"work.ipynb": "unattempted"}),
        (to_bytes(SOLVED)[:-50], [], {"work.ipynb": "error"}),
        (to_bytes(SOLVED), ["def softmax(x):\n    return x"], {"softmax": "failed"}),
        (to_bytes(solved(LESSON, softmax="def softmax(:")), [], {"softmax": "error"}),
        (to_bytes(solved(LESSON, **{QUESTION: f"{QUESTION} = 7"})), [], {QUESTION: "error"}),
        (
            to_bytes(solved(LESSON, softmax=source_of(blank(LESSON), "softmax"))),
            [],
            {"softmax": "unattempted"},
        ),
    ],
    ids=["complete", "marked", "absent", "cut", "unsaved", "syntax", "quiz", "incomplete"],
)
def test_what_it_says_of_a_file(tmp_path, content, ran, expected):
    path = tmp_path / "work.ipynb"
    if content:
        path.write_bytes(content)
    items, _ = inspect_file(LESSON.id, path, {"In": ran})
    assert {item.id: item.status for item in items} == expected
