import pytest

from jollycat_agents.solver import checkpoint
from jollycat_agents.training import run_folder
from tests.hard_use.runs import PICTURE


@pytest.fixture
def quick_saves(monkeypatch):
    """No curve is drawn, and `solve` saves at every iteration."""
    monkeypatch.setattr(run_folder, "as_curve", lambda *_: PICTURE)
    monkeypatch.setattr(checkpoint, "_SECONDS_BETWEEN", 0)
    monkeypatch.setattr(checkpoint, "_MOST_OVERHEAD", float("inf"))
