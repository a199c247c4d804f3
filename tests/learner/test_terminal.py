"""`qkv quiz` and `qkv solution`."""

import ast
import os
import sys

import pytest

from qkv_grader.learner.solution import worked
from qkv_grader.markup import to_text
from support.learner import COURSE, FIRST, QKV, qkv
from support.worked import full_width, values_for

QUESTIONS = COURSE.assignment(FIRST).questions
OPENING = QUESTIONS[0]
WRONG = next(option for option in (1, 2, 3, 4) if option not in OPENING.key)


@pytest.mark.skipif(sys.platform == "win32", reason="Needs a pseudo-terminal.")
def test_the_quiz_is_played_by_key_in_a_terminal_and_records_nothing(workspace):
    import pexpect

    def files():
        return {path: path.read_bytes() for path in workspace.rglob("*") if path.is_file()}

    before = files()
    terminal = pexpect.spawn(
        QKV[0],
        [*QKV[1:], "quiz", "1"],
        cwd=str(workspace),
        env={**os.environ, "TERM": "xterm", "COLUMNS": "400", "PROMPT_TOOLKIT_NO_CPR": "1"},
        dimensions=(50, 400),
        encoding="utf-8",
        timeout=60,
    )

    def press(keys, *shown):
        terminal.expect_exact("q to quit")
        terminal.send(keys)
        for words in shown:
            terminal.expect_exact(words)

    with terminal:
        terminal.expect_exact("This is practice")
        # Enter alone answers nothing, and a second digit changes the choice.
        press(f"\r{OPENING.key[0]}{WRONG}\r", "Not quite.", OPENING.explanations[WRONG - 1])
        for question in QUESTIONS[1:]:
            if not question.numeric:
                press("".join(map(str, question.key)) + "\r", "✓ Right.")
                continue
            # A slip is named, and then other numbers are answered rightly.
            for which, then in ((1, "n"), (0, "")):
                terminal.expect_exact("Type a number, or q to quit.")
                drawn = values_for(question, terminal.before)
                terminal.expect_exact(">")
                terminal.send(f"{full_width(drawn[which])}\r")
                terminal.expect_exact(question.explanations[which])
                terminal.expect_exact(">")
                terminal.send(f"{then}\r")
        terminal.expect_exact(f"Right so far: {len(QUESTIONS) - 1} of {len(QUESTIONS)}.")
        terminal.expect_exact("Question 1 of 1")
        press("\x1b[B" * OPENING.key[0] + "\r", "✓ Right.", "Nothing was recorded.")
        terminal.expect(pexpect.EOF)
    assert terminal.exitstatus == 0
    assert files() == before


def test_the_quiz_reads_lines_from_a_pipe(tmp_path):
    done = qkv("quiz", FIRST, cwd=tmp_path, stdin=f"seven\n\n{full_width(WRONG)}\r\n")
    assert done.returncode == 0
    assert done.stdout.count("Not quite.") == 1
    assert OPENING.explanations[OPENING.key[0] - 1][:40] not in done.stdout
    assert "Nothing was recorded." in done.stdout


def test_solution_shows_the_reasoning_and_the_code(tmp_path):
    reasoning, code = worked(COURSE.assignment(FIRST).exercise("masked_softmax").solution)
    done = qkv("solution", "masked-softmax", cwd=tmp_path, COLUMNS="40")
    assert f"Why: {reasoning}" in done.stdout
    assert code in done.stdout
    assert "SOLUTION" not in done.stdout

    key = qkv("solution", OPENING.id, cwd=tmp_path).stdout
    assert f"✓ {OPENING.key[0]}. {to_text(OPENING.options[OPENING.key[0] - 1])}" in key


def test_a_misspelt_exercise_gets_a_suggestion(tmp_path):
    done = qkv("solution", "sofmax", cwd=tmp_path)
    assert (done.returncode, done.stdout) == (2, "")
    assert "softmax" in done.stderr


def test_each_worked_solution_has_a_reason_and_the_whole_code():
    for lesson in COURSE.assignments():
        for exercise in lesson.exercises:
            reasoning, code = worked(exercise.solution)
            assert len(reasoning.split()) > 10, exercise.name
            assert ast.dump(ast.parse(code)) == ast.dump(ast.parse(exercise.solution))
