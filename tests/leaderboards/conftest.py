import pytest

from jollycat_agents.leaderboards.play.games import AloneTask, MeetingTask


@pytest.fixture
def played(monkeypatch):
    """Each block of games that this process plays."""
    blocks = []

    def noting(play):
        return lambda task, loader: blocks.extend(task.blocks) or play(task, loader)

    for kind in (AloneTask, MeetingTask):
        monkeypatch.setattr(kind, "__call__", noting(kind.__call__))
    return blocks
