"""Graders for 06-training."""

import math
from typing import Any

import numpy as np
import torch

from qkv.drivers.modules import HEAD_MATRICES
from qkv_grader.authoring import Call, Compare, Rng, call, exercise, rule

from . import causes, drivers


def normal(rng: Rng, *shape: int, size: float = 1.0) -> torch.Tensor:
    return torch.tensor(size * rng.normal(size=shape), dtype=torch.float32)


def pattern(*shape: int, start: int = 0) -> torch.Tensor:
    """Short, irregular numbers for public examples."""
    index = torch.arange(start, start + math.prod(shape))
    return ((index * (index + 4) % 11 - 5) / 4).reshape(shape).float()


def ints(values: Any) -> torch.Tensor:
    return torch.tensor(values, dtype=torch.int64)


def sequences(rng: Rng, *shape: int) -> Call:
    """Shuffled tokens, with payloads that all differ, so that no wrong look-up is lucky."""
    tokens = rng.permuted(np.broadcast_to(np.arange(shape[-1]), shape), axis=-1)
    return call(ints(tokens), ints(rng.permutation(3 * math.prod(shape))[::3].reshape(shape)))


def alone(case: Call) -> Call:
    return case.using(drivers.one_sequence)


EIGHT_TOKENS = call(ints([2, 0, 3, 1, 7, 4, 6, 5]), torch.arange(10, 18))


@exercise("pointer_targets")
class TestPointerTargets:
    @rule(
        "Each token's target is the payload beside the token whose value is one less.",
        weight=2,
        essential=True,
        examples=[alone(EIGHT_TOKENS)],
    )
    def test_values(self, compare: Compare, rng: Rng) -> None:
        tangled = ints([5, 2, 7, 0, 3, 1, 6, 4])
        compare(alone(call(tangled, ints(rng.permutation(8) + 8))))
        compare(alone(sequences(rng, 8)), alone(sequences(rng, 8)))

    @rule(
        "The length n may be any number from 1 up, and payloads may repeat.",
        cause=causes.OTHER_LENGTHS,
        examples=[alone(call(ints([2, 0, 3, 1, 4]), ints([5, 7, 4, 6, 5])))],
    )
    def test_lengths(self, compare: Compare, rng: Rng) -> None:
        compare(*(alone(sequences(rng, n)) for n in (1, 5, 11)))
        compare(alone(call(ints(rng.permutation(6)), ints([1, 0, 1, 1, 0, 2]))))

    @rule(
        "Each sequence of a batch has its own order and its own payloads.",
        cause=causes.NO_BATCH,
        examples=[call(ints([[2, 0, 1], [0, 2, 1]]), ints([[4, 5, 6], [7, 8, 9]]))],
    )
    def test_batches(self, compare: Compare, rng: Rng) -> None:
        compare(sequences(rng, 3, 8), sequences(rng, 8, 8))

    @rule(
        "There may be no batch axis, or several.",
        cause=causes.ONE_BATCH_AXIS,
        examples=[
            call(ints([2, 0, 3, 1]), ints([5, 7, 4, 6])),
            call(ints([[[2, 0, 1], [0, 2, 1]]]), ints([[[4, 5, 6], [7, 8, 9]]])),
        ],
    )
    def test_batch_axes(self, compare: Compare, rng: Rng) -> None:
        compare(sequences(rng, 8), sequences(rng, 2, 3, 8))

    @rule(
        "The targets are an int64 tensor.",
        cause=causes.FLOAT_TARGETS,
        examples=[EIGHT_TOKENS.using(drivers.dtype_of_targets)],
    )
    def test_dtype(self, compare: Compare, rng: Rng) -> None:
        compare(sequences(rng, 8).using(drivers.dtype_of_targets))


def head_call(
    X: torch.Tensor, matrices: torch.Tensor, variant: str, driver: Any, **settings: Any
) -> Call:
    _, d, d_k = matrices.shape
    weights = dict(zip(HEAD_MATRICES[variant], matrices, strict=False))
    inputs = (weights,) if driver is drivers.head_parameters else (X, weights)
    return call(*inputs, d=d, d_k=d_k, variant=variant, **settings).using(driver)


def head_example(variant: str, driver: Any = drivers.head_forward, **settings: Any) -> Call:
    return head_call(pattern(1, 3, 4), pattern(3, 4, 2, start=3), variant, driver, **settings)


def head_case(
    rng: Rng,
    variant: str,
    driver: Any = drivers.head_forward,
    sizes: tuple[int, int, int, int] = (2, 4, 5, 3),
    **settings: Any,
) -> Call:
    B, n, d, d_k = sizes
    X, matrices = normal(rng, B, n, d), normal(rng, 3, d, d_k, size=d**-0.5)
    return head_call(X, matrices, variant, driver, **settings)


