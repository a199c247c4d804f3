"""An item's rules and its folded example, in a notebook and in a terminal."""

import io
import re
import sys
from dataclasses import replace

import pytest
from bs4 import BeautifulSoup
from rich.cells import cell_len
from rich.console import Console

from qkv.display.report import GuidedItem, Report, picture_html, show
from qkv.results import Picture, RuleResult
from qkv_grader.cli import main
from qkv_grader.learner import display, terminal
from qkv_grader.learner.grading import FileGrader
from qkv_grader.results import Result
from support.faults import LONG_RULE, RULE_LINES, TWO_FAULTS
from support.learner import FIRST, notebook_in
from support.pages import text_in

PASSED = replace(TWO_FAULTS, status="passed", message="", details="", picture=None)


def drawn(item):
    return BeautifulSoup(Report([item])._repr_html_(), "html.parser")


def result_of(item):
    return Result("work.ipynb", None, FIRST, "graded", score=1, max_score=5, items=[item])


@pytest.fixture
def on_screen(monkeypatch):
    def on_screen(item, details=False):
        console = Console(file=io.StringIO(), width=80, force_terminal=True, color_system=None)
        for module in (display, terminal):
            monkeypatch.setattr(module, "console", lambda: console)
        display.show_results([result_of(item)], details)
        return console.file.getvalue().splitlines()

    return on_screen


def test_plain_text_has_the_message_and_the_rules_only():
    lines = [line[2:] for line in repr(Report([TWO_FAULTS])).splitlines()[1:]]
    assert lines == [*TWO_FAULTS.message.splitlines(), *RULE_LINES]


def test_a_script_has_nothing_to_unfold_and_so_prints_the_example(capsys, monkeypatch):
    monkeypatch.setitem(sys.modules, "IPython", None)
    show(Report([TWO_FAULTS]))
    assert "Got:" in capsys.readouterr().out


def test_a_notebook_folds_the_example_away_with_its_picture():
    page = drawn(TWO_FAULTS)
    folded = page.details.extract()
    assert not folded.has_attr("open")
    assert "Q = <u>" in folded.text and "Yours" in folded.text and "Got:" not in folded.text
    assert "Expected" not in page.text
    assert page.find("b", string="2. Your product works for one number of axes only.")
    assert [text_in(rule) for rule in page.select("[role=listitem]")] == [
        line.replace("`", "").replace(" ", "", 1) for line in RULE_LINES
    ]


@pytest.mark.parametrize(
    "heading, rest", [("2. Not `x. y`.", " Try this."), ("2. 違います。", "直します。")]
)
def test_each_fault_stands_apart_under_its_first_sentence(on_screen, heading, rest):
    item = replace(TWO_FAULTS, message=f"1. One.\nAdvice.\n{heading}{rest}")
    first, second = drawn(item).find_all("b")[1:3]
    assert (first.text, second.text) == ("1. One.", heading.replace("`", ""))
    assert first.parent.parent is not second.parent.parent
    lines = [line.strip() for line in on_screen(item)]
    assert lines[2:6] == ["1. One.", "Advice.", "", heading + rest]


@pytest.mark.parametrize("part", ["[[7.],\n     [8.]]", "[[7., 2.],\n     [3., 4.]]", "7.5"])
def test_a_picture_of_another_part_does_not_pass_for_the_printed_one(part):
    details = f"The part that differs is `result[0]`.\nExpected:\n    {part}\nGot:\n    {part}"
    folded = drawn(replace(TWO_FAULTS, details=details)).details.text
    assert re.search(r"Got:.*7.*Another part that differs:Expected1234Yours", folded, re.S)


def test_the_next_step_comes_last():
    item = GuidedItem(**vars(TWO_FAULTS), next_step="Stuck?")
    assert repr(Report([item])).endswith("Stuck?") and drawn(item).text.endswith("Stuck?")


def test_a_passed_item_lists_no_rules(on_screen):
    shown = [repr(Report([PASSED])), drawn(PASSED).text, *on_screen(PASSED)]
    assert not any("blocks keys" in text or "--details" in text for text in shown)


def test_entries_that_differ_never_print_alike():
    html = picture_html(Picture([[1.0, 0.5]], [[1.0004, 0.5]]))
    assert re.findall(r">([\d.]+)<", html) == ["1", "0.5", "1.0004", "0.5"]


@pytest.mark.parametrize("words", [LONG_RULE, "先頭の軸はバッチ軸です。" * 6])
def test_a_rule_keeps_to_one_line_and_keeps_its_note(on_screen, words):
    lines = on_screen(replace(TWO_FAULTS, rules=[RuleResult(words, False, "see 1, 2")]))
    (line,) = [line for line in lines if words[:10] in line]
    assert line.startswith("      ✗ ") and line.endswith("… · see 1, 2") and cell_len(line) == 80
    assert "--details" in lines[-3] and "      Got:" not in lines
    assert " ".join(lines[-2:]).startswith("Next: fix `attention`")


def test_details_shorten_nothing(on_screen):
    text = " ".join(" ".join(on_screen(TWO_FAULTS, details=True)).split())
    assert " ".join([*RULE_LINES, *TWO_FAULTS.details.split()]) in text
    assert "--details" not in text


@pytest.mark.parametrize("flags", [[], ["--details"]])
def test_the_flag_reaches_the_screen(workspace, monkeypatch, capsys, flags):
    monkeypatch.setattr(FileGrader, "grade", lambda *_: [result_of(TWO_FAULTS)])
    monkeypatch.setattr("sys.argv", ["qkv", "check", str(notebook_in(workspace)), *flags])
    monkeypatch.setenv("QKV_LANG", "en")
    with pytest.raises(SystemExit):
        main()
    printed = capsys.readouterr().out
    assert RULE_LINES[1] in printed and ("Got:" in printed) == bool(flags)
