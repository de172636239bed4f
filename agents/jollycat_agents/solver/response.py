"""The exact best response to copies of one strategy, by policy iteration (Howard, 1960).

A seat moves once a round, and what it saw in earlier rounds says nothing about a fresh shuffle. So
given the value V of each place, the best move in a situation I is simply

    argmax over a of  E[ V(next place) | I, a ],

and alternating that step with an exact evaluation of V reaches the optimum in a few passes.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from jollycat_agents.solver import sweeps
from jollycat_agents.solver.chain import Block, Chain
from jollycat_agents.solver.strategy import Strategy
from jollycat_agents.solver.values import flow_of, results_by_seat, self_play_flow
from jollycat_env.arrays import Array

TIE = 1e-13  # an exchange that adds less than this is rounding error, and the response keeps
_SETTLED = 1e-11


@dataclass(frozen=True)
class Response:
    strategy: Strategy
    values: Array  # of each place
    seat_values: tuple[float, ...]

    @property
    def win_rate(self) -> float:
        return sum(self.seat_values) / len(self.seat_values)

    @property
    def gain(self) -> float:
        return max(self.win_rate - 1 / len(self.seat_values), 0.0)


def best_response(
    chain: Chain, others: Strategy, on_pass: Callable[[], None] = lambda: None
) -> Response:
    response = [np.zeros_like(plan) for plan in others]
    values = self_play_flow(chain, others).values()
    while True:
        results = chain.map(partial(_improve, response, others, values))
        before, values = values, flow_of(chain, results).values()
        on_pass()
        if (values - before).max() < _SETTLED:
            return Response(response, values, tuple(values[chain.opening].tolist()))


def _improve(response: Strategy, others: Strategy, values: Array, block: Block) -> Array:
    graph, plan, own = block.graph, others[block.number], response[block.number]
    reach, by_position = sweeps.start(), []
    for position in range(graph.living):
        _, lead = sweeps.choices(graph, position, plan, reach, block.stakes(position, values))
        own[graph.spans[position]] = lead > TIE
        moved = sweeps.forward(graph, position, own, reach)
        by_position.append(sweeps.finish(graph, position + 1, plan, moved))
        reach = sweeps.forward(graph, position, plan, reach)
    return results_by_seat(block, by_position, sweeps.finish(graph, graph.living, plan, reach))
