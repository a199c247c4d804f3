import pytest

from qkv.language import use_language
from qkv_grader.start_up import lighten

# Many tests do a command's work in this process.
lighten()


@pytest.fixture(autouse=True)
def language_is_reset():
    """Which file a worker runs next varies from run to run, so no choice may outlast its test."""
    yield
    use_language(None)
