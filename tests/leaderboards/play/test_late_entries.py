"""A score depends on no other entry, and a late or changed entry costs only its own games."""

from dataclasses import replace

import numpy as np
import pytest

from jollycat_agents import Actor, leaderboard
from jollycat_agents.leaderboards.play.baselines import PilotTask
from tests.leaderboards.hand_written import write

QUICK = {"tokens": 1, "gain": False, "workers": 1, "seed": 3}
FIELD = [f"{word}:{rank}" for word in ("careful", "threshold") for rank in (2, 4, 6)]


def test_copies_of_a_weak_entry_change_no_rank_and_no_score(tmp_path):
    def scores(out, *weak):
        entries = {"a": "threshold:4", "b": "careful:3"} | dict.fromkeys(weak, "threshold:9")
        board = leaderboard(entries, out=tmp_path / out, games=400, **QUICK)
        assert (board.rank_by, board.method) == ("population", "adjusted")
        best = board.entries[:2]
        assert all(entry.score == entry.by_pool["population"].win_rate for entry in best)
        return [(e.name, e.score, e.score_ci95, e.by_panel) for e in best], best[0].lead

    assert scores("alone") == scores("helped", "x", "y", "z")


@pytest.mark.parametrize("adjust", [False, True])
def test_a_late_or_changed_entry_sits_in_every_game_that_is_played(
    tmp_path, played, monkeypatch, adjust
):
    table, pilots, fit = QUICK | {"games": 200, "adjust": adjust}, [], PilotTask.__call__
    monkeypatch.setattr(PilotTask, "__call__", lambda *call: pilots.append(0) or fit(*call))
    leaderboard(FIELD, out=tmp_path / "board", **table)
    for spec in ("threshold:1", "threshold:7"):
        played.clear()
        pilots.clear()
        updated = leaderboard(FIELD, {"a late one": spec}, out=tmp_path / "board", **table)
        assert len(pilots) == adjust and sum(map(len, played)) > 400
        # Entries are numbered in the order of their names.
        assert all(block.entry == 0 or (block.rivals == 0).any(1).all() for block in played)
        assert leaderboard({"a late one": spec}, FIELD, out=tmp_path / spec[-1], **table) == updated


def test_a_late_entry_gives_the_board_of_a_fresh_run_on_any_workers(tmp_path, played):
    def remembers(view, memory):
        memory["rounds"] = memory.get("rounds", 0) + 1
        return view.card < 2 + memory["rounds"]

    table = QUICK | {"games": 200}
    leaderboard(FIELD[:2], out=tmp_path / "late", **table)
    late = leaderboard(FIELD[:2], remembers, out=tmp_path / "late", **table)
    assert [entry.status for entry in late.entries] == ["ok"] * 3
    fresh = leaderboard(remembers, FIELD[:2], out=tmp_path / "fresh", **table | {"workers": 2})
    assert late == fresh
    played.clear()
    assert leaderboard(FIELD[:2], remembers, out=tmp_path / "late", workers=1) == late
    assert not played


@pytest.mark.parametrize("is_actor", [False, True])
def test_an_entry_whose_play_changed_though_its_files_did_not_plays_again(tmp_path, is_actor):
    limit = tmp_path / "limit"

    def make(seed):
        lowest = int(limit.read_text())
        return lambda row, mask: int(row[:11].argmax() < lowest) * (2 if mask[2] else 1)

    class Policy:
        def probabilities(self, rows, masks):
            low = rows[:, :11].argmax(1) < int(limit.read_text())
            return np.stack([~low, low, low], 1) * masks

    entries = {"mine": Actor(make) if is_actor else Policy(), "keep": "keep"}
    table = QUICK | {"games": 40, "adjust": False, "gain": True}
    limit.write_text("4")
    before = leaderboard(entries, out=tmp_path / "board", **table)
    limit.write_text("8")
    with pytest.warns(UserWarning, match="mine plays differently now"):
        after = leaderboard(entries, out=tmp_path / "board", **table)
    assert before != after == leaderboard(entries, out=tmp_path / "fresh", **table)


@pytest.mark.filterwarnings("error::UserWarning")
def test_an_actor_with_unseeded_dice_keeps_its_games(tmp_path):
    def make(seed):
        dice = np.random.default_rng()
        return lambda row, mask: int(dice.integers(2)) * (2 if mask[2] else 1)

    table = QUICK | {"out": tmp_path, "games": 40, "adjust": False}
    assert leaderboard(Actor(make), **table) == leaderboard(Actor(make), **table)


def test_games_that_were_played_on_trust_do_not_count_as_sandboxed(tmp_path, played):
    entry = write(tmp_path, {"timid.py": "def policy(view): return 0\n"}) / "timid.py"
    table = QUICK | {"out": tmp_path / "board", "games": 8, "adjust": False}
    trusted, games = leaderboard(entry, trust=True, **table), len(played)
    sandboxed = leaderboard(entry, **table)
    assert (trusted.trusted, sandboxed.trusted, len(played)) == (True, False, 2 * games)
    assert replace(trusted, trusted=False) == sandboxed


@pytest.mark.filterwarnings("ignore:this run changes")
def test_only_a_lower_limit_plays_an_entry_again(tmp_path, played):
    entry = write(tmp_path, {"timid.py": "def policy(view): return 0\n"}) / "timid.py"
    table, counts = QUICK | {"out": tmp_path / "board", "games": 8, "adjust": False}, []
    for seconds in (10, 20, 10, 5, 5):
        played.clear()
        leaderboard(entry, time_limit=seconds, **table)
        counts.append(bool(played))
    assert counts == [True, False, True, True, False]
