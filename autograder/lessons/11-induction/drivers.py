"""Views that run a head with hand-set matrices, and say where it looks and what it writes.

A head that adds the wanted rows to the stream passes both, however it does so.
"""

import functools
import itertools
from typing import Any, NamedTuple

import numpy as np

from qkv.drivers import verdict

Array = np.ndarray

TOLERANCE = 0.1
N_SEQUENCES = 6
LOOKS_WELL = verdict("it looks at the wanted position")
WRITES_WELL = verdict("it writes the wanted token into the wanted slot")


class Job(NamedTuple):
    """What one head is asked to do, on a batch of sequences."""

    X: Array  # (B, T, d)
    slots: dict[str, slice]
    destination: str
    target: Array  # (B, T, T): True at the one key for each query that is graded
    # Other keys that a head may favour, under the verdict that names them.
    rivals: dict[str, Array]


def previous_looks(head: Any, n_vocab: int, n_positions: int) -> str:
    """Your head is run on a few sequences. This is where it looks."""
    return _verdicts(head, _job(n_vocab, n_positions, "previous"))[0]


def previous_writes(head: Any, n_vocab: int, n_positions: int) -> str:
    """Your head is run on a few sequences. This is what it writes."""
    return _verdicts(head, _job(n_vocab, n_positions, "previous"))[1]


def induction_looks(head: Any, n_vocab: int, n_positions: int) -> str:
    """Your head is run on a few sequences. This is where it looks."""
    return _verdicts(head, _job(n_vocab, n_positions, "prediction"))[0]


def induction_writes(head: Any, n_vocab: int, n_positions: int) -> str:
    """Your head is run on a few sequences. This is what it writes."""
    return _verdicts(head, _job(n_vocab, n_positions, "prediction"))[1]


def _sequences(n_vocab: int, n_positions: int) -> Array:
    """Each starts with token 0. Between them, every other token comes back in the end."""
    rng = np.random.default_rng(0)
    rows = rng.integers(1, n_vocab, (N_SEQUENCES + n_vocab - 1, n_positions))
    for token, row in enumerate(rows[N_SEQUENCES:], 1):
        row[row == token] = token % (n_vocab - 1) + 1
        row[[1 + token % (n_positions - 2), -1]] = token
    rows[:, 0] = 0
    return rows


@functools.lru_cache(maxsize=16)
def _job(n_vocab: int, n_positions: int, destination: str) -> Job:
    ids = _sequences(n_vocab, n_positions)
    before = np.insert(ids[:, :-1], 0, 0, axis=1)
    edges = np.cumsum([0, n_vocab, n_positions, n_vocab, n_vocab])
    names = ("token", "position", "previous", "prediction")
    slots = {name: slice(*edges[at : at + 2]) for at, name in enumerate(names)}
    X = np.zeros((*ids.shape, edges[-1]))
    X[..., slots["token"]] = np.eye(n_vocab)[ids]
    X[..., slots["position"]] = np.eye(n_positions)

    def equal(of_query: Array, of_key: Array) -> Array:
        return np.tril(of_query[:, :, None] == of_key[:, None, :])

    places = np.broadcast_to(np.arange(n_positions), ids.shape)
    rivals = {
        verdict("it looks at all positions alike"): equal(0 * ids, 0 * ids),
        verdict("it looks at its own position"): equal(places, places),
        verdict("it looks at copies of its own token"): equal(ids, ids),
    }
    if destination == "previous":
        return Job(X, slots, destination, equal(places - 1, places), rivals)
    X[..., slots["previous"]] = np.eye(n_vocab)[before]
    rivals[verdict("it looks at copies of the token before it")] = equal(before, ids)
    rivals[verdict("it looks at positions with the same previous token")] = equal(before, before)
    is_second_copy = equal(ids, ids).sum(axis=-1, keepdims=True) == 2
    return Job(X, slots, destination, equal(ids, before) & is_second_copy, rivals)


def _verdicts(head: Any, job: Job) -> tuple[str, str]:
    if problem := _problem_of_form(head, job.X.shape[-1]):
        return problem, problem
    W_q, W_k, W_v, W_o = (np.asarray(W, dtype=float) for W in head)
    scores = (job.X @ W_q) @ (job.X @ W_k).swapaxes(1, 2) / np.sqrt(W_k.shape[1])
    scores = np.where(np.tri(scores.shape[1], dtype=bool), scores, -np.inf)
    P = np.exp(scores - scores.max(axis=-1, keepdims=True))
    P /= P.sum(axis=-1, keepdims=True)
    offered, wanted = job.X @ W_v @ W_o, _moved(job, "token", job.destination)
    graded = job.target.any(axis=-1)
    if _near((P @ offered)[graded], (job.target @ wanted)[graded]):
        return LOOKS_WELL, WRITES_WELL
    if P[job.target].min() >= 1 - TOLERANCE:
        return LOOKS_WELL, _what_else(offered, wanted, job)
    writing = WRITES_WELL if _near(offered, wanted) else _what_else(offered, wanted, job)
    return _where_else(P, job), writing


def _problem_of_form(head: Any, d: int) -> str | None:
    try:
        W_q, W_k, W_v, W_o = matrices = [np.asarray(W, dtype=float) for W in head]
    except (TypeError, ValueError):
        return verdict("it is not four matrices")
    if any(W.ndim != 2 or W.size == 0 for W in matrices):
        return verdict("it is not four matrices")
    if W_q.shape != W_k.shape or len(W_q) != d:
        return verdict("W_q and W_k are not both (d, d_k)")
    if W_v.shape != W_o.shape[::-1] or len(W_v) != d:
        return verdict("W_v and W_o are not (d, d_v) and (d_v, d)")
    return None if all(np.isfinite(W).all() for W in matrices) else verdict("it holds inf or NaN")


def _where_else(P: Array, job: Job) -> str:
    graded = job.target.any(axis=-1)
    favoured = np.isclose(P, P.max(axis=-1, keepdims=True))[graded]
    known = {
        verdict("it favours the wanted position, but with too little weight"): job.target
    } | job.rivals
    for words, keys in known.items():
        if (favoured == keys[graded]).all():
            return words
    return verdict("it looks at other positions")


def _what_else(offered: Array, wanted: Array, job: Job) -> str:
    if not offered.any():
        return verdict("it writes nothing")
    if _near(offered, job.X):
        return verdict("it writes the whole row, each slot into itself")
    token_slots = ("token", "previous", "prediction")
    size = np.abs(offered).max()
    for source, destination in itertools.product(token_slots, token_slots):
        if _near(offered / size, _moved(job, source, destination)):
            if (source, destination) == ("token", job.destination):
                return verdict("what it writes is too large or too small")
            return f"{source} → {destination}"
    slot = job.slots[job.destination]
    if np.allclose(offered[..., slot], wanted[..., slot]):
        return verdict("it writes into other slots too")
    return verdict("it writes something else")


def _moved(job: Job, source: str, destination: str) -> Array:
    rows = np.zeros_like(job.X)
    rows[..., job.slots[destination]] = job.X[..., job.slots[source]]
    return rows


def _near(got: Array, wanted: Array) -> bool:
    return bool((np.abs(got - wanted) <= TOLERANCE).all())
