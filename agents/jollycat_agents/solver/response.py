"""The exact best response to fixed strategies, by policy iteration (Howard, 1960).

A seat moves once a round, and what it saw in earlier rounds says nothing about a fresh shuffle. So
given the value V of each place, the best move in a situation I is simply

    argmax over a of  E[ V(next place) | I, a ],

and alternating that step with an exact evaluation of V reaches the optimum in a few passes.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from jollycat_agents.solver import sweeps
from jollycat_agents.solver.chain import Block, Chain
from jollycat_agents.solver.strategy import Strategy
from jollycat_agents.solver.values import flow_of, match_flow, results_among, self_play_flow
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
        """Over the fair share, which is what a strategy wins among copies of itself."""
        return max(self.win_rate - 1 / len(self.seat_values), 0.0)


def best_response(
    chain: Chain, others: Sequence[Strategy], on_pass: Callable[[], None] = lambda: None
) -> Response:
    """`others` is one strategy for all the other seats, or one for each from the right."""
    first, copies = others[0], len(others) == 1
    response = [np.zeros_like(chances) for chances in first]
    values = (self_play_flow(chain, first) if copies else match_flow(chain, first, others)).values()
    while True:
        results = chain.map(partial(_improve, response, others, values))
        before, values = values, flow_of(chain, results).values()
        on_pass()
        if (values - before).max() < _SETTLED:
            return Response(response, values, tuple(values[chain.opening].tolist()))


def _improve(response: Strategy, others: Sequence[Strategy], values: Array, block: Block) -> Array:
    def choose(position: int, theirs: Array, reach: Array) -> Array:
        graph, own = block.graph, response[block.number]
        _, lead = sweeps.choices(graph, position, theirs, reach, block.stakes(position, values))
        own[graph.spans[position]] = lead > TIE
        return own

    return results_among(block, others, choose)
