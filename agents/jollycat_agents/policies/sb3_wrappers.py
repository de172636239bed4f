"""What the wrappers of a live Stable-Baselines3 model's environment do to its play."""

import copy
import re
from collections.abc import Iterator
from typing import Any

import gymnasium
import numpy as np
from gymnasium import wrappers
from stable_baselines3.common.vec_env import DummyVecEnv, SubprocVecEnv, VecNormalize

from jollycat_agents.policies import sb3_signs

_CHANGING = (gymnasium.ObservationWrapper, gymnasium.ActionWrapper)
_HARMLESS = (wrappers.FlattenObservation, wrappers.ReshapeObservation, wrappers.DtypeObservation)
_SAME_ACTIONS = ([0, 1, 2], [0, 1, 0], [0, 0, 2])  # a wrapper may turn the forbidden one into keep


def normalisers(env: Any) -> list[Any]:
    """The `VecNormalize` layers of a vector environment. Refuses other wrappers that matter."""
    found = []
    while env is not None:
        if isinstance(env, VecNormalize):
            found.append(env)
        for name in _changing_wrappers(env):
            raise sb3_signs.wrapped(f"its environment has the wrapper {name}")
        env = vars(env).get("venv")  # an unpickled wrapper has none, and its getattr never ends
    return found


def _changing_wrappers(env: Any) -> Iterator[str]:
    if isinstance(env, DummyVecEnv):
        for layer in env.envs:
            while isinstance(layer, gymnasium.Wrapper):
                if isinstance(layer, _CHANGING) and _changes(layer):
                    yield type(layer).__name__
                layer = layer.env
    elif isinstance(env, SubprocVecEnv) and not (env.closed or env.waiting):
        # Trying a wrapper there could change its state or end its process, so go by its name.
        names = re.findall(r"<(\w+)", "".join(env.env_method("__str__")))
        changing = {kind.__name__ for kind in _subclasses(*_CHANGING) if kind not in _HARMLESS}
        yield from (name for name in names if name in changing)


def _subclasses(*kinds: type) -> Iterator[type]:
    for kind in kinds:
        yield kind
        yield from _subclasses(*kind.__subclasses__())


def _changes(wrapper: Any) -> bool:
    """Try a copy, since a wrapper may learn from what it is shown."""
    inner = wrapper.env
    try:
        trial = copy.deepcopy(wrapper, {id(inner): inner})
        if isinstance(wrapper, gymnasium.ActionWrapper):
            return [int(trial.action(np.int64(k))) for k in range(3)] not in _SAME_ACTIONS
        if not isinstance(inner.observation_space, gymnasium.spaces.Box):
            return False  # it may take ours out of a dictionary: the last observation will tell
        rows = np.random.default_rng(0).random((4, *inner.observation_space.shape), np.float32)
        seen = [np.ravel(trial.observation(row.copy())) for row in rows]
        return not np.allclose(seen, rows.reshape(4, -1), atol=1e-3)
    except Exception:
        return True
