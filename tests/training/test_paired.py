"""Paired training: its leads are true, it learns quickly, and it resumes exactly."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

from jollycat_agents import evaluate, exploit, train
from jollycat_agents.arena.match_loop import Arena
from jollycat_agents.luck.deck import deck_of
from jollycat_agents.luck.forecast import build_forecast
from jollycat_agents.luck.habits import new_tallies
from jollycat_agents.luck.rehearsal import Rehearsal
from jollycat_agents.policies.loading.specs import load_agent
from jollycat_agents.table_flags import table_options
from jollycat_env import UsageError

QUIET = {"paired": True, "eval_games": 8, "exact_gain": False}
TINY = QUIET | {"tables": 32, "rollout_steps": 4, "batch_size": 64, "steps": 3072}


def test_a_lead_is_the_true_difference_whatever_the_habits():
    """In Le Her one round decides, so a lead is a difference of chances that can be counted."""
    setup, count = table_options(2, "le_her", None), 40_000
    arena, deck = Arena(setup, count), deck_of(setup.rules)
    arena.start(arena.everyone, 1, arena.everyone)
    mine, theirs = arena.tables["cards"][:, 0], arena.tables["cards"][:, 1]
    traded = theirs < 12  # a king blocks; the dealer keeps, and wins ties
    counted = np.where(traded, theirs > mine, mine > theirs) - 1.0 * (mine > theirs)
    shape, spreads = new_tallies(deck, 2, 2)[:, 0].shape, []
    for habits in (np.zeros(shape, "f4"), np.random.default_rng(0).random(shape, "f4")):
        rehearsal = Rehearsal(
            setup.rules,
            [load_agent("keep", setup.rules)],
            lambda rows: np.zeros(len(rows)),
            habits,
            build_forecast(deck, *habits),
        )
        leads, _ = rehearsal.leads(arena.tables, np.zeros((count, 2), np.int64))
        for card in (1, 6, 10):
            held = mine == card
            assert leads[held].mean() == pytest.approx(counted[held].mean(), abs=0.06)
        spreads.append(leads[mine == 6].std())
    assert spreads[0] < counted[mine == 6].std() / 5


def test_half_a_million_steps_come_close_to_perfect_play(tmp_path):
    run = train(tmp_path, steps=500_000, tokens=2, eval_every=10**6, **QUIET)
    assert exploit(run.policy, tokens=2).gain < 0.002


def test_against_a_pool_it_learns_to_exploit(tmp_path):
    table = {"tokens": 1, "vs": "population:very_bold"}
    run = train(tmp_path, steps=250_000, batch_size=1024, eval_every=10**6, **table, **QUIET)
    learned = evaluate(run.policy, exact=True, **table).results[0].win_rate
    assert learned > exploit(table["vs"], tokens=1).win_rate - 0.004


@pytest.mark.parametrize("more", [{"players": "4-5"}, {"vs": "population", "init": "ppo"}])
def test_a_stopped_run_resumes_to_the_weights_of_an_unbroken_one(tmp_path, more):
    whole = train(tmp_path / "a", **TINY, **more)
    stop = train(
        tmp_path / "b", callback=lambda x, _: x["self"].num_timesteps < 1000, **TINY, **more
    )
    assert stop.steps < whole.steps
    resumed = train(tmp_path / "b", resume=True)
    with open(whole.policy, "rb") as first, open(resumed.policy, "rb") as second:
        assert first.read() == second.read()


@pytest.mark.parametrize(
    ("more", "cause"),
    [
        ({"reward": "tokens"}, "no use for reward"),
        ({"vs": [lambda v, memory: 0]}, "without --paired"),
    ],
)
def test_what_it_cannot_use_is_refused_before_anything_is_written(tmp_path, more, cause):
    with pytest.raises(UsageError, match=cause):
        train(tmp_path / "run", **TINY, **more)
    assert not (tmp_path / "run").exists()


def test_a_run_keeps_its_opponents_whatever_has_taken_their_names(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    train("population", vs="population", **TINY | {"steps": 256})
    assert stored("population")["settings"]["vs"] == ["builtin:population"]

    plain = TINY | {"paired": False, "steps": 512}
    whole = train("whole", vs="ppo:1", **plain)
    train("old", vs="ppo:1", callback=lambda x, _: x["self"].num_timesteps < 200, **plain)
    content = stored("old")  # as the first release wrote it
    del content["ppo"]
    content["settings"]["vs"] = ["ppo"]
    Path("old/settings.json").write_text(json.dumps(content))
    resumed = train("old", resume=True, vs=["ppo"])
    assert Path(resumed.policy).read_bytes() == Path(whole.policy).read_bytes()


def stored(folder):
    return json.loads(Path(folder, "settings.json").read_text())


def test_a_stored_paired_run_goes_on(tmp_path):
    sample = Path(__file__).parents[1] / "samples" / "run_v2_paired"
    shutil.copytree(sample, tmp_path, dirs_exist_ok=True)
    assert train(tmp_path, resume=True, steps=64).steps == 64
    assert json.loads((tmp_path / "settings.json").read_text())["settings"]["paired"]
