"""Rules that never read a question gain little on the stock quizzes, and are named if they do."""

import random
from dataclasses import replace

import pytest

from qkv.language import LANGUAGES
from qkv_grader import verify
from qkv_grader.course import Course, Question, folder, stock_course
from qkv_grader.course.editions import notebook_of_version_0_1, option_places
from qkv_grader.course.source import with_notebook
from qkv_grader.course.translation import translate_assignment
from qkv_grader.publish.build import build_course
from qkv_grader.verify import tells
from qkv_grader.verify.blind_rules import habits
from qkv_grader.verify.proof import Proof
from qkv_grader.verify.tells import best_blind
from support.courses import run
from support.homework import HW, add_cells, change_cell, make_homework, question

STOCK = stock_course()
RELEASED = STOCK.assignment_ids[:8]


def asked(options, *key, text="Which?"):
    return Question("q_one", 1, text, list(options), list(key), [])


def choices(lessons):
    return [one for lesson in lessons for one in lesson.questions if one.options]


def today(ids, language):
    return choices(translate_assignment(STOCK.assignment(name), language) for name in ids)


def in_0_1_0(language):
    notebooks = {name: notebook_of_version_0_1(name, language) for name in RELEASED}
    return choices(with_notebook(STOCK.assignment(name), one) for name, one in notebooks.items())


@pytest.mark.parametrize("language", LANGUAGES)
@pytest.mark.parametrize("ids", [STOCK.assignment_ids, RELEASED], ids=["all", "01-08"])
def test_no_blind_rule_gets_above_35_percent_of_the_stock_questions(ids, language):
    best = best_blind(today(ids, language))
    assert best.score <= 0.35, best.tell


@pytest.mark.parametrize("language", LANGUAGES)
def test_the_wording_of_0_1_0_is_a_tell(language):
    best = best_blind(in_0_1_0(language))
    assert best.score > 0.44 and best.luck < tells.SELDOM


@pytest.mark.parametrize("language", LANGUAGES)
def test_each_option_of_0_1_0_is_still_recognised_under_its_number(language):
    now = {one.id: one for one in today(RELEASED, language)}
    for had in in_0_1_0(language):
        assert now[had.id].key == had.key
        assert option_places(had.options, now[had.id].options) == [1, 2, 3, 4], had.id


def test_a_stock_question_says_select_all_just_if_it_is_shown_so():
    for one in today(STOCK.assignment_ids, "en"):
        assert ("Select all" in one.text) == one.several, one.id


@pytest.mark.parametrize(
    ("habit", "liked", "other"),
    [
        ("avoid a reason", "It grows.", "It shrinks, Because it must."),
        ("avoid a reason", "左から右へ増えます。", "割るからです。"),
        ("avoid an absolute", "It is small.", "It is always 1."),
        ("avoid an absolute", "絶対値が増えます。", "必ず増えます。"),
        ("prefer a hedge", "It may grow.", "It is in the scan."),
        ("prefer a hedge", "増えることがあります。", "規約で決まります。"),
        ("prefer the longest", "Eight", r"$\sqrt{d_k}$"),
        ("prefer the largest number", "１,０２４", "−2,000"),
        ("prefer the most words of the question", "The keys", "Which is the one"),
        ("prefer the most words of the question", "キーの数", "それは値です"),
    ],
)
def test_a_habit_reads_both_languages(habit, liked, other):
    first, second = habits(asked([liked, other], 1, text="How many keys? キーの数は?"))[habit]
    assert first > second


@pytest.mark.parametrize("size", range(2, 7))
def test_options_that_look_alike_give_chance_and_no_more(size):
    best = best_blind([asked("bcdefg"[:size], key) for key in range(1, size + 1)])
    assert best.score == pytest.approx(1 / size) == best.chance


def test_tied_options_share_the_mark():
    def with_key(key):
        options = ["b since"] * 4
        options[key - 1] = options[key % 4] = "b which"
        return asked(options, key)

    best = best_blind([with_key(key) for key in (1, 2, 3, 4)], combined=False)
    assert (best.rule, best.score) == ("avoid a reason", 0.5)


