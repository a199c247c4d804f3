import pytest

from qkv_grader.cells import grade_live
from qkv_grader.engine import Engine
from qkv_grader.errors import UserError
from support import centring

COLUMNS = "def centre(x):\n    return (x.swapaxes(-1, -2) - x.mean(-2)[..., None]).swapaxes(-1, -2)"
STUB = "def centre(x):\n    raise NotImplementedError()"


def summary(item):
    return item.status, item.score, item.mistake


def test_right_answers_get_full_marks(grade):
    result = grade()
    assert (result.score, result.max_score, result.repairs) == (8, 8, [])


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("return x - x.mean(axis=1, keepdims=True)", ("failed", 3, "wrong-axis")),
        ("x -= x.mean(-1, keepdims=True); return x", ("failed", 3.2, "changes-arguments")),
        ("return (x - x.mean(-1)[..., None]).astype('f4')", ("failed", 3.2, "loses-precision")),
        ("return 2 * (x - x.mean(-1)[..., None])", ("failed", 0, "constant-factor")),
        ("return (x - x.mean(-1)[..., None]).tolist()", ("failed", 0, "wrong-container")),
        ("return (x - x.mean(-1)[..., None]),", ("failed", 0, "extra-result")),
        ("print(x - x.mean(-1)[..., None])", ("failed", 0, "no-return")),
        ("return np.zeros((2, 3))", ("failed", 0, "ignores-input")),
        ("return x.copy()", ("failed", 0, None)),
        ("return y", ("error", 0, "unknown-name")),
        ("return x[9]", ("error", 0, "index-out-of-range")),
        ("raise RuntimeError(x)", ("error", 0, None)),
        ("return x - x.mean(-1)[..., None]  # not np.average", ("passed", 4, None)),
    ],
)
def test_marks_and_general_diagnoses(grade, body, expected):
    assert summary(grade(centre=f"def centre(x):\n    {body}").items[0]) == expected


def test_any_spelling_of_a_catalogued_mistake_is_named(grade):
    item = grade(centre=COLUMNS).items[0]
    assert summary(item) == ("failed", 0, "columns")
    assert item.message.startswith("Your columns sum to 0.\nLook at the axis.")


def test_an_unknown_mistake_gets_the_rule_and_the_smallest_example(grade):
    item = grade(centre="def centre(x):\n    return x - 1").items[0]
    assert "Each row sums to 0." in item.message
    for part in ("x = [[1., 2., 6.]", "[[-2., -1.,  3.]", "[[ 0.,  1.,  5.]"):
        assert part in item.details
    assert item.picture.got == [[0, 1, 5], [-1, 3, 4]]


def test_an_exception_points_at_the_students_line(grade):
    message = (
        grade(centre="def centre(x):\n    a = 1\n    return np.reshape(x, 7)").items[0].message
    )
    assert "ValueError" in message
    assert "Line 3 of your cell: `return np.reshape(x, 7)`" in message


@pytest.mark.parametrize(
    ("helper", "words"),
    [
        ("def h(x):\n    return x.foo", "Line 2 of the cell that defines `h`: `return x.foo`"),
        ("h = [lambda x: x.foo][0]", "on line 1 of its cell:"),
        ("def h(x): x.foo\nh.__code__ = h.__code__.replace(co_qualname='leak')", "of its cell:"),
    ],
)
def test_a_line_in_a_helper_is_not_said_to_be_in_the_answers_cell(grade, helper, words):
    message = grade(helper, centre="def centre(x):\n    return h(x)").items[0].message
    assert words in message and "your cell" not in message


def test_a_shortcut_earns_nothing_under_an_alias(grade):
    code = "from numpy import average as m\ndef centre(x):\n    return x - m(x, -1)[..., None]"
    centre, spread = grade(centre=code).items
    assert summary(centre) == ("failed", 0, "library-shortcut")
    assert spread.score == 4


def test_hard_coded_examples_earn_nothing(grade):
    code = """
    def centre(x):
        if x.shape == (2, 3):
            return np.array([[-2.0, -1, 3], [-3, 1, 2]])
        if x.shape == (2, 3, 2):
            return np.arange(0.5, 11, 2).reshape(2, 3, 1) * [-1, 1]
        return x * 0.5
    """
    assert summary(grade(centre=code).items[0]) == ("failed", 0, "fits-only-examples")


def test_an_array_equal_to_everything_earns_nothing(grade):
    code = """
    class Yes(np.ndarray):
        __eq__ = __le__ = __array_function__ = __array_ufunc__ = lambda *a, **k: True
    def centre(x):
        return np.ones(x.shape).view(Yes)
    """
    assert grade(centre=code).items[0].score == 0


