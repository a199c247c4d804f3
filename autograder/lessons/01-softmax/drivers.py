"""The view that judges a mask's pattern apart from its dtype."""

from typing import Any

import numpy as np


def as_booleans(mask: Any, *args: Any, **kwargs: Any) -> Any:
    """This rule is about which pairs are allowed, so any 1 counts as True and any 0 as False."""
    if isinstance(mask, np.ndarray) and np.isin(mask, (0, 1)).all():
        return mask.astype(bool)
    return mask
