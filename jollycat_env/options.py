"""The options that every environment takes, checked once, and the spaces that follow from them."""

import secrets
from dataclasses import dataclass
from typing import Any

import numpy as np
from gymnasium import spaces

from jollycat_env import checks, layout
from jollycat_env.errors import UsageError
from jollycat_env.rules import Rules, RulesLike, check_players


@dataclass(frozen=True)
class Options:
    rules: Rules
    players: int
    max_rounds: int
    by_tokens: bool  # reward="tokens"
    lenient: bool  # on_illegal="keep"
    history: bool = False


def check_options(
    num_players: int,
    rules: RulesLike,
    reward: str,
    on_illegal: str,
    max_rounds: int,
    history: bool = False,
) -> Options:
    history = check_flag("history", history)
    rules = Rules.load(rules)
    return Options(
        rules=rules,
        players=check_players(rules, num_players),
        max_rounds=checks.whole_number("max_rounds", max_rounds, 1, checks.MAX_ROUNDS),
        by_tokens=checks.one_of("reward", reward, ("win", "tokens")) == "tokens",
        lenient=checks.one_of("on_illegal", on_illegal, ("raise", "keep")) == "keep",
        history=history,
    )


def check_flag(name: str, value: object) -> bool:
    if not isinstance(value, bool | np.bool_):
        raise UsageError(f"{name} must be True or False, not {checks.brief(value)}")
    return bool(value)


def check_version(version: object) -> None:
    if isinstance(version, bool) or not isinstance(version, int | np.integer) or version != 1:
        raise UsageError(f"version must be 1, the only one, not {checks.brief(version)}")


def check_seed(seed: object) -> int:
    """The seed, or a fresh one for `None`."""
    if seed is None:
        return secrets.randbits(63)
    return checks.whole_number("seed", seed, 0, checks.MAX_SEED)


def unit_box(size: int) -> spaces.Box:
    return spaces.Box(0.0, 1.0, (size,), np.float32)


def action_space() -> "spaces.Discrete[Any]":
    return spaces.Discrete(len(layout.ACTIONS))


def observation_space(rules: Rules, history: bool = False) -> spaces.Dict:
    mask = spaces.Box(0, 1, (len(layout.ACTIONS),), np.int8)
    return spaces.Dict({"observation": unit_box(layout.size(rules, history)), "action_mask": mask})
