"""Picking decisions from played games: the more is at stake and in doubt, the likelier."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from jollycat_agents.arena.games import MatchGames
from jollycat_agents.luck.baseline import Baseline
from jollycat_agents.luck.deck import Deck, deck_of
from jollycat_agents.luck.habits import step
from jollycat_agents.luck.rounds import Rounds
from jollycat_agents.luck.value_function import ValueFunction, value_after
from jollycat_agents.policies.built_in.contexts import HANDED, QUIET
from jollycat_env.arrays import Array
from jollycat_env.kernel import chance, game
from jollycat_env.kernel.compiled import compiled, compiled_allocating
from jollycat_env.kernel.records import new_tables, rules_record
from jollycat_env.layout import KEEP

_RATE = 1.5  # decisions picked at a table for each unit of stake that is wholly in doubt
_LEAST_DOUBT = 0.15
# Being traded an equal card is rare, and easy to misplay. With Jollies, a whole pair hangs on it.
_MATCHED_DOUBT, _PAIR_STAKES = 2.0, 4.0
_PICKS = 2048  # counters of a round that neither cards nor choices use


class Decisions(NamedTuple):
    tables: Array  # as they stood when the seat was to act
    chances: Array  # that it exchanges there
    games: Array  # the number of each one's game
    kinds: Array  # by seat: who sits there, with the agent as the last kind
    keys: Array  # from which all that is random about each follows
    stakes: Array  # roughly the win rate that hangs on paying in this round
    weights: Array  # how many decisions of one seat in its game each stands for

    def take(self, chosen: Array) -> "Decisions":
        return Decisions(*(part.take(chosen, 0) for part in self))


def joined(parts: Sequence[Decisions]) -> Decisions:
    return Decisions(*map(np.concatenate, zip(*parts, strict=True)))


class Picker:
    """Picks the agent's decisions. Among `copies` of itself, those of every seat are its own."""

    def __init__(self, baseline: Baseline, games: MatchGames, copies: bool) -> None:
        self._baseline, self._seated, self._copies = baseline, games.seated, copies
        self._seats = games.table_seats(games.seats)

    def _own(self, rounds: Rounds) -> Array:
        """By round and position: whether the decision is the agent's."""
        players, tables = self._baseline.options.players, rounds.tables
        is_its = tables["order"][:, :players] == self._seats[rounds.games, None]
        return np.asarray(
            (is_its | self._copies) & (np.arange(players) < tables["living"][:, None])
        )

    def openings(self, rounds: Rounds) -> Decisions:
        """All those made while everyone is in."""
        full = rounds.tables["living"] == self._baseline.options.players
        return self._at(rounds, *np.nonzero(self._own(rounds) & full[:, None]))

    def waiting(self, tables: Array, chances: Array, games: Array) -> Decisions:
        """All those that the agent is about to make at these tables, with these chances."""
        rows, positions = np.arange(len(games)), tables["turn"].astype(np.int64)
        own = np.arange(self._baseline.options.players) == positions[:, None]
        rounds = Rounds(tables, own * chances[:, None], games)
        stakes, _, _ = self._size_up(rounds, own)
        return self._at(rounds, rows, positions)._replace(stakes=stakes[rows, positions])

    def by_stake(self, rounds: Rounds) -> Decisions:
        options = self._baseline.options
        seats = options.players if self._copies else 1
        stakes, doubts, draws = self._size_up(rounds, self._own(rounds))
        odds = np.minimum(_RATE * options.players / seats * stakes * doubts, 1)
        rows, positions = np.nonzero(draws < odds)
        weights = 1 / (seats * odds[rows, positions])
        picked = self._at(rounds, rows, positions)
        return picked._replace(stakes=stakes[rows, positions], weights=weights)

    def _size_up(self, rounds: Rounds, own: Array) -> tuple[Array, Array, Array]:
        baseline, options = self._baseline, self._baseline.options
        return _size_up(
            deck_of(options.rules),
            baseline.own,
            baseline.value_function,
            *rounds,
            own,
            self._seated,
            self._copies,
            new_tables(1, options.players),
        )

    def _at(self, rounds: Rounds, rows: Array, positions: Array) -> Decisions:
        """The decisions at these positions of these rounds, with a stake and a weight of 1."""
        tables, games = rounds.tables.take(rows), rounds.games[rows]
        keys, kinds = np.empty(len(rows), np.uint64), self._seated[games]
        _rewind(rules_record(self._baseline.options.rules), tables, positions.copy(), keys)
        if self._copies:
            seats = tables["order"][np.arange(len(rows)), positions]
            kinds = (np.arange(kinds.shape[1]) == seats[:, None]).astype(np.int64)
        ones = np.ones(len(rows))
        return Decisions(tables, rounds.chances[rows, positions], games, kinds, keys, ones, ones)


@compiled
def _rewind(rules: Array, tables: Array, positions: Array, keys: Array) -> None:
    for row, table in enumerate(tables):
        for place in range(table.living + 1):
            table.cards[place] = table.dealt[place]
        table.turn = 0
        for position in range(positions[row]):
            game.move(
                rules[0], table, game.exchange_action(table) * (table.moves[position] != KEEP)
            )
        round_key = chance.child_key(table.game_key, table.round)
        keys[row] = chance.child_key(round_key, 2 * _PICKS + table.turn)


@compiled_allocating
def _size_up(
    deck: Deck,
    habits: Array,
    value_function: ValueFunction,
    tables: Array,
    chances: Array,
    games: Array,
    own: Array,
    seated: Array,
    copies: bool,
    scratch: Array,
) -> tuple[Array, Array, Array]:
    """Each decision's stake, its doubt, and a number in [0, 1) by which to pick it.

    A move is in doubt if it is unusual for the agent, or if a card next in rank changes it.
    """
    stakes, doubts, draws = np.zeros(own.shape), np.zeros(own.shape), np.ones(own.shape)
    kinds, top = np.zeros(own.shape[1], np.int64), len(deck.copies) - 1
    for row, table in enumerate(tables):
        scratch[0], living = table, table.living
        hand, context = deck.grade[table.dealt[0]], QUIET
        for position in range(living):
            if own[row, position]:
                seat = table.order[position]
                for other in range(len(kinds)):
                    kinds[other] = (other == seat) if copies else seated[games[row], other]
                mine, theirs = 1 << position, 1 << (position + 1) % living
                paying = value_after(value_function, table, scratch[0], mine, False, seat, kinds)
                spared = value_after(value_function, table, scratch[0], theirs, False, seat, kinds)
                stakes[row, position] = abs(spared - paying) + 0.02 * spared * (1 - spared) + 1e-5
                usual, actual = habits[living, position, context], chances[row, position]
                edge = abs(usual[max(hand - 1, 0)] - usual[min(hand + 1, top)])
                doubts[row, position] = _LEAST_DOUBT + edge + 2 * abs(actual - usual[hand])
                if context == HANDED + hand:
                    doubts[row, position] += _MATCHED_DOUBT
                    if hand == game.JOLLY and deck.pairs:
                        paired = value_after(
                            value_function, table, scratch[0], 0, True, seat, kinds
                        )
                        stakes[row, position] += _PAIR_STAKES * abs(paired - spared)
                key = chance.child_key(table.game_key, table.round)
                lot = chance.child_key(key, _PICKS + position)
                draws[row, position] = chance.below(lot, 2**31) / 2**31
            if position == table.turn:  # the round has gone no further
                break
            beside, exchanges = deck.grade[table.dealt[position + 1]], table.moves[position] != KEEP
            _, hand, context = step(deck, False, hand, context, exchanges, beside)
    return stakes, doubts, draws
