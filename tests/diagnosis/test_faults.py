"""What a wrong answer is told, by the sandboxed grader and by the handout alike."""

import numpy as np
import pytest

from qkv.diagnosis.compare import difference
from qkv.diagnosis.trials import Trial
from qkv.diagnosis.walkthrough import in_full
from qkv.display.report import Report
from qkv.running.calls import Call, Outcome
from qkv_grader.engine import Job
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
SPLIT_POURED = {".view(B, T, n_heads, -1).transpose(1, 2)": ".view(B, n_heads, T, -1)"}
MASK_DROPPED = {"att = att.masked_fill": "att.masked_fill"}
RESHAPED = "heads-reshaped-without-transpose"


@pytest.mark.parametrize(
    ("name", "edits", "mistakes"),
    [
        (LAYER, [BY_D_MODEL, BARE_RESHAPE], ["heads-scaled-by-wrong-size", RESHAPED]),
        (LAYER, [BY_D_MODEL, SPLIT_POURED], [RESHAPED, "heads-scaled-by-wrong-size"]),
        (LAYER, [BARE_RESHAPE, MASK_DROPPED], [RESHAPED, "result-discarded"]),
        ("attention", [NO_MASK, DOT_T], ["transpose-breaks-batches", "mask-ignored"]),
        ("attention", [NAN_ROW, NO_SCALE], ["no-scaling", "blocked-row-nan"]),
        (
            "attention",
            [NO_SCALE, SWAPPED, DOT_T],
            ["swapped-results", "no-scaling", "transpose-breaks-batches"],
        ),
        ("attention", [{"axis=-1": "dim=-1"}, NO_SCALE], ["torch-spelling", "no-scaling"]),
    ],
)
def test_every_fault_is_named_with_ideas_first(tell, name, edits, mistakes):
    item = tell(name, spoilt(name, *edits))
    assert (item.mistakes, item.mistake) == (mistakes, mistakes[0])


def test_each_rule_has_a_line_and_each_broken_one_its_fault(tell):
    item = tell("attention", spoilt("attention", NAN_ROW, DOT_T))
    assert [(rule.held, rule.note) for rule in item.rules] == [
        *[(True, ""), (False, "see 1"), (True, ""), (False, "mend 1 first")],
        *[(False, item.rules[4].note), (True, "")],
    ]
    assert "2" in item.rules[4].note and "nothing allowed" in item.rules[4].text
    assert item.to_json()["rules"][0].keys() >= {"text", "held"}


def test_a_fault_that_nobody_catalogued_gets_its_step_and_line(tell):
    item = tell(
        "attention", spoilt("attention", {"softmax(scaled, axis=-1)": "1 / (1 + scaled**2)"})
    )
    assert item.to_json()["steps"] == [
        {"name": "products", "line": 4},
        {"name": "scores", "line": 5},
    ]
    assert "Right so far: the dot products, the scaled scores (line 5)." in item.message
    assert "The first step that differs: the weights." in item.message
    assert "Line 8 of your cell" in item.message


def test_a_line_is_blamed_alone_only_where_all_that_it_reads_is_right(tell):
    here, earlier = {"raw / np.sqrt(d_k)": "np.tanh(raw)"}, {"= Q.shape[-1]": "= 1.7 * Q.shape[-1]"}
    for edit, is_hedged in ((here, False), (earlier, True)):
        message = tell("attention", spoilt("attention", edit)).message
        assert "Line 5 of your cell" in message
        assert ("or another line of that step" in message) == is_hedged


def test_the_last_step_stands_for_all_that_follows(tell):
    message = tell("attention", spoilt("attention", {"w @ V,": "np.tanh(w @ V),"})).message
    assert "in or after this step" in message and "first step that differs" not in message


def test_a_guess_that_fits_one_example_by_chance_is_no_reason(engine):
    code = """def attention_parameter_count(d_model, n_heads, d_k, d_v, n_layers=1):
    qk = 2 * d_model * n_heads * d_k
    v = o = d_model * n_heads * d_v
    return qk + v + o * n_layers"""
    job = Job("05-multi-head", "a.py", code.encode(), only=["attention_parameter_count"])
    (item,) = engine.grade(job).result.items
    assert item.mistake == "count-ignores-layers" and "fixed size" not in item.message


