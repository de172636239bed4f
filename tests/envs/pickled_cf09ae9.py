"""The pickled samples of release cf09ae9, and how each is played on.

Run from the repository's root with that release's packages, this file writes the samples anew:
`python -P -m tests.envs.pickled_cf09ae9 FOLDER`, with the release first on `PYTHONPATH`.
"""

import hashlib
import json
import lzma
import pickle
import sys
from pathlib import Path

import gymnasium
import numpy as np
import torch

import jollycat_env
from jollycat_agents import Pool, load_policy
from jollycat_agents.sb3 import SelfPlayPPO, SelfPlayVecEnv
from tests.envs import pickled_f9317c5 as first
from tests.envs.stored_opponents import Unmasked

TABLES = first.TABLES


def _aec(env, generator):
    if not env.agents:
        env.reset()
    seen, *result, info = env.last()
    row, mask = (seen, info["action_mask"]) if env.flat else seen.values()
    agent = env.agent_selection
    env.step(None if any(result[1:]) else int(first.legal(mask, generator)))
    return agent, row, mask, *result, repr(env.last_round())


def _parallel(env, generator):
    if not env.agents:
        env.reset()
    seen, *results, _ = env.step(dict.fromkeys(env.agents, int(generator.integers(3))))
    return *(each["observation"] for each in seen.values()), *map(repr, results)


def _vector(env, generator):
    return *first.PLAYERS["vector"](env, generator), *env.opponent_names(0)


PLAYERS = {
    "aec": _aec,
    "parallel": _parallel,
    "batch": first.PLAYERS["batch"],
    "seat": first.PLAYERS["seat"],
    "vector": _vector,
    "sb3": first.PLAYERS["sb3_opponents"],
}


def play_on(name, env, steps=60):
    """A digest of all that the next steps show. The name's first word tells the kind."""
    generator, digest = np.random.default_rng(0), hashlib.sha256()
    for _ in range(steps):
        for part in PLAYERS[name.partition("_")[0]](env, generator):
            digest.update(repr(np.asarray(part).tolist()).encode())
    return digest.hexdigest()


def _environments():
    def pool():
        return Pool({"careful:4": 2, "odds": 1, "random": 1})

    torch.manual_seed(0)
    module, softmax = torch.nn.Linear(80, 3), torch.nn.Linear(80, 3)
    softmax = torch.nn.Sequential(softmax, torch.nn.Softmax(1))
    file = load_policy("tests/envs/stored_opponents.py")
    file.path = Path("tests/envs/stored_opponents.py")  # the whole path holds on one machine only
    return {
        "aec_v0": jollycat_env.env(5, on_illegal="keep"),
        "aec_v1": jollycat_env.env(version=1, history=True, reward="tokens"),
        "aec_flat": jollycat_env.env(version=1, flat=True),
        "parallel": jollycat_env.parallel_env(),
        "batch": jollycat_env.BatchEnv(TABLES, on_illegal="keep", history=True),
        "seat_v0": gymnasium.make("JollyCat-v0", opponents=pool()),
        "seat_v1": gymnasium.make("JollyCat-v1", opponents=pool()),
        "seat_file": gymnasium.make("JollyCat-v1", opponents=file),
        "seat_module": gymnasium.make("JollyCat-v1", opponents=module),
        "seat_unmasked": gymnasium.make("JollyCat-v1", opponents=Unmasked()),
        "vector_v0": gymnasium.make_vec(
            "JollyCat-v0", TABLES, opponents=pool(), autoreset_mode="SameStep"
        ),
        "vector_v1": gymnasium.make_vec("JollyCat-v1", TABLES, opponents=pool()),
        "vector_adaptive": gymnasium.make_vec("JollyCat-v1", TABLES, opponents="adaptive"),
        "vector_own_pool": gymnasium.make_vec(
            "JollyCat-v1", TABLES, opponents=Pool([module, softmax, Unmasked()])
        ),
        "sb3_self_play": SelfPlayVecEnv(TABLES, [4, 5]),
        "sb3_opponents": SelfPlayVecEnv(TABLES, opponents=pool()),
    }


def _write(folder):
    expected = {}
    for name, env in _environments().items():
        if isinstance(env, SelfPlayVecEnv):
            env.seed(1)
            env.reset()
        else:
            env.reset(seed=1)
        play_on(name, env, 6)
        (folder / f"{name}.pickle.xz").write_bytes(lzma.compress(pickle.dumps(env, 5)))
        expected[name] = play_on(name, env)  # the original's, so a faulty pickle shows too

    tiny = {"net_arch": [2]}
    model = SelfPlayPPO("MlpPolicy", SelfPlayVecEnv(TABLES), policy_kwargs=tiny, seed=0)
    model.learn(12 * 16 * TABLES).save(folder / "self_play_ppo.zip")
    expected["model"] = first.answers(model)
    expected["model_learned_on"] = first.answers(first.learn_on(folder / "self_play_ppo.zip"))
    (folder / "expected.json").write_text(json.dumps(expected, indent=1) + "\n")


if __name__ == "__main__":
    _write(Path(sys.argv[1]))
