"""The rules of 10-run-gpt2. Every parameter here is small and made up, so nothing is downloaded."""

from typing import Any

import numpy as np

from qkv_grader.authoring import Call, Compare, Mistake, Rng, call, exercise, rule
from qkv_grader.authoring.tensors import counting, halves, normal, tensor

from .drivers import shapes_and_product, with_toy_model
from .made_up import Maker

SMALL_VARIANCE = Mistake(
    "norm-fails-on-small-variance",
    "Your result goes wrong when a row's entries are equal or close, or when `eps` is given.",
    "The argument `eps` is added to the variance, under the root.",
)
OTHER_WIDTHS = Mistake(
    "attention-fails-on-other-widths",
    "Your attention goes wrong when d_k differs from d_v, or with one token or one head.",
    "Take each width from the tensor that you are splitting, and keep axes of length 1.",
)
LARGE_LOGITS = Mistake(
    "fails-on-large-logits",
    "Your result goes wrong for very large or very negative logits.",
    "An exponential overflows, or rounds to 0. torch's `softmax` and `log_softmax` avoid that.",
)


def tokens(*ids: int) -> np.ndarray:
    return tensor(ids, np.int64)


def text(rng: Rng, vocabulary: int, length: int) -> np.ndarray:
    """Different ids, so that no mistake in their order goes unseen."""
    return tokens(*rng.permutation(vocabulary)[:length])


@exercise("embed")
class TestEmbed:
    @rule(
        "Row t is the row of W_token for ids[t], plus row t of W_position.",
        weight=3,
        essential=True,
        examples=[call(tokens(2, 0, 2), 10 * counting(4, 2), counting(5, 2))],
    )
    def test_values(self, compare: Compare, rng: Rng) -> None:
        compare(
            call(tokens(5, 1, 5, 0), normal(rng, 7, 3), normal(rng, 9, 3)),
            call(text(rng, 9, 3), *(normal(rng, n, 4, dtype=np.float32) for n in (9, 5))),
        )

    @rule(
        "The text may have one token, or one for every row of W_position.",
        examples=[
            call(tokens(2), 10 * counting(3, 2), counting(4, 2)),
            call(tokens(1, 0), 10 * counting(3, 2), counting(2, 2)),
        ],
    )
    def test_lengths(self, compare: Compare, rng: Rng) -> None:
        tables = normal(rng, 7, 3), normal(rng, 4, 3)
        compare(call(tokens(2), *tables), call(tokens(3, 6, 0, 1), *tables))


def norming(rng: Rng | None, *shape: int, size: float = 1, dtype: Any = np.float64) -> Any:
    make = Maker(rng, dtype)
    return size * make.numbers(*shape), *make.norm("", shape[-1]).values()


@exercise("layer_norm", shortcuts=["torch.nn.functional.layer_norm", "torch.layer_norm"])
class TestLayerNorm:
    # Entries this large hide eps, which has a rule of its own.
    @rule(
        "Each row is centred, divided by the root of its variance, and given the gain and bias.",
        weight=3,
        essential=True,
        examples=[call(*norming(None, 2, 4, size=100)), call(*norming(None, 3, 3, size=100))],
    )
    def test_values(self, compare: Compare, rng: Rng) -> None:
        compare(
            call(*norming(rng, 3, 7, size=100)),
            call(*norming(rng, 5, 5, size=100, dtype=np.float32)),
            call(*norming(rng, 1, 6, size=100)),
        )

    @rule(
        "eps is added to the variance under the root, so a row of equal entries gives the bias.",
        examples=[
            call(*norming(None, 2, 4, size=0.01)),
            call(*norming(None, 2, 4), eps=0.5),
            call(*norming(None, 2, 4, size=0)),
        ],
        cause=SMALL_VARIANCE,
    )
    def test_eps(self, compare: Compare, rng: Rng) -> None:
        compare(
            call(*norming(rng, 3, 6, size=0.01)),
            call(*norming(rng, 2, 5), eps=0.3),
            call(*norming(rng, 2, 4, size=0)),
        )


def attending(make: Maker, T: int, d: int, n_heads: int, key_columns: int | None = None) -> Call:
    return call(make.numbers(T, d), make.attention(d, key_columns), n_heads)


@exercise("self_attention")
class TestSelfAttention:
    @rule(
        "The result is causal multi-head attention, with a bias after each projection.",
        weight=3,
        essential=True,
        examples=[attending(Maker(None), 3, 4, 2), attending(Maker(None), 2, 6, 2)],
    )
    def test_values(self, compare: Compare, rng: Rng) -> None:
        compare(attending(Maker(rng), 5, 12, 3), attending(Maker(rng, np.float32), 3, 8, 2))

    @rule(
        "d_k may differ from d_v, and there may be one token or one head.",
        examples=[attending(Maker(None), 3, 2, 2, 6), attending(Maker(None), 1, 2, 1)],
        cause=OTHER_WIDTHS,
    )
    def test_widths(self, compare: Compare, rng: Rng) -> None:
        make = Maker(rng)
        compare(attending(make, 4, 6, 2, 10), attending(make, 1, 4, 2), attending(make, 3, 4, 1, 2))


