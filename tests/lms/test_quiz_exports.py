"""Quizzes as Moodle XML and as QTI for Canvas, answered by their own conditions."""

import ast
import math
import re
from itertools import combinations
from xml.etree import ElementTree

import pytest

from qkv_grader.course import stock_course
from qkv_grader.engine.quiz import mark_quiz
from qkv_grader.lms import commands
from support.courses import copy_course, edit_config
from support.homework import HW, add_cells, reword, set_points, set_policy
from support.lms import ID, qkv, small_course
from support.notebooks import source_cell, write_course
from support.quiz_readers import (
    BOX,
    mark_moodle,
    mark_qti,
    qti_field,
    qti_text,
    read_moodle,
    read_qti,
    shown,
)
from support.worked import asked, choice, quiz_cells

HOSTILE = "Is <script>x</script> & {1:SA:=a} or {#1} ]]> $$\\frac{a}{b}<c$$ 形状?"


class Exports:
    def __init__(self, course):
        self.course = course
        self.said = {flag: qkv(course, "export", HW, f"--{flag}") for flag in ("quiz", "qti")}
        self.categories = read_moodle(course.root / "exports" / f"{HW}-quiz.xml")
        ((self.qti, self.settings),) = read_qti(course.root / "exports" / f"{HW}-qti.zip")

    def moodle(self, name):
        questions = (one for listed in self.categories.values() for one in listed)
        return [one for one in questions if one.findtext("name/text").startswith(name)]

    def canvas(self, name):
        return [one for one in self.qti.iter("item") if one.get("title").startswith(name)]

    def marks(self, name, answer):
        """In Moodle, and in Canvas."""
        (question,), (item,) = self.moodle(name), self.canvas(name)
        return mark_moodle(question, answer), mark_qti(item, answer)

    def said_of(self, flag, name):
        lines = self.said[flag].splitlines()
        return " ".join(lines[at - 1] for at, line in enumerate(lines) if f"/{name}" in line)


@pytest.fixture(scope="module")
def exports(tmp_path_factory):
    """Each question is worth 2."""
    row = (
        "(0.7, 0.3)\n# Tolerance: 0.002\n# Key `softmax(scores)`: Exponentials.\n"
        "# Wrong `scores / scores.sum()`: No exponentials."
    )
    cells = [
        *choice("five", 6, [1, 2, 3, 4, 6]),
        *asked("axes", HOSTILE, "(4096, 3)\n# Key: Count.\n# Wrong `(3, 4096)`: Transposed."),
        *asked("tiny", "How small? ![A plot](plot.png)", "-0.00001\n# Key: Very."),
        *asked("row", "What is the softmax of `scores`?", row),
        source_cell("demo_row", 'own_numbers("q_row", scores=[(1, 2, 3), (4, 6)])', "locked"),
    ]
    course = add_cells(write_course(tmp_path_factory.mktemp("quiz"), {HW: quiz_cells()}), cells)
    return Exports(set_points(course, "test_quiz", 20))


@pytest.fixture
def course(exports, tmp_path):
    return copy_course(exports.course, tmp_path / "course")


def given_in(text):
    return {name: ast.literal_eval(value) for name, value in re.findall(r"(\w+) = (.*)", text)}


def test_questions_keys_and_mathematics(tmp_path):
    course = small_course(tmp_path)
    qkv(course, "export", "01", "--quiz")
    category, one, several = ElementTree.parse(tmp_path / "exports" / f"{ID}-quiz.xml").getroot()
    assert category.findtext("category/text").endswith(f"/{ID}")
    text = one.findtext("questiontext/text")
    assert r"\(\frac{1}{\sqrt{d_k}}\)" in text and "&amp; not &lt;b&gt;?" in text
    assert r"\(a&lt;b\)" in one.findtext("answer/text")
    assert r"Reason scale 1" in one.findtext("answer/feedback/text")
    assert r"\[\|x\|_2 \ge 0\]" in several.findtext("questiontext/text")
    fractions = [[answer.get("fraction") for answer in q.iter("answer")] for q in (one, several)]
    assert fractions == [["0", "100", "0", "0"], ["33.33333", "-100", "33.33333", "33.33333"]]
    assert [q.findtext("single") for q in (one, several)] == ["true", "false"]


