"""An answer with several faults, on the pages that a class gets."""

import json
from dataclasses import replace

import pytest
from bs4 import BeautifulSoup

from qkv.diagnosis.exceptions import ARRAY_AS_NUMBER
from qkv.mistakes import NO_RETURN, Mistake
from qkv_grader.course import stock_course
from qkv_grader.feedback.page import feedback_html, feedback_notebook
from qkv_grader.gradebook.layout import autograded
from qkv_grader.gradebook.records import class_records
from qkv_grader.gradebook.stored import notebook_in, read_stored, write_stored
from qkv_grader.nbgrader.annotate import marked_notebook
from qkv_grader.report.overview import read_chapter
from qkv_grader.report.wording import general_mistakes, known_mistakes, mistakes_told
from support.courses import edit_config
from support.faults import RULE_LINES, TWO_FAULTS
from support.lms import ID
from support.pages import text_in

ITEM = replace(TWO_FAULTS, id="row_norms")


def with_item(result, item):
    return replace(result, items=[item if one.id == item.id else one for one in result.items])


@pytest.fixture(scope="module")
def record(graded_class):
    weak = next(one for one in class_records(graded_class, ID) if one.student == "weak-0")
    return replace(weak, result=with_item(weak.result, ITEM))


def test_the_page_lists_the_rules_and_folds_the_example(graded_class, record):
    html = feedback_html(graded_class, graded_class.assignment(ID), record)
    part = BeautifulSoup(html, "html.parser").find(id="part-row_norms")
    assert [text_in(rule)[0] for rule in part.select("[role=listitem]")] == ["✓", "✗", "✓"]
    assert not part.details.has_attr("open") and "Yours" in part.details.text
    assert "Q = <u>" in part.details.text and "sum to <b>1</b>" in part.text


def test_the_page_as_a_notebook_has_them_too(graded_class, record):
    notebook = json.loads(feedback_notebook(graded_class, graded_class.assignment(ID), record))
    opened, _, folded = notebook["cells"][0]["source"].partition("<details>")
    assert "\n".join(RULE_LINES) in opened and ITEM.details in folded.partition("</details>")[0]


def test_a_marker_sees_all_of_it(graded_class, record):
    notebook = json.loads(notebook_in(autograded(graded_class, record.student, ID)).read_bytes())
    cells = marked_notebook(notebook, record.result, graded_class.assignment(ID))["cells"]
    printed = [output.get("text", "") for cell in cells for output in cell.get("outputs", [])]
    assert any(RULE_LINES[0] in text and "Got:" in text for text in printed)


def test_the_report_counts_every_mistake(course):
    folder = autograded(course, "weak-0", ID)
    stored = read_stored(folder)
    message = f"1. No id.\n2. {NO_RETURN.explain()}\n3. You return squared lengths."
    item = replace(ITEM, mistake=NO_RETURN.id, mistakes=[NO_RETURN.id, "no-root"], message=message)
    write_stored(folder, replace(stored, result=with_item(stored.result, item)))
    counted = [(one.mistake, len(one.students)) for one in read_chapter(course, ID).mistakes]
    squared = Mistake("no-root", "You return squared lengths.", "One step is missing.")
    assert counted == [
        (squared, 6),
        (replace(NO_RETURN, signs=""), 1),
    ]


def test_a_mistake_that_is_defined_nowhere_now_is_read_from_the_message():
    assert [one.advice for one in mistakes_told(ITEM, [])] == [
        "One step is missing.",
        "Swap just the last two axes.",
    ]


def test_general_mistakes_are_known_in_the_courses_language(course):
    assert {NO_RETURN, ARRAY_AS_NUMBER} <= set(general_mistakes())
    known = known_mistakes(edit_config(course, lambda data: data.update(language="ja")), ID)
    assert not next(one for one in known if one.id == NO_RETURN.id).advice.isascii()


def test_a_lessons_mistakes_are_known_in_the_courses_language():
    course = stock_course()
    course.config = course.config.model_copy(update={"language": "ja"})
    known = known_mistakes(course, "01-softmax")
    assert not next(one for one in known if one.id == "no-max-shift").observed.isascii()
