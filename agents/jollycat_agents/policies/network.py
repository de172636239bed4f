"""A multilayer perceptron that runs on NumPy alone."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from jollycat_agents.policies.interface import Chances, Masks, Observations, from_exchange
from jollycat_env import checks, layout
from jollycat_env.errors import UsageError
from jollycat_env.layout import DRAW, KEEP, TRADE
from jollycat_env.rules import Rules

Weights = NDArray[np.float32]
Layer = tuple[Weights, Weights]  # a matrix of shape (outputs, inputs), and a bias

MAX_LAYERS = 64
_ROWS_AT_ONCE = 2048  # keeps the hidden layers in the processor's cache
ACTIVATIONS: dict[str, Callable[[Weights], Any]] = {
    "relu": lambda x: np.maximum(x, 0, out=x),
    "tanh": lambda x: np.tanh(x, out=x),
}


class Network:
    """Dense layers with one activation between them. The last gives the three logits."""

    def __init__(self, rules: Rules, layers: Sequence[Layer], activation: str) -> None:
        self.rules = rules
        self.activation = checks.one_of("the activation", activation, ACTIVATIONS)
        self.layers = _check_layers(layers, layout.size(rules))

    def probabilities(self, observations: Observations, action_masks: Masks) -> Chances:
        rows = layout.as_rows(observations, self.rules)
        logits = np.empty((len(rows), 3))
        for start in range(0, len(rows), _ROWS_AT_ONCE):
            logits[start : start + _ROWS_AT_ONCE] = self.logits(rows[start : start + _ROWS_AT_ONCE])
        return masked_softmax(logits, action_masks)

    def logits(self, values: Weights) -> Weights:
        for depth, (matrix, bias) in enumerate(self.layers):
            if depth:
                ACTIVATIONS[self.activation](values)
            values = values @ matrix.T
            values += bias
        return values


def masked_softmax(logits: NDArray[Any], action_masks: Masks) -> Chances:
    """The softmax over the two legal actions."""
    deals = from_exchange(np.ones(len(logits)), action_masks)[:, DRAW] > 0
    lead = np.where(deals, logits[:, DRAW], logits[:, TRADE]).astype(np.float64) - logits[:, KEEP]
    return from_exchange(0.5 + 0.5 * np.tanh(lead / 2), action_masks)


def _check_layers(layers: Sequence[Layer], inputs: int) -> list[Layer]:
    checks.whole_number("the number of layers", len(layers), 1, MAX_LAYERS)
    for depth, (matrix, bias) in enumerate(layers):
        if matrix.ndim != 2 or matrix.shape[1] != inputs or bias.shape != matrix.shape[:1]:
            raise UsageError(
                f"layer {depth} should take {inputs} inputs, but its weights have shape "
                f"{matrix.shape} and its bias {bias.shape}"
                + ("" if depth else ": it was made for other rules or another observation")
            )
        if any(p.dtype != np.float32 or not np.isfinite(p).all() for p in (matrix, bias)):
            raise UsageError(f"layer {depth} holds values that are not finite float32 numbers")
        inputs = len(bias)
    if inputs != 3:
        raise UsageError(f"the last layer has {inputs} outputs, not one for each of the 3 actions")
    return list(layers)
