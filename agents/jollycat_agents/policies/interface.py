"""What a policy is, and what it may say of itself."""

from collections.abc import Callable
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from jollycat_env.checks import one_of
from jollycat_env.errors import UsageError
from jollycat_env.layout import DRAW, KEEP, TRADE
from jollycat_env.rules import KEYS, PRESETS, Rules

Observations = NDArray[np.float32]
Masks = NDArray[np.int8]
Chances = NDArray[np.float64]

ON_ILLEGAL = ("keep", "mask")  # a forbidden action counts as keep, or is never chosen


class Policy(Protocol):
    """A way of playing: no memory, no randomness of its own."""

    def probabilities(self, observations: Observations, action_masks: Masks) -> NDArray[Any]:
        """The probabilities of keep, trade and draw, shape (n, 3). Row i depends on row i alone."""


class Recurrent(Protocol):
    """A way of playing with memory, which lasts for one seat in one game. The caller holds it."""

    def initial_state(self, count: int) -> Any:
        """The state of `count` seats before their first decision, with a row for each."""

    def act(self, observations: Observations, action_masks: Masks, state: Any) -> tuple[Any, Any]:
        """The probabilities, as `Policy` gives them, and the new state."""


class Acting(Protocol):
    """An `Actor`: a new agent is made for each seat and game."""

    @property
    def make(self) -> Callable[[int], Any]: ...


AnyPolicy = Policy | Recurrent | Acting


class OwnPolicy:
    """One of our policies. It works out just its chance of exchanging, and is asked for that."""

    def exchange(self, observations: Observations, masks: Masks) -> Chances:
        """Numbers from 0 to 1, or NaN where a calculation has overflowed."""
        raise NotImplementedError

    def probabilities(self, observations: Observations, action_masks: Masks) -> Chances:
        masks = checked_masks(action_masks, observations)
        return from_exchange(self.exchange(observations, masks), masks)


class Wrapper:
    """Stands for a user's policy, and says of itself what that policy does."""

    def _describe(self, policy: object) -> None:
        self.wrapped: Any = policy
        self.rules = getattr(policy, "rules", None)
        self.only_for_players = getattr(policy, "only_for_players", None)
        self.history = wants_history(policy)


class PolicyError(UsageError):
    """A policy raised an exception, or gave an answer that is no set of probabilities."""


def is_policy(thing: object) -> bool:
    """Whether it has the methods of either kind of policy."""
    kinds = (["probabilities"], ["initial_state", "act"])
    return any(all(callable(getattr(thing, name, None)) for name in kind) for kind in kinds)


def has_memory(policy: object) -> bool:
    return not callable(getattr(policy, "probabilities", None))


def wants_history(policy: object) -> bool:
    """Only `True` will do, since a policy may keep a list that it calls `history`."""
    return getattr(policy, "history", None) is True


def checked_masks(action_masks: Any, rows: Any) -> Masks:
    masks = np.asarray(action_masks)
    if hasattr(rows, "__len__") and masks.shape != (len(rows), 3):
        raise UsageError(f"action_masks must have shape ({len(rows)}, 3), not {masks.shape}")
    return masks


def from_exchange(exchange: NDArray[Any], action_masks: Any) -> Chances:
    """The three probabilities, given that of the one legal exchange."""
    masks = checked_masks(action_masks, exchange)
    probabilities = np.empty(masks.shape)
    probabilities[:, TRADE] = exchange * masks[:, TRADE]
    probabilities[:, DRAW] = exchange * masks[:, DRAW]
    probabilities[:, KEEP] = 1 - probabilities[:, TRADE] - probabilities[:, DRAW]
    return probabilities


def declared_on_illegal(thing: object) -> str | None:
    """What a user's object says of forbidden actions. It may hold an environment's `"raise"`."""
    word = getattr(thing, "on_illegal", None)
    if not isinstance(word, str) or word == "raise":
        return None
    return one_of("on_illegal", word, ON_ILLEGAL)


def check_fit(policy: object, rules: Rules, players: int | None = None) -> None:
    """Refuse a policy that says it was made for other rules, or for one other table size."""
    own = getattr(policy, "rules", None)
    own = PRESETS.get(own) if isinstance(own, str) else own
    if isinstance(own, Rules) and (keys := _differing(own, rules)):
        differences = (f"{key} = {getattr(own, key)}, not {getattr(rules, key)}" for key in keys)
        presets = (name for name in PRESETS if _differing(own, PRESETS[name]) in ([], ["tokens"]))
        raise UsageError(
            f"it was made for other rules: {'; '.join(differences)}. "
            f"It plays with --rules {next(presets, 'FILE')} --tokens {own.tokens}"
        )
    only = getattr(policy, "only_for_players", None)
    if players is not None and only not in (None, players):
        raise UsageError(f"it was made for {only} players, not {players}")


def _differing(one: Rules, other: Rules) -> list[str]:
    keys = (key for key in KEYS if not key.endswith("_players"))
    return [key for key in keys if getattr(one, key) != getattr(other, key)]
