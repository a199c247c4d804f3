"""What a check shows under an exercise in a workspace."""

import numpy as np

from qkv.display.report import WRONG_COLOUR, Report, item_text, picture_html
from qkv.results import Item, Picture
from qkv_grader.engine.examiner import Examiner
from qkv_grader.learner import live
from qkv_grader.learner.questions import explanation_of
from support.learner import FIRST, NO_SHIFT, RIGHT_SOFTMAX


def checked(code):
    namespace = {"np": np}
    exec(code, namespace)
    (item,) = live.check(FIRST, "softmax", namespace)
    return item


def last_line(item):
    return repr(Report([item])).splitlines()[-1]


def test_every_verdict_ends_in_a_next_step(workspace, monkeypatch):
    monkeypatch.chdir(workspace / FIRST)
    blank, wrong, right = map(checked, ("", NO_SHIFT, RIGHT_SOFTMAX))
    assert (blank.status, wrong.mistake, right.status) == ("unattempted", "no-max-shift", "passed")
    assert 0 < wrong.score < right.score
    assert "Run the answer cell" in last_line(blank)
    assert "qkv solution softmax" in last_line(wrong)
    assert "Save the notebook" in last_line(right)


def test_a_second_failed_check_does_not_run_the_catalogue_again(workspace, monkeypatch):
    monkeypatch.chdir(workspace / FIRST)
    first = checked(NO_SHIFT)
    monkeypatch.delattr(Examiner, "_run_wrong_answers")
    assert checked(RIGHT_SOFTMAX.replace("axis=-1", "axis=0")).mistake not in (None, first.mistake)
    assert checked(NO_SHIFT) == first


def test_the_quiz_check_spells_out_mathematics_and_repeats_the_answer():
    item = Item("q_a", "failed", 0, 1, message="1. $W_q^\\top$ costs $5 or $6 * 2.", chosen=[1, 3])
    assert explanation_of(item) == "1. W_qᵀ costs $5 or $6 * 2."
    assert "answered 1, 3" in repr(Report([item]))


def test_only_entries_that_differ_are_outlined():
    def outlined(got):
        return picture_html(Picture([[0.5, 0.5], [0.0, 1.0]], got)).count(WRONG_COLOUR)

    assert outlined([[0.5, 0.5 + 1e-9], [None, 0.0]]) == 2
    assert outlined([[0.5, 0.5, 0.0], [0.0, 1.0, 0.0]]) == 0


def test_a_drawn_matrix_is_not_printed_too(workspace, monkeypatch):
    monkeypatch.chdir(workspace / FIRST)
    report = Report([checked(RIGHT_SOFTMAX.replace("return powers /", "return 2 * powers /"))])
    html = report._repr_html_()
    assert "Yours" in html and "x = [[" in html and "At [0, 0]" in html
    assert "Got:" not in html
    assert "Got:\n    [[" in item_text(report.items[0], details=True)


def test_the_picture_follows_the_example_and_text_stays_text():
    message = "<b>observed</b>\n\nFor example:\n    x = <i>\n\nadvice"
    item = Item("f", "failed", 0, 2, message=message, picture=Picture([[1.0]], [[2.0]]))
    html = Report([item])._repr_html_()
    parts = ("&lt;b&gt;observed", "x = &lt;i&gt;", "Expected", "Yours", "advice")
    assert sorted(parts, key=html.index) == list(parts)
    assert "x = <i>" in repr(Report([item]))
