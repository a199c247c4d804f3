"""nbgrader counts anything on standard error as a failure."""

import contextlib
import logging
import warnings
from collections.abc import Iterator

from qkv.running.calls import Discard


@contextlib.contextmanager
def quiet() -> Iterator[None]:
    """Keep the libraries' notices and their own progress bars off standard error."""
    before = logging.root.manager.disable
    logging.disable(logging.ERROR)
    try:
        with warnings.catch_warnings(action="ignore"), contextlib.redirect_stderr(Discard()):
            yield
    finally:
        logging.disable(before)
