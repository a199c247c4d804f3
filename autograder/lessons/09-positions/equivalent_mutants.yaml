"order_gaps: now - before -> before - now": The absolute value removes the sign.
"halves_to_neighbours: -1 -> -2": NumPy's reshape works out any negative size, as it does -1.
"rope_attention: -1 -> -2": NumPy's reshape works out any negative size, as it does -1.
"rope_attention: -1 -> -2 (4)": NumPy's reshape works out any negative size, as it does -1.
"rope_attention: 0 -> -1 (2)": The cached keys and values count the same tokens.
"rope_attention: 0 -> 1 (2)": The cached keys and values count the same tokens.
