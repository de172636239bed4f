from functools import cache

import numpy as np
import pytest

from jollycat_env import BatchEnv
from jollycat_env.rules import Rules


@cache
def _situations(players=4, rules=Rules(), tables=16, steps=60):  # noqa: B008
    env, rng = BatchEnv(tables, players, rules=rules), np.random.default_rng(0)
    seen = [env.reset(seed=0)]
    while len(seen) < steps:
        exchange = seen[-1].action_mask[:, 1:].argmax(1) + 1
        seen.append(env.step(exchange * (rng.random(tables) < 0.5)))
    return (
        np.concatenate([step.observation for step in seen]),
        np.concatenate([step.action_mask for step in seen]),
    )


@pytest.fixture(scope="session")
def situations():
    """A function that gives the observations and masks of some seeded random play."""
    return _situations
