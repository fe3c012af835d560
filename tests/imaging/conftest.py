import os

import pytest


@pytest.fixture(autouse=True)
def nothing_on_stderr(capfd):
    """Libraries written in C print past Python's warnings and logging."""
    yield
    lines = capfd.readouterr().err.splitlines()
    # Pillow for Windows has libtiff linked in, where it cannot be silenced.
    assert [line for line in lines if not (os.name == "nt" and "tif" in line.lower())] == []
