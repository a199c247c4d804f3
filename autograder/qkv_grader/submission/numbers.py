"""Answers that were worked out for another id than the one that they are marked for."""

from collections.abc import Iterator, Mapping
from typing import Any

from qkv.checking.drawing import ID_NAME, ids_shown_in, read_id
from qkv.language import tr
from qkv_grader.flags import Flag
from qkv_grader.submission.cells.draft import listing
from qkv_grader.submission.editions.paper import Paper
from qkv_grader.submission.editions.updating import right_answers

_MOST_IDS = 5


def doubts_of_id(content: bytes, paper: Paper, answers: Mapping[str, Any]) -> Iterator[Flag]:
    others = ids_shown_in(content.decode("ascii", "replace")) - {read_id(answers.get(ID_NAME))}
    for other in sorted(others)[:_MOST_IDS]:
        if lost := right_answers(paper, {**answers, ID_NAME: other}) - right_answers(
            paper, answers
        ):
            text = tr(
                "These answers are right for the id {other}, whose numbers the notebook shows, but "
                "are marked for the id that is typed in it: {names}."
            ).format(other=repr(other[:40]), names=listing(sorted(lost)))
            yield Flag("id-changed", text, text)
