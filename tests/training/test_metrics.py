"""What a run measures, and how precisely."""

import csv

import pytest

from jollycat_agents import evaluate, load_policy, train
from jollycat_agents.training.config import make_config
from jollycat_agents.training.curve import as_curve
from jollycat_agents.training.metrics import measure
from jollycat_agents.training.settings import Settings

TINY = {"tables": 16, "rollout_steps": 8, "steps": 256, "eval_every": 128, "hidden": [8]}


@pytest.fixture(autouse=True)
def _no_curves(monkeypatch):
    monkeypatch.setattr("jollycat_agents.training.run_folder.as_curve", lambda *_: b"")


def rows_of(path):
    with path.open() as file:
        return [row | {"seconds": ""} for row in csv.DictReader(file)]


def remembers(view, memory):
    return view.card < 4


def test_sampled_figures_hold_the_exact_ones_and_beat_ten_thousand_plain_games(monkeypatch):
    monkeypatch.setattr("jollycat_agents.training.metrics.SMALL_GAME", 0)
    (row,) = measure(make_config(Settings()), load_policy("ppo"), 2**20, 0, last=False)
    assert (row.method, row.gain_method, row.gain_too_low) == ("adjusted", "sampled", False)
    assert row.ci95_low < 0.27120 < row.ci95_high  # the exact figures
    assert row.ci95_high - row.ci95_low < 0.005  # plain games give 0.017
    assert row.gain_ci95_low <= 0.00003 <= row.gain_ci95_high


def test_an_exact_win_rate_is_the_one_that_evaluate_gives(tmp_path):
    result = train(tmp_path, tokens=1, **TINY)
    (match,) = evaluate(tmp_path, vs="careful:4", tokens=1, exact=True).results
    assert (result.method, result.gain_method) == ("exact", "exact")
    assert result.ci95 == (match.win_rate, match.win_rate)


def test_a_win_rate_is_not_exact_if_the_judge_has_memory(tmp_path):
    result = train(tmp_path, tokens=1, eval_games=1000, eval_vs=remembers, **TINY)
    assert (result.method, result.gain_method) == ("adjusted", "exact")


@pytest.mark.parametrize("max_rounds", [2, 8])
def test_no_row_ignores_a_limit_on_rounds_that_matters(tmp_path, max_rounds):
    table = {"tokens": 1, "max_rounds": max_rounds}
    result = train(tmp_path, **table, **TINY)
    assert [row["gain"] for row in rows_of(tmp_path / "metrics.csv")] == [""] * 3
    (played,) = evaluate(tmp_path, vs="careful:4", games=20_000, adjust=False, **table).results
    assert played.ci95[0] < result.win_rate < played.ci95[1]


def test_a_weak_policys_sampled_gain_is_shown_as_a_lower_bound(tmp_path, jollycat):
    flags = ["--players", 6, "--tokens", 2, "--tables", 16, "--steps", 512, "--eval-games", 6]
    said = jollycat("train", "--out", tmp_path, *flags).out
    assert "Gain: at least" in said
    assert "Lower is better" in said
    first, last = rows_of(tmp_path / "metrics.csv")
    assert (first["gain"], last["gain_method"], last["gain_too_low"]) == ("", "sampled", "True")


def test_a_solved_judge_measures_only_its_own_table_size():
    config = make_config(Settings(players="4-10", eval_vs="equilibrium"))
    assert [setup.players for setup in config.measured_setups] == [4]


def test_a_stopped_run_over_several_sizes_ends_with_the_metrics_of_an_unbroken_one(
    tmp_path, monkeypatch, jollycat
):
    monkeypatch.setattr("jollycat_agents.training.metrics.GAIN_SEATS", 120)
    monkeypatch.setattr("jollycat_agents.training.metrics._PILOT_GAMES", 100)
    settings, broken, whole = (
        TINY | {"players": "5-6", "tokens": 2, "eval_games": 30, "eval_every": 256},
        tmp_path / "broken",
        tmp_path / "whole",
    )
    train(broken, callback=lambda *_: False, **settings)
    assert not (broken / "metrics_by_size.csv").exists()
    assert "Win rate" in jollycat("train", "--out", broken, "--resume").out
    result = train(whole, **settings)
    assert [(row.players, row.gain_method) for row in result.by_size] == [
        (5, "sampled"),
        (6, "sampled"),
    ]
    for name in ("metrics.csv", "metrics_by_size.csv"):
        assert rows_of(broken / name) == rows_of(whole / name)
    assert train(whole, resume=True).by_size == result.by_size
    assert as_curve(result.by_size[:1], result.by_size, "careful:4").startswith(b"\x89PNG")
