"""The jobs of `release`. As a program, it reads their names and prints their seconds and figures.

Earlier commits run this file too. So it uses only public names, and leaves no method to a default.
"""

import json
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from time import perf_counter
from typing import Any

ENTRIES = ("random", "keep", "threshold:3", "careful:4", "odds")


def aec_loop() -> list[float]:
    import jollycat_env

    env: Any = jollycat_env.env()
    steps, first_seats_reward = 0, 0.0
    for seed in range(2000):
        env.reset(seed=seed)
        for agent in env.agent_iter():
            observation, reward, terminated, truncated, _ = env.last()
            legal = observation["action_mask"].nonzero()[0]
            env.step(None if terminated or truncated else legal[int(steps % 3 == 0)])
            steps += 1
            first_seats_reward += reward * (agent == "player_0")
    return [steps, first_seats_reward]


def batch() -> list[float]:
    import numpy as np

    from jollycat_env import BatchEnv

    env = BatchEnv(4096, on_illegal="keep")
    env.reset(seed=0)
    actions = np.random.default_rng(0).integers(3, size=(101, 4096))
    ended = sum(np.count_nonzero(env.step(row).terminated) for _ in range(40) for row in actions)
    return [int(ended), int(np.count_nonzero(env.step(actions[0]).observation))]


def evaluation(**method: Any) -> list[float]:
    from jollycat_agents import evaluate

    (result,) = evaluate("ppo", vs="odds", players=4, seed=1, max_rounds=1000, **method).results
    return [result.win_rate, *result.ci95]


def gain(**method: Any) -> list[float]:
    from jollycat_agents import exploit

    result = exploit("careful:4", players=4, seed=1, **method)
    return [result.gain, *result.ci95]


def training() -> list[float]:
    """Its figures are from plain games of the policy, which other weights would change."""
    from jollycat_agents import evaluate, train

    steps = 2**18
    unmeasured: dict[str, Any] = {"eval_every": steps, "eval_games": 4, "exact_gain": False}
    method: dict[str, Any] = {"tables": 1024, "paired": True, "max_rounds": 1000}
    with tempfile.TemporaryDirectory() as out:
        run = train(out, steps=steps, seed=1, **method, **unmeasured)
        (result,) = evaluate(run.policy, vs="random", games=4000, adjust=False, seed=1).results
    return [result.win_rate, result.mean_rounds or 0]


def board(**method: Any) -> list[float]:
    from jollycat_agents import leaderboard

    table: dict[str, Any] = {"players": 4, "seed": 1, "max_rounds": 1000, "workers": 1}
    with tempfile.TemporaryDirectory() as folder:
        out = f"{folder}/board"
        made: Any = leaderboard(ENTRIES, out=out, gain=False, rank_by="field", **table, **method)
    entries = sorted(made.entries, key=lambda entry: entry.name)
    rates = [rate for e in entries for rate in (e, e.panel, *e.head_to_head.values())]
    return [figure for rate in rates for figure in (rate.win_rate, *rate.ci95)]


JOBS: dict[str, Callable[[], list[float]]] = {
    "the AEC loop": aec_loop,
    "the batch": batch,
    "plain evaluate": partial(evaluation, games=40_000, adjust=False),
    "adjusted evaluate": partial(evaluation, games=4000, adjust=True),
    "exact exploit": partial(gain, method="exact"),
    "sampled exploit": partial(gain, method="sampled", games=2000, tokens=2, max_rounds=1000),
    "paired train": training,
    "a plain board": partial(board, games=8000, head_to_head=800, adjust=False),
    "an adjusted board": partial(board, games=2000, head_to_head=200, adjust=True, tokens=2),
}

if __name__ == "__main__":
    answers, sys.stdout = sys.stdout, sys.stderr
    for line in sys.stdin:
        start = perf_counter()
        figures = [float(figure) for figure in JOBS[line.rstrip("\n")]()]
        print(json.dumps([perf_counter() - start, figures]), file=answers, flush=True)