def test_an_elimination_and_a_pick_find_what_neither_does_alone():
    options = ["bbbb ccccc", "b c", "bbbb since", "b since"]
    questions = [asked(options[-turn:] + options[:-turn], turn + 1) for turn in range(4)]
    assert best_blind(questions, combined=False).score == 0.5
    assert best_blind(questions).score == 1


def test_a_select_all_is_open_to_a_fixed_count_and_a_fixed_set():
    pairs = [(1, 2), (1, 3), (1, 4), (2, 3), (2, 4), (3, 4)]
    best = best_blind([asked("bcde", *pair) for pair in pairs])
    assert (best.score, best.chance) == pytest.approx((1 / 6, 1 / 11))
    best = best_blind([asked("bcdef", 2, 4, 5)] * 3)
    assert best.score == 1 and best.rule.endswith("tick options 2, 4, 5")


def test_typed_numbers_are_passed_over():
    typed = [one for one in STOCK.assignment("01").questions if one.numeric]
    assert typed and best_blind(typed) is None
    assert best_blind([*typed, asked("bc", 1)]).score == 1


def test_keys_that_are_drawn_at_random_are_seldom_a_tell():
    rng, lesson = random.Random(0), today(["02-symmetry"], "en")
    quizzes = [[replace(one, key=[rng.randint(1, 4)]) for one in lesson] for _ in range(40)]
    assert sum(best_blind(one, combined=False).luck < tells.SELDOM for one in quizzes) <= 5


@pytest.mark.parametrize("language", LANGUAGES)
@pytest.mark.parametrize("name", STOCK.assignment_ids)
def test_a_course_of_any_one_stock_lesson_gets_no_warning(name, language):
    for combined in (False, True):
        assert best_blind(today([name], language), combined=combined).luck >= tells.SELDOM


@pytest.fixture(scope="module")
def rigged(tmp_path_factory):
    course = make_homework(tmp_path_factory.mktemp("rigged"))
    course = add_cells(course, [cell for n in range(10) for cell in question(f"leaves{n}", 2)])
    build_course(course)
    return Course(course.root)


def test_an_instructors_course_is_warned_and_passes(rigged):
    said = run(rigged.root, "qkv", "verify", "--jobs", "1").stdout
    assert said.count("  - Warning: A rule that never reads the question scores 92%") == 2
    assert "prefer option 2" in said and "q_lawns, q_leaves0" in said and "q_seas" not in said
    assert "ok     all quizzes: the best blind rule scores 92% (chance 25%)" in said


def test_the_stock_course_would_fail(rigged, monkeypatch, capsys):
    monkeypatch.setattr(folder, "stock_root", lambda: rigged.root)
    monkeypatch.setattr(verify, "_prove", lambda *_: Proof("sound", []))
    assert not verify.verify_course(Course(rigged.root))
    said = capsys.readouterr().out
    assert f"FAILED {HW}" in said and "FAILED all quizzes" in said and "92% in ja.po" in said


def test_the_stock_course_has_a_ceiling_even_where_luck_could_be_the_cause():
    lucky = [tells.BlindScore("guess", score=0.36, chance=0.25, luck=0.5, helped=[])]
    assert list(tells.course_tells(lucky, is_stock=True))
    assert not list(tells.course_tells(lucky, is_stock=False))


def test_a_further_option_reaches_the_visible_check(tmp_path):
    course = make_homework(tmp_path)
    examples = course.lesson(HW).folder
    examples.mkdir(parents=True, exist_ok=True)
    build_course(course)

    def add(line):
        return lambda cell: cell.update(
            source="".join(cell["source"]).replace("like ash.", f"like ash.\n{line}")
        )

    course = change_cell(course, "ask_seas", add("5. Black, like coal."))
    course = change_cell(course, "q_seas", add("# 5. About coal."))
    build_course(course)
    assert course.lesson(HW).examples()["forms"]["q_seas"]["options"] == 5
