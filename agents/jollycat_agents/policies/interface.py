"""What a policy is, and the one checked way in which the rest of the project asks one."""

import math
import numbers
import sys
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from jollycat_agents.policies import advice
from jollycat_agents.policies.blame import describe_exception, place_of
from jollycat_env.checks import brief, one_of
from jollycat_env.errors import UsageError
from jollycat_env.layout import DRAW, KEEP, TRADE
from jollycat_env.rules import KEYS, Rules

Observations = NDArray[np.float32]
Masks = NDArray[np.int8]
Chances = NDArray[np.float64]

ON_ILLEGAL = ("keep", "mask")  # a forbidden action counts as keep, or is never chosen
_TOLERANCE = 1e-3  # of a row's sum
_DUST = 1e-4  # less on the forbidden action comes from rounding, or a guard against log(0)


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


AnyPolicy = Policy | Recurrent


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


def legal_probabilities(answer: Any, action_masks: Masks, on_illegal: str | None) -> Chances:
    """A policy's answer, with nothing left on the forbidden action."""
    masks = checked_masks(action_masks, action_masks)
    return from_exchange(chances_in(answer, masks[:, DRAW] > 0, on_illegal), masks)


def from_torch(answer: Any) -> Any:
    """Tensors as arrays, whatever their device, type and gradient; a distribution's chances too."""
    torch = sys.modules.get("torch")
    if torch is None:
        return answer
    if isinstance(answer, list | tuple):
        return [from_torch(part) for part in answer]
    if isinstance(answer, torch.distributions.Distribution):
        answer = getattr(answer, "probs", answer)
    if not isinstance(answer, torch.Tensor) or answer.is_complex():
        return answer
    array = answer.detach().cpu().double().numpy()
    if answer.dtype in (torch.float16, torch.bfloat16) and array.shape[-1:] == (3,):
        sums = array.sum(-1, keepdims=True)  # so few digits can miss 1 by more than the tolerance
        if (array >= 0).all() and (abs(sums - 1) < torch.finfo(answer.dtype).eps).all():
            return array / sums
    return array


def exchange_chances(policy: Any, observations: Observations, masks: Masks) -> Chances:
    """For each row, how likely the policy is to trade or draw. The masks always apply."""
    try:
        if getattr(policy.probabilities, "__func__", None) is not OwnPolicy.probabilities:
            deals = masks[:, DRAW] > 0  # first, since the policy may write into the masks
            answer = policy.probabilities(observations, masks)
            try:
                return chances_in(answer, deals)
            except PolicyError as error:
                raise bad_answer(error, answer, policy, "probabilities") from None
        chances: Chances = policy.exchange(observations, masks)
    except PolicyError:
        raise
    except (Exception, SystemExit) as error:
        raise raised(error) from error
    if math.isnan(chances[0] if len(chances) == 1 else chances.sum()):
        _check_answer(from_exchange(chances, masks), len(chances))
    return chances


def act(policy: Recurrent, observations: Observations, masks: Masks, state: Any) -> tuple[Any, Any]:
    result = policy.act(observations, masks, state)
    if not isinstance(result, tuple | list) or len(result) != 2:
        raise PolicyError(f"act returned {brief(result)}, not (probabilities, the new state)")
    if _holds_actions(result[0]):
        error = f"act returned shape {np.shape(result[0])}, not ({len(masks)}, 3)"
        raise bad_answer(error, result[0], policy, "act")
    return result[0], result[1]


def _holds_actions(answer: Any) -> bool:
    if isinstance(answer, list):
        return bool(answer) and isinstance(answer[0], numbers.Integral)
    return getattr(answer, "ndim", None) == 1 or isinstance(answer, numbers.Integral)


def bad_answer(error: object, answer: Any, policy: Any, method: str) -> PolicyError:
    while isinstance(policy, Wrapper):
        policy = policy.wrapped
    change = f": {advice.NOT_ACTIONS}" if _holds_actions(answer) else ""
    return PolicyError(f"{error}{place_of(getattr(policy, method, None))}{change}")


def raised(error: BaseException) -> PolicyError:
    return PolicyError(f"the policy raised {describe_exception(error)}")


def chances_in(answer: Any, deals: NDArray[np.bool_], on_illegal: str | None = None) -> Chances:
    """The chances of exchanging in a policy's answer, which is checked."""
    if len(deals) == 1 and (chance := _lone_chance(answer, deals[0])) is not None:
        return np.array([chance])
    keep, trade, draw = _check_answer(answer, len(deals)).T
    exchange, forbidden = np.where(deals, draw, trade), np.where(deals, trade, draw)
    if on_illegal is None and (most := forbidden.max(initial=0)) >= _DUST:
        raise PolicyError(
            f"the policy put a probability of {most:.2g} on an action that the mask forbids: "
            f"{advice.ON_ILLEGAL}"
        )
    legal = keep + exchange + (forbidden if on_illegal == "keep" else 0)
    if not legal.all():
        raise PolicyError("the policy put all its probability on an action that the mask forbids")
    chances: Chances = exchange / legal
    return chances


def _lone_chance(answer: Any, deals: bool) -> float | None:
    """A sound, masked answer of one row, which Python checks far faster than NumPy, or `None`."""
    if type(answer) is not np.ndarray or answer.shape != (1, 3) or answer.dtype != np.float64:
        return None
    keep, trade, draw = row = answer[0].tolist()
    exchange, forbidden = (draw, trade) if deals else (trade, draw)
    sound = abs(keep + trade + draw - 1) < _TOLERANCE and min(row) >= 0 and forbidden == 0
    return float(exchange / (keep + exchange)) if sound else None


def _check_answer(answer: Any, rows: int) -> Chances:
    try:
        array = np.asarray(from_torch(answer))
    except Exception:
        array = None
    if array is None or array.dtype.kind not in "fiub":
        raise PolicyError(f"the policy returned {brief(answer)}, not an array of probabilities")
    if array.shape != (rows, 3):
        raise PolicyError(f"the policy returned shape {array.shape}, not ({rows}, 3)")
    chances = array.astype(np.float64, copy=False)
    keep, trade, draw = chances.T
    with np.errstate(invalid="ignore", over="ignore"):
        adds_up = abs(keep + trade + draw - 1) < _TOLERANCE
    if not (adds_up.all() and chances.min(initial=0) >= 0):
        row = chances[np.argmin(adds_up & (chances >= 0).all(1))]
        raise PolicyError(
            f"the policy returned {row.tolist()}: probabilities must be finite (no NaN), "
            "not negative, and sum to 1"
        )
    return chances


def check_fit(policy: object, rules: Rules, players: int | None = None) -> None:
    """Refuse a policy that says it was made for other rules, or for one other table size."""
    own = getattr(policy, "rules", None)
    if isinstance(own, Rules):
        differences = [
            f"{key} = {getattr(own, key)}, not {getattr(rules, key)}"
            for key in KEYS
            if getattr(own, key) != getattr(rules, key) and not key.endswith("_players")
        ]
        if differences:
            raise UsageError(f"it was made for other rules: {'; '.join(differences)}")
    only = getattr(policy, "only_for_players", None)
    if players is not None and only not in (None, players):
        raise UsageError(f"it was made for {only} players, not {players}")
