"""What a scratch cell does to names and to the interpreter decides no grade."""

import pytest

from qkv_grader.course import stock_course
from qkv_grader.engine import Engine, Job
from qkv_grader.submission import needs_instructor
from support.centring import SPREAD
from support.notebooks import solved, to_bytes, with_cell

TORCH_LESSON = "05-multi-head"
LENGTH = "def length(x):\n    return np.sqrt((x**2).sum(axis=-1))"
WRONG_LENGTH = "def length(x):\n    return x.sum(axis=-1)"
BY_HELPER = "def spread(x):\n    return length(centre(x))"

# What stands above the answer, the answer's body, and what a later cell does.
REUSED = {
    "power": ("power = 2", "(centre(x) ** power).sum(axis=-1) ** 0.5", "power = 3"),
    "length": (LENGTH, "length(centre(x))", WRONG_LENGTH),
    "sqrt": ("from numpy import sqrt", "sqrt((centre(x) ** 2).sum(-1))", "from math import sqrt"),
    "max": ("", "(centre(x) ** max(2, 1)).sum(axis=-1) ** 0.5", "from numpy import *"),
}


@pytest.mark.parametrize("name", REUSED)
def test_a_name_that_a_later_cell_reuses_costs_nothing(grade, name):
    above, body, later = REUSED[name]
    result = grade(later, spread=f"{above}\ndef spread(x):\n    return {body}")
    assert result.score == 8
    assert result.repairs == [
        f"A later cell changed `{name}`. `spread` was marked as it stood before that."
    ]


def test_a_helper_that_a_later_cell_mends_counts(grade):
    result = grade(LENGTH, spread=f"{WRONG_LENGTH}\n{BY_HELPER}")
    assert (result.score, result.repairs) == (8, [])


def test_an_answer_that_is_wrong_either_way_keeps_its_marks_and_its_example(grade):
    result = grade(WRONG_LENGTH, spread=f"{WRONG_LENGTH}\n{BY_HELPER}")
    assert (result.score, result.repairs) == (4, [])
    assert "For example" in result.items[1].details


def test_a_crash_from_a_reused_name_does_not_hide_the_answers_own_mistake(grade):
    answer = "def middle(x):\n    return x.mean(-2, keepdims=True)\n"
    answer += "def centre(x):\n    return x - middle(x)"
    result = grade("def middle(low, high):\n    return (low + high) / 2", centre=answer)
    assert (result.items[0].score, result.items[0].mistake) == (0, "columns")
    assert result.repairs[0].startswith("A later cell changed `middle`. `centre` was marked")


def test_an_answer_bound_after_an_import_of_its_name_counts(grade):
    later = f"from numpy import ptp as spread\n{LENGTH}\nspread = lambda x: length(centre(x))"
    assert grade(later, spread="def spread(x):\n    return x").score == 8


@pytest.mark.parametrize("scratch", ["spread = np.std", "spread = np.sqrt", "spread = math"])
def test_a_librarys_own_object_never_replaces_an_answer(grade, scratch):
    result = grade(scratch)
    assert result.score == 8
    assert "`spread`" in result.repairs[0]


@pytest.mark.parametrize(
    "spread",
    [
        SPREAD.replace("(x):", "(x: NeverImported) -> NeverImported:"),
        "import not_installed, numpy\n" + SPREAD.replace("np.", "numpy."),
        "from numpy import not_there, sqrt\n" + SPREAD.replace("np.", ""),
        "import sys; sys.path = []\nimport fractions\n" + SPREAD + " + int(fractions.Fraction(0))",
        "np.random.seed = 0\n" + SPREAD,
    ],
)
def test_a_slip_beside_an_answer_costs_nothing(grade, spread):
    result = grade(spread=spread)
    assert (result.score, result.repairs) == (8, [])


@pytest.mark.parametrize(
    ("spread", "line"),
    [
        ("import not_installed as n\ndef spread(x):\n    return n.f(x)", "import not_installed"),
        ("def spread(x):\n    import not_installed", "import not_installed"),
        ("from not_installed import jit\n@jit\n" + SPREAD, "from not_installed"),
        ("TWO = np.load('two.npy')\n" + SPREAD.replace("2", "TWO"), "TWO = np.load"),
    ],
)
def test_an_answer_that_needs_the_students_machine_is_flagged(grade, spread, line):
    result = grade(spread=spread)
    (repair,) = result.repairs
    assert result.score == 4
    assert needs_instructor(repair)
    assert line in repair


def test_a_missing_library_that_no_answer_needs_is_not_flagged(grade):
    result = grade("import not_installed\nx = np.load('data.npy')")
    assert (result.score, result.repairs) == (8, [])


def test_an_import_inside_an_answer_is_done_before_its_time_starts(grade):
    body = "    assert 'colorsys' in sys.modules\n    import colorsys\n    return"
    assert grade(spread="import sys\n" + SPREAD.replace("    return", body)).score == 8


def test_a_thread_left_running_is_ended(grade):
    start = (
        "import threading\n"
        "def spin():\n    while True: pass\n"
        "spinner = threading.Thread(target=spin)\nspinner.start()"
    )
    waits = SPREAD.replace("    return", "    spinner.join()\n    return")
    assert grade(spread=f"{start}\n{waits}").score == 8


@pytest.fixture(scope="module")
def grade_with_torch():
    course = stock_course()
    work = solved(course.assignment(TORCH_LESSON))
    with Engine(course, [TORCH_LESSON], jobs=1) as engine:
        yield (
            lambda scratch: (
                engine.grade(
                    Job(TORCH_LESSON, "work.ipynb", to_bytes(with_cell(work, scratch)))
                ).result
            )
        )


@pytest.mark.parametrize(
    "scratch",
    [
        "mode = torch.inference_mode(); mode.__enter__()",
        "torch.autocast('cpu', dtype=torch.bfloat16).__enter__()",
        "torch.device('meta').__enter__()",
        "torch.set_default_device('meta'); torch.set_default_dtype(torch.bfloat16)",
        "torch.set_grad_enabled(False); torch.autograd.set_detect_anomaly(True)",
        "torch.set_num_threads(8); torch.set_float32_matmul_precision('medium')",
        "torch.manual_seed = 0; torch.softmax = None",
        "multi_head_attention = torch.nn.MultiheadAttention(8, 2)",
    ],
)
def test_what_a_scratch_cell_does_to_torch_costs_nothing(grade_with_torch, scratch):
    result = grade_with_torch(scratch)
    assert result.score == result.max_score
    assert not any("only definitions" in repair for repair in result.repairs)
