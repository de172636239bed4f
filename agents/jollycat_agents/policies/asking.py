"""The one way in which the project asks a policy, and checks its answer."""

import math
import numbers
import sys
from typing import Any

import numpy as np
from numpy.typing import NDArray

from jollycat_agents.policies import advice
from jollycat_agents.policies.blame import describe_exception, place_of
from jollycat_agents.policies.interface import (
    Chances,
    Masks,
    Observations,
    OwnPolicy,
    PolicyError,
    Recurrent,
    Wrapper,
    checked_masks,
    from_exchange,
)
from jollycat_env.checks import brief
from jollycat_env.layout import DRAW

_TOLERANCE = 1e-3  # of a row's sum
_NEGLIGIBLE = 1e-4  # less on the forbidden action is rounding, or a guard against log(0)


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
    if on_illegal is None and (most := forbidden.max(initial=0)) >= _NEGLIGIBLE:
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