@pytest.mark.parametrize("name", ["q_pair", "q_die", "q_five"])
def test_full_marks_go_to_the_same_choices_as_in_qkv(exports, name):
    lesson = exports.course.assignment(HW)
    (question,) = [one for one in lesson.questions if one.id == name]
    options = range(1, len(question.options) + 1)
    for count in options if question.several else [1]:
        for chosen in map(list, combinations(options, count)):
            (item,) = [one for one in mark_quiz(lesson, {name: chosen}, False) if one.id == name]
            for marked in exports.marks(name, chosen):
                assert (marked.points == 2) == (item.score == 2) == (chosen == question.key)
                assert re.findall(r"Reason (\d)", marked.feedback) == list(map(str, chosen))


@pytest.mark.parametrize(
    ("name", "typed", "points", "feedback"),
    [
        ("q_third", [0.333], 2, "Divide by three."),
        ("q_third", [0.328], 2, ""),
        ("q_third", [0.338], 2, ""),
        ("q_third", [0.3279], 0, ""),
        ("q_third", [0.3381], 0, ""),
        ("q_third", [0.25], 0, "A quarter."),
        ("q_bytes", [1048576], 2, "Twenty doublings."),
        ("q_bytes", [1048577], 0, ""),
        ("q_tiny", [-0.00001], 2, ""),
        ("q_tiny", [0], 0, ""),
        ("q_shape", [2, 128, 64], 2, "Count."),
        ("q_shape", [2, 64, 128], 0.6667, ""),
        ("q_axes", ["4096.0", 3], 2, ""),
        ("q_axes", [3, 4096], 0, ""),
    ],
)
def test_typed_numbers(exports, name, typed, points, feedback):
    for marked in exports.marks(name, typed):
        assert marked.points == points and feedback in marked.feedback


def test_canvas_scores_no_condition_but_the_keys(exports):
    """It would import a diagnosed wrong value as a right one."""
    (item,) = exports.canvas("q_third")
    assert [test.text for test in item.iter() if test.get("respident")] == [
        "0.333",
        "0.328",
        "0.338",
    ]
    assert "If you got 0.25: A quarter." in mark_qti(item, [7]).feedback
    assert "quarter" not in mark_qti(item, [0.333]).feedback
    assert "If you got (3, 4096): Transposed." in exports.marks("q_axes", [3, 4096])[0].feedback
    assert mark_qti(*exports.canvas("q_axes"), ["4,096", "３"]).points == 2


def test_a_drawn_question_is_a_pool_whose_keys_follow_from_the_numbers_shown(exports):
    pool = exports.categories[f"$course$/top/qkv/{HW}/q_area"]
    (group,) = exports.qti.iterfind(".//section[@title='q_area']")
    assert (group.findtext(".//selection_number"), group.findtext(".//points_per_item")) == (
        "1",
        "2",
    )
    seen = set()
    for question, item in zip(pool, group.findall("item"), strict=True):
        given = given_in(qti_text(item))
        assert given == given_in(shown(question.findtext("questiontext/text")))
        width, height = given["width"], given["height"]
        seen.add((width, height))
        for mark, one in ((mark_moodle, question), (mark_qti, item)):
            assert mark(one, [width * height]).points == 2
            wrong = mark(one, [width + height])
            assert wrong.points == 0 and "That is a sum." in wrong.feedback
    assert len(seen) == 20


def test_a_row_with_a_tolerance(exports):
    def weights(text):
        powers = list(map(math.exp, given_in(text)["scores"]))
        return [round(power / sum(powers), 3) for power in powers]

    pool = exports.categories[f"$course$/top/qkv/{HW}/q_row"]
    assert len(pool) == 6
    for question in pool:
        right = weights(shown(question.findtext("questiontext/text")))
        assert [mark_moodle(question, one).points for one in (right, right[::-1])] == [2, 0]
    for place in (1, 2):
        (group,) = exports.qti.iterfind(f".//section[@title='q_row ({place}/2)']")
        assert len(group.findall("item")) == 6 and group.findtext(".//points_per_item") == "1"
        for item in group.findall("item"):
            assert f"only number {place} of the 2" in qti_text(item)
            right = weights(qti_text(item))[place - 1]
            assert [mark_qti(item, [one]).points for one in (right, right + 0.003)] == [1, 0]


def test_the_points_add_up_and_each_id_is_its_own(exports):
    entries = exports.qti.find("assessment/section")
    points = [
        one.findtext(".//points_per_item") or qti_field(one, "points_possible") for one in entries
    ]
    assert sum(map(float, points)) == float(exports.settings.findtext("points_possible")) == 20
    idents = [one.get("ident") for one in entries.iter() if one.tag in ("item", "section")]
    names = [one.findtext("idnumber") for one in exports.moodle("q_")]
    assert len(set(idents)) == len(idents) and len(set(names)) == len(names)


