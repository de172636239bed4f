"""The lines that a wrapped model's refusal gives play it as its own environment does."""

import re
from collections import deque

import gymnasium
import numpy as np
import pytest
import torch
from sb3_contrib import RecurrentPPO
from stable_baselines3 import PPO
from stable_baselines3.common.env_util import make_vec_env
from stable_baselines3.common.vec_env import VecFrameStack

from jollycat_agents import Actor, evaluate, load_policy
from jollycat_agents.policies.agent import memory_of
from jollycat_env import UsageError


def centred():
    def wrapper(env):
        space = gymnasium.spaces.Box(-0.5, 0.5, env.observation_space.shape)
        return gymnasium.wrappers.TransformObservation(env, lambda obs: obs - 0.5, space)

    return make_vec_env("jollycat_env:JollyCat-v1", seed=0, wrapper_class=wrapper)


def stacked():
    return VecFrameStack(make_vec_env("jollycat_env:JollyCat-v1", seed=0), 2)


def new_stack():
    frames = deque([np.zeros(80, np.float32)], maxlen=2)
    return lambda obs: frames.append(obs) or np.concatenate(frames)


def advice_for(model):
    with pytest.raises(UsageError) as refusal:
        load_policy(model)
    return re.findall("`(.*?)`", str(refusal.value))


def plays_as_in_its_environment(actor, model):
    env, plain = model.env, gymnasium.make("jollycat_env:JollyCat-v1")
    env.seed(5)
    wrapped, (obs, info), state = env.reset(), plain.reset(seed=5), None
    memory, slot, exchanges, ended = memory_of(actor), np.zeros(1, int), [], False
    while not ended:
        torch.manual_seed(len(exchanges))
        (action,), state = model.predict(wrapped, state)
        torch.manual_seed(len(exchanges))
        mask, fresh = info["action_mask"], np.array([not exchanges])
        (chance,) = memory.exchange_chances(obs[None], mask[None], slot, fresh, slot)
        assert chance == bool(action and mask[action])
        exchanges.append(chance)
        wrapped, (obs, _, ended, _, info) = env.step([action])[0], plain.step(action)
    assert set(exchanges) == {0, 1}
    assert evaluate(actor, vs="keep", games=4, tokens=1, adjust=False).results[0].games == 4


def sharpened(algorithm, policy, env):
    """An untrained model plays alike whatever it sees."""
    model = algorithm(policy, env, n_steps=8, batch_size=8, seed=0)
    head = model.policy.action_net
    head.weight.data *= 300
    if algorithm is PPO:  # and one action would win everywhere
        rows = model.policy.mlp_extractor.forward_actor(torch.as_tensor(env.reset()))
        head.bias.data -= head(rows)[0].detach()
    return model


def test_the_line_plays_a_model_behind_an_observation_wrapper():
    model = sharpened(PPO, "MlpPolicy", centred())
    names = {"Actor": Actor, "model": model, "wrap": lambda obs: obs - 0.5}
    plays_as_in_its_environment(eval(advice_for(model)[0], names), model)


@pytest.mark.parametrize(
    ("algorithm", "policy"), [(PPO, "MlpPolicy"), (RecurrentPPO, "MlpLstmPolicy")]
)
def test_the_line_with_a_state_plays_a_frame_stack_and_a_recurrent_model(algorithm, policy):
    model = sharpened(algorithm, policy, stacked())
    line = advice_for(model)[1]

    def make(seed):
        names = {"model": model, "wrap": new_stack(), "state": None}
        return lambda obs, mask: exec(line, names.update(obs=obs) or names) or names["action"]

    plays_as_in_its_environment(Actor(make, on_illegal="keep"), model)
