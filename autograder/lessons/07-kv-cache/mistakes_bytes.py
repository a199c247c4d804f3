"""Wrong sizes of the cache."""

from qkv_grader.authoring import Mistake, wrong


def _size(
    n_layers: int,
    n_heads: int,
    d_head: int,
    n_tokens: int,
    batch: int = 1,
    bytes_per_value: int = 2,
) -> int:
    return 2 * n_layers * n_heads * d_head * n_tokens * batch * bytes_per_value


HALF = Mistake(
    "bytes-one-tensor",
    "Your size is half of the right one.",
    "Each layer stores two tensors.",
)


@wrong("kv_cache_bytes", HALF)
def keys_only(*sizes: int, **options: int) -> float:
    return _size(*sizes, **options) // 2


THREE = Mistake(
    "bytes-with-queries",
    "You count three tensors in each layer.",
    "One of Q, K and V is never needed again.",
)


@wrong("kv_cache_bytes", THREE)
def with_queries(*sizes: int, **options: int) -> float:
    return _size(*sizes, **options) * 3 // 2


NUMBERS = Mistake(
    "bytes-counts-numbers",
    "You count the stored numbers, not their bytes.",
    "Each number takes `bytes_per_value` bytes. That factor is apart from the 2 for K and V.",
)


@wrong("kv_cache_bytes", NUMBERS)
def numbers(
    n_layers: int,
    n_heads: int,
    d_head: int,
    n_tokens: int,
    batch: int = 1,
    bytes_per_value: int = 2,
) -> float:
    return _size(n_layers, n_heads, d_head, n_tokens, batch, 1)


FIXED = Mistake(
    "bytes-fixed-number-size",
    "Your size does not depend on `bytes_per_value`.",
    "Its default is 2, but a caller may pass another. The 2 for K and V is a separate factor.",
)


@wrong("kv_cache_bytes", FIXED)
def always_two_bytes(
    n_layers: int,
    n_heads: int,
    d_head: int,
    n_tokens: int,
    batch: int = 1,
    bytes_per_value: int = 2,
) -> float:
    return _size(n_layers, n_heads, d_head, n_tokens, batch, 2)


@wrong("kv_cache_bytes", FIXED)
def always_four_bytes(
    n_layers: int,
    n_heads: int,
    d_head: int,
    n_tokens: int,
    batch: int = 1,
    bytes_per_value: int = 2,
) -> float:
    return _size(n_layers, n_heads, d_head, n_tokens, batch, 4)


BATCH = Mistake(
    "bytes-ignores-batch",
    "Your size does not depend on `batch`.",
    "The texts share the weights, but each has keys and values of its own.",
)


@wrong("kv_cache_bytes", BATCH)
def one_text(
    n_layers: int,
    n_heads: int,
    d_head: int,
    n_tokens: int,
    batch: int = 1,
    bytes_per_value: int = 2,
) -> float:
    return _size(n_layers, n_heads, d_head, n_tokens, 1, bytes_per_value)


FACTOR = Mistake(
    "bytes-missing-axis",
    "One of the layers, the heads, the head's width and the tokens is missing from your product.",
    "Write down the shape of one layer's K, then remember that every layer has its own.",
)


@wrong("kv_cache_bytes", FACTOR)
def one_layer(n_layers: int, n_heads: int, d_head: int, n_tokens: int, **options: int) -> float:
    return _size(1, n_heads, d_head, n_tokens, **options)


@wrong("kv_cache_bytes", FACTOR)
def one_head(n_layers: int, n_heads: int, d_head: int, n_tokens: int, **options: int) -> float:
    return _size(n_layers, 1, d_head, n_tokens, **options)


@wrong("kv_cache_bytes", FACTOR)
def one_feature(n_layers: int, n_heads: int, d_head: int, n_tokens: int, **options: int) -> float:
    return _size(n_layers, n_heads, 1, n_tokens, **options)


@wrong("kv_cache_bytes", FACTOR)
def one_token(n_layers: int, n_heads: int, d_head: int, n_tokens: int, **options: int) -> float:
    return _size(n_layers, n_heads, d_head, 1, **options)


SQUARED = Mistake(
    "bytes-grow-with-square",
    "Your size grows with the square of the number of tokens.",
    "The table of scores does that, but it is not kept. A token adds one row to K and one to V.",
)


@wrong("kv_cache_bytes", SQUARED)
def squared(n_layers: int, n_heads: int, d_head: int, n_tokens: int, **options: int) -> float:
    return _size(n_layers, n_heads, d_head, n_tokens**2, **options)


UNIT = Mistake(
    "bytes-wrong-unit",
    "Your size is right, but in another unit.",
    "Return plain bytes.",
)


@wrong("kv_cache_bytes", UNIT)
def in_bits(*sizes: int, **options: int) -> float:
    return _size(*sizes, **options) * 8


@wrong("kv_cache_bytes", UNIT)
def bytes_as_bits(*sizes: int, **options: int) -> float:
    return _size(*sizes, **options) / 8


@wrong("kv_cache_bytes", UNIT)
def in_mebibytes(*sizes: int, **options: int) -> float:
    return _size(*sizes, **options) / 2**20


@wrong("kv_cache_bytes", UNIT)
def in_gibibytes(*sizes: int, **options: int) -> float:
    return _size(*sizes, **options) / 2**30
