"""Typed numbers that earn nothing although they may be right, for a person to look at."""

from collections.abc import Iterator, Mapping
from typing import Any

from qkv.checking.drawing import ID_NAME, ids_shown_in, read_id
from qkv.language import tr
from qkv_grader.flags import Flag
from qkv_grader.submission.cells.draft import listing
from qkv_grader.submission.editions.paper import Paper
from qkv_grader.submission.editions.updating import right_answers


def doubts_of_numbers(content: bytes, paper: Paper, answers: Mapping[str, Any]) -> Iterator[Flag]:
    unread, drawn = [], []
    for question in (one for one in paper.assignment.questions if one.numeric):
        try:
            if question.form.read(answers.get(question.id)) and question.drawing:
                drawn.append(question.id)
        except ValueError:
            unread.append(question.id)
    if unread:
        text = tr("These answers could not be read as numbers, and earn nothing: {names}.")
        yield Flag("number-unread", text.format(names=listing(unread)))
    if not drawn:
        return
    if not (student_id := read_id(answers.get(ID_NAME))):
        text = tr("No id was typed, so these answers earn nothing: {names}.")
        yield Flag("id-missing", text.format(names=listing(drawn)))
    for other in sorted(ids_shown_in(content.decode("ascii", "replace")) - {student_id})[:1]:
        right = right_answers(paper, answers) if student_id else set()
        if lost := set(drawn) & right_answers(paper, {**answers, ID_NAME: other}) - right:
            text = tr(
                "These answers are right for the id {other}, whose numbers the notebook shows, but "
                "are marked for the id that is typed in it: {names}."
            ).format(other=repr(other[:40]), names=listing(sorted(lost)))
            yield Flag("id-changed", text, text)
