"""The value function: a seat's chance of winning from the tokens at the start of a round.

The game is a race in which a player lasts for about tokens / (its rate of paying) rounds. Its
`lead` is the log-odds of lasting longest, by a rough formula. The value is

    sigmoid(lead + sum over terms of (a + b x slope)),

where each term looks its a and b up under a few features of the tokens. They are fitted to a match.
"""

from typing import Any, NamedTuple

import numpy as np

from jollycat_agents.luck.forecast import LANES, PAIR, WHOLE_SETS
from jollycat_agents.luck.rounds import Rounds
from jollycat_agents.threads import by_rows
from jollycat_env.arrays import Array
from jollycat_env.kernel import bits, game
from jollycat_env.kernel.compiled import compiled, whole
from jollycat_env.kernel.records import Record, new_tables

CELL_BITS = 16
# How large each term is expected to be, in log-odds. Broad terms come first.
SIZES = (3.0, 0.5, 0.3, 0.3, 0.2, 0.2, 0.1, 0.1, 0.1, 0.1, 0.1)
_IN_ORDER = 5  # up to so many in, one term tells every order of the tokens apart
_SOON = 100  # a limit on the rounds that is further off than this is ignored
_MIXER = np.uint64(0x9E3779B97F4A7C15)


class ValueFunction(NamedTuple):
    strengths: Array  # by kind and tokens. The last kind is the mean opponent.
    terms: Array  # by term and cell: a and b
    max_rounds: int


@compiled
def _cell(key: Any) -> Any:
    return np.uint32(np.uint64(key) * _MIXER >> np.uint64(64 - CELL_BITS))


@compiled
def describe(
    value_function: ValueFunction, table: Record, seat: int, kinds: Array
) -> tuple[float, Any, Any]:
    """The lead, and each term's cell and slope, for a game that is not over."""
    strengths, own = value_function.strengths, np.int64(table.tokens[seat])
    # Of the others who are in. `most`, `second`, `right` and `left` hold kind | tokens << 16.
    living = position = total = most = second = right = left = in_order = counts = 0
    rivals = usual = 0.0
    other = whole(seat)
    for _ in range(table.players - 1):
        other = whole(table.right[other])
        tokens, kind = whole(table.tokens[other]), whole(kinds[other])
        rivals += strengths[kind, tokens]
        usual += strengths[len(strengths) - 1, tokens]
        is_in = tokens > 0
        player = is_in * (kind | tokens << 16)
        living += is_in
        total += tokens
        most, second = max(most, player), max(second, min(most, player))
        right, left = bits.choose(right == 0, player, right), bits.choose(is_in, player, left)
        in_order = bits.choose(is_in, in_order << 7 | tokens, in_order)
        counts += is_in << 4 * (tokens % 11)
        position = bits.choose(other == table.dealer, living, position)
    lead = np.log(strengths[whole(kinds[whole(seat)]), own] / rivals)
    company = np.log(usual / rivals)  # how much weaker these opponents are than usual
    size = living | own << 4
    rounds_left = min(value_function.max_rounds - table.round, _SOON)
    cells = (
        _cell(size),
        _cell(size | kinds[whole(seat)] << 11),
        _cell(size | position << 11),
        _cell(0 if rounds_left == _SOON else rounds_left | total << 7),
        _cell(size | total << 11),
        _cell(size | most << 11),
        _cell(living | second << 11),
        _cell(living | left << 11),
        _cell(living | right << 11),
        _cell(size | counts << 11),
        _cell(size | position << 11 | in_order << 15 if living < _IN_ORDER else 0),
    )
    return lead, cells, (lead, company, lead, 0.0, lead, lead, lead, lead, lead, company, company)


@compiled
def value(value_function: ValueFunction, table: Record, seat: int, kinds: Array) -> float:
    odds, cells, slopes = describe(value_function, table, seat, kinds)
    for term in range(len(cells)):
        cell = value_function.terms[term, cells[term]]
        odds += cell[0] + cell[1] * slopes[term]
    return float(1 / (1 + np.exp(-odds)))


def values_at(value_function: ValueFunction, tables: Array, kinds: Array, seats: Array) -> Array:
    """The value of one seat at each table."""
    found = np.empty(len(tables))
    _values_at(value_function, tables, kinds, seats, found)
    return found


@compiled
def _values_at(
    value_function: ValueFunction, tables: Array, kinds: Array, seats: Array, found: Array
) -> None:
    for row, table in enumerate(tables):
        found[row] = value(value_function, table, seats[row], kinds[row])


@compiled
def value_after(
    value_function: ValueFunction,
    table: Record,
    scratch: Record,
    losers: int,
    pair: bool,
    seat: int,
    kinds: Array,
) -> float:
    """After this round ends so. `scratch` is a copy of the table, which it changes."""
    for other in range(table.players):
        scratch.tokens[other] = table.tokens[other]
    scratch.dealer, scratch.round = table.dealer, table.round + 1
    outcome = game.outcome_of(
        scratch, game.settle(scratch, losers, pair), value_function.max_rounds
    )
    if outcome != game.SHOWDOWN:
        return 1.0 if outcome == game.WON and scratch.tokens[seat] > 0 else 0.0
    game.pass_deal(scratch)
    return value(value_function, scratch, seat, kinds)


def worth_of(
    value_function: ValueFunction, rounds: Rounds, surprises: Array, kinds: Array, seats: Array
) -> Array:
    """Each round's luck: its surprise in each result, times what that is worth to the seat."""
    luck = np.zeros(len(surprises))

    def fill(rows: slice) -> None:
        some = rounds.tables[rows], rounds.games[rows], surprises[rows]
        _worth(value_function, *some, kinds, seats, new_tables(1, 2), np.empty(LANES), luck[rows])

    by_rows(fill, len(luck))
    return luck


@compiled
def _worth(
    value_function: ValueFunction,
    tables: Array,
    games: Array,
    surprises: Array,
    kinds: Array,
    seats: Array,
    scratch: Array,
    after: Array,
    luck: Array,
) -> None:
    for row, table in enumerate(tables):
        scratch[0], surprise = table, surprises[row]
        living, seat, lineup = table.living, seats[games[row]], kinds[games[row]]
        in_sets = living <= WHOLE_SETS
        lanes = 1 << living if in_sets else living + 1
        for lane in range(lanes + (not in_sets)):  # then a further one, in which nobody pays
            payers, losers = lane if in_sets else 1 << lane >> 1, 0
            for position in range(living):
                losers = bits.add_if(bits.has(payers, living - 1 - position), losers, position)
            after[lane] = value_after(
                value_function, table, scratch[0], losers, lane == PAIR, seat, lineup
            )
        usual = 0.0 if in_sets else max(after[lanes], 1e-12)
        for lane in range(lanes):
            luck[row] += surprise.lanes[lane] * (after[lane] - usual)
        for back in range(0 if in_sets else living - 1):
            product = total = usual  # payments are taken to multiply the value
            for payer in range(back, living):
                if bits.has(surprise.tied[back], payer):
                    product *= after[1 + payer] / usual
                    total += after[1 + payer] - usual
            luck[row] += surprise.ties[back] * (min(product, 1.0) - total)
