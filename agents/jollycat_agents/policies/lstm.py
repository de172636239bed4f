"""An LSTM with dense layers after it, which runs on NumPy alone. Its equations are torch's."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from jollycat_agents.policies.interface import (
    Chances,
    Masks,
    Observations,
    checked_masks,
    from_exchange,
)
from jollycat_agents.policies.network import (
    MAX_LAYERS,
    Layer,
    Weights,
    chance_of_exchange,
    check_layers,
    run_layers,
)
from jollycat_env import checks, layout
from jollycat_env.errors import UsageError
from jollycat_env.rules import Rules


class Cell(NamedTuple):
    """One layer of an LSTM. The rows hold four gates: input, forget, candidate and output."""

    from_input: Weights
    from_hidden: Weights
    bias: Weights


class Lstm:
    """It samples, and a forbidden action counts as keep, as in `RecurrentPPO`'s training.

    The state has shape (seats, 2, cells, width): each cell's output, and then its content.
    """

    def __init__(
        self,
        rules: Rules,
        cells: Sequence[Cell],
        layers: Sequence[Layer],
        activation: str,
        history: bool,
    ) -> None:
        self.rules, self.activation, self.history = rules, activation, history
        self.width = _check_cells(cells, layout.size(rules, history))
        self.cells, self.layers = list(cells), check_layers(layers, self.width)

    def initial_state(self, count: int) -> Weights:
        return np.zeros((count, 2, len(self.cells), self.width), np.float32)

    def act(
        self, observations: Observations, action_masks: Masks, state: Weights
    ) -> tuple[Chances, Weights]:
        values = layout.as_rows(observations, self.rules, self.history)
        masks, after = checked_masks(action_masks, values), np.empty_like(state)
        for depth, cell in enumerate(self.cells):
            gates = values @ cell.from_input.T + state[:, 0, depth] @ cell.from_hidden.T + cell.bias
            enter, forget, candidate, leave = np.split(gates, 4, 1)
            content = _sigmoid(forget) * state[:, 1, depth] + _sigmoid(enter) * np.tanh(candidate)
            values = _sigmoid(leave) * np.tanh(content)
            after[:, 0, depth], after[:, 1, depth] = values, content
        logits = run_layers(self.layers, self.activation, values)
        return from_exchange(chance_of_exchange(logits, masks, "keep", False), masks), after


def _sigmoid(values: Weights) -> Any:
    return 0.5 + 0.5 * np.tanh(values / 2)  # which cannot overflow


def _check_cells(cells: Sequence[Cell], inputs: int) -> int:
    checks.whole_number("the number of LSTM layers", len(cells), 1, MAX_LAYERS)
    width = cells[0].bias.size // 4
    for depth, cell in enumerate(cells):
        if [part.shape for part in cell] != [(4 * width, inputs), (4 * width, width), (4 * width,)]:
            raise UsageError(f"LSTM layer {depth} does not map {inputs} inputs to {width} outputs")
        if not all(np.isfinite(part).all() for part in cell):
            raise UsageError(f"LSTM layer {depth} holds values that are not finite")
        inputs = width
    return width
