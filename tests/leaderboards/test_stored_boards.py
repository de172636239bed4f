"""Boards that a release stored open with their seed and flags, and revive no wrong game."""

import json
import shutil
import sqlite3
from contextlib import closing
from dataclasses import asdict
from pathlib import Path

import pytest

from jollycat_agents import evaluate, leaderboard
from jollycat_agents.leaderboards.play.fixtures import plain_row
from jollycat_agents.leaderboards.report.standings import stored_board
from jollycat_agents.leaderboards.store import open_store
from jollycat_agents.table_flags import table_options
from jollycat_agents.workers.packing import pack_agent

SAMPLES = Path(__file__).parents[1] / "samples"
KEPT = ("seed", "games", "max_rounds", "rank_by", "limits", "rules", "players")


@pytest.fixture
def sample(tmp_path, monkeypatch):
    """Copies a sample into the working directory, and gives its results."""

    def copy(name):
        shutil.copytree(SAMPLES / name, tmp_path, dirs_exist_ok=True)
        return results()

    monkeypatch.chdir(tmp_path)
    return copy


def results():
    return json.loads(Path("results.json").read_text())


def figures(board, *keys):
    return [[entry[key] for key in ("name", "hash", "rank", *keys)] for entry in board["entries"]]


def upgrade(*entries, **flags):
    with pytest.warns(UserWarning, match="its games are played again"):
        return leaderboard(*entries, out=".", workers=1, **flags)


def play_nothing(monkeypatch):
    for task in ("fixtures.FixturesTask", "gains.GainTask"):
        monkeypatch.setattr(f"jollycat_agents.leaderboards.play.{task}.__call__", None)


@pytest.mark.parametrize(
    ("name", "entry", "rate"),
    [("board_v1", "random", "win_rate"), ("board_v2", "low.py", "plain_win_rate")],
)
def test_an_old_board_keeps_its_seed_flags_and_standings(sample, monkeypatch, name, entry, rate):
    stored = sample(name)
    board = upgrade(entry, "keep")
    assert [results()[key] for key in KEPT] == [stored[key] for key in KEPT]
    assert board.method == stored.get("method", "plain")
    assert figures(results(), rate, "gain") == figures(stored, rate, "gain")
    play_nothing(monkeypatch)
    assert leaderboard(entry, "keep", out=".", workers=1) == board


def test_an_old_board_keeps_its_pseudonyms_its_secret_seed_and_who_was_caught(sample):
    sample("board_v2")
    Path("names.csv").write_text("low.py,Red Fox\n")
    with open_store(Path()) as store:
        store.keep_flags(
            store.flags() | {"names": str(Path("names.csv").absolute()), "seed_was_drawn": True}
        )
        store.fail_audit(pack_agent("low.py", "").digest)
    board = upgrade("low.py", "keep")
    assert (board.entries[1].label, board.entries[1].status) == ("Red Fox", "nonsense")
    assert board.seed_is_secret


def test_games_that_were_played_wrongly_are_not_revived(sample):
    before = next(e for e in sample("board_unmasked_v1")["entries"] if e["name"] == "stock.zip")
    shutil.copy(SAMPLES / "sb3_ppo.zip", "stock.zip")

    def stored_games():
        with open_store(Path()) as store:
            return len(store.rows(f"{before['hash']} 4 0", plain_row(4)))

    assert stored_games()
    upgrade("keep")  # the entry's games must not outlast a run without it either
    assert not stored_games()
    (again,) = leaderboard("stock.zip", out=".", workers=1).entries
    (fresh,) = leaderboard("stock.zip", out="new", games=80, tokens=1, seed=1, workers=1).entries
    assert again == fresh and again.hash == before["hash"]
    assert again.gain != before["gain"]


def test_a_request_that_is_refused_leaves_an_old_board_as_it_was(sample):
    sample("board_v1")
    with pytest.raises(ValueError, match="seed = 1, not 2"):
        leaderboard("keep", out=".", seed=2)
    assert Path("games.sqlite").read_bytes() == (SAMPLES / "board_v1/games.sqlite").read_bytes()


def test_a_board_of_format_3_keeps_its_games_gains_and_answers(sample, monkeypatch):
    stored = sample("board_v3")
    play_nothing(monkeypatch)
    leaderboard("low.py", "keep", out=".", workers=1)
    assert figures(results(), "win_rate", "gain") == figures(stored, "win_rate", "gain")
    with open_store(Path()) as store:
        answers = store.lookup(pack_agent("low.py", "").digest, table_options(2, "le_her", None))
    exact = {"vs": "keep", "rules": "le_her", "exact": True}
    assert evaluate(answers, **exact).results == evaluate("low.py", **exact).results


@pytest.mark.parametrize("adjust", [False, True])
def test_the_standings_follow_from_the_stored_data_alone(tmp_path, monkeypatch, adjust):
    def low(view):
        return view.card < 7

    def broken(view):
        raise KeyError

    flags = {"games": 80, "rules": "le_her", "pools": "population", "adjust": adjust, "workers": 1}
    board = leaderboard(low, broken, "threshold:7", out=tmp_path / "board", **flags)
    assert [entry.status for entry in board.entries] == ["ok", "ok", "error"]
    assert all(entry.plays_like and entry.gain for entry in board.entries[:2])
    shutil.copy(tmp_path / "board" / "games.sqlite", tmp_path)
    monkeypatch.setattr("jollycat_agents.leaderboards.play.contest.Contest.__init__", None)
    monkeypatch.setattr("jollycat_agents.workers.loader.AgentLoader.__init__", None)
    with open_store(tmp_path) as store:
        assert asdict(stored_board(store)) == asdict(board)


def test_a_run_that_is_stopped_leaves_the_standings_of_the_last_finished_one(tmp_path, monkeypatch):
    board = leaderboard("keep", out=tmp_path, games=8, gain=False, workers=1)
    monkeypatch.setattr("jollycat_agents.leaderboards.play.contest.Contest._audit", None)
    with pytest.raises(TypeError), pytest.warns(UserWarning, match="--games from 8 to 16"):
        leaderboard("keep", "random", out=tmp_path, games=16, workers=1)
    with open_store(tmp_path) as store:
        assert stored_board(store) == board


def test_no_standings_are_made_from_games_that_are_missing(tmp_path):
    leaderboard("keep", out=tmp_path, games=8, gain=False, workers=1)
    with closing(sqlite3.connect(tmp_path / "games.sqlite")) as connection, connection:
        connection.execute("DELETE FROM results WHERE key LIKE 'field %'")
    with pytest.raises(ValueError, match="some games are missing"), open_store(tmp_path) as store:
        stored_board(store)


def test_a_file_system_on_which_sqlite_cannot_lock_is_named_as_the_cause(tmp_path):
    error = sqlite3.OperationalError("disk I/O error")
    error.sqlite_errorname = "SQLITE_IOERR_LOCK"
    with pytest.raises(ValueError, match="has no locks"), open_store(tmp_path):
        raise error
