"""Right answers that are written another way. They show that the rules refuse no fair method."""

import numpy as np

from qkv_grader.authoring import right


@right("unit_rows")
def by_norm(X: np.ndarray) -> np.ndarray:
    return X / np.linalg.norm(X, axis=-1)[..., None]
