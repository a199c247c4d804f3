"""A handout's check of an answer that calls an earlier one."""

import pytest

from qkv import check
from support.learner import NO_SHIFT, RIGHT_SOFTMAX

POINTER = "This calls your `softmax`, which does not pass its check."
MASKED = "def masked_softmax(scores, mask):\n    return {}(np.where(mask, scores, -np.inf))"
STUB = "def softmax(x, axis=-1):\n    raise NotImplementedError()"


@pytest.mark.parametrize(
    ("earlier", "called", "is_pointed_to"),
    [
        (NO_SHIFT, "softmax", True),
        (NO_SHIFT, "helper", True),
        (NO_SHIFT, "special.softmax", False),
        (RIGHT_SOFTMAX, "softmax", False),
        (STUB, "softmax", False),
    ],
    ids=["directly", "by a helper", "a library's namesake", "a right one", "a stub"],
)
def test_it_points_to_a_wrong_one_that_really_runs(capsys, earlier, called, is_pointed_to):
    start = "import numpy as np\nfrom scipy import special\ndef helper(x): return softmax(x)"
    code = "\n".join([start, earlier, MASKED.format(called), "left = check('masked_softmax')"])
    exec(code, namespace := {"__name__": "__main__", "check": check})
    assert namespace["left"] is not None
    assert (POINTER in capsys.readouterr().out) == is_pointed_to
