"""A user's function of a `View`, with or without memory, as a policy."""

import inspect
import numbers
from collections.abc import Callable, Iterable
from itertools import chain
from typing import Any

import numpy as np

from jollycat_agents.policies import advice
from jollycat_agents.policies.asking import from_torch
from jollycat_agents.policies.blame import place_of
from jollycat_agents.policies.interface import (
    Chances,
    Masks,
    Observations,
    OwnPolicy,
    PolicyError,
    from_exchange,
    wants_history,
)
from jollycat_env import checks, layout
from jollycat_env.rules import Rules
from jollycat_env.view import View
from jollycat_env.views.decoding import each_view

_VIEWS_AT_ONCE = 512  # so that they stay in the cache, and die before the garbage collector runs
_PLAIN = {bool, float, int, np.bool_, np.float32, np.float64}


class ViewFunction(OwnPolicy):
    """`function(view)` gives the probability of exchanging."""

    history = False

    def __init__(self, function: Callable[[View], Any], rules: Rules) -> None:
        self.function, self.rules, self.history = function, rules, wants_history(function)

    def exchange(self, observations: Observations, masks: Masks) -> Chances:
        views = _views(layout.as_rows(observations, self.rules, self.history), self.rules)
        return _chances(map(self.function, views), self.function)


class MemoryFunction:
    """`function(view, memory)` gives the probability of exchanging. `memory` is the seat's dict."""

    history = True

    def __init__(self, function: Callable[..., Any], rules: Rules) -> None:
        self.function, self.rules = function, rules
        second = list(inspect.signature(function).parameters.values())[1]
        self._by_name = second.kind is second.KEYWORD_ONLY

    def initial_state(self, count: int) -> Any:
        return np.fromiter(({} for _ in range(count)), object, count)

    def act(self, observations: Observations, action_masks: Masks, state: Any) -> tuple[Any, Any]:
        views = _views(layout.as_rows(observations, self.rules, history=True), self.rules)
        answers = map(self._call_by_name if self._by_name else self.function, views, state)
        return from_exchange(_chances(answers, self.function), action_masks), state

    def _call_by_name(self, view: View, memory: dict[Any, Any]) -> Any:
        return self.function(view, memory=memory)


def takes_memory(function: Callable[..., Any]) -> bool:
    """Whether its second parameter is a required one named `memory`."""
    try:
        second = list(inspect.signature(function).parameters.values())[1]
    except (IndexError, TypeError, ValueError):
        return False
    collects = second.kind in (second.VAR_POSITIONAL, second.VAR_KEYWORD)
    return second.name == "memory" and second.default is second.empty and not collects


def _views(rows: Observations, rules: Rules) -> Iterable[View]:
    if len(rows) <= _VIEWS_AT_ONCE:
        return each_view(rows, rules)
    starts = range(0, len(rows), _VIEWS_AT_ONCE)
    return chain.from_iterable(each_view(rows[k : k + _VIEWS_AT_ONCE], rules) for k in starts)


def _chances(given: Iterable[Any], function: Callable[..., Any]) -> Chances:
    # An array is read at once, since the next call may write into it.
    answers = [a if type(a) in _PLAIN else _checked(a, function) for a in given]
    for answer in set(answers):  # most functions have only a few answers
        if not 0 <= answer <= 1:
            _checked(answer, function)
    return np.array(answers, np.float64)


def _checked(answer: Any, function: Callable[..., Any]) -> float:
    """A probability, which may come in a tensor or an array that holds just one number."""
    array = from_torch(answer)
    number = array.item() if isinstance(array, np.ndarray) and array.size == 1 else answer
    if not (isinstance(number, np.bool_ | numbers.Real) and number <= 1 and not number < 0):
        change = advice.ALWAYS_RETURN if answer is None else advice.ONE_CHANCE
        raise PolicyError(
            f"the policy returned {checks.brief(number)}, not a probability from 0 to 1"
            f"{place_of(function)}: {change}"
        )
    return float(number)
