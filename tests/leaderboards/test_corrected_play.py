"""`board_unmasked_v1` is the first release's board of `entries`, with `OPTIONS` and seed 1."""

import json
import shutil
from pathlib import Path

from jollycat_agents import leaderboard
from jollycat_agents.leaderboards.gains import GainTask
from jollycat_agents.leaderboards.schedule import FixturesTask

SAMPLES = Path(__file__).parents[1] / "samples"
OPTIONS = {"games": 80, "tokens": 1, "workers": 1, "load_limit": 600, "time_limit": 600}


def entries(folder):
    (folder / "wrapping").mkdir(parents=True)
    shutil.copy(SAMPLES / "sb3_ppo.zip", folder / "stock.zip")
    shutil.copy(SAMPLES / "sb3_ppo.zip", folder / "wrapping" / "model.zip")
    (folder / "rule.py").write_bytes(b"def policy(view):\n    return view.card < 3\n")
    (folder / "wrapping" / "agent.py").write_bytes(
        b"from jollycat_agents import load_policy\nfrom jollycat_env import Rules\n\n"
        b"policy = load_policy('model.zip', Rules(tokens=1))\n"
    )
    return folder


def test_a_stored_board_plays_again_just_the_entries_whose_play_is_corrected(tmp_path, monkeypatch):
    field, tables, gains = entries(tmp_path / "entries"), [], []
    stored = json.loads((SAMPLES / "board_unmasked_v1" / "results.json").read_text())["entries"]
    before = {entry["name"]: entry for entry in stored}
    corrected = {before[name]["hash"] for name in ("stock.zip", "wrapping")}
    play, solve = FixturesTask.__call__, GainTask.__call__

    def playing(task, cast):
        tables.extend({task.keys[seat].split()[0] for seat in lineup} for lineup in task.lineups)
        return play(task, cast)

    monkeypatch.setattr(FixturesTask, "__call__", playing)
    monkeypatch.setattr(GainTask, "__call__", lambda t, c: gains.append(t.digest) or solve(t, c))
    board = shutil.copytree(SAMPLES / "board_unmasked_v1", tmp_path / "board")
    after = {entry.name: entry for entry in leaderboard(field, out=board, **OPTIONS).entries}
    assert set(gains) == corrected
    assert all(table & corrected for table in tables)
    assert all({digest} in tables for digest in corrected)
    for name, entry in after.items():
        assert entry.hash == before[name]["hash"]
        assert (entry.gain != before[name]["gain"]) == (entry.hash in corrected)

    tables.clear()
    leaderboard(field / "stock.zip", out=board, **OPTIONS)
    assert len(gains) == 2
    assert all(len(table) == 1 for table in tables)  # only the mixed tables, which have changed
