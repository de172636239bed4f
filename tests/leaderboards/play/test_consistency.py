"""An answer may depend on nothing but its observation, and its own seat's memory."""

import numpy as np
import pytest

from jollycat_agents import leaderboard
from jollycat_agents.arena.questions import typical_turns
from jollycat_agents.leaderboards.play.admission import contradiction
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
DICE_AT_THE_START = """
import random
chances = [random.random() for _ in range(11)]
def policy(view):
    return chances[view.card]
"""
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


def test_hidden_state_is_found_before_a_game_is_played(tmp_path, played):
    board = leaderboard(write(tmp_path / "all", CHEATS), out=tmp_path / "out", **TABLE)
    assert statuses(board) == dict.fromkeys(CHEATS, "nonsense") and not played
    assert all("two answers" in entry.reason for entry in board.entries)


@pytest.mark.parametrize(
    "flags", [{"gain": True}, {"gain": False}, {"gain": False, "adjust": False}]
)
def test_state_that_shows_only_after_admission_is_found(tmp_path, flags):
    folder = write(tmp_path / "all", {"drifts.py": DRIFTS})
    board = leaderboard(folder, out=tmp_path / "out", **TABLE | flags | {"games": 1200})
    assert statuses(board) == {"drifts.py": "nonsense"}


def test_memory_of_a_seats_own_game_is_allowed_and_dice_at_the_start_are_not(tmp_path):
    files = {"dice.py": DICE_AT_THE_START, "sound.py": REMEMBERS}
    board = leaderboard(write(tmp_path / "all", files), out=tmp_path / "out", **TABLE)
    assert statuses(board) == {"sound.py": "ok", "dice.py": "nonsense"}


def test_one_tipped_tie_is_forgiven_and_two_are_not():
    questions = typical_turns(table_options(4, "jolly_cat", 1))
    answers = np.zeros(len(questions.sample))
    again = answers + 1e-5  # rounding
    again[0] = 1
    assert contradiction(questions, answers, again) is None
    again[1] = 1
    assert "two answers" in contradiction(questions, answers, again)
