import functools

import pytest

from qkv_grader.engine import Engine
from support.wrong_answers import IMPORTS, STOCK, graded, in_handout


@pytest.fixture(scope="module")
def engine():
    with Engine(STOCK, list(IMPORTS), jobs=1, language="en") as running:
        yield running


@pytest.fixture(params=["grader", "handout"])
def tell(request, engine):
    return in_handout if request.param == "handout" else functools.partial(graded, engine)
