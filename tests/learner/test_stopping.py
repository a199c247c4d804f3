"""The stop button, wherever in a check it is pressed."""

import pytest

from qkv import check, ready
from qkv.checking.stopping import Stopped
from qkv_grader.cells import grade_cell
from support.learner import FIRST

ANSWER = """\
def softmax(x, axis=-1):
    return helper(x)
def helper(x):
    raise KeyboardInterrupt
"""


def run_beside_the_answer(call, folder):
    (folder / "cell.py").write_text(ANSWER + call, encoding="utf-8")
    namespace = {"__name__": "__main__", "check": check, "ready": ready, "grade_cell": grade_cell}
    exec(compile(ANSWER + call, folder / "cell.py", "exec"), namespace)


@pytest.mark.parametrize(
    "call", ["check('softmax')", "ready('softmax')", f"grade_cell('{FIRST}', 'softmax')"]
)
def test_it_names_the_students_innermost_line(tmp_path, call):
    with pytest.raises(Stopped, match="^Stopped at line 4 of the cell that defines `helper`"):
        run_beside_the_answer(call, tmp_path)


def test_while_the_graders_load_it_blames_no_line(workspace, monkeypatch):
    def interrupted(path):
        raise KeyboardInterrupt

    monkeypatch.chdir(workspace / FIRST)
    monkeypatch.setattr("qkv_grader.engine.plugin.load_module", interrupted)
    with pytest.raises(Stopped, match="^Stopped before the check had finished"):
        run_beside_the_answer("check('softmax')", workspace)
