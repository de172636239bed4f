"""Habits: how often each kind of player exchanges, on average, in a few kinds of situation."""

import numpy as np

from jollycat_agents.luck.deck import Deck
from jollycat_agents.luck.rounds import Rounds
from jollycat_agents.policies.built_in.contexts import HANDED, QUIET, STUCK, left_behind
from jollycat_env.arrays import Array
from jollycat_env.kernel.compiled import compiled
from jollycat_env.kernel.records import Record
from jollycat_env.layout import KEEP

_MOODS = 4
_PRIOR = 0.5  # a cell is pulled towards the broader mean with the weight of so many decisions


@compiled
def step(
    deck: Deck, deals: bool, hand: int, context: int, exchanges: bool, beside: int
) -> tuple[int, int, int]:
    """The card that a mover ends with, and the next player's card and context."""
    if not exchanges:
        return hand, beside, left_behind(context)
    if deck.draws[beside] if deals else deck.trades[beside]:
        return beside, hand, HANDED + beside
    return hand, beside, STUCK


@compiled
def place_of(table: Record, position: int) -> int:
    """Where this position's habits are kept. The dealer's move decides most, so it has further
    places, by whether the dealer and the player before it are down to one token."""
    if position < table.living - 1:
        return position
    own, before = table.tokens[table.dealer], table.tokens[table.order[table.living - 2]]
    return int(table.living + 2 * (own == 1) + (before == 1))


def fit_habits(deck: Deck, rounds: Rounds, kinds: Array, count: int) -> Array:
    """The mean chance of exchanging by (kind, players in, place, context, card).

    `kinds[game, seat]` is below `count`. The place of the dealer's own position has its mean over
    all tokens.
    """
    sums = new_tallies(deck, kinds.shape[1], count)
    tally_habits(deck, rounds, kinds, sums)
    return habits_from(sums)


def new_tallies(deck: Deck, players: int, count: int) -> Array:
    grades = len(deck.copies)
    return np.zeros((count, 2, players + 1, players + _MOODS, HANDED + grades, grades))


def tally_habits(deck: Deck, rounds: Rounds, kinds: Array, sums: Array) -> None:
    _tally(deck, *rounds, kinds, sums)


def habits_from(sums: Array) -> Array:
    """Each level of detail leans on the broader one before it."""
    count, shape = len(sums), sums.shape[2:]
    living, place, context, card = np.indices(shape).reshape(len(shape), -1)
    position = np.minimum(place, living - 1) % shape[1]
    broad = np.where(context < HANDED, context, HANDED + 1 + np.sign(card - (context - HANDED)))
    groups, habits = card, np.full((count, len(card)), 0.5)
    for detail in (place >= living - 1, broad, living, position, context, place):
        groups = np.unique(groups * 32 + detail, return_inverse=True)[1]
        for kind, tallies in enumerate(sums):
            chances, seen = (np.bincount(groups, tally.ravel())[groups] for tally in tallies)
            habits[kind] = (chances + _PRIOR * habits[kind]) / (seen + _PRIOR)
    return habits.reshape(count, *shape).astype(np.float32)


@compiled
def _tally(
    deck: Deck, tables: Array, chances: Array, games: Array, kinds: Array, sums: Array
) -> None:
    for row, table in enumerate(tables):
        hand, context = deck.grade[table.dealt[0]], QUIET
        for position in range(table.living):
            kind, place = kinds[games[row], table.order[position]], place_of(table, position)
            sums[kind, 0, table.living, place, context, hand] += chances[row, position]
            sums[kind, 1, table.living, place, context, hand] += 1
            beside, exchanges = deck.grade[table.dealt[position + 1]], table.moves[position] != KEEP
            _, hand, context = step(deck, False, hand, context, exchanges, beside)
