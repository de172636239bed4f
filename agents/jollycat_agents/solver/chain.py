"""The whole game as a Markov chain over token states, with one round at each step.

A token state lists every seat's tokens from the dealer's right. A *place* is one seat in one state,
numbered state x players + seat; two more numbers, after all of those, stand for a lost and a won
game. The kernel says where each result of a showdown takes each place.
"""

import threading
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import TypeVar

import numpy as np

from jollycat_agents.solver.round_graph import Layer, RoundGraph, round_graph
from jollycat_agents.solver.sweeps import LANES
from jollycat_agents.threads import threaded_map
from jollycat_env.arrays import Array
from jollycat_env.errors import UsageError
from jollycat_env.kernel import game
from jollycat_env.kernel.compiled import compiled
from jollycat_env.kernel.records import new_tables
from jollycat_env.rules import Rules

Result = TypeVar("Result")
_building = threading.Lock()


class EndlessGameError(UsageError):
    """The rules let a game go on for ever."""


@dataclass(frozen=True)
class Block:
    """Up to `LANES` token states with the same number of players in. The last state fills it up."""

    number: int
    graph: RoundGraph
    count: int  # the states that are not filling
    states: Array  # (lanes,)
    tables: Array  # (lanes,): those tokens, with the last seat dealing
    seats: Array  # (living, lanes): the seat at each position
    successors: Array  # (players, results, lanes): the place that each seat goes on to

    def stakes(self, position: int, values: Array) -> Array:
        """What each result is worth to a position, given the value of each place."""
        places = np.take_along_axis(self.successors, self.seats[None, position, None], 0)
        return np.asarray(values[places[0]])


@dataclass(frozen=True)
class Chain:
    rules: Rules
    players: int
    tokens: Array  # (states, players)
    blocks: list[Block]

    @property
    def places(self) -> int:
        return self.tokens.size

    @property
    def opening(self) -> slice:
        """The places at which a game starts."""
        return slice(self.places - self.players, self.places)

    def map(self, work: Callable[[Block], Result]) -> list[Result]:
        return list((threaded_map if len(self.blocks) > self.players else map)(work, self.blocks))


@compiled
def _set_order(tables: Array) -> None:
    for index in range(len(tables)):
        game.set_turn_order(tables[index])


@compiled
def _settle(
    tables: Array,
    losers: Array,
    pairs: Array,
    base: int,
    numbers: Array,
    out: Array,
    scratch: Array,
) -> None:
    """`out[seat, result, lane]`: the next place. `numbers` maps tokens, as digits, to states."""
    players, table = len(out), scratch[0]
    lost = (numbers[-1] + 1) * players
    for lane in range(len(tables)):
        for result in range(len(losers)):
            scratch[0] = tables[lane]
            living = game.settle(table, losers[result], pairs[result])
            game.pass_deal(table)
            digits = 0
            for step in range(players):
                digits = digits * base + table.tokens[(table.dealer + 1 + step) % players]
            for seat in range(players):
                if living == 1:
                    out[seat, result, lane] = lost + (table.tokens[seat] > 0)
                else:
                    moved = (seat - table.dealer - 1) % players
                    out[seat, result, lane] = numbers[digits] * players + moved


def build_chain(rules: Rules, players: int) -> Chain:
    """The caller has checked that the game is not too large."""
    with _building:  # of several threads that ask at once, one builds it
        return _build_chain(rules, players)


@lru_cache(maxsize=2)
def _build_chain(rules: Rules, players: int) -> Chain:
    base = rules.tokens + 1
    every = np.indices((base,) * players, np.int8).reshape(players, -1).T
    is_state = (every[:, -1] > 0) & ((every > 0).sum(1) > 1)
    tokens, numbers = every[is_state], np.cumsum(is_state) - 1
    blocks: list[Block] = []
    for living in range(2, players + 1):
        graph = round_graph(replace(rules, tokens=1), living)
        members = np.flatnonzero((tokens > 0).sum(1) == living)
        for first in range(0, len(members), LANES):
            states = members.take(np.arange(first, first + LANES), mode="clip")
            tables = new_tables(LANES, players)
            tables["tokens"][:, :players], tables["dealer"] = tokens[states], players - 1
            _set_order(tables)
            successors = np.empty((players, len(graph.losers), LANES), np.int32)
            _settle(tables, graph.losers, graph.pairs, base, numbers, successors, tables[:1].copy())
            seats = tables["order"][:, :living].T.astype(np.intp)
            count = min(LANES, len(members) - first)
            blocks.append(Block(len(blocks), graph, count, states, tables, seats, successors))
    chain = Chain(rules, players, tokens, blocks)
    _require_an_end(chain)
    return chain


def _require_an_end(chain: Chain) -> None:
    """Refuse rules with token states that the players, acting together, need never leave."""
    known: dict[tuple[int, bytes], bool] = {}
    endless = np.append(np.ones(len(chain.tokens), np.bool_), [False, False])

    changed = True
    while changed and endless.any():
        changed = False
        for block in chain.blocks:
            nexts = block.successors[0].T // chain.players
            for state, following in zip(block.states, nexts, strict=True):
                if endless[state]:
                    key = (block.graph.living, endless[following].tobytes())
                    if key not in known:
                        known[key] = _can_force(block.graph, endless[following])
                    endless[state] = known[key]
                    changed |= not known[key]
    if endless.any():
        example = chain.tokens[np.argmax(endless)].tolist()
        raise EndlessGameError(
            f"under these rules a game may never end (with tokens {example}, the players can go "
            "on for ever), so it has no exact value; sampled games stop at max_rounds instead"
        )


def _can_force(graph: RoundGraph, allowed: Array) -> bool:
    """Whether, whatever is dealt, some moves make sure of one of the allowed results."""
    safe = graph.results @ ~allowed == 0
    for layer in reversed(graph.layers):
        after, safe = safe, np.ones(layer.nodes, np.bool_)
        _mark_unsafe(layer, after, safe)
    return bool(safe[0])


@compiled
def _mark_unsafe(layer: Layer, after: Array, safe: Array) -> None:
    """A node is unsafe if some card leaves no move to a safe one."""
    for branch, kept in enumerate(layer.keep):
        if not (after[kept] or after[layer.exchange[branch]]):
            for edge in range(layer.starts[branch], layer.starts[branch + 1]):
                safe[layer.node[edge]] = False