def extreme_scores(block_self: bool) -> Call:
    """Scores of +10,000 on the diagonal and -10,000 off it."""
    X = torch.tensor([[[100.0, 100.0, 0.0, 0.0], [-100.0, -100.0, 0.0, 0.0]]])
    return head_call(X, pattern(3, 4, 2), "none", drivers.head_forward, block_self=block_self)


@exercise("AttentionHead")
class TestAttentionHead:
    @rule(
        'The variant "separate" gives the output and the weights of scaled attention.',
        weight=3,
        essential=True,
        examples=[
            head_example("separate"),
            head_call(pattern(1, 3, 3), pattern(3, 3, 3), "separate", drivers.head_forward),
        ],
    )
    def test_separate(self, compare: Compare, rng: Rng) -> None:
        compare(head_case(rng, "separate"), head_case(rng, "separate", sizes=(3, 6, 4, 2)))
        compare(head_case(rng, "separate", sizes=(3, 3, 3, 3)))

    @rule(
        'The variant "tied" uses W_q for the keys, and "shared_kv" uses W_k for the values.',
        weight=2,
        cause=causes.SHARED,
        examples=[head_example("tied"), head_example("shared_kv")],
    )
    def test_shared(self, compare: Compare, rng: Rng) -> None:
        compare(head_case(rng, "tied"), head_case(rng, "shared_kv"))
        compare(head_case(rng, "tied", sizes=(1, 1, 3, 1)))

    @rule(
        'The variant "none" uses X for Q, K and V, and divides the scores by the root of d.',
        cause=causes.NO_PROJECTIONS,
        examples=[head_example("none")],
    )
    def test_none(self, compare: Compare, rng: Rng) -> None:
        compare(head_case(rng, "none"))

    @rule(
        "With block_self, a token's weight on itself is exactly 0 and each row sums to 1.",
        cause=causes.BLOCK_SELF,
        examples=[
            head_example("none", block_self=True).using(exact_zeros=True),
            head_example("separate", block_self=True).using(exact_zeros=True),
        ],
    )
    def test_block_self(self, compare: Compare, rng: Rng) -> None:
        for variant in HEAD_MATRICES:
            compare(head_case(rng, variant, block_self=True).using(exact_zeros=True))
        compare(head_case(rng, "separate", sizes=(3, 2, 5, 4), block_self=True))

    @rule(
        "Results are right for scores up to ±10,000.",
        cause=causes.LARGE_SCORES,
        examples=[extreme_scores(False), extreme_scores(True)],
    )
    def test_large_scores(self, compare: Compare, rng: Rng) -> None:
        row = rng.permutation([100.0, -100.0, 0.0, 0.0])
        X = torch.tensor(np.array([[row, -row]]), dtype=torch.float32)
        for block_self in (False, True):
            driver = drivers.head_forward
            compare(head_call(X, pattern(3, 4, 2), "none", driver, block_self=block_self))

    @rule(
        "The variant's matrices are registered and start at random, and there is no other "
        "parameter.",
        weight=2,
        cause=causes.PARAMETERS,
        examples=[head_example(name, drivers.head_parameters) for name in HEAD_MATRICES],
    )
    def test_parameters(self, compare: Compare, rng: Rng) -> None:
        compare(*(head_case(rng, name, drivers.head_parameters) for name in HEAD_MATRICES))

    @rule(
        "Gradients reach X and every matrix.",
        examples=[head_example(name, drivers.head_gradients) for name in ("separate", "tied")],
    )
    def test_gradients(self, compare: Compare, rng: Rng) -> None:
        compare(*(head_case(rng, name, drivers.head_gradients) for name in HEAD_MATRICES))
        compare(head_case(rng, "separate", drivers.head_gradients, block_self=True))


def model_shapes(n_tokens: int, n_classes: int, d: int, d_out: int) -> dict[str, tuple[int, int]]:
    return {
        "token_embedding": (n_tokens, d),
        "payload_embedding": (n_classes, d),
        "head": (d, d_out),
        "readout": (d_out, n_classes),
    }


def model_example(driver: Any, *sizes: int) -> Call:
    shapes = model_shapes(*sizes).items()
    weights = {name: pattern(*shape, start=3 * i) for i, (name, shape) in enumerate(shapes)}
    inputs = () if driver is drivers.model_parameters else (ints([[2, 0, 1]]), ints([[1, 1, 0]]))
    return call(*inputs, weights).using(driver)


def model_case(rng: Rng, driver: Any, n_tokens: int, n_classes: int, d: int, d_out: int) -> Call:
    shapes = model_shapes(n_tokens, n_classes, d, d_out)
    weights = {name: normal(rng, *shape) for name, shape in shapes.items()}
    inputs = () if driver is drivers.model_parameters else batch(rng, 2, n_tokens, n_classes)[:2]
    return call(*inputs, weights).using(driver)


