"""11-induction: the references against other methods, and the lesson's experiments and claims."""

import functools
import itertools

import pytest
import torch
from torch.testing import assert_close

from qkv import gpt2
from qkv.checking.checks import try_examples
from qkv.language import use_language
from qkv_grader.course import stock_course
from qkv_grader.course.catalogue import read_catalogue, run_as_notebook
from qkv_grader.course.source import grade_id, text_of
from support.lessons import lesson_module

LESSON = stock_course().assignment("11-induction")
INDUCTION_HEADS = [(3, 10), (3, 2), (4, 6), (4, 9), (3, 11)]
VIEWS = lesson_module("11-induction", "drivers")
RULES = lesson_module("11-induction", "rules")
JUDGES = {
    "previous_token_head": (VIEWS.previous_looks, VIEWS.previous_writes),
    "induction_head": (VIEWS.induction_looks, VIEWS.induction_writes),
}


@pytest.fixture(scope="module")
def lesson():
    """The references, with the functions that the lesson's demonstrations define."""
    cells = {grade_id(cell): text_of(cell) for cell in LESSON.notebook["cells"]}
    names = dict(LESSON.reference()) | {"ready": lambda *_: False, "gpt2": gpt2, "model": None}
    for slug in ("ov_table", "repeated", "find_heads", "names", "ablation"):
        exec(cells[f"demo_{slug}"], names)
    for slug in ("first_head", "circuit", "toy_model"):
        exec(cells[f"demo_{slug}"], names)
    return names


@pytest.fixture(scope="module")
def model(lesson):
    model = gpt2.load()
    assert model is not None, "the loader's message is in the captured output"
    lesson.update(model=model, parameters=model.parameters())
    return model


@pytest.fixture(scope="module")
def train(lesson):
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    yield functools.cache(lesson["train"])
    torch.set_num_threads(threads)


def test_the_worked_examples(lesson):
    t = torch.tensor
    (W_ov,) = lesson["ov_matrices"](t([[1.0], [0]]), t([[0.0, 1]]), 1)
    assert (t([3.0, 0]) + t([5.0, 0]) @ W_ov).tolist() == [3, 5]
    P = torch.zeros(5, 5)
    P[3, 1], P[4, 2] = 0.9, 0.7
    assert lesson["induction_scores"](P, t([7, 3, 5, 7, 3])).item() == pytest.approx(0.8)
    ablated = lesson["ablate_heads"](torch.ones(1, 6, 4), [(0, 1)], 3)
    assert ablated.sum(-1).tolist() == [[4, 4, 0, 0, 4, 4]]
    weights = t([[0.5, 0, 0, 0], [5, 0, 0, 0]]).softmax(-1)[:, 0]
    assert weights.tolist() == pytest.approx([0.35, 0.98], abs=0.005)


def test_the_ov_circuits_add_up_to_the_librarys_layer(lesson, model):
    trace, block = model.run(lesson["sentence"]), lesson["parameters"]["blocks"][3]
    W_ov = lesson["ov_matrices"](block["W_v"], block["W_o"], model.n_heads)
    written = (trace.weights[3] @ trace.inputs[3] @ W_ov).sum(0)
    biases = block["b_v"] @ block["W_o"] + block["b_o"]
    assert_close(written + biases, trace.outputs[3], atol=1e-3, rtol=1e-3)


def test_ablation_zeroes_just_that_heads_ov_matrix(lesson):
    W_v, W_o = torch.randn(2, 6, 6, generator=torch.Generator().manual_seed(0))
    (ablated,) = lesson["ablate_heads"](W_o[None], [(0, 1)], 3)
    expected = lesson["ov_matrices"](W_v, W_o, 3) * torch.tensor([1, 0, 1])[:, None, None]
    assert_close(lesson["ov_matrices"](W_v, ablated, 3), expected)


