"""Several mistakes are listed together, so each one's texts must hold whatever else is wrong."""

import ast
import re

import pytest

from qkv.diagnosis.habits import HABITS
from qkv.language import tr, use_language
from qkv.mistakes import FITS_ONLY_EXAMPLES, Mistake
from qkv_grader.authoring import torch_mistakes
from qkv_grader.course import stock_course
from qkv_grader.course.catalogue import read_catalogue
from qkv_grader.course.loading import load_module
from qkv_grader.report.wording import general_mistakes

COURSE = stock_course()
REASSURING = {
    "en": r"\b(is|are|looks?|stays?) (all |still |otherwise )?(right|correct|fine)\b"
    r"|\bcorrectly\b"
    r"|\b(has|have|picks?|adds? up|by) the right\b"
    r"|\bworks? (only|until|for|with a|under|without)\b|\bwork(s?,|s?\.$)"
    r"|\bsum to 1, but\b",
    "ja": r"正しい(のですが|ですが|が、|です|個数ですが)|(動き|機能し|合ってい|連動してい)ますが"
    r"|機能していますが|正しく動きます|しか(正しく|動き|機能)|は 1 ですが",
}


def mistakes_in(module):
    return {member for member in vars(module).values() if isinstance(member, Mistake)}


def without_docstrings(source):
    tree = ast.parse(source)
    for node in ast.walk(tree):
        if isinstance(node, ast.FunctionDef | ast.ClassDef) and ast.get_docstring(node):
            node.body = node.body[1:]
    return ast.unparse(tree)


@pytest.fixture(scope="module")
def wrong_answers():
    entries = [entry for one in COURSE.assignment_ids for entry in read_catalogue(COURSE, one)]
    return [entry for entry in entries if entry.mistake]


@pytest.fixture(scope="module")
def lesson_mistakes(wrong_answers):
    found = {entry.mistake for entry in wrong_answers} | mistakes_in(torch_mistakes)
    for assignment in COURSE.assignments():
        # A rule's cause is a constant in one of these.
        for path in assignment.lesson.files("*.py"):
            found |= mistakes_in(load_module(path))
    return found


def test_the_general_mistakes_include_the_habits():
    assert {habit.mistake for habit in HABITS} <= set(general_mistakes())


@pytest.mark.parametrize("language", REASSURING)
def test_no_mistake_vouches_for_the_rest_of_the_answer(lesson_mistakes, language):
    use_language(language)
    # What this one vouches for is checked before it is said.
    mistakes = {*lesson_mistakes, *general_mistakes()} - {FITS_ONLY_EXAMPLES}
    texts = {tr(text) for mistake in mistakes for text in (mistake.observed, mistake.advice)}
    assert {"layer-fails-with-mask", "fails-on-integers"} <= {one.id for one in lesson_mistakes}
    assert sorted(text for text in texts if re.search(REASSURING[language], text)) == []


@pytest.mark.parametrize(
    ("language", "text"),
    [
        ("en", "Your weights are right, but your output is a mix of the keys."),
        ("en", "Ordinary scores work, but large ones do not."),
        ("en", "Your mask works until a row has nothing allowed."),
        ("en", "Each head has the right numbers, but the axes are out of order."),
        ("ja", "重みは正しいのですが、出力がキーを混ぜたものになっています。"),
        ("ja", "普通のスコアでは正しく動きますが、大きなスコアでは正しく動きません。"),
    ],
)
def test_a_reassuring_phrase_is_recognised(language, text):
    assert re.search(REASSURING[language], text)


def test_each_wrong_answer_has_the_signs_of_its_mistake(wrong_answers):
    with_signs = [entry for entry in wrong_answers if entry.mistake.signs]
    missed = [
        (entry.mistake.id, entry.name)
        for entry in with_signs
        if not re.search(entry.mistake.signs, without_docstrings(entry.source))
    ]
    assert with_signs
    assert missed == []
