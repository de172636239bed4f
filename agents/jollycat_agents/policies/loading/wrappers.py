"""A user's policy, with what it says of itself applied to its answers."""

from contextlib import AbstractContextManager, nullcontext
from typing import Any

import numpy as np

from jollycat_agents.policies.asking import act, bad_answer, legal_probabilities
from jollycat_agents.policies.interface import (
    AnyPolicy,
    Chances,
    Masks,
    Observations,
    PolicyError,
    Wrapper,
    has_memory,
)
from jollycat_agents.policies.loading.torch_module import eval_mode, is_module


def wrapped(policy: Any, on_illegal: str | None) -> AnyPolicy:
    """The policy itself, unless it has an `on_illegal` to apply or is a torch module."""
    if on_illegal is None and not is_module(policy):
        return policy  # type: ignore[no-any-return]
    return (WrappedRecurrent if has_memory(policy) else WrappedPolicy)(policy, on_illegal)


class _Wrapped(Wrapper):
    def __init__(self, policy: Any, on_illegal: str | None) -> None:
        self._on_illegal = on_illegal
        self._describe(policy)

    def _mode(self) -> AbstractContextManager[None]:
        return eval_mode(self.wrapped) if is_module(self.wrapped) else nullcontext()


class WrappedPolicy(_Wrapped):
    def probabilities(self, observations: Observations, action_masks: Masks) -> Chances:
        masks = np.array(action_masks)  # the policy may write into the one that it is given
        with self._mode():
            answer = self.wrapped.probabilities(observations, action_masks)
        try:
            return legal_probabilities(answer, masks, self._on_illegal)
        except PolicyError as error:
            raise bad_answer(error, answer, self, "probabilities") from None


class WrappedRecurrent(_Wrapped):
    def initial_state(self, count: int) -> Any:
        return self.wrapped.initial_state(count)

    def act(self, observations: Observations, action_masks: Masks, state: Any) -> tuple[Any, Any]:
        masks = np.array(action_masks)
        with self._mode():
            answer, state = act(self.wrapped, observations, action_masks, state)
        return legal_probabilities(answer, masks, self._on_illegal), state