def one_block(make: Maker, T: int, d: int, hidden: int, n_heads: int) -> Call:
    return call(make.numbers(T, d), make.block(d, hidden), n_heads)


@exercise("block")
class TestBlock:
    @rule(
        "Attention and then the MLP each read a normalised copy of the stream, and add to it.",
        essential=True,
        examples=[one_block(Maker(None), 3, 4, 5, 2), one_block(Maker(None), 1, 3, 2, 1)],
    )
    def test_values(self, compare: Compare, rng: Rng) -> None:
        compare(
            one_block(Maker(rng), 5, 6, 9, 3),
            one_block(Maker(rng), 1, 4, 16, 1),
            one_block(Maker(rng, np.float32), 3, 8, 8, 2),
        )


@exercise("gpt2_logits")
class TestGpt2Logits:
    @rule(
        "The embedded text goes through every block in order and the final normalisation, and is "
        "then scored against each row of W_token.",
        essential=True,
        examples=[
            call(tokens(2, 0, 1), Maker(None).model(5, 4, 4, 2), 2),
            call(tokens(1), Maker(None).model(2, 2, 3, 1), 1),
        ],
    )
    def test_values(self, compare: Compare, rng: Rng) -> None:
        compare(
            call(text(rng, 9, 4), Maker(rng).model(9, 5, 6, 3), 2),
            call(text(rng, 5, 1), Maker(rng, np.float32).model(5, 3, 4, 1), 1),
        )


@exercise("token_losses")
class TestTokenLosses:
    @rule(
        "Loss t is minus the natural logarithm of the probability that row t gives to ids[t + 1].",
        weight=3,
        essential=True,
        examples=[call(halves(1, 4, 5), tokens(2, 0, 3, 1)), call(halves(2, 2, 3), tokens(0, 2))],
    )
    def test_values(self, compare: Compare, rng: Rng) -> None:
        compare(
            call(normal(rng, 5, 8), text(rng, 8, 5)),
            call(normal(rng, 4, 4, dtype=np.float32), tokens(3, 1, 1, 0)),
            call(normal(rng, 2, 6), text(rng, 6, 2)),
        )

    @rule(
        "The losses are right for logits up to ±1000.",
        examples=[
            call(tensor([[1000.0, -1000], [-1000, -999], [0, 0]]), tokens(0, 1, 0)),
        ],
        cause=LARGE_LOGITS,
    )
    def test_large_logits(self, compare: Compare, rng: Rng) -> None:
        levels = np.array([[990, -990, 0], [-990, -990, -990], [0, 0, 0]])
        compare(call(normal(rng, 3, 3) + levels, tokens(0, 1, 2)))


def choosing(logits: Any, temperature: float, top_k: int, **tolerance: Any) -> Call:
    return call(tensor(logits), temperature, top_k).using(exact_zeros=True, **tolerance)


def far_below(kept: Any) -> Call:
    """Low logits, and a last one so much lower that it matters only if blocking it raises it."""
    return call(tensor([*(np.asarray(kept) - 900), -1000]), 0.5, len(kept))


@exercise("next_token_probabilities")
class TestNextTokenProbabilities:
    @rule(
        "The probabilities are the softmax of the logits divided by the temperature.",
        weight=2,
        essential=True,
        examples=[choosing([1.0, 2, 0], 0.5, 3), choosing([-1.0, 0, -3, 2], 2.0, 4)],
    )
    def test_temperature(self, compare: Compare, rng: Rng) -> None:
        compare(
            choosing(normal(rng, 7), 0.6, 7), choosing(normal(rng, 5, dtype=np.float32), 2.5, 5)
        )

    @rule(
        "Only the top_k largest logits take part. The other tokens get exactly 0.",
        weight=2,
        examples=[choosing([1.0, 2, 0], 1.0, 2), choosing([-3.0, -4, -1, -2], 2.0, 1)],
    )
    def test_top_k(self, compare: Compare, rng: Rng) -> None:
        compare(choosing(normal(rng, 9), 0.7, 4), choosing(normal(rng, 6) - 5, 1.5, 1))

    @rule("top_k may exceed the size of the vocabulary.", examples=[choosing([1.0, 2, 0], 1.0, 5)])
    def test_large_top_k(self, compare: Compare, rng: Rng) -> None:
        compare(choosing(normal(rng, 4), 1.0, 40))

    @rule(
        "The probabilities are right for logits up to ±1000.",
        examples=[
            choosing([999.0, 1000], 1.0, 2),
            choosing([-999.0, -1000], 0.5, 2),
            far_below([0.0, 1]),
        ],
        cause=LARGE_LOGITS,
    )
    def test_large_logits(self, compare: Compare, rng: Rng) -> None:
        compare(
            choosing(normal(rng, 4) + 990, 1.0, 4),
            choosing(normal(rng, 5) - 990, 0.5, 5),
            far_below(normal(rng, 3)),
        )


