"""The plain, the flat and the parallel form play the same games."""

import copy
import pickle
import random

import numpy as np
import pytest
from gymnasium.utils.env_checker import data_equivalence

import jollycat_env
from jollycat_env import env as aec_env
from jollycat_env import parallel_env, redeal
from tests.env.playing import pick

TABLES = [
    {"num_players": 4},
    {"num_players": 4, "reward": "tokens", "history": True, "on_illegal": "keep"},
    {"num_players": 10, "reward": "tokens", "max_rounds": 3},
]
tables = pytest.mark.parametrize("options", TABLES)
forms = pytest.mark.parametrize("flat", [False, True])


def expected(plain, agent, flat):
    """The observation and the info of a form, from a plain AEC environment."""
    seen, info = plain.observe(agent), dict(plain.infos[agent])
    if flat:
        return seen["observation"], info | {"action_mask": seen["action_mask"]}
    return seen, info


def same(one, other):
    return data_equivalence(one, other, exact=True)


def some_action(plain, rng, options):
    if options.get("on_illegal") == "keep":
        return rng.randrange(3)
    return pick(rng, plain.last()[0]["action_mask"])


@tables
def test_the_flat_form_plays_the_games_of_the_plain_one(options):
    flat = True
    plain, new, rng = aec_env(**options), aec_env(flat=flat, **options), random.Random(0)
    for seed in (3, None):
        plain.reset(seed)
        new.reset(seed)
        for agent in plain.agent_iter():
            for other in plain.agents:
                assert same((new.observe(other), new.infos[other]), expected(plain, other, flat))
            seen, *result, info = new.last()
            assert same((seen, info), expected(plain, agent, flat))
            assert (new.agent_selection, *result) == (agent, *plain.last()[1:4])
            assert new.last_round() == plain.last_round()
            action = None if any(result[1:]) else some_action(plain, rng, options)
            plain.step(action)
            new.step(action)
        assert not new.agents


@tables
@forms
def test_the_parallel_form_plays_them_too_and_ignores_those_who_wait(options, flat):
    options = {"on_illegal": "raise"} | options
    plain, new, rng = aec_env(**options), parallel_env(flat=flat, **options), random.Random(0)
    for seed in (3, None):
        plain.reset(seed)
        seen, infos = new.reset(seed)
        while True:
            for agent in plain.agents:
                assert same((seen[agent], infos[agent]), expected(plain, agent, flat))
            assert new.last_round() == plain.last_round()
            if not new.agents:
                break
            actions = {agent: rng.choice([0, 1, 2, None]) for agent in new.agents}
            actions[plain.agent_selection] = action = some_action(plain, rng, options)
            seen, *results, infos = new.step(actions)
            plain.step(action)
            assert results == [plain.rewards, plain.terminations, plain.truncations]
        assert plain.terminations["player_0"] or plain.truncations["player_0"]


def test_a_flat_info_that_was_handed_out_never_changes():
    env, kept = aec_env(flat=True, on_illegal="keep"), []
    env.reset(seed=0)
    for step in range(20):
        kept += [(info, copy.deepcopy(info)) for info in env.infos.values()]
        env.step(step % 3)
    assert all(same(*pair) for pair in kept)


def test_writing_into_what_the_parallel_form_hands_out_changes_nothing():
    env, twin = parallel_env(flat=True), parallel_env(flat=True)
    handed, _ = env.reset(seed=0), twin.reset(seed=0)
    actions, agents = dict.fromkeys(env.agents, 1), env.agents
    while env.agents:
        for agent in env.agents:
            handed[0][agent].fill(7)
            handed[-1][agent]["action_mask"].fill(7)
            handed[-1][agent]["note"] = 7
        agents, handed = env.agents, env.step(actions)
        assert same(handed, twin.step(actions))
    assert agents == env.possible_agents


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
def test_a_copy_of_the_parallel_form_plays_on_as_the_original_does(clone):
    env = parallel_env(flat=True)
    env.reset(seed=0)
    actions = dict.fromkeys(env.agents, 1)
    env.step(actions)
    twin = clone(env)
    while env.agents:
        assert same(twin.step(actions), env.step(actions))


@forms
@pytest.mark.parametrize("make", [lambda flat: aec_env(flat=flat), parallel_env])
def test_a_redeal_keeps_the_form(make, flat):
    env, plain = make(flat=flat), aec_env(on_illegal="keep" if make is parallel_env else "raise")
    for each in (env.unwrapped, plain):
        each.reset(seed=1)
        for _ in range(5):
            each.step(0)
    world, plain_world = redeal(env, "player_2", seed=4), redeal(plain, "player_2", seed=4)
    if flat:
        masks = [each.infos["player_2"]["action_mask"] for each in (env.unwrapped, world)]
        assert not np.shares_memory(*masks)
    for _ in range(8):
        for agent in world.agents:
            assert same(
                (world.observe(agent), world.infos[agent]), expected(plain_world, agent, flat)
            )
            assert world.observe(agent) in world.observation_space(agent)
        assert world.last_round() == plain_world.last_round() is not None
        world.step(0)
        plain_world.step(0)


def test_the_parallel_form_refuses_a_step_without_the_move_and_goes_on():
    env, twin = parallel_env(on_illegal="raise"), parallel_env(on_illegal="raise")
    for each in (env, twin):
        each.reset(seed=0, options={"dealer": 3})
    for actions in ({"player_1": 0}, [0, 0, 0, 0], {"player_0": 2}):
        with pytest.raises(jollycat_env.UsageError, match="player_0"):
            env.step(actions)
    assert same(env.step({"player_0": 1}), twin.step({"player_0": 1}))


def test_the_parallel_form_must_be_reset_and_tells_nothing_after_a_game():
    env = parallel_env(max_rounds=1)
    with pytest.raises(RuntimeError, match="reset"):
        env.step({"player_0": 0})
    env.reset()
    while env.agents:
        env.step(dict.fromkeys(env.agents, 0))
    assert env.step({}) == ({}, {}, {}, {}, {})


def test_the_generator_for_wrappers_follows_from_the_seed_and_the_game():
    env, draws = aec_env(), []
    for seed in (0, None, 0, None, 1):
        env.reset(seed)
        draws.append((env.np_random.random(), env.np_random.random()))
    assert draws[:2] == draws[2:4] and len(np.unique(draws)) == 6


@pytest.mark.parametrize(
    ("make", "options", "cause"),
    [
        (aec_env, {"version": 2}, "version must be"),
        (aec_env, {"version": "1"}, "version must be"),
        (aec_env, {"version": 0}, "version must be 1, the only one, not 0"),
        (aec_env, {"version": 1, "flat": "yes"}, "flat must be True or False"),
        (parallel_env, {"version": 0}, "version must be"),
    ],
)
def test_a_mistake_is_named(make, options, cause):
    with pytest.raises(jollycat_env.UsageError, match=cause):
        make(**options)