@pytest.mark.parametrize(
    "text",
    [
        " apple river seven doctor green window music winter",
        " horse paper Monday angry silver bridge coffee jump",
    ],
)
def test_one_head_copies_and_another_suppresses(lesson, model, text):
    words = model.encode(text)
    assert (lesson["ov_table"](words, 3, 10).argmax(1) == torch.arange(8)).sum() >= 6
    assert lesson["ov_table"](words, 4, 5).argmin(1).tolist() == list(range(8))


@pytest.mark.parametrize("seed", [0, 1])
def test_the_induction_heads_matter_as_a_group(lesson, model, seed):
    rows = lesson["repeated_tokens"](seed)
    table, best = lesson["score_heads"](rows)
    assert best[:2] == [(3, 10), (3, 2)]
    assert set(best) == set(INDUCTION_HEADS)
    assert table[3, 10] == pytest.approx(0.9, abs=0.05)
    assert table[5, 9] > table[best[-1]] - 0.1
    assert table[:3].max() < 0.05 and table.median() < 0.05
    assert model.loss(rows[:, :25]) == pytest.approx(13, abs=0.5)
    loss_without = functools.partial(lesson["loss_without"], rows=rows)
    assert loss_without([]) == pytest.approx(1, abs=0.3)
    assert 6 < loss_without(best) < 8.5
    assert max(map(loss_without, [lesson["controls"](best, seed), [(3, 2)]])) < 2


def test_no_other_ablation_that_the_lesson_draws_matters_much(lesson, model):
    best = INDUCTION_HEADS
    controls = [lesson["controls"](best, draw) for draw in range(3)]
    for control in controls:
        assert len({*control} - {*best}) == 5
        assert [layer for layer, _ in control] == [layer for layer, _ in best]
    others = [*controls[1:], *([head] for head in best if head != (3, 2))]
    assert max(lesson["loss_without"](heads, lesson["twice"]) for heads in others) < 2


@pytest.mark.parametrize("seed", [0, 1])
def test_the_best_head_hardly_needs_the_previous_token_head(lesson, model, seed):
    row, parameters = lesson["repeated_tokens"](seed)[0], lesson["parameters"]
    blocks = list(parameters["blocks"])
    (W_o,) = lesson["ablate_heads"](blocks[2]["W_o"][None], [(0, 11)], model.n_heads)
    blocks[2] = blocks[2] | {"W_o": W_o}
    whole, ablated = (
        lesson["induction_scores"](model.attention_weights(row, changed)[3, 10], row)
        for changed in (None, parameters | {"blocks": blocks})
    )
    assert 0.03 < whole - ablated < 0.15


def test_the_model_finishes_the_made_up_names(lesson, model):
    trace, ids = model.run(lesson["sentence"]), model.encode(lesson["sentence"])
    looked_at, predicted = trace.weights[3, 10].argmax(-1), model.logits(ids).argmax(-1)
    for start, rest in [("Oz", "wick"), ("Qu", "ill"), ("ill", "fe")]:
        first, second = (at for at, token in enumerate(trace.tokens) if token == start)
        assert looked_at[second] == first + 1
        assert model.decode(predicted[second]) == rest
        assert start == "Qu" or model.decode(predicted[first]) != rest
    assert not looked_at[: trace.tokens.index("Later")].any()
    assert trace.weights[2, 11].diagonal(-1).mean() > 0.9


def test_the_hand_built_circuit_continues_a_text(lesson):
    assert lesson["continue_text"]("CAEBC", 7) == "CAEB" * 3
    assert lesson["continue_text"]("8073-8", 9) == "8073-" * 3
    assert lesson["continue_text"]("rhythm r", 12) != ("rhythm " * 3)[:20]


