"""A multilayer perceptron that needs no torch."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from jollycat_agents.policies.interface import (
    ON_ILLEGAL,
    Chances,
    Masks,
    Observations,
    OwnPolicy,
)
from jollycat_env import checks, layout
from jollycat_env.errors import UsageError
from jollycat_env.layout import DRAW, KEEP, TRADE
from jollycat_env.pickles import upgraded
from jollycat_env.rules import Rules

Weights = NDArray[np.float32]
Layer = tuple[Weights, Weights]  # a matrix of shape (outputs, inputs), and a bias

MAX_LAYERS = 64
_ROWS_AT_ONCE = 2048  # keeps the hidden layers in the processor's cache
_WIDEST_SPARSE = 256  # a wider layer outgrows the processor's cache, which BLAS copes with better
ACTIVATIONS: dict[str, Callable[[Weights], Any]] = {
    "relu": lambda x: x.clip(0, np.inf, out=x),  # three times as fast as `np.maximum`
    "tanh": lambda x: np.tanh(x, out=x),
}


@dataclass(frozen=True, eq=False)
class Scaling:
    """Standardises each feature and limits it to ±`clip`, as `VecNormalize` does."""

    mean: NDArray[np.float64]
    deviation: NDArray[np.float64]
    clip: NDArray[np.float64]

    def apply(self, rows: Observations) -> Observations:
        scaled = np.clip((rows - self.mean) / self.deviation, -self.clip, self.clip)
        return np.asarray(scaled, np.float32)


class Network(OwnPolicy):
    """Dense layers with one activation between them. The last gives the three logits."""

    trained_at: tuple[int, ...] = ()  # the table sizes, if its file names them

    def __init__(
        self,
        rules: Rules,
        layers: Sequence[Layer],
        activation: str,
        on_illegal: str = "mask",
        greedy: bool = False,
        scaling: Scaling | None = None,
        history: bool = False,
    ) -> None:
        for name, flag in (("greedy", greedy), ("history", history)):
            if not isinstance(flag, bool):
                raise UsageError(f"{name} must be true or false, not {checks.brief(flag)}")
        self.rules, self.greedy, self.history = rules, greedy, history
        self.activation = checks.one_of("the activation", activation, ACTIVATIONS)
        self.layers = check_layers(layers, layout.size(rules, history))
        self.on_illegal = checks.one_of("on_illegal", on_illegal, ON_ILLEGAL)
        self.scaling = scaling and _check_scaling(scaling, layout.size(rules, history))

    @property
    def is_plain(self) -> bool:
        """Whether it samples from the legal logits of the bare observation, as ours all do."""
        return self.on_illegal == "mask" and not (self.greedy or self.scaling or self.history)

    def exchange(self, observations: Observations, masks: Masks) -> Chances:
        rows = layout.as_rows(observations, self.rules, self.history)
        logits = np.empty((len(rows), 3))
        for start in range(0, len(rows), _ROWS_AT_ONCE):
            logits[start : start + _ROWS_AT_ONCE] = self.logits(rows[start : start + _ROWS_AT_ONCE])
        return chance_of_exchange(logits, masks, self.on_illegal, self.greedy)

    def logits(self, values: Weights) -> Weights:
        return self._forward(self.scaling.apply(values) if self.scaling else values)

    @cached_property
    def _forward(self) -> Callable[[Weights], Weights]:
        return forward_pass(self.layers, self.activation)

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_forward"}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(upgraded("policies:network", state))


def forward_pass(layers: Sequence[Layer], activation: str) -> Callable[[Weights], Weights]:
    """The quickest way to run these layers."""
    if activation != "relu" or max(max(matrix.shape) for matrix, _ in layers) > _WIDEST_SPARSE:
        return partial(run_layers, layers, activation)
    from jollycat_agents.policies.sparse_network import SparseNetwork  # loads Numba

    return SparseNetwork(layers)


def run_layers(layers: Sequence[Layer], activation: str, values: Weights) -> Weights:
    for depth, (matrix, bias) in enumerate(layers):
        if depth:
            ACTIVATIONS[activation](values)
        values = values @ matrix.T
        values += bias
    return values


def chance_of_exchange(
    logits: NDArray[Any], masks: Masks, on_illegal: str, greedy: bool
) -> Chances:
    """For a player who samples from the logits, or who takes the first highest."""
    if len(logits) == 1 and on_illegal == "mask" and not greedy:  # the same, in fewer calls
        row = logits[0].tolist()
        lead = row[DRAW if masks[0, DRAW] > 0 else TRADE] - row[KEEP]
        return np.array([0.5 + 0.5 * np.tanh(lead / 2)])
    deals = masks[:, DRAW] > 0
    exchange = np.where(deals, logits[:, DRAW], logits[:, TRADE]).astype(np.float64)
    if on_illegal == "mask":
        lead = exchange - logits[:, KEEP]
        return np.asarray(np.heaviside(lead, 0) if greedy else 0.5 + 0.5 * np.tanh(lead / 2))
    top = logits.max(1)
    if greedy:
        return np.where(np.isnan(top), np.nan, logits.argmax(1) == np.where(deals, DRAW, TRADE))
    return np.asarray(np.exp(exchange - top) / np.exp(logits - top[:, None]).sum(1))


def mean_of_quantiles(layer: Layer) -> Layer:
    """QR-DQN's last layer gives three values for each quantile. This one gives their means."""
    matrix, bias = layer
    if matrix.ndim != 2 or bias.shape != matrix.shape[:1] or not matrix.size or len(bias) % 3:
        return layer  # which `Network` refuses
    return matrix.reshape(-1, 3, matrix.shape[1]).mean(0), bias.reshape(-1, 3).mean(0)


def _check_scaling(scaling: Scaling, inputs: int) -> Scaling:
    sound = all(
        part.shape == (inputs,) and part.dtype == np.float64 and np.isfinite(part).all()
        for part in vars(scaling).values()
    )
    if not (sound and scaling.deviation.min() > 0 and scaling.clip.min() > 0):
        raise UsageError(f"its scaling is not {inputs} float64 means, deviations and limits")
    return scaling


def check_layers(layers: Sequence[Layer], inputs: int) -> list[Layer]:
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
