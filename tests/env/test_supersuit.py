"""Each wrapper of SuperSuit that suits a flat observation and discrete actions."""

import warnings

import gymnasium
import numpy as np
import pytest

import jollycat_env

with warnings.catch_warnings(action="ignore"):
    import supersuit

# Its name, its arguments, and the shape of its observation.
WRAPPERS = [
    ("action_lambda_v1", (lambda action, _: action, lambda space: space), (80,)),
    ("agent_indicator_v0", (), (84,)),
    ("black_death_v3", (), (80,)),
    ("clip_reward_v0", (), (80,)),
    ("delay_observations_v0", (1,), (80,)),
    ("dtype_v0", (np.float64,), (80,)),
    ("flatten_v0", (), (80,)),
    ("frame_skip_v0", (2,), (80,)),
    ("frame_stack_v1", (3,), (240,)),
    ("frame_stack_v2", (3,), (240,)),
    ("max_observation_v0", (2,), (80,)),
    ("nan_noop_v0", (0,), (80,)),
    ("nan_random_v0", (), (80,)),
    ("nan_zeros_v0", (), (80,)),
    ("normalize_obs_v0", (-1, 1), (80,)),
    ("observation_lambda_v0", (lambda row, _: row[:11],), (11,)),
    ("pad_action_space_v0", (), (80,)),
    ("pad_observations_v0", (), (80,)),
    ("reshape_v0", ((8, 10),), (8, 10)),
    ("reward_lambda_v0", (lambda reward: reward,), (80,)),
    ("sticky_actions_v0", (0.3,), (80,)),
]
MULTI_AGENT = ("agent_indicator", "black_death", "pad_")
ONE_WINNER = pytest.approx([-1 / 3] * 3 + [1])


def flat_env():
    return jollycat_env.env(flat=True, on_illegal="keep")


# `black_death` works only on the Parallel form, into which SuperSuit turns no turn-based game.
@pytest.mark.parametrize(
    ("name", "arguments", "shape"), [row for row in WRAPPERS if row[0] != "black_death_v3"]
)
def test_a_wrapper_plays_the_aec_form_to_its_one_winner(name, arguments, shape):
    env, rng = getattr(supersuit, name)(flat_env(), *arguments), np.random.default_rng(0)
    env.reset(seed=0)
    totals = dict.fromkeys(env.agents, 0)
    for agent in env.agent_iter():
        seen, reward, terminated, _, info = env.last()
        assert seen.shape == shape and seen in env.observation_space(agent)
        if name != "frame_skip_v0":  # which makes infos of its own
            assert info["action_mask"].sum() == (0 if terminated else 2)
        totals[agent] += reward
        env.step(None if terminated else rng.integers(3))
    assert sorted(totals.values()) == ONE_WINNER


@pytest.mark.parametrize(("name", "arguments", "shape"), WRAPPERS)
def test_a_wrapper_plays_the_parallel_form_to_its_one_winner(name, arguments, shape):
    env = getattr(supersuit, name)(jollycat_env.parallel_env(flat=True), *arguments)
    rng, (seen, _) = np.random.default_rng(0), env.reset(seed=0)
    totals = dict.fromkeys(env.agents, 0)
    while env.agents:
        seen, rewards, *_ = env.step({agent: rng.integers(3) for agent in env.agents})
        for agent, reward in rewards.items():
            assert seen[agent].shape == shape and seen[agent] in env.observation_space(agent)
            totals[agent] += reward
    assert sorted(totals.values()) == ONE_WINNER


@pytest.mark.parametrize(
    ("name", "arguments", "shape"), [row for row in WRAPPERS if not row[0].startswith(MULTI_AGENT)]
)
def test_a_wrapper_plays_the_gymnasium_seat_to_its_end(name, arguments, shape):
    env = getattr(supersuit, name)(gymnasium.make("JollyCat-v1"), *arguments)
    env.reset(seed=0)
    terminated = False
    while not terminated:
        seen, reward, terminated, _, _ = env.step(1)
        assert seen.shape == shape and seen in env.observation_space
        assert bool(reward) == terminated


@pytest.mark.parametrize("base_class", ["gymnasium", "stable_baselines3"])
def test_the_seats_of_several_tables_make_one_vector_environment(base_class):
    seats = supersuit.pettingzoo_env_to_vec_env_v1(jollycat_env.parallel_env(flat=True))
    envs = supersuit.concat_vec_envs_v1(seats, 2, base_class=base_class)
    envs.reset()
    ends = []
    while len(ends) < 4:
        rows, rewards, ended, *_, infos = envs.step(np.ones(8, int))
        assert rows.shape == (8, 80)
        assert sum(info["action_mask"].any() for info in infos) == 2
        ends += [sorted(table) for table in rewards.reshape(2, 4)[ended[::4] > 0]]
    assert all(end == ONE_WINNER for end in ends)


def test_the_aec_form_can_be_vectorised():
    envs = supersuit.vectorize_aec_env_v0(flat_env(), 2)
    envs.reset(seed=0)
    for _ in envs.agent_iter(200):
        rows, *_ = envs.last()
        assert rows.shape == (2, 80)
        envs.step(np.zeros(2, int))
