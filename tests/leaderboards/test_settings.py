"""What a board keeps from run to run, and what it says that it will cost."""

import inspect
import warnings

import pytest

from jollycat_agents import leaderboard
from jollycat_agents.cli.main import app
from jollycat_agents.leaderboards.play.games import AloneTask
from jollycat_agents.leaderboards.settings import DEFAULTS, as_flag
from jollycat_agents.workers.isolated import IsolatedAgent

PAIR = ["keep", "random"]
QUICK = {"tokens": 1, "gain": False, "adjust": False, "workers": 1}


def test_flags_left_out_keep_the_boards_values_and_a_changed_one_is_announced(tmp_path, jollycat):
    flags = {"players": "5,6", "games": 60, "rank_by": "panel", "max_rounds": 50, "time_limit": 3}
    first = leaderboard(PAIR, out=tmp_path, rules="cuckoo", head_to_head=30, **flags, **QUICK)
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        assert leaderboard(PAIR, out=tmp_path, workers=1) == first
        assert leaderboard(PAIR, out=tmp_path, rules="cuckoo", players=[6, 5], workers=1) == first
    ran = jollycat(
        "leaderboard", *PAIR, "--out", tmp_path, "--players", 4, "--workers", 1, "--json"
    )
    assert "--players from 5,6 to 4" in ran.err
    assert (ran.json["players"], ran.json["games"], ran.json["rank_by"]) == ([4], 60, "panel")
    anew = leaderboard(PAIR, out=tmp_path, games=4, overwrite=True, **QUICK)
    assert (anew.rank_by, anew.max_rounds) == ("population", 1000)


def test_each_setting_is_a_keyword_and_a_flag_with_help(tmp_path):
    assert list(inspect.signature(leaderboard).parameters) == ["entries", "out", *DEFAULTS]
    flags = {
        each.name: each
        for each in app["leaderboard"].assemble_argument_collection(parse_docstring=True)
    }
    assert all(flags[as_flag(name)].parameter.help for name in DEFAULTS if name != "progress")
    with pytest.raises(TypeError, match="gmes"):
        leaderboard(PAIR, out=tmp_path, gmes=None)


def test_a_drawn_seed_is_secret_until_the_board_is_final(tmp_path):
    drawn = leaderboard(PAIR, out=tmp_path / "a", games=4, **QUICK)
    assert drawn.seed_is_secret
    assert leaderboard(PAIR, out=tmp_path / "a", seed=drawn.seed, workers=1).seed_is_secret
    with pytest.warns(UserWarning, match="--final"):
        assert not leaderboard(PAIR, out=tmp_path / "a", final=True, workers=1).seed_is_secret
    leaderboard(PAIR, out=tmp_path / "b", games=4, seed=7, **QUICK)
    assert not leaderboard(PAIR, out=tmp_path / "b", workers=1).seed_is_secret


@pytest.mark.parametrize("cells", [0, 400])
def test_the_head_to_head_games_change_no_other_score(tmp_path, cells):
    table = QUICK | {"games": 400, "seed": 1}
    usual = leaderboard(PAIR, out=tmp_path / "a", **table).entries[0]
    entry = leaderboard(PAIR, out=tmp_path / "b", head_to_head=cells, **table).entries[0]
    assert (entry.win_rate, entry.panel) == (usual.win_rate, usual.panel)
    assert [rate.games for rate in entry.head_to_head.values()] == [cells] * bool(cells)


def test_a_board_says_its_cost_before_it_plays(tmp_path, capsys, monkeypatch, played):
    said, play = [], AloneTask.__call__
    monkeypatch.setattr(
        AloneTask, "__call__", lambda *call: said.append(capsys.readouterr().err) or play(*call)
    )
    table = {"out": tmp_path, "games": 4000, "tokens": 1, "workers": 1, "progress": True}
    leaderboard("careful:1", "careful:2", **table)
    assert f"{sum(map(len, played)):,} games and 2 gains. That takes about " in said[0]
    leaderboard("careful:1", "careful:2", **table)
    assert "Nothing is left to play" in capsys.readouterr().err


def test_an_entry_with_an_exact_gain_plays_the_same_games_from_its_answers(
    tmp_path, monkeypatch, played
):
    def mixed(view):
        return min(max(1.3 - view.card / 3, 0), 1) / view.tokens[0]

    asked, decide = [], IsolatedAgent.decide
    table = {"games": 2000, "tokens": 2, "workers": 1, "seed": 1}
    live = leaderboard(mixed, "keep", out=tmp_path / "a", gain=False, **table).entries
    played.clear()
    monkeypatch.setattr(
        IsolatedAgent, "decide", lambda *call: asked.append(len(played)) or decide(*call)
    )
    tabulated = leaderboard(mixed, "keep", out=tmp_path / "b", **table).entries
    assert played and set(asked) == {0}
    assert [(e.win_rate, e.score) for e in tabulated] == [(e.win_rate, e.score) for e in live]
    # A later run has no gain to compute, and plays the new games from the stored answers.
    assert len(leaderboard(mixed, "keep", "random", out=tmp_path / "b", workers=1).entries) == 3


def test_answers_that_do_not_fit_are_neither_played_from_nor_stored(tmp_path, monkeypatch):
    def low(view):
        return view.card < 7

    table = {"games": 200, "rules": "le_her", "workers": 1, "seed": 1}
    roomy = leaderboard(low, "keep", out=tmp_path / "a", **table)
    monkeypatch.setattr("jollycat_agents.leaderboards.play.lookups._MOST_BYTES", 0)
    assert leaderboard(low, "keep", out=tmp_path / "b", **table) == roomy
    stored = [
        b"lookup " in (tmp_path / f"{name}.private/games.sqlite").read_bytes() for name in "ab"
    ]
    assert stored == [True, False]


def test_a_new_boards_limit_on_rounds_grows_with_the_game(tmp_path):
    flags = {"players": 10, "tokens": 100, "games": 1, "head_to_head": 0, "workers": 1}
    board = leaderboard("keep", out=tmp_path, adjust=False, **flags)
    assert board.max_rounds == 20_000 and board.entries[0].games == 10


def test_rules_whose_games_outlast_the_usual_limit_need_one_of_their_own(tmp_path, jollycat):
    (tmp_path / "ties.toml").write_text("copies = [40, 1]\nblock_from = 2\ntokens = 3\n")
    flags = ["keep", "--rules", tmp_path / "ties.toml", "--games", 4, "--no-gain"]
    assert "--max-rounds" in jollycat("check", *flags).mistake
    flags += ["--out", tmp_path / "board", "--no-adjust", "--workers", 1]
    assert "--max-rounds" in jollycat("leaderboard", *flags).mistake
    assert jollycat("leaderboard", *flags, "--max-rounds", 5, "--json").json["max_rounds"] == 5


@pytest.mark.parametrize("sampled", [False, True])
def test_an_entry_whose_games_are_cut_short_has_no_gain(tmp_path, monkeypatch, sampled):
    monkeypatch.setattr("jollycat_agents.leaderboards.plan.has_quick_gain", lambda _: not sampled)
    flags = {"tokens": 1, "max_rounds": 3, "games": 4, "sampled_gain": sampled, "workers": 1}
    (entry,) = leaderboard("keep", out=tmp_path / "field", **flags).entries
    assert (entry.gain, entry.gain_ci95, entry.gain_cut_short) == (None, None, True)
    assert "games cut short" in (tmp_path / "field" / "results.md").read_text()
    with pytest.raises(ValueError, match="a limit of 3 rounds cuts some short"):
        leaderboard("keep", out=tmp_path / "gain", rank_by="gain", **flags)
