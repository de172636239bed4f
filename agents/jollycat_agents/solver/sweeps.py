"""Passes over a round's graph, for `LANES` token states at once.

Only the strategies and the stakes differ between token states, so each array here has a last axis
of `LANES` states, which the processor takes in vectors. A strategy is the probability of exchanging
in each situation.
"""

from typing import Any

import numpy as np

from jollycat_agents.solver.round_graph import Layer, RoundGraph
from jollycat_agents.vectors import load, store
from jollycat_env.arrays import Array
from jollycat_env.kernel.compiled import compiled

LANES = 32
EACH_LANE = np.arange(LANES)
# Every move keeps this much probability. It is far too little to change any value, but a situation
# that play never reaches still gets sensible beliefs, and so a sensible action.
_TREMBLE = 1e-20


@compiled
def _lanes(rows: Array, row: int) -> Any:
    return load(rows[row], 0, LANES)


@compiled
def _add(rows: Array, row: int, lanes: Any) -> None:
    store(rows[row], 0, _lanes(rows, row) + lanes)


@compiled
def _reach_of(layer: Layer, branch: int, reach: Array, is_reached: Array) -> tuple[Any, bool]:
    """The chance of coming to a branch, from those of the layer's nodes; and whether it has any."""
    total, found = 0.0 * _lanes(reach, 0), False
    for edge in range(layer.starts[branch], layer.starts[branch + 1]):
        if is_reached[layer.node[edge]]:
            total, found = total + layer.chance[edge] * _lanes(reach, layer.node[edge]), True
    return total, found


@compiled
def _forward(
    layer: Layer,
    keeps: Array,
    exchanges: Array,
    matters: Array,
    reach: Array,
    is_reached: Array,
    after: Array,
) -> None:
    for branch, seen in enumerate(layer.situation):
        if matters[seen]:
            chance, found = _reach_of(layer, branch, reach, is_reached)
            if found:
                _add(after, layer.keep[branch], chance * _lanes(keeps, seen))
                _add(after, layer.exchange[branch], chance * _lanes(exchanges, seen))


def _any(rows: Array) -> Array:
    found = np.zeros(len(rows), np.bool_)
    _mark_any(rows, found)
    return found


@compiled
def _mark_any(rows: Array, found: Array) -> None:
    for row in range(len(rows)):
        for number in rows[row]:
            if number:
                found[row] = True
                break


@compiled
def _backward(layer: Layer, strategy: Array, after: Array, values: Array) -> None:
    for branch, seen in enumerate(layer.situation):
        kept, moved = _lanes(after, layer.keep[branch]), _lanes(after, layer.exchange[branch])
        value = kept + _lanes(strategy, seen) * (moved - kept)
        for edge in range(layer.starts[branch], layer.starts[branch + 1]):
            _add(values, layer.node[edge], layer.chance[edge] * value)


@compiled
def _leads(
    layer: Layer, reach: Array, is_reached: Array, after: Array, seen: Array, lead: Array
) -> None:
    for branch, row in enumerate(layer.situation):
        kept, moved = _lanes(after, layer.keep[branch]), _lanes(after, layer.exchange[branch])
        chance, _ = _reach_of(layer, branch, reach, is_reached)
        _add(seen, row, chance)
        _add(lead, row, chance * (moved - kept))


def start() -> Array:
    """The chance of reaching each node of the first layer."""
    return np.ones((1, LANES))


def forward(graph: RoundGraph, position: int, strategy: Array, reach: Array) -> Array:
    """The chances of the next layer's nodes, once this position has moved."""
    own = strategy[graph.spans[position]]
    keeps, exchanges = np.maximum(1 - own, _TREMBLE), np.maximum(own, _TREMBLE)
    return _onward(graph, position, keeps, exchanges, reach)


def shift(graph: RoundGraph, position: int, change: Array, reach: Array) -> Array:
    """How those chances change with the chance of exchanging in each of a position's situations.

    A change in a few situations reaches a few nodes, and only those are followed further.
    """
    return _onward(graph, position, -change, change, reach)


def _onward(
    graph: RoundGraph, position: int, keeps: Array, exchanges: Array, reach: Array
) -> Array:
    after = np.zeros((graph.nodes(position + 1), LANES))
    _forward(graph.layers[position], keeps, exchanges, _any(exchanges), reach, _any(reach), after)
    return after


def finish(graph: RoundGraph, position: int, strategy: Array, reach: Array) -> Array:
    """The chance of each result, when this position and all later ones follow the strategy."""
    for mover in range(position, graph.living):
        reach = forward(graph, mover, strategy, reach)
    return np.asarray(graph.results.T @ reach)


def choices(
    graph: RoundGraph, position: int, strategy: Array, reach: Array, stakes: Array
) -> tuple[Array, Array]:
    """For each of a position's situations: its chance, and what exchanging adds to keeping there.

    `stakes` is each result's value, and later positions follow the strategy.
    """
    values = _values_after(graph, position, strategy, stakes)
    return _by_situation(graph.layers[position], graph.spans[position], reach, values)


def value_of_keeping(
    graph: RoundGraph, position: int, strategy: Array, reach: Array, stakes: Array
) -> Array:
    """The value to which `choices` adds: keeping's lead over a node that is worth nothing."""
    values, layer = _values_after(graph, position, strategy, stakes), graph.layers[position]
    layer = layer._replace(keep=np.full_like(layer.keep, len(values)), exchange=layer.keep)
    return _by_situation(layer, graph.spans[position], reach, np.pad(values, ((0, 1), (0, 0))))[1]


def _values_after(graph: RoundGraph, position: int, strategy: Array, stakes: Array) -> Array:
    values: Array = graph.results @ stakes
    for mover in range(graph.living - 1, position, -1):
        after, values = values, np.zeros((graph.nodes(mover), LANES))
        _backward(graph.layers[mover], strategy[graph.spans[mover]], after, values)
    return values


def _by_situation(layer: Layer, span: slice, reach: Array, values: Array) -> tuple[Array, Array]:
    seen, lead = np.zeros((2, span.stop - span.start, LANES))
    _leads(layer, reach, _any(reach), values, seen, lead)
    return seen, lead / seen
