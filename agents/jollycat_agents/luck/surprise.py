"""The surprise of a round: how far chance moved the forecast of who would pay.

A round is a sequence: the first card, and then for each position its action and the next card. The
surprise is the sum, over these steps, of

    forecast(what happened) - sum of P(what might have happened) x forecast(that),

with the policy's real chances and the real cards left. Each term has mean 0 whatever the forecast,
since it reads nothing after its step. This is the idea of AIVAT (Burch and others, 2018).
"""

import numpy as np

from jollycat_agents.luck.deck import Deck
from jollycat_agents.luck.forecast import (
    CLEARS,
    LANES,
    TIES,
    UNDERCUTS,
    WHOLE_SETS,
    Forecast,
    add_outlook,
    holders_after,
    no_low,
    settle,
    spread,
)
from jollycat_agents.luck.habits import place_of, step
from jollycat_agents.luck.rounds import Rounds
from jollycat_agents.policies.built_in.contexts import QUIET
from jollycat_agents.threads import by_rows
from jollycat_env.arrays import Array
from jollycat_env.checks import MAX_PLAYERS
from jollycat_env.kernel.compiled import compiled, whole
from jollycat_env.layout import KEEP

# An action that is all but certain is taken as given. Leaving its term out adds no bias.
_CERTAIN = 1e-4
# Where the lanes count each payer alone, a tie is worth more or less than the sum of its parts. So
# for each position, counted back from the dealer, `tied` is the set that it would join by a tie,
# and `ties` is the surprise in that set's paying.
SURPRISE = np.dtype(
    [("lanes", "f4", LANES), ("ties", "f4", MAX_PLAYERS), ("tied", "i2", MAX_PLAYERS)]
)


def surprises(
    deck: Deck, forecast: Forecast, habits: Array, rounds: Rounds, kinds: Array, seats: Array
) -> Array:
    """One `SURPRISE` for each round. `seats` has each game's scored seat."""
    found = np.zeros(len(rounds.games), SURPRISE)

    def fill(rows: slice) -> None:
        scratch = np.zeros((3, LANES), "f4"), np.zeros(LANES), deck.copies.copy()
        some = Rounds(*(part[rows] for part in rounds))
        _walk(deck, forecast, habits, *some, kinds, seats, found[rows], *scratch)

    by_rows(fill, len(found))
    return found


@compiled
def _walk(
    deck: Deck,
    forecast: Forecast,
    habits: Array,
    tables: Array,
    chances: Array,
    games: Array,
    kinds: Array,
    seats: Array,
    found: Array,
    sums: Array,
    total: Array,
    left: Array,
) -> None:
    for row, table in enumerate(tables):
        living, lineup = table.living, kinds[games[row]]
        marked = max(table.position[seats[games[row]]], 0)
        hand, context, low, holders, cards = deck.grade[table.dealt[0]], QUIET, no_low(deck), 0, 0.0
        latest = 0  # the position that last tied
        for card in range(len(left)):
            left[card] = deck.copies[card]
            cards += left[card]

        ahead = forecast.ahead[forecast.nodes[living, 0, marked]]
        mover = habits[lineup[table.order[0]], living, 0]
        for card in range(len(left)):
            weight = (card == hand) - left[card] / cards
            add_outlook(ahead, mover, low, card, QUIET, weight, sums[UNDERCUTS])
        spread(sums, living, living - 1, 0, total)
        left[hand] -= 1

        for position in range(living):
            back, following = living - 1 - position, min(position + 1, living - 1)
            ahead = forecast.ahead[forecast.nodes[living, position + 1, marked]]
            mover = habits[lineup[table.order[following]], living, place_of(table, following)]
            beside, exchanged = deck.grade[table.dealt[position + 1]], table.moves[position] != KEEP
            chance = chances[row, position]
            if not _CERTAIN < chance < 1 - _CERTAIN:
                chance = 1.0 * exchanged
            for exchanges in (False, True):
                share = (chance if exchanges else 1 - chance) / (cards - 1 - position)
                for other in range(len(left) if share > 0 else 0):
                    card, passed, seen = step(deck, back == 0, hand, context, exchanges, other)
                    lower, effect = settle(deck, back == 0, low, card)
                    weight = ((exchanges == exchanged) & (other == beside)) - share * left[other]
                    add_outlook(ahead, mover, lower, passed, seen, weight, sums[whole(effect)])
            if living > WHOLE_SETS:
                found[row].tied[back] = holders_after(holders, back, TIES)
                found[row].ties[back] += sums[TIES, back + 1]
                found[row].ties[latest] += sums[CLEARS, back + 1] * (low & 1)
            spread(sums, living, back, holders, total)
            card, hand, context = step(deck, back == 0, hand, context, exchanged, beside)
            low, effect = settle(deck, back == 0, low, card)
            holders, latest = (
                holders_after(holders, back, effect),
                back if effect == TIES else latest,
            )
            left[beside] -= 1

        for lane in range(LANES):
            found[row].lanes[lane], total[lane] = total[lane], 0
