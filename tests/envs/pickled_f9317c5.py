"""The pickled samples of release f9317c5, and how each is played on.

Each was pickled six steps into the games of seed 1, and `expected.json` has what followed there.
"""

import hashlib

import numpy as np
import torch

import jollycat_env
from jollycat_agents.sb3 import SelfPlayPPO, SelfPlayVecEnv

STEPS = 200
TABLES = 4


def legal(masks, generator):
    masks = np.asarray(masks)
    return (masks * (1 + generator.random(masks.shape))).argmax(-1)


def _aec(env, generator):
    if not env.agents:
        env.reset()
    seen, reward, terminated, truncated, _ = env.last()
    shown = env.last_round()
    agent = env.agent_selection
    env.step(None if terminated or truncated else int(legal(seen["action_mask"], generator)))
    return agent, seen["observation"], reward, terminated, truncated, shown is None


def _batch(env, generator):
    step = env.step(generator.integers(3, size=TABLES))
    return step.observation, step.action_mask, step.seat, step.rewards, step.terminated


def _seat(env, generator):
    *result, info = env.step(int(generator.integers(3)))
    names = env.unwrapped.opponent_names()
    if result[2] or result[3]:
        env.reset()
    return *result, info["action_mask"], *names


def _vector(env, generator):
    *result, infos = env.step(generator.integers(3, size=TABLES))
    return *result, infos["action_mask"]


def _sb3(env, generator):
    *result, infos = env.step(legal(env.action_masks(), generator))
    return *result, *(info.get("terminal_observation", 0) for info in infos)


PLAYERS = {
    "aec": _aec,
    "batch": _batch,
    "seat": _seat,
    "vector": _vector,
    "sb3_self_play": _sb3,
    "sb3_opponents": _sb3,
}


def play_on(name, env, steps=STEPS):
    """A digest of all that the next steps show."""
    generator, digest = np.random.default_rng(0), hashlib.sha256()
    for _ in range(steps):
        for part in PLAYERS[name](env, generator):
            digest.update(repr(np.asarray(part).tolist()).encode())
    return digest.hexdigest()


def answers(model):
    """The chance of keeping, and the value, at each of some first decisions."""
    step = jollycat_env.BatchEnv(8).reset(seed=0)
    seen = torch.as_tensor(step.observation)
    with torch.no_grad():
        chances = model.policy.get_distribution(seen, step.action_mask).distribution.probs
        return [*chances[:, 0].tolist(), *model.policy.predict_values(seen).flatten().tolist()]


def looked_up(policy):
    """A digest of a policy's answers through some games of two, whatever it would play itself."""
    batch = jollycat_env.BatchEnv(64, 2, rules=policy.rules)
    step, generator, digest = batch.reset(seed=0), np.random.default_rng(0), hashlib.sha256()
    for _ in range(STEPS):
        chances = policy.probabilities(step.observation, step.action_mask)
        digest.update(repr(chances.tolist()).encode())
        step = batch.step(legal(step.action_mask, generator))
    return digest.hexdigest()


def learn_on(path):
    model = SelfPlayPPO.load(path, SelfPlayVecEnv(TABLES), device="cpu")
    return model.learn(8 * 16 * TABLES, reset_num_timesteps=False)
