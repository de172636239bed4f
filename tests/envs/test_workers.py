"""The single environment in the worker processes of both libraries."""

import multiprocessing
from functools import partial

import gymnasium
import numpy as np
import pytest
from stable_baselines3.common.vec_env import DummyVecEnv, SubprocVecEnv

from jollycat_agents import Pool

pytestmark = pytest.mark.parametrize(
    "method",
    [name for name in ("fork", "spawn") if name in multiprocessing.get_all_start_methods()],
)
MAKE = partial(gymnasium.make, "jollycat_env:JollyCat-v1", opponents=Pool(["random", "keep"]))
ACTIONS = np.random.default_rng(0).integers(3, size=(40, 2))


def test_gymnasiums_workers_play_as_one_process_does(method):
    def play(envs):
        try:
            envs.reset(seed=0)
            envs.call("set_opponents", Pool(["careful:4"]))
            steps = [envs.step(actions) for actions in ACTIONS]
            assert envs.call("opponent_names") == (("careful:4",) * 3,) * 2
            return np.array([step[0] for step in steps])
        finally:
            envs.close()

    here = play(gymnasium.vector.SyncVectorEnv([MAKE] * 2))
    assert (play(gymnasium.vector.AsyncVectorEnv([MAKE] * 2, context=method)) == here).all()


def test_sb3s_workers_play_as_one_process_does(method):
    def play(envs):
        try:
            envs.seed(0)
            envs.reset()
            envs.env_method("set_opponents", Pool(["careful:4"]))
            assert envs.has_attr("action_masks")
            assert np.sum(envs.env_method("action_masks")) == 2
            steps = [envs.step(actions[:1]) for actions in ACTIONS]
            assert envs.env_method("opponent_names") == [("careful:4",) * 3]
            return np.array([step[0] for step in steps])
        finally:
            envs.close()

    here = play(DummyVecEnv([MAKE]))
    assert (play(SubprocVecEnv([MAKE], start_method=method)) == here).all()
