"effective_rank: int((singular_values > threshold).sum()) -> (singular_values > threshold).sum()": A NumPy scalar counts as a Python one.
"spectrum_share: float(singular_values[:k].sum() / singular_values.sum()) -> singular_values[:k].sum() / singular_values.sum()": A NumPy scalar counts as a Python one.
