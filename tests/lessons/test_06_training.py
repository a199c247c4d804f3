"""06-training: the references against slow loops, and the lesson's experiment and claims."""

import itertools
import math
import statistics
from pathlib import Path

import nbformat
import pytest
import torch
import torch.nn.functional as F

from qkv.drivers.modules import draw_weights, load_weights
from qkv_grader.course import stock_course

NOTEBOOK = Path(__file__).parents[2] / "source/06-training/06-training.ipynb"
CEILING = 7 / 8 + 1 / 64


@pytest.fixture(scope="module")
def lesson():
    """The references, with the functions that the lesson's demonstrations define."""
    names = dict(stock_course().assignment("06-training").reference())
    names |= {"ready": lambda *_: False, "draw_weights": draw_weights}
    cells = {cell.id: cell.source for cell in nbformat.read(NOTEBOOK, 4).cells}
    for slug in ("pointer_data", "untrained_model", "train_extremes", "attention_maps"):
        exec(cells[f"demo_{slug}"], names)
    return names


@pytest.fixture(scope="module")
def train(lesson):
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    yield lesson["train"]
    torch.set_num_threads(threads)


@pytest.fixture(scope="module")
def runs(train):
    # These two reach 1.0 long before step 600.
    solved = {variant: train(variant, steps=300) for variant in ("separate", "shared_kv")}
    symmetric = {variant: train(variant) for variant in ("tied", "none")}
    return solved | symmetric | {"none_masked": train("none", block_self=True)}


def test_targets_match_the_worked_example_and_a_loop(lesson):
    example = lesson["pointer_targets"](torch.tensor([2, 0, 3, 1]), torch.tensor([5, 7, 4, 6]))
    assert example.tolist() == [6, 4, 5, 7]
    rows = [part.tolist() for part in lesson["make_sequences"](20, seed=0)]
    for tokens, payloads, targets in zip(*rows, strict=True):
        assert targets == [payloads[tokens.index((t - 1) % 8)] for t in tokens]


@pytest.mark.parametrize("block_self", [False, True])
@pytest.mark.parametrize(
    ("variant", "roles", "size"),
    [("separate", "qkv", 1536), ("tied", "qqv", 1024), ("shared_kv", "qkk", 1024), ("none", "", 0)],
)
def test_head_matches_torchs_attention(lesson, variant, roles, size, block_self):
    torch.manual_seed(0)
    head = lesson["AttentionHead"](32, 16, variant, block_self)
    weights = {f"W_{role}": torch.randn(32, 16) / 6 for role in roles}
    load_weights(head, weights)
    X = torch.randn(3, 5, 32)
    Q, K, V = [X @ weights[f"W_{role}"] for role in roles] or [X] * 3
    allowed = torch.eye(5) == 0 if block_self else None
    torch.testing.assert_close(head(X)[0], F.scaled_dot_product_attention(Q, K, V, allowed))
    assert sum(parameter.numel() for parameter in head.parameters()) == size


def test_a_step_descends_the_gradient_of_the_written_loss(lesson):
    model = lesson["new_model"]("separate").double()
    tokens, payloads, targets = lesson["make_sequences"](2, seed=0)
    logits = model(tokens, payloads)[0]
    places = itertools.product(range(2), range(8))
    loss = -sum(logits[b, i].softmax(0)[targets[b, i]].log() for b, i in places) / 16
    parameters = list(model.parameters())
    slopes = torch.autograd.grad(loss, parameters)
    expected = [p.detach() - 0.1 * slope for p, slope in zip(parameters, slopes, strict=True)]
    optimizer = torch.optim.SGD(parameters, lr=0.1)
    returned = lesson["train_step"](model, optimizer, tokens, payloads, targets)
    assert returned == pytest.approx(loss.item())
    torch.testing.assert_close([p.detach() for p in parameters], expected)


def test_only_the_step_changes_parameters(lesson):
    model = lesson["new_model"]("separate")
    optimizer = torch.optim.Adam(model.parameters(), lr=0.005)
    found = lesson["what_changes"](model, optimizer, *lesson["make_sequences"](16, seed=0))
    names = [name for name, _ in model.named_parameters()]
    assert found == ([], [], names)
    assert len(names) == 6 and "token_embedding.weight" in names


