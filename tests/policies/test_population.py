"""The built-in pools, their styles, and the names that mean them."""

import hashlib

import gymnasium
import numpy as np
import pytest

import jollycat_env
from jollycat_agents import Pool, compare, evaluate, exploit, leaderboard, load_policy
from jollycat_agents.arena.questions import typical_turns
from jollycat_agents.policies.built_in.population import POOLS
from jollycat_agents.policies.built_in.styles import STYLES
from jollycat_agents.policies.loading.specs import load_agent
from jollycat_agents.table_flags import table_options

MEMBERS = [*POOLS["population"], *POOLS["population:test"]]


def answers(spec, players=4, rules="jolly_cat"):
    setup = table_options(players, rules, None)
    return typical_turns(setup).put_to(load_agent(spec, setup.rules))


def test_no_member_of_a_pool_ever_changes_its_play():
    tables = [(4, "jolly_cat"), (10, "jolly_cat"), (3, "cuckoo")]
    played = [answers(spec, *table).round(6) + 0.0 for spec in MEMBERS for table in tables]
    digest = hashlib.sha256(repr(POOLS).encode() + np.concatenate(played).tobytes()).hexdigest()
    assert digest[:16] == "34d451f9e0c36be6"


@pytest.mark.parametrize("spec", ["population:sound", "adaptive"])
def test_a_made_up_observation_gets_an_answer(spec):
    policy, masks = load_policy(spec), np.tile(np.int8([1, 1, 0]), (64, 1))
    rows = np.random.default_rng(0).random((64, 150), np.float32)
    rows[1::2] *= 1e7 * (rows[1::2] > 0.5)
    if spec == "adaptive":
        answers, _ = policy.act(rows, masks, policy.initial_state(64))
    else:
        answers = policy.probabilities(rows, masks)
    assert answers[::2].sum(1) == pytest.approx(1)


def test_a_file_that_is_not_there_yet_may_wait_in_a_pool():
    assert Pool().add("runs/population/next.safetensors", weight=0)


def test_a_board_takes_a_style_and_runs_no_hand_in_as_one_of_ours(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "adaptive").mkdir()
    (tmp_path / "adaptive" / "agent.py").write_text("def policy(view): return view.card == 7")
    board = leaderboard("./adaptive", "population:timid", out="b", games=40, gain=False, workers=1)
    assert [(e.built_in, e.plays_like_shipped) for e in board.entries] == [
        ("population:timid", ()),
        (None, ()),
    ]


def test_every_style_is_in_one_pool_and_plays_unlike_the_others():
    assert sorted(MEMBERS) == sorted(["odds", *(f"population:{name}" for name in STYLES)])
    played = np.array([answers(spec) for spec in MEMBERS])
    distances = abs(played[:, None] - played).mean(2) + np.eye(len(played))
    assert distances.min() > 0.02


def test_the_sound_style_is_the_four_rules_of_thumb():
    def rules_of_thumb(view):
        kinds = [move.kind for move in view.moves]
        if kinds[-1:] == ["trade"]:
            return view.card <= view.dealt
        if view.is_dealer and set(kinds) == {"keep"}:
            return view.card <= (5 if view.living == 2 else 4)
        return view.card <= (1 if "trade" in kinds and "blocked" not in kinds else 2)

    assert (answers("population:sound", 7) == answers(rules_of_thumb, 7)).all()
    assert 100 * exploit("population:sound").gain == pytest.approx(0.02, abs=0.005)


@pytest.mark.parametrize("name", POOLS)
def test_a_pools_name_stands_for_an_even_draw_of_its_members(name):
    table = {"games": 400, "tokens": 1}
    (named,), (listed,) = (
        evaluate("keep", vs=v, **table).results for v in (name, Pool(POOLS[name]))
    )
    assert (named.opponent, named.win_rate) == (name, listed.win_rate)
    assert compare("keep", "random", vs=name, **table).win_rates[0] == named.win_rate
    env, met = gymnasium.make("JollyCat-v1", opponents=name).unwrapped, set()
    for seed in range(60):
        env.reset(seed=seed)
        met |= set(env.opponent_names())
    assert met == set(POOLS[name])
    weights = Pool({name: 2, "keep": 1}).weights
    assert sum(weights.values()) == pytest.approx(3)
    with pytest.raises(jollycat_env.UsageError, match="pool of opponents"):
        load_policy(name)
