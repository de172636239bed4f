"""Paired training: its leads are true, it learns quickly, and it resumes exactly."""

import numpy as np
import pytest

from jollycat_agents import evaluate, exploit, train
from jollycat_agents.arena.match_loop import Arena
from jollycat_agents.luck.deck import deck_of
from jollycat_agents.luck.forecast import build_forecast
from jollycat_agents.luck.habits import new_tallies
from jollycat_agents.luck.playouts import Playouts
from jollycat_agents.policies.loading.specs import load_agent
from jollycat_agents.table_flags import table_options
from jollycat_agents.training.config import make_config
from jollycat_agents.training.settings import Settings
from jollycat_env import UsageError

QUIET = {"eval_games": 8, "exact_gain": False}
TINY = QUIET | {"tables": 32, "rollout_steps": 4, "batch_size": 64, "steps": 3072}


@pytest.fixture(autouse=True)
def _no_curves(monkeypatch):
    monkeypatch.setattr("jollycat_agents.training.run_folder.as_curve", lambda *_: b"")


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
        playouts = Playouts(
            setup.rules,
            [load_agent("keep", setup.rules)],
            lambda rows: np.zeros(len(rows)),
            habits,
            build_forecast(deck, *habits),
        )
        leads, _ = playouts.leads(arena.tables, np.zeros((count, 2), np.int64))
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


ONLY_PLAIN = [
    ({"reward": "tokens"}, "no use for --reward"),
    ({"gae_lambda": 0.9}, "no use for --gae-lambda"),
    ({"vs": [lambda view, memory: 0]}, "has memory"),
    ({"max_rounds": 15}, "ignores --max-rounds 15"),
]


@pytest.mark.parametrize(("more", "cause"), ONLY_PLAIN)
def test_what_it_cannot_use_is_refused_if_it_was_asked_for(tmp_path, more, cause):
    with pytest.raises(UsageError, match=f"{cause}.*leave out --paired"):
        train(tmp_path / "run", paired=True, **TINY, **more)
    assert not (tmp_path / "run").exists()


@pytest.mark.parametrize(("more", "cause"), [*ONLY_PLAIN, ({"clip_range": 0.2}, "--clip-range")])
def test_what_it_cannot_use_selects_plain_ppo_with_its_defaults(more, cause):
    config = make_config(Settings(**more), more)
    assert cause in config.why_plain
    assert (config.settings.paired, config.settings.batch_size) == (False, 2048)


@pytest.mark.parametrize(
    ("flags", "paired", "explained"),
    [([], True, False), (["--no-paired"], False, False), (["--gamma", 0.9], False, True)],
)
def test_it_is_the_default_and_a_run_keeps_its_method(tmp_path, jollycat, flags, paired, explained):
    small = ["--out", tmp_path, "--tables", 8, "--eval-games", 4, "--no-exact-gain", "--json"]
    ran = jollycat("train", *small, "--steps", 1, *flags)
    assert (ran.json["paired"], "by plain PPO" in ran.err) == (paired, explained)
    assert jollycat("train", *small, "--resume", "--steps", 256).json["paired"] == paired


def test_the_default_limit_on_rounds_grows_with_the_game():
    config = make_config(Settings(tokens=30))
    assert (config.settings.max_rounds, config.settings.paired) == (2400, True)
