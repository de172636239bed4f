"""An equilibrium, by predictive regret matching+ (Farina, Kroer and Sandholm, 2021).

Each iteration updates every token state's round, one position after another, with the values that
the current strategy gives the next states. With r an action's value less the strategy's,

    regret = max(regret + r, 0),    strategy proportional to max(regret + r, 0),

where the second r predicts the next one. Nothing guarantees convergence with more than two
players, so the result is certified by an exact best response.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from jollycat_agents.solver import sweeps
from jollycat_agents.solver.chain import Block, Chain
from jollycat_agents.solver.response import TIE, best_response
from jollycat_agents.solver.strategy import Strategy
from jollycat_agents.solver.values import flow_of, match_flow
from jollycat_env.arrays import Array
from jollycat_env.kernel.compiled import compiled


@dataclass
class Search:
    """All that the iteration carries from one step to the next."""

    strategy: Strategy
    regrets: list[Array]  # for each block: (keep or exchange, situations, lanes)
    iterations: int = 0

    @staticmethod
    def start(chain: Chain) -> "Search":
        shapes = [(len(block.graph.keys), sweeps.LANES) for block in chain.blocks]
        regrets = [np.zeros((2, *shape), np.float32) for shape in shapes]
        return Search([np.full(shape, 0.5) for shape in shapes], regrets)


def find_equilibrium(
    chain: Chain,
    search: Search,
    target: float,
    most_iterations: int,
    on_iteration: Callable[[float, bool], None],
) -> tuple[float, tuple[float, ...]]:
    """Improve `search` until its certified gain meets the target. Gives it, and the seats' values.

    `on_iteration` gets an estimate of the gain: what deviating in single rounds adds up to. It is
    also told whether a search that started here would go on as this one will.
    """
    flow, certify_below = match_flow(chain, search.strategy, [search.strategy]), target
    while True:
        estimate = 0.0
        if search.iterations < most_iterations:
            visits = flow.visits().reshape(-1, chain.players)
            updates = chain.map(partial(_update, search, flow.values(), visits))
            flow = flow_of(chain, [results for results, _ in updates])
            estimate = sum(regret for _, regret in updates)
            search.iterations += 1
            on_iteration(estimate, estimate > certify_below == target)
        if estimate <= certify_below:
            gain = best_response(chain, [search.strategy]).gain
            if gain <= target or search.iterations >= most_iterations:
                return gain, tuple(flow.values()[chain.opening].tolist())
            certify_below = estimate * 0.8


def _update(search: Search, values: Array, visits: Array, block: Block) -> tuple[Array, float]:
    graph, regrets = block.graph, search.regrets[block.number]
    strategy = search.strategy[block.number]
    reach, lost = sweeps.start(), 0.0
    for position, span in enumerate(graph.spans):
        seen, lead = sweeps.choices(
            graph, position, strategy, reach, block.stakes(position, values)
        )
        by_lane = np.zeros(sweeps.LANES)
        _match_regrets(strategy[span], regrets[0, span], regrets[1, span], seen, lead, by_lane)
        lost += (by_lane * visits[block.states, block.seats[position]])[: block.count].sum()
        reach = sweeps.forward(graph, position, strategy, reach)
    return sweeps.finish(graph, graph.living, strategy, reach), float(lost)


@compiled
def _match_regrets(
    strategy: Array, keep: Array, exchange: Array, seen: Array, lead: Array, lost: Array
) -> None:
    for row in range(len(strategy)):
        for lane in range(strategy.shape[1]):
            edge = lead[row, lane] - TIE
            for_keep, for_exchange = -strategy[row, lane] * edge, (1 - strategy[row, lane]) * edge
            lost[lane] += seen[row, lane] * max(for_keep, for_exchange)
            keep[row, lane] = max(keep[row, lane] + for_keep, 0.0)
            exchange[row, lane] = max(exchange[row, lane] + for_exchange, 0.0)
            wants_keep = max(keep[row, lane] + for_keep, 0.0)
            wants_exchange = max(exchange[row, lane] + for_exchange, 0.0)
            if wants_keep + wants_exchange > 0:
                strategy[row, lane] = wants_exchange / (wants_keep + wants_exchange)
