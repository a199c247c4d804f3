"summarize_block: 0 -> -1": In an empty row, -inf minus any finite stand-in is -inf.
"summarize_block: 0 -> 1": In an empty row, -inf minus any finite stand-in is -inf.
"merge_blocks: 0 -> -1": In an empty row, -inf minus any finite stand-in is -inf.
"merge_blocks: 0 -> 1": In an empty row, -inf minus any finite stand-in is -inf.
"compress_kv: False -> True": The full SVD only adds directions after those that are kept.
"compress_kv: np.linalg.svd(X @ W, full_matrices=False) -> np.linalg.svd(X @ W)": The full SVD only adds directions after those that are kept.