def test_the_residual_update_matches_the_worked_example_and_keeps_its_input(lesson):
    X = torch.tensor([[[1.0, 2.0]]])
    W_o = torch.tensor([[0.1, -0.1]])
    new = lesson["residual_update"](X, lambda _: (torch.tensor([[[3.0]]]), None), W_o)
    assert new.flatten().tolist() == pytest.approx([1.3, 1.7])
    assert X.flatten().tolist() == [1, 2]


@pytest.mark.parametrize(
    ("name", "low", "high"),
    [
        ("separate", 0.999, 1),
        ("none", 0.12, 0.17),
        ("tied", CEILING - 0.01, CEILING + 0.01),
        ("none_masked", CEILING - 0.01, CEILING + 0.01),
        ("shared_kv", 0.999, 1),
    ],
)
def test_the_table_of_test_accuracies(runs, name, low, high):
    # The tied model dips now and then, at steps that depend on the processor's rounding.
    assert low <= statistics.median(runs[name]["accuracies"][-21:]) <= high


def test_without_projections_tokens_attend_to_themselves(lesson, runs):
    model = runs["none"]["model"]
    assert lesson["sorted_map"](model).argmax(-1).tolist() == list(range(8))
    seen = lesson["accuracy"](model, *lesson["make_sequences"](800, seed=100))
    assert seen == pytest.approx(0.15, abs=0.01)


@pytest.mark.parametrize(("name", "right"), [("separate", 8), ("tied", 7), ("none_masked", 7)])
def test_how_many_tokens_prefer_their_predecessor(lesson, runs, name, right):
    chosen = lesson["sorted_map"](runs[name]["model"]).argmax(-1)
    assert (chosen == torch.arange(8).roll(1)).sum() == right


@pytest.mark.parametrize("seed", [0, 1, 2])
def test_without_projections_the_softmax_starts_saturated(lesson, seed):
    model = lesson["new_model"]("none", seed=seed)
    tokens, payloads, _ = lesson["make_sequences"](400, seed=200)
    X = model.token_embedding(tokens) + model.payload_embedding(payloads)
    assert X.square().sum(-1).mean().item() / math.sqrt(32) == pytest.approx(11, abs=1.5)
    assert lesson["sorted_map"](model).diagonal().mean() > 0.9


@pytest.mark.parametrize("seed", [0, 1, 2])
def test_from_halved_embeddings_no_projection_is_needed_for_seven_tokens(train, seed):
    run = train("none", steps=400, seed=seed, embedding_std=0.5)
    assert run["accuracies"][-1] == pytest.approx(CEILING, abs=0.01)


def test_much_smaller_embeddings_do_worse(train):
    run = train("none", steps=400, embedding_std=0.1)
    assert run["accuracies"][-1] == pytest.approx(0.3, abs=0.02)


@pytest.mark.parametrize(("seed", "stuck"), [(0, 0), (1, 1), (2, 0)])
def test_without_the_wrap_around_tied_matrices_can_follow_every_pointer(lesson, train, seed, stuck):
    run = train("tied", steps=100, wrap=False, seed=seed)
    assert run["accuracies"][-1] == pytest.approx(CEILING if stuck else 1, abs=0.004)
    chosen = lesson["sorted_map"](run["model"]).argmax(-1)
    wrong = (chosen != torch.tensor([0, 0, 1, 2, 3, 4, 5, 6])).nonzero().flatten()
    assert len(wrong) == stuck and torch.equal(chosen[wrong], wrong)


def test_no_order_of_symmetric_scores_serves_more_than_seven_tokens():
    orders = torch.tensor(list(itertools.permutations(range(8))))
    assert (orders > orders.roll(-1, 1)).sum(1).max() == 7


def test_a_second_softmax_keeps_the_loss_above_the_quizs_figure():
    best = F.cross_entropy(torch.eye(8), torch.arange(8)).item()
    assert best == pytest.approx(math.log(1 + 7 / math.e))
    assert 1.27 < best < 1.28
