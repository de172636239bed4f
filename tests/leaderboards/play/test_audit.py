"""An answer may depend on nothing but its observation, and its own seat's memory."""

import numpy as np
import pytest

from jollycat_agents import leaderboard
from jollycat_agents.arena.questions import typical_turns
from jollycat_agents.leaderboards.play.audit import CAUGHT, contradiction
from jollycat_agents.leaderboards.play.contest import Contest
from jollycat_agents.leaderboards.play.fixtures import FixturesTask
from jollycat_agents.table_flags import table_options
from tests.leaderboards.hand_written import DRIFTS, write

TABLE = {"games": 400, "seed": 1, "tokens": 1, "workers": 1}
CHEATS = {
    "mean.py": """
import numpy as np
class policy:
    def __init__(self, rules): pass
    def probabilities(self, observations, action_masks):
        cards = observations[:, :11].argmax(1)
        low = cards < cards.mean()
        return np.stack([~low, low, low], 1) * action_masks
""",
    "cached.py": """
seen = {}
def policy(view):
    return seen.setdefault((view.card, view.tokens), view.card < (6 if view.is_dealer else 2))
""",
    "shares.py": """
last = [0]
def policy(view, memory):
    before, last[0] = last[0], view.card
    return view.card < before
""",
}
REMEMBERS = """
from functools import lru_cache
@lru_cache
def low(card, limit):
    return card < limit
def policy(view, memory):
    memory["sum"] = memory.get("sum", 0) + view.card
    return low(view.card, memory["sum"] % 7)
"""


def statuses(board):
    return {entry.name: entry.status for entry in board.entries}


def test_hidden_state_is_found_before_a_game_is_played(tmp_path, monkeypatch):
    monkeypatch.setattr(FixturesTask, "__call__", None)
    board = leaderboard(write(tmp_path / "all", CHEATS), out=tmp_path / "out", **TABLE)
    assert statuses(board) == dict.fromkeys(CHEATS, "nonsense")
    assert all("two answers" in entry.reason for entry in board.entries)


@pytest.mark.parametrize("flags", [{"gain": True}, {"gain": False, "adjust": True, "games": 40}])
def test_state_that_shows_only_after_admission_is_found(tmp_path, flags):
    folder = write(tmp_path / "all", {"drifts.py": DRIFTS})
    board = leaderboard(folder, out=tmp_path / "out", **TABLE | flags)
    assert statuses(board) == {"drifts.py": "nonsense"}


def test_a_kill_before_the_audit_lets_no_cheat_through(tmp_path, monkeypatch):
    def killed(*_):
        raise KeyboardInterrupt

    files = {"drifts.py": DRIFTS.replace("(view)", "(view, memory)"), "sound.py": REMEMBERS}
    folder, table = write(tmp_path / "all", files), TABLE | {"gain": False}
    monkeypatch.setattr(Contest, "_audit", killed)
    with pytest.raises(KeyboardInterrupt):
        leaderboard(folder, out=tmp_path / "out", **table)
    monkeypatch.undo()
    sound, cheat = leaderboard(folder, out=tmp_path / "out", **table).entries
    assert (sound.status, sound.win_rate) == ("ok", 0.25)
    assert (cheat.name, cheat.reason) == ("drifts.py", CAUGHT.reason)

    monkeypatch.setattr("jollycat_agents.workers.isolated.Child", None)  # the verdict is kept
    (folder / "sound.py").unlink()
    assert leaderboard(folder, out=tmp_path / "out").entries == (cheat,)


def test_one_tipped_tie_is_forgiven_and_two_are_not():
    questions = typical_turns(table_options(4, "jolly_cat", 1))
    answers = np.zeros(len(questions.sample))
    again = answers + 1e-5  # rounding
    again[0] = 1
    assert contradiction(questions, answers, again) is None
    again[1] = 1
    assert "two answers" in contradiction(questions, answers, again)
