import io
from pathlib import Path

import pytest


@pytest.fixture
def sample():
    return Path(__file__).parents[1] / "samples" / "replay_v1.json"


@pytest.fixture
def typing(monkeypatch):
    """Give the terminal these lines, and then the end of input."""
    return lambda *lines: monkeypatch.setattr("sys.stdin", io.StringIO("\n".join([*lines, ""])))
