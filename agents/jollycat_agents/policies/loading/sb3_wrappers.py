"""What the wrappers of a live Stable-Baselines3 model's environment do to its play."""

import copy
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import gymnasium
import numpy as np
from gymnasium import wrappers
from stable_baselines3.common.vec_env import DummyVecEnv, SubprocVecEnv, VecNormalize

from jollycat_agents.policies.loading import sb3_signs
from jollycat_env import layout

_CHANGING = (gymnasium.ObservationWrapper, gymnasium.ActionWrapper)
_HARMLESS = (wrappers.FlattenObservation, wrappers.ReshapeObservation, wrappers.DtypeObservation)
_SAME_ACTIONS = ([0, 1, 2], [0, 1, 0], [0, 0, 2])  # a wrapper may turn the forbidden one into keep
_LIBRARIES = ("gymnasium.", "stable_baselines3.", "sb3_contrib.")
_TRIALS = 32  # a wrapper may change an action only now and then


class _PassedOn(BaseException):
    """Carries the action that a wrapper passed on, past any handler of its own."""


class _TrialEnv:
    """Stands for all that lies inside a wrapper, so that a trial step reaches no game."""

    def __init__(self, inner: Any) -> None:
        self.action_space, self.observation_space = inner.action_space, inner.observation_space
        self.unwrapped, self.np_random = self, np.random.default_rng(0)

    def action_masks(self) -> Any:
        return np.array([True, True, False])

    def step(self, action: Any) -> None:
        raise _PassedOn(action)

    step_async = step


def normalisers(env: Any) -> list[Any]:
    """The `VecNormalize` layers of a vector environment. Refuses other wrappers that matter."""
    found = []
    while env is not None:
        if isinstance(env, VecNormalize):
            found.append(env)
        for name in _changing_wrappers(env):
            raise sb3_signs.wrapper_error(f"its environment has the wrapper {name}")
        env = vars(env).get("venv")  # an unpickled wrapper has none, and its getattr never ends
    return found


def _changing_wrappers(env: Any) -> Iterator[str]:
    if isinstance(env, DummyVecEnv):
        for layer in env.envs:
            while isinstance(layer, gymnasium.Wrapper):
                if _steps_otherwise(layer, layer.env) or (
                    isinstance(layer, _CHANGING) and _changes(layer)
                ):
                    yield type(layer).__name__
                layer = layer.env
    elif isinstance(env, SubprocVecEnv) and not (env.closed or env.waiting):
        # Trying a wrapper there could change its state or end its process, so go by its name.
        names = re.findall(r"<(\w+)", "".join(env.env_method("__str__")))
        changing = {kind.__name__ for kind in _subclasses(*_CHANGING) if kind not in _HARMLESS}
        yield from (name for name in names if name in changing)
    elif "venv" in vars(env) and _steps_otherwise(env, env.venv):
        yield type(env).__name__


def _steps_otherwise(wrapper: Any, inner: Any) -> bool:
    """Whether a copy of the wrapper passes on other actions than it is given."""
    kind, single = type(wrapper), isinstance(wrapper, gymnasium.Wrapper)
    if kind.__module__.startswith(_LIBRARIES) and not isinstance(wrapper, gymnasium.ActionWrapper):
        return False
    with suppress(Exception):  # a wrapper that cannot be tried gives no sign
        trial = object.__new__(kind)
        members = vars(wrapper).get("class_attributes")  # a vector wrapper's, which defy copying
        given = {id(inner): _TrialEnv(inner), id(members): members}
        vars(trial).update(copy.deepcopy(vars(wrapper), given))
        for action in [*range(3)] * _TRIALS:
            try:
                trial.step(np.int64(action) if single else np.full(inner.num_envs, action))
            except _PassedOn as passed:
                if not np.isin(passed.args[0], (layout.KEEP, action)).all():
                    return True
    return False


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
