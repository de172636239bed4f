"""The value of each place in the chain, for one agent (the hero) among copies of another.

With P the hero's chances of going from place to place in a round, and w those of winning outright,

    value = P value + w,    visits = P' visits + opening.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import spsolve

from jollycat_agents.solver import sweeps
from jollycat_agents.solver.chain import Block, Chain
from jollycat_agents.solver.strategy import Strategy
from jollycat_env.arrays import Array

_PRECISION = 1e-15
_MOST_ROUNDS = 3000


@dataclass(frozen=True)
class Flow:
    """Where one round takes the hero."""

    chain: Chain
    onward: Any  # sparse: P
    wins: Array  # w

    def values(self) -> Array:
        """The hero's chance of winning from each place; then 0 and 1 for a finished game."""
        return np.append(_sum_rounds(self.onward, self.wins), [0.0, 1.0])

    def visits(self) -> Array:
        """How many rounds of a game the hero expects to start in each place."""
        opening = np.zeros(self.chain.places)
        opening[self.chain.opening] = 1 / self.chain.players
        return _sum_rounds(self.onward.T, opening)


def flow_of(chain: Chain, results: list[Array]) -> Flow:
    """`results`: for each block, the chance of each result for a hero in each seat."""
    rows, columns, chances = [], [], []
    for block, chance in zip(chain.blocks, results, strict=True):
        successors = block.successors[..., : block.count]
        places = block.states[: block.count] * chain.players + np.arange(chain.players)[:, None]
        rows.append(np.broadcast_to(places[:, None], successors.shape).ravel())
        columns.append(successors.ravel())
        chances.append(np.broadcast_to(chance[..., : block.count], successors.shape).ravel())
    entries = np.concatenate(chances), (np.concatenate(rows), np.concatenate(columns))
    matrix = sparse.csr_array(entries, shape=(chain.places, chain.places + 2))
    return Flow(chain, matrix[:, :-2], matrix[:, -1:].toarray()[:, 0])


def _sum_rounds(onward: Any, first: Array) -> Array:
    """The sum of onward^k first. Games are short, so adding terms beats factorising."""
    total, term = first.copy(), first
    for _ in range(_MOST_ROUNDS):
        term = onward @ term
        total += term
        if term.sum() < _PRECISION:
            return total
    system = sparse.eye_array(len(first), format="csc") - onward.tocsc()
    return np.asarray(spsolve(system, first))


def results_by_seat(block: Block, by_position: list[Array], without_hero: Array) -> Array:
    """The chance of each result for a hero in each seat. One who is out changes nothing."""
    results = np.repeat(without_hero[None], len(block.successors), 0)
    np.put_along_axis(results, block.seats[:, None], np.array(by_position), 0)
    return results


def self_play_flow(chain: Chain, strategy: Strategy) -> Flow:
    def play(block: Block) -> Array:
        return sweeps.finish(block.graph, 0, strategy[block.number], sweeps.start())

    return flow_of(chain, chain.map(play))


def match_flow(chain: Chain, hero: Strategy, others: Strategy) -> Flow:
    def play(block: Block) -> Array:
        graph, plan, reach, by_position = block.graph, others[block.number], sweeps.start(), []
        for position in range(graph.living):
            moved = sweeps.forward(graph, position, hero[block.number], reach)
            by_position.append(sweeps.finish(graph, position + 1, plan, moved))
            reach = sweeps.forward(graph, position, plan, reach)
        return results_by_seat(block, by_position, sweeps.finish(graph, graph.living, plan, reach))

    return flow_of(chain, chain.map(play))
