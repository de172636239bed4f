"""Fitting the value function to a pilot's games.

Each pass takes the luck out of the games with the values so far, and fits them to what is left
by a ridge logistic regression, one term at a time. The first pass aims at each game's result.
Later ones aim more at the value a few rounds on, as TD(lambda) does, which has less noise.
"""

import numpy as np

from jollycat_agents.luck.rounds import Rounds
from jollycat_agents.luck.value_function import CELL_BITS, SIZES, ValueFunction, describe, worth_of
from jollycat_env.arrays import Array
from jollycat_env.checks import MAX_TOKENS
from jollycat_env.kernel import bits
from jollycat_env.kernel.compiled import compiled

# The lambda of each pass. Those in one group share a measure of the luck, which is the slow part.
_TRACES = ([1.0], [0.9, 0.7], [0.5, 0.5], [0.3, 0.3])
_CAUTION = 12.0  # the targets' errors are not independent, so they count for less than they seem
_FLATTER = 10.0  # a slope is held this much more firmly to 0
_SHARPNESS = 2.5  # of the race: the log-odds that one more in sqrt(rounds to last) is worth


def fit_value_function(
    rounds: Rounds, surprises: Array, kinds: Array, seats: Array, wins: Array, count: int, cap: int
) -> ValueFunction:
    """`rounds` are sorted by game. `count` is the number of kinds, and `cap` the most rounds."""
    tables, games, size = rounds.tables, rounds.games, len(rounds.games)
    terms = np.zeros((len(SIZES), 1 << CELL_BITS, 2), np.float32)
    value_function = ValueFunction(_strengths(rounds, kinds, seats, count), terms, cap)
    odds, aims = np.empty((2, size))
    cells, slopes = np.empty((len(SIZES), size), np.uint32), np.empty((len(SIZES), size), "f4")
    _describe_all(value_function, tables, games, kinds, seats, odds, cells, slopes)
    for traces in _TRACES:
        luck = worth_of(value_function, rounds, surprises, kinds, seats)
        for trace in traces:
            noise = _aim(odds, luck, games, wins, trace, aims)
            for term, expected in enumerate(SIZES):
                ridge, sums = _CAUTION * noise / expected**2, np.zeros((1 << CELL_BITS, 5))
                _refit(odds, aims, cells[term], slopes[term], ridge, terms[term], sums)
    return value_function


def _strengths(rounds: Rounds, kinds: Array, seats: Array, count: int) -> Array:
    """exp(sharpness x sqrt(tokens / rate)), where a rate is a kind's payments over its share."""
    tallies = np.ones((2, count + 1))
    _tally_payments(rounds.tables, rounds.games, kinds, seats, tallies)
    rates = np.clip(tallies[0] / tallies[1], 0.1, 10)
    return np.asarray(np.exp(_SHARPNESS * np.sqrt(np.arange(MAX_TOKENS + 1) / rates[:, None])))


@compiled
def _tally_payments(
    tables: Array, games: Array, kinds: Array, seats: Array, tallies: Array
) -> None:
    for row, table in enumerate(tables):
        share = 0.0
        for seat in range(table.players):
            share += bits.has(table.paid, seat) / table.living
        for position in range(table.living):
            seat = table.order[position]
            for kind, counts in ((kinds[games[row], seat], True), (-1, seat != seats[games[row]])):
                tallies[0, kind] += counts * bits.has(table.paid, seat)
                tallies[1, kind] += counts * share


@compiled
def _describe_all(
    value_function: ValueFunction,
    tables: Array,
    games: Array,
    kinds: Array,
    seats: Array,
    leads: Array,
    cells: Array,
    slopes: Array,
) -> None:
    for row, table in enumerate(tables):
        seat, lineup = seats[games[row]], kinds[games[row]]
        leads[row], own, steep = describe(value_function, table, seat, lineup)
        for term in range(len(own)):
            cells[term, row], slopes[term, row] = own[term], steep[term]


@compiled
def _aim(odds: Array, luck: Array, games: Array, wins: Array, trace: float, aims: Array) -> float:
    """Fill in each round's target. Gives their variance as a share of a plain result's."""
    errors, plain, following = 0.0, 1e-9, 0.0
    for row in range(len(games) - 1, -1, -1):
        if row == len(games) - 1 or games[row] != games[row + 1]:
            aims[row] = wins[games[row]] - luck[row]
        else:
            aims[row] = following + trace * (aims[row + 1] - following) - luck[row]
        following = 1 / (1 + np.exp(-odds[row]))
        errors += (aims[row] - following) ** 2
        plain += following * (1 - following)
    return errors / plain + 1e-6


@compiled
def _refit(
    odds: Array, aims: Array, cells: Array, slopes: Array, ridge: float, term: Array, sums: Array
) -> None:
    """One damped Newton step on each cell's a and b. `sums` starts as zeros."""
    for row, cell in enumerate(cells):
        chance, slope = 1 / (1 + np.exp(-np.float32(odds[row]))), slopes[row]
        error, weight = aims[row] - chance, chance * (1 - chance)
        sums[cell, 0] += error
        sums[cell, 1] += error * slope
        sums[cell, 2] += weight
        sums[cell, 3] += weight * slope
        sums[cell, 4] += weight * slope * slope
    for cell in range(len(term)):
        if sums[cell, 2] == 0:
            continue
        by_a = sums[cell, 0] - ridge * term[cell, 0]
        by_b = sums[cell, 1] - _FLATTER * ridge * term[cell, 1]
        aa, ab, bb = sums[cell, 2] + ridge, sums[cell, 3], sums[cell, 4] + _FLATTER * ridge
        determinant = aa * bb - ab * ab
        a, b = (bb * by_a - ab * by_b) / determinant, (aa * by_b - ab * by_a) / determinant
        damping = max(abs(a), 4 * abs(b), 1.0)
        sums[cell, 0], sums[cell, 1] = a / damping, b / damping
        term[cell, 0] += sums[cell, 0]
        term[cell, 1] += sums[cell, 1]
    for row, cell in enumerate(cells):
        odds[row] += sums[cell, 0] + sums[cell, 1] * slopes[row]
