"""Passes over a round's graph, for `LANES` token states at once.

Only the strategies and the stakes differ between token states, so each array here has a last axis
of `LANES` states, which the processor takes in vectors. A strategy is the probability of exchanging
in each situation.
"""

import numpy as np

from jollycat_agents.solver.round_graph import Layer, RoundGraph
from jollycat_env.arrays import Array
from jollycat_env.kernel.compiled import compiled

LANES = 32
# Every move keeps this much probability. It is far too little to change any value, but a situation
# that play never reaches still gets sensible beliefs, and so a sensible action.
_TREMBLE = 1e-20


@compiled
def _forward(layer: Layer, strategy: Array, reach: Array, after: Array) -> None:
    for node in range(len(reach)):
        for card in range(layer.chance.shape[1]):
            weight, seen = layer.chance[node, card], layer.situation[node, card]
            kept, moved = layer.keep[node, card], layer.exchange[node, card]
            if weight:
                for lane in range(strategy.shape[1]):
                    keeps = max(1 - strategy[seen, lane], _TREMBLE)
                    after[kept, lane] += weight * reach[node, lane] * keeps
                for lane in range(strategy.shape[1]):
                    exchanges = max(strategy[seen, lane], _TREMBLE)
                    after[moved, lane] += weight * reach[node, lane] * exchanges


@compiled
def _backward(layer: Layer, strategy: Array, after: Array, values: Array) -> None:
    for node in range(len(values)):
        for card in range(layer.chance.shape[1]):
            weight, seen = layer.chance[node, card], layer.situation[node, card]
            kept, moved = layer.keep[node, card], layer.exchange[node, card]
            if weight:
                for lane in range(strategy.shape[1]):
                    lead = after[moved, lane] - after[kept, lane]
                    values[node, lane] += weight * (after[kept, lane] + strategy[seen, lane] * lead)


@compiled
def _leads(layer: Layer, reach: Array, after: Array, first: int, seen: Array, lead: Array) -> None:
    for node in range(len(reach)):
        for card in range(layer.chance.shape[1]):
            weight, row = layer.chance[node, card], np.uint32(layer.situation[node, card] - first)
            kept, moved = layer.keep[node, card], layer.exchange[node, card]
            if weight:
                for lane in range(reach.shape[1]):
                    chance = weight * reach[node, lane]
                    seen[row, lane] += chance
                    lead[row, lane] += chance * (after[moved, lane] - after[kept, lane])


def start() -> Array:
    """The chance of reaching each node of the first layer."""
    return np.ones((1, LANES))


def forward(graph: RoundGraph, position: int, strategy: Array, reach: Array) -> Array:
    """The chances of the next layer's nodes, once this position has moved."""
    after = np.zeros((graph.nodes(position + 1), LANES))
    _forward(graph.layers[position], strategy, reach, after)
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
        _backward(graph.layers[mover], strategy, after, values)
    return values


def _by_situation(layer: Layer, span: slice, reach: Array, values: Array) -> tuple[Array, Array]:
    seen, lead = np.zeros((2, span.stop - span.start, LANES))
    _leads(layer, reach, values, span.start, seen, lead)
    return seen, lead / seen