def batch(rng: Rng, B: int, n: int, n_classes: int) -> tuple[torch.Tensor, ...]:
    """Tokens, payloads and targets. Payloads use every class they can, and are never the target."""
    tokens = rng.permuted(np.tile(np.arange(n), (B, 1)), axis=-1)
    payloads = rng.permutation(np.arange(B * n) % n_classes).reshape(B, n)
    targets = (payloads + rng.integers(1, n_classes, size=(B, n))) % n_classes
    return ints(tokens), ints(payloads), ints(targets)


@exercise("PointerModel")
class TestPointerModel:
    @rule(
        "The model adds the two embeddings, and returns the read-out of the head's output and "
        "the head's weights.",
        weight=3,
        essential=True,
        examples=[model_example(drivers.model_forward, 3, 3, 2, 2)],
    )
    def test_values(self, compare: Compare, rng: Rng) -> None:
        compare(model_case(rng, drivers.model_forward, 8, 8, 4, 4))
        compare(model_case(rng, drivers.model_forward, 5, 5, 3, 3))

    @rule(
        "n_tokens, n_classes, d and d_out may all differ, and so may the length of a sequence.",
        cause=causes.SIZES,
        examples=[model_example(drivers.model_forward, 5, 2, 4, 3)],
    )
    def test_sizes(self, compare: Compare, rng: Rng) -> None:
        compare(model_case(rng, drivers.model_forward, 4, 6, 5, 3))
        weights = {name: normal(rng, *shape) for name, shape in model_shapes(6, 3, 2, 4).items()}
        compare(call(ints([[5]]), ints([[2]]), weights).using(drivers.model_forward))

    @rule(
        "The head, the tables and the read-out are registered, your three start at random, and "
        "there is no other parameter.",
        weight=2,
        cause=causes.PARAMETERS,
        examples=[model_example(drivers.model_parameters, 3, 3, 2, 2)],
    )
    def test_parameters(self, compare: Compare, rng: Rng) -> None:
        compare(model_case(rng, drivers.model_parameters, 5, 5, 3, 3))

    @rule(
        "Gradients reach both tables, the read-out and the head.",
        examples=[model_example(drivers.model_gradients, 3, 3, 2, 2)],
    )
    def test_gradients(self, compare: Compare, rng: Rng) -> None:
        compare(model_case(rng, drivers.model_gradients, 5, 5, 3, 3))


BATCH = (ints([[1, 0], [0, 1]]), ints([[0, 2], [2, 1]]), ints([[2, 1], [0, 0]]))
SQUARE_BATCH = (ints([[1, 0]]), ints([[0, 0]]), ints([[1, 1]]))
TABLES = {"by_token": pattern(2, 3), "by_payload": pattern(3, 3, start=4)}
SQUARE_TABLES = {"by_token": pattern(2, 2), "by_payload": pattern(2, 2, start=4)}


def steps(tables: Any, batches: Any, optimizer: str = "SGD", **settings: Any) -> Call:
    return call(tables, batches, optimizer, **settings).using(drivers.take_steps)


def random_tables(rng: Rng, n: int, n_classes: int, size: float = 1.0) -> dict[str, torch.Tensor]:
    """float64, with one more row than any token reads."""
    return {
        "by_token": normal(rng, n + 1, n_classes, size=size).double(),
        "by_payload": normal(rng, n_classes + 1, n_classes, size=size).double(),
    }


@exercise("train_step")
class TestTrainStep:
    @rule(
        "One call takes one step on the mean cross-entropy of the raw logits.",
        weight=3,
        essential=True,
        examples=[steps(TABLES, [BATCH], lr=0.5), steps(SQUARE_TABLES, [SQUARE_BATCH], lr=0.5)],
    )
    def test_one_step(self, compare: Compare, rng: Rng) -> None:
        for B, n, n_classes in [(2, 3, 5), (3, 4, 4), (1, 1, 3)]:
            tables = random_tables(rng, n, n_classes)
            compare(steps(tables, [batch(rng, B, n, n_classes)], lr=rng.uniform(0.2, 0.8)))

    @rule(
        "Nothing is carried over in .grad from one call to the next.",
        weight=2,
        cause=causes.LATER_STEPS,
        examples=[steps(TABLES, [BATCH, BATCH], lr=0.5)],
    )
    def test_later_steps(self, compare: Compare, rng: Rng) -> None:
        batches = [batch(rng, 2, 3, 5) for _ in range(3)]
        compare(steps(random_tables(rng, 3, 5), batches, lr=0.3))

    @rule(
        "The step is taken by the optimizer that is passed in, whatever its kind.",
        examples=[steps(TABLES, [BATCH], "Adam", lr=0.1)],
    )
    def test_optimizers(self, compare: Compare, rng: Rng) -> None:
        tables, batches = random_tables(rng, 3, 5), [batch(rng, 2, 3, 5) for _ in range(2)]
        compare(steps(tables, batches[:1], "Adam", lr=0.05))
        compare(steps(tables, batches[1:], lr=0.2, weight_decay=0.5))

    @rule(
        "Results are right for logits up to ±10,000.",
        cause=causes.LARGE_LOGITS,
        examples=[steps({k: 2000 * table for k, table in TABLES.items()}, [BATCH], lr=0.5)],
    )
    def test_large_logits(self, compare: Compare, rng: Rng) -> None:
        tables = random_tables(rng, 2, 3)
        tables["by_token"] += torch.tensor([9000.0, -9000.0, 0.0])
        compare(steps(tables, [BATCH], lr=0.5))


