"""The exact best response to fixed strategies, by policy iteration (Howard, 1960).

A seat moves once a round, and what it saw in earlier rounds says nothing about a fresh shuffle. So
given the value V of each place, the best move in a situation I is simply

    argmax over a of  E[ V(next place) | I, a ],

and alternating that step with an exact evaluation of V reaches the optimum in a few passes.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

from jollycat_agents.solver import sweeps
from jollycat_agents.solver.chain import Block, Chain
from jollycat_agents.solver.strategy import Strategy
from jollycat_agents.solver.values import flow_of, results_among, turns_among
from jollycat_env.arrays import Array

TIE = 1e-13  # an exchange that adds less than this is rounding error, and the response keeps
_SETTLED = 1e-8  # each pass adds about the square of what the last did, so the next adds nothing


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
    response = [chances.copy() for chances in others[0]]
    results = chain.map(partial(results_among, others[0], others))
    values = flow_of(chain, results).values()
    while True:
        chain.map(partial(_improve, response, results, others, values))
        before, values = values, flow_of(chain, results).values()
        on_pass()
        if (values - before).max() < _SETTLED:
            return Response(response, values, tuple(values[chain.opening].tolist()))


def _improve(
    response: Strategy,
    results: list[Array],
    others: Sequence[Strategy],
    values: Array,
    block: Block,
) -> None:
    """Take the better move everywhere, and add what that changes to the chances of the results."""
    graph, own = block.graph, response[block.number]
    for position, theirs, reach in turns_among(others, block):
        _, lead = sweeps.choices(graph, position, theirs, reach, block.stakes(position, values))
        change: Array = (lead > TIE) - own[graph.spans[position]]
        own[graph.spans[position]] = lead > TIE
        if change.any():
            moved = sweeps.shift(graph, position, change, reach)
            ended = sweeps.finish(graph, position + 1, theirs, moved)
            results[block.number][block.seats[position], :, sweeps.EACH_LANE] += ended.T
