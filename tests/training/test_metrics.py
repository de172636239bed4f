"""What a run measures, how precisely, and within which budget."""

import csv
import json
import shutil
from pathlib import Path

import pytest

from jollycat_agents import evaluate, load_policy, train
from jollycat_agents.policies.loading.files import read_tensors
from jollycat_agents.training.budget import efforts
from jollycat_agents.training.curve import as_curve
from jollycat_agents.training.metrics import measure
from jollycat_agents.training.plan import make_plan
from jollycat_agents.training.settings import Settings

SAMPLES = Path(__file__).parents[1] / "samples"
TINY = {"tables": 16, "rollout_steps": 8, "steps": 256, "eval_every": 128, "hidden": [8]}


@pytest.fixture(autouse=True)
def _no_curves(monkeypatch):
    monkeypatch.setattr("jollycat_agents.training.folder.as_curve", lambda *_: b"")


def rows_of(path):
    with path.open() as file:
        return [row | {"seconds": ""} for row in csv.DictReader(file)]


def schedule(**settings):
    plan = make_plan(Settings(**settings))
    return [efforts(plan, step) for step in (*range(0, plan.steps, plan.every), plan.steps)]


def ppo_at(step, **settings):
    plan = make_plan(Settings(**settings))
    return measure(plan, efforts(plan, step)[0], load_policy("ppo"), step, 0)


def remembers(view, memory):
    return view.card < 4


@pytest.mark.parametrize("players", range(4, 11))
def test_a_default_run_has_precise_win_rates_and_several_gains_at_every_size(players):
    rows = [row for (row,) in schedule(players=players)]
    assert all(row.adjusted for row in rows)
    assert sum(row.exact or row.gain_games > 0 for row in rows) >= 3
    assert rows[-1].gain_games > 0
    assert rows[-1].exact == (players == 4)


def test_only_the_last_row_has_every_table_size():
    *earlier, last = schedule(players="4-10")
    assert [effort.setup.players for effort in last] == [*range(4, 11)]
    assert {len(row) for row in earlier} == {1}
    assert len(schedule(players="4-10", steps=100_000)[-1]) == 1
    assert len(schedule(players="4-10", eval_vs="equilibrium")[-1]) == 1


def test_rows_that_are_further_apart_are_more_precise():
    near, far = (schedule(players=7, eval_every=every)[1][0] for every in (2**20, 2**22))
    assert far.games > near.games
    assert far.gain_games > near.gain_games
    assert all(row.exact for (row,) in schedule(steps=2**24, eval_every=2**21))


@pytest.mark.parametrize("games", [8, 4000, 10**6])
def test_a_row_plays_from_a_tenth_of_eval_games_to_all_of_them(games):
    for (row,) in schedule(players=7, eval_games=games, exact_gain=False):
        assert games / 10 <= row.games <= games
        assert not row.gain_games


def test_sampled_figures_hold_the_exact_ones_and_beat_ten_thousand_plain_games():
    row = ppo_at(2**20)
    assert (row.method, row.gain_method, row.gain_too_low) == ("adjusted", "sampled", False)
    (exact,) = evaluate("ppo", vs="careful:4", exact=True).results
    assert row.ci95_low < exact.win_rate < row.ci95_high
    assert row.ci95_high - row.ci95_low < 0.005  # plain games give 0.017
    assert row.gain_ci95_low <= 0.00025 <= row.gain_ci95_high


def test_an_exact_win_rate_is_the_one_that_evaluate_gives(tmp_path):
    result = train(tmp_path, tokens=1, **TINY)
    (match,) = evaluate(tmp_path, vs="careful:4", tokens=1, exact=True).results
    assert (result.method, result.gain_method) == ("exact", "exact")
    assert result.ci95 == (match.win_rate, match.win_rate)


@pytest.mark.parametrize("settings", [{"max_rounds": 3}, {"eval_vs": remembers}])
def test_a_win_rate_is_not_exact_if_games_are_cut_short_or_the_judge_has_memory(tmp_path, settings):
    result = train(tmp_path, tokens=1, eval_games=1000, **TINY, **settings)
    assert (result.method, result.gain_method) == ("adjusted", "exact")


def test_a_weak_policy_has_its_sampled_gain_marked_as_too_low(tmp_path, jollycat):
    flags = ["--players", 6, "--tables", 16, "--steps", 512, "--eval-games", 6]
    assert "sampled, and too low" in jollycat("train", "--out", tmp_path, *flags).out
    last = rows_of(tmp_path / "metrics.csv")[-1]
    assert (last["gain_method"], last["gain_too_low"]) == ("sampled", "True")
    # The first release would take it for an exact gain.
    assert (
        read_tensors(tmp_path / "resume.safetensors")[1]["progress"]["metrics"][-1]["gain"] is None
    )


def test_a_stopped_run_over_several_sizes_ends_with_the_metrics_of_an_unbroken_one(
    tmp_path, monkeypatch, jollycat
):
    monkeypatch.setattr("jollycat_agents.training.budget._SHARE", 1400)  # as if it were long
    settings, broken, whole = (
        TINY | {"players": "5-6", "tokens": 2},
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


def test_a_released_run_keeps_its_rows_beside_new_ones(tmp_path):
    shutil.copytree(SAMPLES / "run_v1", tmp_path, dirs_exist_ok=True)
    before = rows_of(tmp_path / "metrics.csv")
    train(tmp_path, resume=True, steps=64)
    for old, new in zip(before, rows_of(tmp_path / "metrics.csv")[:2], strict=True):
        assert new.items() >= (old | {"players": "4", "method": "plain"}).items()
    assert json.loads((tmp_path / "settings.json").read_text())["version"] == 1


def test_a_stored_run_with_sampled_gains_goes_on(tmp_path):
    shutil.copytree(SAMPLES / "run_v1_sampled", tmp_path, dirs_exist_ok=True)
    before = rows_of(tmp_path / "metrics.csv")
    train(tmp_path, resume=True, steps=64)
    assert rows_of(tmp_path / "metrics.csv")[:2] == before
    assert (before[1]["method"], before[1]["gain_method"]) == ("adjusted", "sampled")
