"""The pickled samples of the first release, and how each is played on.

Run under that release, with a folder as its argument, this file writes the samples anew.
"""

import hashlib
import json
import pickle
import sys
import warnings
from pathlib import Path

import gymnasium
import numpy as np
import torch

import jollycat_env
from jollycat_agents import Pool, load_policy, solve
from jollycat_agents.sb3 import SelfPlayPPO, SelfPlayVecEnv

STEPS = 200
TABLES = 4


def _legal(masks, generator):
    masks = np.asarray(masks)
    return (masks * (1 + generator.random(masks.shape))).argmax(-1)


def _aec(env, generator):
    if not env.agents:
        env.reset()
    seen, reward, terminated, truncated, info = env.last()
    shown = info.get("last_round")
    agent = env.agent_selection
    env.step(None if terminated or truncated else int(_legal(seen["action_mask"], generator)))
    return agent, seen["observation"], reward, terminated, truncated, shown is None


def _batch(env, generator):
    step = env.step(generator.integers(3, size=TABLES))
    return step.observation, step.action_mask, step.seat, step.rewards, step.terminated


def _seat(env, generator):
    *result, info = env.step(int(generator.integers(3)))
    if result[2] or result[3]:
        env.reset()
    return *result, info["action_mask"], *info["opponents"]


def _vector(env, generator):
    *result, infos = env.step(generator.integers(3, size=TABLES))
    return *result, infos["action_mask"]


def _sb3(env, generator):
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "a row of SelfPlayVecEnv")
        *result, infos = env.step(_legal(env.action_masks(), generator))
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
        step = batch.step(_legal(step.action_mask, generator))
    return digest.hexdigest()


def learn_on(path):
    model = SelfPlayPPO.load(path, SelfPlayVecEnv(TABLES), device="cpu")
    return model.learn(8 * 16 * TABLES, reset_num_timesteps=False)


def _write_solved(folder):
    policy = solve(rules="le_her").policy
    (folder / "solved.pickle").write_bytes(pickle.dumps(policy, 5))
    return looked_up(policy)


def _write(folder):
    pool = Pool(["careful:4", "odds"])
    network = Path(__file__).parents[1] / "samples" / "policy_network_v1.safetensors"
    pool.add(load_policy(network), name="network")
    envs = {
        "aec": jollycat_env.env(),
        "batch": jollycat_env.BatchEnv(TABLES, on_illegal="keep"),
        "seat": gymnasium.make("JollyCat-v0", opponents=pool),
        "vector": gymnasium.make_vec("JollyCat-v0", TABLES, opponents=pool),
        "sb3_self_play": SelfPlayVecEnv(TABLES, [4, 5]),
        "sb3_opponents": SelfPlayVecEnv(TABLES, opponents=pool),
    }
    expected = {}
    for name, env in envs.items():
        if isinstance(env, SelfPlayVecEnv):
            env.seed(1)
            env.reset()
        else:
            env.reset(seed=1)
        play_on(name, env, 6)
        (folder / f"{name}.pickle").write_bytes(pickle.dumps(env, 5))
        expected[name] = play_on(name, env)  # the original's, so a faulty pickle shows too

    expected["solved"] = _write_solved(folder)

    tiny = {"net_arch": [2]}
    model = SelfPlayPPO("MlpPolicy", SelfPlayVecEnv(TABLES), policy_kwargs=tiny, seed=0)
    model.learn(12 * 16 * TABLES).save(folder / "self_play_ppo.zip")
    expected["model"] = answers(model)
    expected["model_learned_on"] = answers(learn_on(folder / "self_play_ppo.zip"))
    (folder / "expected.json").write_text(json.dumps(expected, indent=1) + "\n")


if __name__ == "__main__":
    _write(Path(sys.argv[1]))