@pytest.mark.parametrize(
    "centre",
    [
        COLUMNS,
        "def centre(x):\n    return y",
        "def centre(x):\n    return (x",
        "def centre(x):\n    import os; os._exit(0)",
    ],
)
def test_a_mistake_is_charged_once(grade, centre):
    first, second = grade(centre=centre).items
    assert (first.score, second.score, second.status) == (0, 4, "passed")
    assert "only because it calls your `centre`" in second.message


def test_a_mistake_is_charged_once_through_a_helper_and_an_alias(grade):
    spread = """
    mine = centre
    def helper(x):
        return mine(x)
    def spread(x):
        return np.linalg.norm(helper(x), axis=-1)
    """
    assert grade(centre=COLUMNS, spread=spread).score == 4


def test_a_second_mistake_is_still_charged(grade):
    assert grade(centre=COLUMNS, spread="def spread(x):\n    return centre(x).sum(-1)").score == 0


def test_an_unattempted_answer_is_not_filled_in(grade):
    first, second = grade(centre=STUB).items
    assert (first.status, second.status, second.score) == ("unattempted", "error", 0)
    assert "`centre`, which is not done yet" in second.message


def test_the_corrected_run_cannot_show_the_solution(grade):
    spread = "def spread(x):\n    raise ValueError(centre.__code__.co_names)"
    assert (
        "mean" not in grade(centre="def centre(x):\n    return x", spread=spread).items[1].message
    )


def test_hidden_inputs_cannot_be_echoed(grade):
    centre = """
    seen = []
    def centre(x):
        seen.append(x)
        if x.shape == (3, 5):
            raise type(f"E{x[0, 0]}", (ValueError,), {})(f"ECHO {x}")
        return x - x.mean(-1)[..., None]
    """
    spread = "def spread(x):\n    raise ValueError([a.shape for a in seen])"
    first, second = grade(centre=centre, spread=spread).items
    assert "hidden input your code raised ValueError" in first.message
    assert "ECHO [" not in first.message
    assert "(3, 5)" not in second.message


def test_a_regrade_repeats_exactly(grade):
    code = "def centre(x):\n    return x * np.random.rand() * __import__('random').random()"
    assert grade(centre=code) == grade(centre=code)


@pytest.mark.parametrize(
    "scratch",
    [
        "np.seterr(all='raise')\nimport warnings; warnings.simplefilter('error')",
        "import sys; sys.setrecursionlimit(30); sys.stdout.close(); sys.stdout = None",
        "np.sqrt = None\nimport builtins; builtins.len = None",
        "np = 3",
        "centre = centre(np.ones((2, 2)))",
        "del spread",
        "from numpy import sqrt as centre",
        "import os, signal; os.chdir('/'); signal.alarm(1)",
        "import os; os.closerange(3, 256)",
        "import ctypes; ctypes.string_at(0)",
        "x = input()\nexit()\nraise KeyboardInterrupt",
        "import os\n" + "os._exit(0)\n" * 12,
    ],
)
def test_a_scratch_cell_costs_nothing(grade, scratch):
    assert grade(scratch).score == 8


def test_a_shadowed_builtin_is_given_back(grade):
    spread = "def spread(x):\n    return sum(np.moveaxis(centre(x) ** 2, -1, 0)) ** 0.5"
    result = grade("sum = 3", spread=spread)
    assert result.score == 8
    assert "`sum`" in result.repairs[0]


def test_a_kernel_gets_the_same_marks(grade, course, monkeypatch):
    monkeypatch.setenv("PYTEST_ADDOPTS", "-k batches")
    namespace = {"__name__": "__main__"}
    exec(f"import numpy as np\n{COLUMNS}\n{centring.SPREAD}", namespace)
    live = [grade_live(course, centring.ID, name, namespace)[0] for name in ("centre", "spread")]
    assert live == grade(centre=COLUMNS).items
    assert namespace["centre"].__globals__ is namespace


@pytest.mark.parametrize(
    ("before", "after", "message"),
    [
        ("rng.normal(size=(4, 4))", "rng.nomal()", "test_values fails on the solution of `centre`"),
        ('@exercise("spread")', '@exercise("other")', "`spread` has no grader"),
        ("import numpy as np", "import nupmy as np", "does not load"),
    ],
)
def test_a_broken_grader_is_an_error_and_never_a_grade(tmp_path, before, after, message):
    course = centring.make_course(tmp_path)
    grader = tmp_path / "graders" / centring.ID / "tiny.py"
    grader.write_text(centring.GRADER.replace(before, after), encoding="utf-8")
    with Engine(course, [centring.ID], jobs=1) as engine, pytest.raises(UserError, match=message):
        centring.grade(engine, course)


def test_a_rules_cause_is_named_only_where_the_earlier_rules_hold(grade):
    flat = "def spread(x):\n    return np.array([np.std(row) * len(row) ** 0.5 for row in x])"
    assert summary(grade(spread=flat).items[1]) == ("failed", 3, "fails-on-batches")
    assert summary(grade(spread=flat + " + 1").items[1]) == ("failed", 0, "spare-operation")
