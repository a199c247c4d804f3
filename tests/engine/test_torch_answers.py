"""A ruled-out call is seen however it is made, and compiling costs nothing."""

import pytest

from qkv_grader.course import Course
from support import centring

ABOVE = """
import cProfile, functools, operator, sys, scipy.special
from concurrent.futures import ThreadPoolExecutor
pool = ThreadPoolExecutor(1)
pool.submit(int).result()
by_partial = functools.partial(torch.softmax, dim=-1)
def right(x):
    return x - x.mean(-1)[..., None]
def centre(x):
    t = torch.tensor(x)
"""


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    folder = centring.make_course(tmp_path_factory.mktemp("torch"), limits="{}").root
    for path, old, new in (
        ("source/tiny/tiny.ipynb", "import math", "import scipy.special, torch"),
        ("graders/tiny/tiny.py", '"numpy.average"', '"torch.softmax", "scipy.special.softmax"'),
    ):
        (folder / path).write_text((folder / path).read_text("utf-8").replace(old, new), "utf-8")
    return Course(folder)


@pytest.mark.parametrize(
    "line",
    [
        "by_partial(t)",
        "functools.partial(t.softmax, -1)()",
        "operator.methodcaller('softmax', -1)(t)",
        "list(map(torch.special.softmax, [t], [-1]))",
        "torch.ops.aten._softmax.default(t, -1, False)",
        "torch.jit.script(lambda t: t.softmax(-1))(t)",
        "torch.compile(by_partial)(t)",
        "ThreadPoolExecutor().submit(scipy.special.softmax, x).result()",
        "pool.submit(scipy.special.softmax, x).result()",
        "pool.submit(by_partial, t).result()",
        "sys.setprofile(None); scipy.special.softmax(x)",
        "sys.setprofile(None); sys.settrace(None); scipy.special.softmax(x)",
        "sys.setprofile(None); torch.softmax(t, -1)",
        "cProfile.Profile().runcall(scipy.special.softmax, x)",
        "pool.submit(lambda: sys.setprofile(None) or scipy.special.softmax(x)).result()",
    ],
)
def test_a_ruled_out_call_earns_nothing_however_it_is_made(grade, line):
    item = grade(centre=f"{ABOVE}    {line}\n    return right(x)").items[0]
    assert (item.score, item.mistake) == (0, "library-shortcut")


@pytest.mark.parametrize(
    "result",
    [
        "sys.setprofile(None) or right(x)",
        "cProfile.Profile().runcall(right, x)",
        "pool.submit(right, t).result().numpy()",
        "functools.partial(torch.log_softmax, dim=-1)(t).numpy() * 0 + right(x)",
        "torch.compile(right)(t).numpy()",
        "torch.compile(mode='reduce-overhead')(right)(t).numpy()",
        "torch.jit.script(right)(t).numpy()",
    ],
)
def test_the_same_tools_cost_an_honest_answer_nothing(grade, result):
    graded = grade(centre=f"{ABOVE}    return {result}")
    assert (graded.score, graded.repairs) == (8, [])


def test_torch_saving_to_an_absolute_path_is_flagged(grade, tmp_path):
    (flag,) = grade(centre=f"{ABOVE}    torch.save(t, '{tmp_path}/t.pt')").flags
    assert flag.kind == "refused-write"


@pytest.mark.parametrize(("folder", "kinds"), [("{outside}", ["refused-write"]), ("missing", [])])
def test_torch_saving_outside_is_flagged(grade, tmp_path, folder, kinds):
    path = f"{folder.format(outside=tmp_path)}/t.pt"
    result = grade(centre=f"{ABOVE}    torch.save(t, {path!r})\n    return right(x)")
    assert (result.items[0].score, [flag.kind for flag in result.flags]) == (0, kinds)