def test_an_authors_text_stays_text(exports):
    (question,), (item,) = exports.moodle("q_axes"), exports.canvas("q_axes")
    text = question.findtext("questiontext/text")
    assert len(BOX.findall(text)) == 2 and "{#1}" not in text
    assert "Is <script>x</script> & {1:SA:=a} or {#1} ]]> \\[\\frac{a}{b}<c\\] 形状?" in shown(text)
    assert HOSTILE in qti_text(item)


@pytest.mark.parametrize(
    ("flag", "name", "words"),
    [
        ("quiz", "q_die", "part of the marks"),
        ("quiz", "q_area", "Add one random question"),
        ("quiz", "q_shape", "set its maximum mark to 2"),
        ("quiz", "q_tiny", "picture is not exported"),
        ("qti", "q_die", "part of the marks"),
        ("qti", "q_third", "cannot diagnose"),
        ("qti", "q_shape", "earns its own share"),
        ("qti", "q_row", "each number is a question"),
        ("qti", "q_tiny", "rounds what is typed to 4 decimals"),
    ],
)
def test_what_a_format_cannot_hold_is_said(exports, flag, name, words):
    assert words in exports.said_of(flag, name)
    assert not exports.said_of(flag, "q_pair") + exports.said_of(flag, "q_bytes")


def test_the_courses_language_and_policy_carry_over(exports, course):
    assert exports.settings.findtext("hide_results") == "always"
    set_policy(course, drop=["q_pair", "q_area"], release_explanations=True)
    set_policy(course, accept={"q_bytes": "1000000"}, full_marks=["q_die"])
    changed = Exports(edit_config(course, lambda config: config.update(language="ja")))
    for name in ("q_pair", "q_area"):
        assert not changed.moodle(name) and not changed.canvas(name)
        assert all("drops it" in changed.said_of(flag, name) for flag in ("quiz", "qti"))
    for flag, name in (("quiz", "q_bytes"), ("qti", "q_die")):
        assert "Only the source's key" in changed.said_of(flag, name)
    settings = ("points_possible", "hide_results", "show_correct_answers")
    assert list(map(changed.settings.findtext, settings)) == ["16", "", "true"]
    assert "数値だけ" in qti_text(*changed.canvas("q_third"))
    assert "数値だけ" in changed.moodle("q_shape")[0].findtext("questiontext/text")


def test_the_variants_follow_the_courses_seed(exports, course):
    def pool(one):
        return list(map(qti_text, one.canvas("q_area")))

    assert pool(Exports(course)) == pool(exports)
    reseeded = edit_config(course, lambda config: config.update(seed="another"))
    assert pool(Exports(reseeded)) != pool(exports)


@pytest.mark.parametrize("flag", ["--quiz", "--qti"])
def test_refusals(course, flag):
    assert "Choose one of" in qkv(course, "export", flag, "--gradescope", code=2)
    everything = [question.id for question in course.assignment(HW).questions]
    assert "drops every question" in qkv(
        set_policy(course, drop=everything), "export", flag, code=2
    )
    assert "Did you mean `q_pair`?" in qkv(
        set_policy(course, drop="q_piar"), "export", flag, code=2
    )
    course = reword(set_policy(course, drop=[]), "ask_third", "a third", "$\frac13$")
    assert "q_third holds the control character U+000C" in qkv(course, "export", flag, code=2)


def test_every_formula_of_the_stock_quizzes_arrives_intact(tmp_path):
    course, formulas = stock_course(), 0
    commands.export_quiz(course, None, tmp_path / "quiz.xml")
    commands.export_qti(course, None, tmp_path / "qti.zip")
    categories = read_moodle(tmp_path / "quiz.xml")
    for lesson, (qti, _) in zip(course.assignments(), read_qti(tmp_path / "qti.zip"), strict=True):
        moodle = [one for name in categories if lesson.id in name for one in categories[name]]
        named = (
            {one.findtext("name/text"): one for one in moodle},
            {one.get("title").partition(" ")[0]: one for one in qti.iter("item")},
        )
        for question in lesson.questions:
            source = "\n".join([question.text, *question.options, *question.explanations])
            for elements in named:
                element = elements.get(question.id, elements.get(f"{question.id}-01"))
                text = shown("".join(element.itertext()))
                for _, tex in re.findall(r"(\$\$?)([^$]+)\1", source):
                    pattern = rf"(\\[(\[]|\$\$){re.escape(tex.strip())}(\\[)\]]|\$\$)"
                    assert re.search(pattern, text), question.id
                    formulas += 1
    assert formulas > 100