def test_any_two_accepted_heads_make_a_circuit(lesson):
    accepted = [one for one in read_catalogue(stock_course(), LESSON.id) if not one.mistake]
    firsts, seconds = ([one.answer for one in accepted if one.exercise == name] for name in JUDGES)
    assert len(firsts) > 1 and len(seconds) > 1
    ids = lesson["letter_ids"]
    for first, second in itertools.product(firsts, seconds):
        X, _ = lesson["add_head"](lesson["start_stream"](ids, 6), first(6, 8))
        X, _ = lesson["add_head"](X, second(6, 8))
        assert X[-3:, -6:].argmax(-1).tolist() == ids[2:5].tolist()


@pytest.mark.parametrize("name", JUDGES)
def test_the_public_sizes_decide_whether_a_factor_is_large_enough(lesson, name):
    def passes(factor, *sizes):
        heads = {size: lesson[name](*size) for size in sizes}
        return all(
            JUDGES[name][0]((W_q * factor / 100, *rest), *size) == VIEWS.LOOKS_WELL
            for size, (W_q, *rest) in heads.items()
        )

    for factor in (7, 8, 8.5, 9, 9.5, 10):
        assert passes(factor, *RULES.SMALL) == passes(factor, *RULES.ALL_SMALL)
    assert passes(10, *RULES.SMALL)
    assert not passes(30, *RULES.CORNERS)
    assert passes(32, *RULES.CORNERS, (12, 19))


def test_a_tied_head_can_look_back_if_its_queries_shrink():
    steps = torch.eye(7, dtype=torch.float64)
    Q = (steps[:-1] + steps[1:]) * 0.4 ** torch.arange(6)[:, None]
    assert (Q @ Q.T).tril().argmax(-1).tolist() == [0, 0, 1, 2, 3, 4]


def test_only_the_tied_variant_is_positive_semidefinite(lesson):
    matrices = torch.randn(4, 32, 32, generator=torch.Generator().manual_seed(0)).double()
    for variant in ("tied", "symmetric", "signed"):
        M, _ = lesson["VARIANTS"][variant](*matrices)
        assert_close(M, M.T)
        assert (torch.linalg.eigvalsh(M).min() > -1e-9) == (variant == "tied")


def own_and_before(P):
    return P.diagonal()[1:].mean(), P.diagonal(-1).mean()


@pytest.mark.parametrize("variant", ["separate", "K = V", "symmetric", "signed"])
def test_four_variants_learn_the_task_with_a_previous_token_head(train, variant):
    accuracies, P = train(variant, 0)
    own, before = own_and_before(P)
    assert accuracies[-1] > (0.97 if variant in ("separate", "K = V") else 0.9)
    assert before > 0.25 > 0.1 > own
    assert P.diagonal(-1)[:5].min() > 0.7 and P.diagonal(-1)[12:].max() < 0.3


def test_without_an_ov_circuit_the_toy_falls_behind(train):
    assert max(train("no OV", 0, steps=800)[0]) < 0.8


def test_tying_falls_behind_and_stays_there(train):
    accuracies, P = train("tied", 0, steps=800)
    assert accuracies[400 // 50 - 1] < 0.5
    assert accuracies[400 // 50 - 1] < accuracies[-1] < 0.65
    own, before = own_and_before(P)
    assert own > 0.2 and before < 0.03


@pytest.mark.parametrize("seed", [0, 4])
def test_from_a_larger_start_tying_learns_without_a_previous_token_head(train, seed):
    accuracies, P = train("tied", seed, embedding_std=1.0)
    own, before = own_and_before(P)
    assert accuracies[-1] > 0.9
    assert own > 0.2 and before < 0.03


@pytest.mark.parametrize(
    ("language", "words"), [("en", "too little weight"), ("ja", "重みが足りません")]
)
def test_a_small_factor_is_told_as_that_in_each_language(language, words):
    name = "induction_head"
    small = run_as_notebook("import torch\n" + LESSON.exercise(name).solution.replace("100.0", "9"))
    use_language(language)
    item = try_examples(name, small[name], LESSON.lesson.examples()).as_item(name)
    assert len(item.mistakes) == 1 and "size-typed-in" not in item.mistakes
    assert words in item.message and words in item.details
