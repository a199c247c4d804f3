"""How far the costliest tests go. `make test-all` takes them all the way."""

import os

import pytest

IS_FULL_RUN = bool(os.environ.get("QKV_TEST_ALL"))
full_run_only = pytest.mark.skipif(not IS_FULL_RUN, reason="`make test-all` runs it.")
