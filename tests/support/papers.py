"""Work for `qkv similar` to compare, with no notebook and no grading."""

from dataclasses import replace

from qkv_grader.similar.papers import Paper, answers_in
from support.notebooks import source_cell


def paper(lesson, student, answers, **state):
    cells = [source_cell("setup", lesson.setup, "locked")]
    cells += [source_cell(name, code, "answer") for name, code in answers.items()]
    read = answers_in(cells, lesson, {})
    return Paper([student], {name: replace(one, **state) for name, one in read.items()})
