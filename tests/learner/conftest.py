import shutil

import pytest

from support.learner import qkv


@pytest.fixture(scope="session")
def fresh_workspace(tmp_path_factory):
    folder = tmp_path_factory.mktemp("learner")
    assert qkv("start", "--no-open", cwd=folder).returncode == 0
    return folder / "qkv-workspace"


@pytest.fixture
def workspace(fresh_workspace, tmp_path):
    return shutil.copytree(fresh_workspace, tmp_path / "my work")