def test_an_unpacked_step_has_its_own_line_and_a_filled_array_has_none(tell):
    code = """import numpy as np
def attention(Q, K, V, mask=None):
    raw, _ = np.split(np.concatenate([Q, Q], -2) @ K.swapaxes(-1, -2), 2, -2)
    out = np.zeros(raw.shape)
    for j in range(raw.shape[-1]):
        out[..., j] = np.sin(raw[..., j])
    return out @ V, out"""
    item = tell("attention", code)
    assert item.to_json()["steps"] == [{"name": "products", "line": 3}]
    assert "np.zeros" not in item.message


def test_a_mask_that_comes_before_a_wrong_scale_is_not_said_to_be_missing(tell):
    edit = {"raw / np.sqrt(d_k)": "raw", "softmax(scaled,": "softmax(scaled / 3,"}
    assert len(tell("attention", spoilt("attention", edit)).mistakes) == 1


@pytest.mark.parametrize(
    ("name", "edit", "words", "line"),
    [
        (LAYER, {"X @ W_v": "nn.Linear(C, W_v.shape[1]).to(X)(X)"}, "different results", 6),
        (LAYER, {"att = att.masked_fill(~mask, -m": "att.masked_fill(~mask, -m"}, "not keep it", 9),
        (LAYER, {"att.softmax(dim=-1)": "nn.Dropout(0.5)(att.softmax(dim=-1))"}, "dropout", 10),
        ("attention", {"np.sqrt(d_k)": "8"}, "A fixed size", 5),
        ("attention", {"w @ V,": "(w @ V).round(2),"}, "You round", 9),
        ("attention", {"sqrt(d_k)": "sqrt(-d_k)"}, "differs: the scaled scores", 5),
        ("attention", {"sqrt(d_k)": "sqrt(-d_k)"} | NAN_ROW, "NaN", 5),
        (
            "attention",
            {"w @ V, w": "w @ V + len(seen.append(1) or seen), w\nseen = []"},
            "Two calls",
            9,
        ),
        ("self_attention", {"T = X.shape[-2]": "B, T, C = X.shape"}, "You unpack a shape", 3),
        (
            "self_attention",
            {"np.tri(T, dtype=bool), wei, -np.inf": "np.tril(wei) == 0, -np.inf, wei"},
            "looking for zeros",
            7,
        ),
        ("train_step", {"F.cross_entropy": "nn.CrossEntropyLoss"}, "class of `torch.nn`", 5),
    ],
)
def test_general_faults_are_named_at_their_line(tell, name, edit, words, line):
    message = tell(name, spoilt(name, edit)).message
    assert words in message and f"Line {line} of your cell" in message
    assert "`if`" not in message


def test_an_argument_with_no_effect_is_named(tell):
    item = tell("self_attention", spoilt("self_attention", {"X @ W_v": "X.cumsum(-2)"}))
    assert "argument-has-no-effect" in item.mistakes and "`W_v`" in item.message


def test_the_headline_and_the_example_come_from_one_failure(tell):
    item = tell("attention", spoilt("attention", NO_MASK, {"np.sqrt(d_k)": "np.sqrt(Q.shape[1])"}))
    assert item.mistakes == ["scale-by-wrong-size", "mask-ignored"]
    assert "Right so far, in this example: the dot products" in item.message
    assert "With Q (2, " in item.message and "mask =" not in item.details


def test_what_is_open_is_short_and_the_fold_has_only_the_part_that_differs(tell):
    item = tell(LAYER, spoilt(LAYER, BY_D_MODEL))
    assert len(repr(Report([item])).splitlines()) <= 15
    assert "W_o = " in item.details and "`result[0]`" in item.details


@pytest.mark.parametrize(
    ("got", "expected"),
    [(3.0000001, 3), (np.array([1, 1.000002]), np.ones(2)), (np.array([1e-30, 1]), np.eye(2)[1])],
)
def test_expected_and_got_never_print_alike(got, expected):
    case = Call((), exact_zeros=True)
    wanted, mine = difference(got, expected, case).rstrip(".").split(", got ")
    assert not wanted.endswith(f" {mine}")
    text = in_full(Trial("", case, Outcome(expected), Outcome(got)), [])
    wanted, mine = text.removeprefix("Expected:\n").split("\nGot:\n")
    assert wanted != mine


def test_an_answer_that_stops_when_it_is_looked_into_keeps_its_mark_and_first_cause(engine):
    leaves = {
        "    d_k =": "    '__qkv_value__' in globals() and __import__('os')._exit(1)\n    d_k ="
    }
    item = graded(engine, "attention", spoilt("attention", NAN_ROW, leaves))
    assert (item.score, item.mistakes) == (4.5, ["blocked-row-nan"])
