"""Passes over a round's graph, for `LANES` token states at once.

Only the strategies and the stakes differ between token states, so each array here has a last axis
of `LANES` states, which the processor takes in vectors. A strategy is the probability of exchanging
in each situation.
"""

import numpy as np

from jollycat_agents.solver.round_graph import Layer, RoundGraph
from jollycat_env.arrays import Array
from jollycat_env.kernel.compiled import compiled, compiled_allocating

LANES = 32
EACH_LANE = np.arange(LANES)
# Every move keeps this much probability. It is far too little to change any value, but a situation
# that play never reaches still gets sensible beliefs, and so a sensible action.
_TREMBLE = 1e-20


@compiled
def _reach_of(layer: Layer, branch: int, reach: Array, is_reached: Array, total: Array) -> bool:
    """The chance of coming to a branch, from those of the layer's nodes; and whether it has any."""
    found = False
    for edge in range(layer.starts[branch], layer.starts[branch + 1]):
        weight, node = layer.chance[edge], layer.node[edge]
        if is_reached[node] and found:
            for lane in range(len(total)):
                total[lane] += weight * reach[node, lane]
        elif is_reached[node]:
            for lane in range(len(total)):
                total[lane] = weight * reach[node, lane]
            found = True
    return found


@compiled_allocating
def _forward(layer: Layer, keeps: Array, exchanges: Array, reach: Array, after: Array) -> None:
    chance, is_reached, matters = np.empty(reach.shape[1]), _any(reach), _any(exchanges)
    for branch, seen in enumerate(layer.situation):
        kept, moved = layer.keep[branch], layer.exchange[branch]
        if matters[seen] and _reach_of(layer, branch, reach, is_reached, chance):
            for lane in range(len(chance)):
                after[kept, lane] += chance[lane] * keeps[seen, lane]
            for lane in range(len(chance)):
                after[moved, lane] += chance[lane] * exchanges[seen, lane]


@compiled_allocating
def _any(rows: Array) -> Array:
    found = np.zeros(len(rows), np.bool_)
    for row in range(len(rows)):
        for number in rows[row]:
            if number:
                found[row] = True
                break
    return found


@compiled_allocating
def _backward(layer: Layer, strategy: Array, after: Array, values: Array) -> None:
    value = np.empty(values.shape[1])
    for branch, seen in enumerate(layer.situation):
        kept, moved = layer.keep[branch], layer.exchange[branch]
        for lane in range(len(value)):
            lead = after[moved, lane] - after[kept, lane]
            value[lane] = after[kept, lane] + strategy[seen, lane] * lead
        for edge in range(layer.starts[branch], layer.starts[branch + 1]):
            weight, node = layer.chance[edge], layer.node[edge]
            for lane in range(len(value)):
                values[node, lane] += weight * value[lane]


@compiled_allocating
def _leads(layer: Layer, reach: Array, after: Array, seen: Array, lead: Array) -> None:
    chance, is_reached = np.empty(reach.shape[1]), _any(reach)
    for branch, row in enumerate(layer.situation):
        kept, moved = layer.keep[branch], layer.exchange[branch]
        if _reach_of(layer, branch, reach, is_reached, chance):
            for lane in range(len(chance)):
                seen[row, lane] += chance[lane]
            for lane in range(len(chance)):
                lead[row, lane] += chance[lane] * (after[moved, lane] - after[kept, lane])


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
    _forward(graph.layers[position], keeps, exchanges, reach, after)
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
    _leads(layer, reach, values, seen, lead)
    return seen, lead / seen
