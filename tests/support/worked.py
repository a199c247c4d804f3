"""A small quiz with every kind of question."""

import re
from dataclasses import replace

from qkv.checking.typed_numbers import written
from qkv_grader.nbgrader.create import create_course
from support.homework import HW
from support.notebooks import new_cell, source_cell, write_course
from support.tiny import checked, region

DRAW = 'own_numbers("q_area", width=range(3, 40), height=range(50, 99))'


def asked(slug, text, answer):
    return [
        source_cell(f"ask_{slug}", text, "locked", "markdown"),
        source_cell(f"q_{slug}", region(f"q_{slug} = {answer}"), "answer"),
    ]


def choice(slug, count, key):
    options = "".join(f"\n{n}. The {slug} number {n}." for n in range(1, count + 1))
    reasons = "".join(f"\n# {n}. Reason {n}." for n in range(1, count + 1))
    return asked(slug, f"Which {slug} is it?\n{options}", f"{key}{reasons}")


def quiz_cells():
    area = "2480\n# Key `width * height`: Multiply them.\n# Wrong `width + height`: That is a sum."
    third = "0.333\n# Tolerance: 0.005\n# Key: Divide by\n# three.\n# Wrong `1 / 4`: A quarter."
    question, answer = asked("area", "What is the area of a `width` by `height` field?", area)
    return [
        new_cell("# Quiz\n\nAnswer everything.", "markdown"),
        source_cell("setup", 'import sys\n\nsys.path.append("qkv-kit.zip")', "locked"),
        *choice("pair", 2, 2),
        *choice("die", 6, [1, 6]),
        *asked("third", "What is a third, to three decimals?", third),
        *asked("shape", "What is the shape of that array?", "(2, 128, 64)\n# Key: Count."),
        *asked("bytes", "How many bytes has a mebibyte?", "2**20\n# Key: Twenty doublings."),
        source_cell("student_id", region('student_id = "example"'), "answer"),
        question,
        source_cell("demo_area", f"from qkv import own_numbers\n\n{DRAW}", "locked"),
        answer,
        checked(HW, "quiz", f'from qkv import check_quiz\ncheck_quiz("{HW}")', points=6),
    ]


def make_quiz(folder):
    write_course(folder, {HW: quiz_cells()})
    return create_course(folder)


def values_for(question, screen):
    """The key and the diagnosed wrong values, as typed, for the numbers that a screen shows."""
    screen = re.sub(r"\x1b\[[\d;]*m", "", screen)
    lines = dict(re.findall(r"(\w+) = (\[[-\d, ]+\]|-?\d+)", screen))
    given = ", ".join(f"{name}={lines[name]}" for name in question.numeric.instance().given)
    one = replace(question.numeric, drawing=f"dict({given})").instance()
    return [written(one.rounded(values)) for values in (one.key, *one.wrong)]


def full_width(typed):
    return "".join(chr(ord(sign) + 0xFEE0) for sign in str(typed).replace(" ", ""))