def writing(table: Any, ids: np.ndarray, draws: Any, temperature: float, top_k: int) -> Call:
    return call(tensor(table), ids, tensor(draws), temperature, top_k).using(with_toy_model)


TABLE = [[0.0, 2, 1, -1], [1, -1, 0, 2], [2, 0, -1, 1], [-1, 1, 2, 0]]


@exercise("generate")
class TestGenerate:
    @rule(
        "Each draw picks a token by the last row of logits for the whole text so far, and that "
        "token is appended.",
        weight=3,
        essential=True,
        examples=[
            writing(TABLE, tokens(1, 2), [0.2, 0.95, 0.5, 0.1, 0.8, 0.3], 1.0, 4),
            writing(TABLE, tokens(3), [0.6, 0.05, 0.85], 1.0, 4),
        ],
    )
    def test_values(self, compare: Compare, rng: Rng) -> None:
        compare(
            writing(normal(rng, 11, 11), tokens(4, 9, 2), rng.random(16), 1.0, 11),
            writing(normal(rng, 7, 7), tokens(5), rng.random(6), 1.0, 7),
        )

    @rule(
        "Every token is picked with the given temperature and top_k.",
        examples=[
            writing(TABLE, tokens(1, 2), [0.2, 0.95, 0.5, 0.1], 3.0, 4),
            writing(TABLE, tokens(1, 2), [0.02, 0.95, 0.5, 0.1], 1.0, 2),
        ],
    )
    def test_settings(self, compare: Compare, rng: Rng) -> None:
        compare(
            writing(normal(rng, 11, 11), tokens(4, 9), rng.random(14), 0.2, 11),
            writing(normal(rng, 11, 11), tokens(7, 3), rng.random(14), 1.0, 2),
        )

    @rule(
        "A draw may be exactly 0, and a token whose probability is 0 is never picked.",
        examples=[writing(TABLE, tokens(1), [0.0, 0.0], 1.0, 1)],
    )
    def test_zero_draw(self, compare: Compare, rng: Rng) -> None:
        table = normal(rng, 6, 6)
        table[:, 0] = -10
        compare(writing(table, tokens(2, 3), [0.0, 0.0, 0.0], 1.0, 1))


def rewiring(rng: Rng | None, sources: dict[str, str], n_blocks: int = 2) -> Call:
    return call(Maker(rng).model(2, 1, 2 if rng is None else 3, n_blocks), sources)


@exercise("rewire")
class TestRewire:
    @rule(
        "In every block, a role gets the matrix and the bias of its source. All else is as it was.",
        weight=2,
        essential=True,
        examples=[rewiring(None, {"k": "q"}), rewiring(None, {"v": "k"}, 1)],
    )
    def test_one_role(self, compare: Compare, rng: Rng) -> None:
        compare(rewiring(rng, {"v": "k"}, 3), rewiring(rng, {"q": "v"}, 1))

    @rule(
        "Every source is read as it was before the call, so roles can be swapped.",
        examples=[rewiring(None, {"q": "k", "k": "q"}, 1), rewiring(None, {"k": "q", "v": "k"}, 1)],
    )
    def test_several_roles(self, compare: Compare, rng: Rng) -> None:
        compare(
            rewiring(rng, {"q": "k", "k": "q"}), rewiring(rng, {"k": "q", "v": "k", "q": "v"}, 1)
        )


def factoring(W_q: np.ndarray, W_k: np.ndarray) -> Call:
    return call(W_q, W_k).using(view=shapes_and_product)


@exercise("symmetrise")
class TestSymmetrise:
    @rule(
        "A and B are (d, 2·d_k), and A Bᵀ is the mean of M and its transpose.",
        essential=True,
        examples=[
            factoring(tensor([[1.0], [0], [2]]), tensor([[0.0], [4], [2]])),
            factoring(halves(1, 5, 2), halves(2, 5, 2)),
        ],
    )
    def test_values(self, compare: Compare, rng: Rng) -> None:
        compare(
            factoring(normal(rng, 7, 3), normal(rng, 7, 3)),
            factoring(*normal(rng, 2, 4, 2, dtype=np.float32)),
            factoring(normal(rng, 5, 1), normal(rng, 5, 1)),
        )
