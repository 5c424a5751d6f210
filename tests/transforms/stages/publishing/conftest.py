import shutil

import pytest

from support import CHECKOUT


@pytest.fixture
def tiny(tmp_path):
    """A corpus of format 1 with two versions, which a test may harm."""
    return shutil.copytree(CHECKOUT / "tests/stored/format-1", tmp_path / "tiny")