def residual_case(rng: Rng, driver: Any, B: int, n: int, d: int, d_v: int) -> Call:
    tensors = normal(rng, B, n, d), normal(rng, d, d_v), normal(rng, d_v, d)
    return call(*(tensor.double() for tensor in tensors)).using(driver)


def residual_example(driver: Any, d_v: int) -> Call:
    return call(pattern(1, 3, 2), pattern(2, d_v, start=2), pattern(d_v, 2, start=6)).using(driver)


@exercise("residual_update")
class TestResidualUpdate:
    @rule(
        "The result is X plus the head's output times W_o.",
        weight=2,
        essential=True,
        examples=[residual_example(drivers.with_head, 2), residual_example(drivers.with_head, 1)],
    )
    def test_values(self, compare: Compare, rng: Rng) -> None:
        for sizes in [(2, 4, 5, 3), (2, 3, 4, 4), (1, 1, 3, 2)]:
            compare(residual_case(rng, drivers.with_head, *sizes))

    @rule(
        "Backward still works, and gradients reach X, the head and W_o.",
        weight=2,
        examples=[residual_example(drivers.with_head_gradients, 2)],
    )
    def test_gradients(self, compare: Compare, rng: Rng) -> None:
        compare(residual_case(rng, drivers.with_head_gradients, 2, 3, 4, 4))


def experiment(tables: Any, data: Any = BATCH, **settings: Any) -> Call:
    return call(tables, data, **settings).using(drivers.run_experiment)


def named_tables(rng: Rng) -> dict[str, torch.Tensor]:
    """Two tables in use and a spare one, under names that no answer can know."""
    tables = [*random_tables(rng, 2, 3).values(), normal(rng, 2, 2).double()]
    return {f"table_{rng.integers(100)}_{i}": table for i, table in enumerate(tables)}


@exercise("what_changes")
class TestWhatChanges:
    @rule(
        "The three lists name the parameters that each phase really changed.",
        weight=2,
        essential=True,
        examples=[experiment(TABLES), experiment(TABLES, not_optimized=["by_token"])],
    )
    def test_ordinary(self, compare: Compare, rng: Rng) -> None:
        # Every row is read here, so that this rule does not also test single entries.
        tables = {name: table[:-1] for name, table in named_tables(rng).items()}
        first, second, _ = tables
        compare(experiment(tables), experiment(tables, frozen=[first]))
        compare(experiment(tables, not_optimized=[second]), experiment(tables, lr=0.0))

    @rule(
        "The smallest change in a single entry counts.",
        cause=causes.SMALL_CHANGES,
        examples=[
            experiment({**TABLES, "by_token": pattern(3, 3)}),
            experiment({name: table.double() + 2 for name, table in TABLES.items()}, lr=1e-10),
        ],
    )
    def test_small_changes(self, compare: Compare, rng: Rng) -> None:
        tables = named_tables(rng)
        compare(experiment(tables))
        compare(experiment({name: table[:-1] for name, table in tables.items()}, lr=1e-12))

    @rule(
        "A change during forward or backward is found, and is listed for that phase alone.",
        weight=2,
        cause=causes.TAMPERING,
        examples=[
            experiment({**TABLES, "spare": pattern(1, 1)}, moved_by_forward=["spare"]),
            experiment({**TABLES, "spare": pattern(1, 1)}, moved_by_backward=["spare"]),
        ],
    )
    def test_tampering(self, compare: Compare, rng: Rng) -> None:
        tables = named_tables(rng)
        first, second, spare = tables
        compare(experiment(tables, moved_by_forward=[spare], moved_by_backward=[second]))
        compare(
            experiment(tables, frozen=[first], moved_by_forward=[first], moved_by_backward=[spare])
        )
