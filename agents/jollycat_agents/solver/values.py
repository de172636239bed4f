"""The value of each place in the chain, for one agent (the hero) among others.

The others are one strategy for all the other seats, or one for each seat from the hero's right.

With P the hero's chances of going from place to place in a round, and w those of winning outright,

    value = P value + w,    visits = P' visits + opening.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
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
_NEGLIGIBLE = 1e-9


@dataclass(frozen=True)
class Limited:
    """A game that is cut short after some rounds, with no winner.

    Attributes:
        win_rates: The hero's, by seat from the first dealer's right.
        cut_short: The chance that a game reaches the limit.
    """

    win_rates: tuple[float, ...]
    mean_rounds: float
    cut_short: float

    @property
    def limit_matters(self) -> bool:
        return self.cut_short > _NEGLIGIBLE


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

    def within(self, max_rounds: int) -> Limited:
        """`values` and `visits` hold for games of any length. This stops them at a limit."""
        term = np.c_[self.wins, np.ones(len(self.wins))]  # to win in a round, and to play it
        total = np.zeros_like(term)
        for _ in range(max_rounds):
            total += term
            term = self.onward @ term
            if term.max() < _PRECISION:
                break
        wins, rounds = total[self.chain.opening].T
        cut_short = term[self.chain.opening, 1].mean()
        return Limited(tuple(wins.tolist()), float(rounds.mean()), float(cut_short))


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


def match_flow(chain: Chain, hero: Strategy, others: Sequence[Strategy]) -> Flow:
    return flow_of(chain, chain.map(partial(results_among, hero, others)))


def results_among(hero: Strategy, others: Sequence[Strategy], block: Block) -> Array:
    """The chance of each result for a hero in each seat."""
    graph, players = block.graph, len(block.successors)

    def without_hero(seat: int) -> Array:
        return sweeps.finish(graph, 0, _around(block, others, seat), sweeps.start())

    if len(others) == 1 and hero is others[0]:
        return np.repeat(without_hero(0)[None], players, 0)
    # First as if the hero were out, and then the seats that are in.
    results = np.empty((players, len(graph.losers), sweeps.LANES))
    if graph.living < players:
        results[:] = [without_hero(seat) for seat in range(players if len(others) > 1 else 1)]
    for position, theirs, reach in turns_among(others, block):
        moved = sweeps.forward(graph, position, hero[block.number], reach)
        results[block.seats[position], :, sweeps.EACH_LANE] = sweeps.finish(
            graph, position + 1, theirs, moved
        ).T
    return results


def turns_among(others: Sequence[Strategy], block: Block) -> Iterator[tuple[int, Array, Array]]:
    """Each position that the hero may have, with the others' strategy and the nodes' chances."""
    reach = sweeps.start()
    for position in range(block.graph.living):
        theirs, movers = _around(block, others, block.seats[position]), range(position)
        if len(others) > 1:  # who has moved before the hero then depends on where it sits
            reach = sweeps.start()
        for mover in movers if len(others) > 1 else movers[-1:]:
            reach = sweeps.forward(block.graph, mover, theirs, reach)
        yield position, theirs, reach


def _around(block: Block, others: Sequence[Strategy], hero_seats: Array | int) -> Array:
    """One strategy in which each position plays as the agent who holds it, in each lane."""
    if len(others) == 1:
        return others[0][block.number]
    holders = (block.seats - hero_seats - 1) % len(block.successors)
    joint = np.zeros_like(others[0][block.number])
    for span, holder in zip(block.graph.spans, holders, strict=True):
        for number, strategy in enumerate(others):
            np.copyto(joint[span], strategy[block.number][span], where=holder == number)
    return joint
