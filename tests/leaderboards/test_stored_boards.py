"""Boards that a release stored open with their seed and flags, and revive no wrong game."""

import json
import shutil
import sqlite3
from contextlib import closing
from dataclasses import asdict
from pathlib import Path

import pytest

from jollycat_agents import evaluate, leaderboard
from jollycat_agents.leaderboards.private import private_folder
from jollycat_agents.leaderboards.report.standings import stored_board
from jollycat_agents.leaderboards.store import open_store
from jollycat_agents.table_flags import table_options
from tests.leaderboards.published import everything_in

SAMPLES = Path(__file__).parents[1] / "samples"
KEPT = ("seed", "games", "max_rounds", "rank_by", "limits", "rules", "players")


@pytest.fixture
def sample(tmp_path, monkeypatch):
    """Copies a sample to `board`, with its entry beside that, and gives its results."""

    def copy(name):
        shutil.copytree(SAMPLES / name, "board")
        shutil.copy(SAMPLES / "board_v2/low.py", ".")
        Path("board/low.py").unlink(missing_ok=True)
        return results("board")

    monkeypatch.chdir(tmp_path)
    return copy


def results(folder="board.private"):
    return json.loads(Path(folder, "results.json").read_text())


def figures(board, *keys):
    return [[entry[key] for key in ("name", "hash", "rank", *keys)] for entry in board["entries"]]


def upgrade(*entries, **flags):
    with pytest.warns(UserWarning, match="its games are played again"):
        return leaderboard(*entries, out="board", workers=1, **flags)


@pytest.mark.parametrize(("name", "entry"), [("board_v1", "random"), ("board_v2", "low.py")])
def test_an_old_board_keeps_its_seed_flags_and_standings(sample, played, name, entry):
    stored = sample(name)
    board = upgrade(entry, "keep")
    assert [results()[key] for key in KEPT] == [stored[key] for key in KEPT]
    assert (board.method, board.rank_by) == (stored.get("method", "plain"), "field")
    assert list(board.pools) == stored.get("pools", [])
    assert figures(results(), "gain") == figures(stored, "gain")
    assert results("board.private/earlier") == stored
    assert not Path("board/games.sqlite").exists()
    played.clear()
    assert leaderboard(entry, "keep", out="board", workers=1) == board and not played


def test_an_old_board_keeps_its_pseudonyms_and_its_secret_seed(sample):
    sample("board_v2")
    Path("names.csv").write_text("low.py,Red Fox\n")
    with open_store(Path("board")) as store:
        store.keep_flags(
            store.flags() | {"names": str(Path("names.csv").absolute()), "seed_was_drawn": True}
        )
    board = upgrade("low.py", "keep")
    assert board.entries[0].label == "Red Fox" and board.seed_is_secret
    assert "low.py" not in everything_in(Path("board")) and results("board")["seed"] is None


def test_games_that_were_played_wrongly_are_not_revived(sample):
    before = next(e for e in sample("board_unmasked_v1")["entries"] if e["name"] == "stock.zip")
    shutil.copy(SAMPLES / "sb3_ppo.zip", "stock.zip")
    (again,) = upgrade("stock.zip").entries
    old = {"games": 80, "tokens": 1, "seed": 1, "adjust": False, "rank_by": "field"}
    (fresh,) = leaderboard("stock.zip", out="new", workers=1, **old).entries
    assert again == fresh and again.hash == before["hash"]
    assert again.gain != before["gain"]


def test_a_request_that_is_refused_leaves_an_old_board_as_it_was(sample):
    sample("board_v1")
    with pytest.raises(ValueError, match="another seed, not 2"):
        leaderboard("keep", out="board", seed=2)
    whole = (SAMPLES / "board_v1/games.sqlite").read_bytes()
    assert Path("board/games.sqlite").read_bytes() == whole and not Path("board.private").exists()


@pytest.mark.parametrize("stopped_at", ["results.json", "games.sqlite"])
def test_a_move_to_the_private_folder_that_is_cut_short_is_finished(
    sample, monkeypatch, stopped_at
):
    stored, unlink = sample("board_v1"), Path.unlink

    def killed(path, **flags):
        if path.name == stopped_at:
            raise KeyboardInterrupt
        unlink(path, **flags)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Path, "unlink", killed)
        leaderboard("keep", out="board", workers=1)
    assert upgrade("keep").games == stored["games"]
    assert results("board.private/earlier") == stored and not Path("board/games.sqlite").exists()


def test_an_old_board_is_not_mixed_up_with_anothers_private_folder(sample):
    leaderboard("keep", out="board", games=4, gain=False, adjust=False, workers=1)
    shutil.rmtree("board")
    sample("board_v1")
    with pytest.raises(ValueError, match="each hold a board's games"):
        leaderboard("keep", out="board", workers=1)


def test_a_board_of_format_3_keeps_its_games_gains_and_answers(sample, played, monkeypatch):
    sample("board_v3")
    shutil.copytree(SAMPLES / "board_v3_private", "board.private")
    stored = results()
    monkeypatch.setattr("jollycat_agents.leaderboards.play.gains.GainTask.__call__", None)
    leaderboard("low.py", "keep", out="board", workers=1)
    keys = ("score", "win_rate", "gain")
    assert figures(results(), *keys) == figures(stored, *keys) and not played
    with open_store(Path("board.private")) as store:
        identity = f"{stored['entries'][0]['hash']}-0"
        answers = store.lookup(identity, table_options(2, "le_her", None))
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
    shutil.copy(tmp_path / "board.private" / "games.sqlite", tmp_path)
    monkeypatch.setattr("jollycat_agents.leaderboards.play.contest.Contest.__init__", None)
    monkeypatch.setattr("jollycat_agents.workers.loader.AgentLoader.__init__", None)
    with open_store(tmp_path) as store:
        assert asdict(stored_board(store)) == asdict(board)


def test_a_run_that_is_stopped_leaves_the_standings_of_the_last_finished_one(tmp_path, monkeypatch):
    board = leaderboard("keep", out=tmp_path, games=8, gain=False, workers=1)
    monkeypatch.setattr("jollycat_agents.leaderboards.play.contest.Contest._meet", None)
    with pytest.raises(TypeError), pytest.warns(UserWarning, match="--games from 8 to 16"):
        leaderboard("keep", "random", out=tmp_path, games=16, workers=1)
    with open_store(private_folder(tmp_path)) as store:
        assert stored_board(store) == board


def test_no_standings_are_made_from_games_that_are_missing(tmp_path):
    leaderboard("keep", out=tmp_path, games=8, gain=False, workers=1)
    private = private_folder(tmp_path)
    with closing(sqlite3.connect(private / "games.sqlite")) as connection, connection:
        connection.execute("DELETE FROM results WHERE key LIKE 'adjusted %'")
    with pytest.raises(ValueError, match="some games are missing"), open_store(private) as store:
        stored_board(store)


def test_a_file_system_on_which_sqlite_cannot_lock_is_named_as_the_cause(tmp_path):
    error = sqlite3.OperationalError("disk I/O error")
    error.sqlite_errorname = "SQLITE_IOERR_LOCK"
    with pytest.raises(ValueError, match="has no locks"), open_store(tmp_path):
        raise error
