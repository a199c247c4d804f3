"""Wrong answers to `kv_cache_bytes`."""

from qkv_grader.authoring import edits_of


def kv_cache_bytes(
    n_layers: int,
    n_heads: int,
    d_head: int,
    n_tokens: int,
    batch: int = 1,
    bytes_per_value: int = 2,
) -> int:
    per_tensor = n_heads * n_tokens * d_head * batch
    per_layer = 2 * per_tensor  # K and V
    n_bytes = per_layer * n_layers * bytes_per_value
    return n_bytes


size = edits_of(kv_cache_bytes)

size.wrong(
    "bytes-one-tensor",
    "A factor of 2 is missing from your size.",
    "Each layer stores two tensors.",
    keys_only={"2 * per_tensor": "per_tensor"},
)
size.wrong(
    "bytes-with-queries",
    "You count three tensors in each layer.",
    "One of Q, K and V is never needed again.",
    with_queries={"2 * per_tensor": "3 * per_tensor"},
)
size.wrong(
    "bytes-counts-numbers",
    "You count the stored numbers, not their bytes.",
    "Each number takes `bytes_per_value` bytes. That factor is apart from the 2 for K and V.",
    counts_numbers={"* bytes_per_value": ""},
)
size.wrong(
    "bytes-fixed-number-size",
    "Your size does not depend on `bytes_per_value`.",
    "Its default is 2, but a caller may pass another. The 2 for K and V is a separate factor.",
    always_two_bytes={"* bytes_per_value": "* 2"},
    always_four_bytes={"* bytes_per_value": "* 4"},
)
size.wrong(
    "bytes-ignores-batch",
    "Your size does not depend on `batch`.",
    "The texts share the weights, but each has keys and values of its own.",
    one_text={"* batch": ""},
)
size.wrong(
    "bytes-missing-axis",
    "One of the layers, the heads, the head's width and the tokens is missing from your product.",
    "Write down the shape of one layer's K, then remember that every layer has its own.",
    one_layer={"* n_layers": ""},
    one_head={"n_heads *": ""},
    one_feature={"* d_head": ""},
    one_token={"* n_tokens": ""},
)
size.wrong(
    "bytes-grow-with-square",
    "Your size grows with the square of the number of tokens.",
    "The table of scores does that, but it is not kept. A token adds one row to K and one to V.",
    tokens_squared={"* n_tokens": "* n_tokens**2"},
)
size.wrong(
    "bytes-wrong-unit",
    "Your size is in another unit than bytes.",
    "Return plain bytes.",
    in_bits={"return n_bytes": "return n_bytes * 8"},
    bytes_taken_for_bits={"return n_bytes": "return n_bytes / 8"},
    in_mebibytes={"return n_bytes": "return n_bytes / 2**20"},
    in_gibibytes={"return n_bytes": "return n_bytes / 2**30"},
)
