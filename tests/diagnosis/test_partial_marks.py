"""`marking: partial` beside `strict`."""

import itertools

import pytest

from qkv_grader.engine import Engine, Job
from qkv_grader.flags import Flag
from support.courses import edit_config, make_course
from support.wrong_answers import (
    BARE_RESHAPE,
    BY_D_MODEL,
    DOT_T,
    NAN_ROW,
    NO_MASK,
    NO_SCALE,
    SWAPPED,
    graded,
    spoilt,
)

LAYER = "multi_head_attention"
LOOPS = """import numpy as np
def attention(Q, K, V, mask=None):
    W = np.zeros((*Q.shape[:-1], K.shape[-2]))
    keep = np.broadcast_to(True if mask is None else mask, W.shape)
    for at in np.ndindex(W.shape[:-1]):
        s = np.array([sum(Q[at] * k) for k in K[at[:-1]]])[keep[at]]
        if len(s):
            W[at][keep[at]] = np.exp(s - s.max()) / np.exp(s - s.max()).sum()
    return W @ V, W
"""
# Right on the public examples but for a scale that a mend would put right.
LEARNT = {"return w @ V, w": "return (w @ V, w) if Q.size <= 12 and K.size <= 12 else (Q, K)"}
ATTENTION = [
    ([SWAPPED], 4, 0),
    ([{"w @ V, w": "[(w @ V, w)]"}], 4, 0),
    ([{"w @ V, w": "(w @ V).tolist(), w.tolist()"}], 4, 0),
    ([{"w @ V, w": "(w @ V)[None], w"}], 4, 0),
    ([{"mask=None": "allowed=None", "if mask": "if allowed", "(mask,": "(allowed,"}], 4, 0),
    ([{"K.swapaxes(-1, -2)": "K.transpose(0, 2, 1)"}], 4, 0),
    ([SWAPPED, NAN_ROW], 3.6, 0),
    ([NO_SCALE], 1.75, 0),
    ([{"np.sqrt(d_k)": "7"}], 1.75, 0),
    ([{"softmax(scaled, axis=-1)": "softmax(scaled, dim=-1)"}], 1.75, 0),
    ([{"Q.shape[-1]": "Q.size(-1)"}], 1.75, 0),
    ([{"Q.shape[-1]": "Q.size(-1)"}, NO_SCALE], 0, 0),
    ([NO_SCALE, SWAPPED], 1.4, 0),
    ([NO_SCALE, {"axis=-1": "axis=-2"}], 0, 0),
    ([{"np.sqrt(d_k)": "7"}, LEARNT], 0, 0),
    ([NO_MASK], 2.5, 2.5),
    ([{"return w @ V, w": "return V, Q"}, {"Q @ K.swapaxes(-1, -2)": "np.ones((1, 1))"}], 0, 0),
]


@pytest.fixture(scope="module")
def strict(tmp_path_factory):
    course = make_course(tmp_path_factory.mktemp("strict") / "course", ["03-attention"])
    course = edit_config(course, lambda config: config.pop("marking"))
    with Engine(course, ["03-attention"], jobs=1) as running:
        yield running


@pytest.mark.parametrize(("edits", "partly", "strictly"), ATTENTION)
def test_marks_out_of_five(engine, strict, edits, partly, strictly):
    one, other = (graded(e, "attention", spoilt("attention", *edits)) for e in (engine, strict))
    assert (one.score, other.score) == (partly, strictly)
    assert one.mistakes == other.mistakes
    assert ("Marks:" in one.message) == (partly > strictly or not partly)
    assert "Marks:" not in other.message


def test_an_answer_that_stops_while_it_is_marked_in_part_is_flagged(engine, strict):
    # Its code is compiled anew to see its steps.
    leaves = "if sys._getframe().f_code is not FIRST: os._exit(0)"
    code = spoilt("attention", {"np.sqrt(d_k)": "7", "d_k = Q": f"{leaves}\n    d_k = Q"})
    code += "import os, sys\nFIRST = attention.__code__"
    job = Job("03-attention", "answer.py", code.encode(), only=["attention"])
    result = engine.grade(job).result
    assert result.score == 0 and "no partial marks" in result.items[0].message
    assert [flag.kind for flag in result.repairs if isinstance(flag, Flag)] == ["unsettled"]
    assert not [flag for flag in strict.grade(job).result.repairs if isinstance(flag, Flag)]


def test_after_a_slip_the_rules_are_those_of_the_adapted_answer(engine, strict):
    code = spoilt("attention", SWAPPED, NAN_ROW)
    assert [r.held for r in graded(engine, "attention", code).rules] == [True] * 4 + [False, True]
    assert not any(rule.held for rule in graded(strict, "attention", code).rules)


def test_loops_earn_what_the_same_mistake_earns_in_one_line(engine):
    assert graded(engine, "attention", LOOPS).score == 1.75


@pytest.mark.parametrize(
    ("edits", "score"),
    [
        ([BY_D_MODEL], 1.75),
        ([BARE_RESHAPE], 1.75),
        ([BY_D_MODEL, BARE_RESHAPE], 0),
        ([{"return y @ W_o": "return y @ W_o, att"}], 4),
    ],
)
def test_the_layer_with_its_gradients(engine, edits, score):
    assert graded(engine, LAYER, spoilt(LAYER, *edits)).score == score


def test_a_ruled_out_call_behind_the_wrong_step_earns_nothing(engine):
    fused = "torch.nn.functional.scaled_dot_product_attention(*map(torch.tensor, (Q, K, V)))"
    edit = {"    return": f"    import torch; {fused}\n    return", "np.sqrt(d_k)": "np.root(d_k)"}
    assert graded(engine, "attention", spoilt("attention", edit)).score == 0


def test_a_further_fault_never_raises_the_mark(engine):
    in_place = {"    d_k =": "    V += 0; V[..., 0, 0] += 1e-13\n    d_k ="}
    faults = [NO_SCALE, SWAPPED, DOT_T, NO_MASK, in_place]
    sets = [c for n in range(4) for c in itertools.combinations(range(len(faults)), n)]
    scores = {
        chosen: graded(
            engine, "attention", spoilt("attention", *(faults[at] for at in chosen))
        ).score
        for chosen in sets
    }
    assert len(set(scores.values())) > 8
    assert [(a, b) for a in sets for b in sets if {*a} < {*b} and scores[b] > scores[a]] == []
