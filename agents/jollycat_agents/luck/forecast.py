"""Who will pay: a forecast from any point of a round, by a backward pass over the players' habits.

What matters of the cards already settled is the `low`: the lowest of them, and whether several hold
it. A forecast is a vector of `LANES` chances. Lane 0 is a Jolly pair. In the other lanes, positions
are counted back from the dealer:

- With up to `WHOLE_SETS` players in, lane s is the chance that exactly the set s pays.
- With more, lane 1 + b is the chance that position b pays, alone or not.

A forecast made when some positions have settled does not know which of them hold the low. So the
last settled position stands for all its holders, and `spread` puts the real ones in its place.
"""

from typing import NamedTuple

import numpy as np

from jollycat_agents.luck.deck import Deck
from jollycat_agents.luck.habits import step
from jollycat_agents.policies.built_in.contexts import HANDED, left_behind
from jollycat_agents.vectors import load, store
from jollycat_env.arrays import Array
from jollycat_env.kernel import bits
from jollycat_env.kernel.compiled import compiled, whole
from jollycat_env.kernel.game import JOLLY

LANES, WHOLE_SETS, PAIR = 16, 4, 0
UNDERCUTS, TIES, CLEARS = range(3)  # what a newly settled card does to the low
EXCHANGE = HANDED  # a choice: those below it are to keep, and so leave that context behind
_OVER = 0  # the node of a round whose dealer has moved


class Forecast(NamedTuple):
    """`ahead[node, low, choice, card]` is the forecast once the mover has made that choice.

    `nodes[players in, position, marked]` is the node, where `marked` is the position of the scored
    agent. Among those who move later, a forecast tells only that agent from the rest.
    """

    nodes: Array
    ahead: Array


def build_forecast(deck: Deck, own: Array, others: Array) -> Forecast:
    """`own` and `others` are habits, by (players in, position, context, card)."""
    players, grades = len(own) - 1, len(deck.copies)
    nodes = np.full((players + 1, players + 1, players), _OVER)
    order = [
        (living, position, marked)
        for living in range(2, players + 1)
        for position in reversed(range(living))
        for marked in range(position, living)
    ]
    ahead = np.zeros((len(order) + 1, 2 * grades + 1, EXCHANGE + 1, grades, LANES), np.float32)
    ahead[_OVER, ..., 1] = 1
    if deck.pairs:
        ahead[_OVER, 2 * JOLLY + 1, ..., :2] = 1, 0
    forecast, scratch = Forecast(nodes, ahead), (np.zeros((3, LANES), "f4"), np.empty(grades))
    for node, (living, position, marked) in enumerate(order, 1):
        nodes[living, position, marked if marked > position else slice(position + 1)] = node
        habits = (own if marked == position + 1 else others)[living, position + 1]
        after = nodes[living, position + 1, marked]
        _fill(deck, ahead[after], habits, living, position, ahead[node], *scratch)
    return forecast


@compiled
def no_low(deck: Deck) -> int:
    return 2 * len(deck.copies)


@compiled
def settle(deck: Deck, deals: bool, low: int, card: int) -> tuple[int, int]:
    """The low once this card has settled, and what the card did to it."""
    if card < low >> 1:
        return 2 * card, UNDERCUTS
    excused = deals & deck.dealer_wins & (not deck.pairs & (card == JOLLY))
    if card == low >> 1 and not excused:
        return low | 1, TIES
    return low, CLEARS


@compiled
def holders_after(holders: int, back: int, effect: int) -> int:
    """The set that holds the low, once the position `back` from the dealer has had this effect."""
    return bits.add_if(effect != CLEARS, bits.choose(effect == UNDERCUTS, 0, holders), back)


@compiled
def width(living: int, back: int) -> int:
    """The lanes in use once the position `back` from the dealer has settled."""
    return min(2 << back, LANES) if living <= WHOLE_SETS else back + 2


@compiled
def add_outlook(
    ahead: Array, habits: Array, low: int, hand: int, context: int, weight: float, sums: Array
) -> None:
    """Add the forecast for a player who is about to move, times `weight`, to `sums`."""
    low, hand = whole(low), whole(hand)
    exchanging = weight * habits[whole(context), hand]
    kept = load(ahead[low, whole(left_behind(context)), hand], 0, LANES)
    exchanged = load(ahead[low, EXCHANGE, hand], 0, LANES)
    store(sums, 0, load(sums, 0, LANES) + ((weight - exchanging) * kept + exchanging * exchanged))


@compiled
def spread(sums: Array, living: int, back: int, holders: int, total: Array) -> None:
    """Move the forecast for each effect of position `back` from `sums` into `total`."""
    for effect in range(len(sums)):
        payers = holders_after(holders, back, effect)
        for lane in range(width(living, back)):
            chance = sums[effect, lane]
            if living <= WHOLE_SETS:
                theirs = bits.without(lane, 1 << back) | payers
                total[whole(bits.choose(bits.has(lane, back) == 1, theirs, lane))] += chance
            elif lane <= back:
                total[lane] += chance
            else:
                for payer in range(back, living):
                    total[1 + payer] += chance * bits.has(payers, payer)
        for lane in range(LANES):
            sums[effect, lane] = 0


@compiled
def _fill(
    deck: Deck,
    after: Array,
    habits: Array,
    living: int,
    position: int,
    node: Array,
    sums: Array,
    left: Array,
) -> None:
    back, grades = living - 1 - position, len(deck.copies)
    for low in range(0 if position else no_low(deck), no_low(deck) + (position == 0)):
        for hand in range(grades):
            _likely_cards(deck, position, low, hand, left)
            for choice in range(EXCHANGE + 1):
                for beside in range(grades):
                    card, passed, context = step(
                        deck, back == 0, hand, choice, choice == EXCHANGE, beside
                    )
                    lower, effect = settle(deck, back == 0, low, card)
                    add_outlook(after, habits, lower, passed, context, left[beside], sums[effect])
                spread(sums, living, back, (position > 0) << back + 1, node[low, choice, hand])


@compiled
def _likely_cards(deck: Deck, settled: int, low: int, hand: int, left: Array) -> None:
    """The chances of the next card, given that no settled card is below the low."""
    lowest, holders = low >> 1, min(1 + (low & 1), settled)
    higher, total = 1e-9, 0.0
    for card in range(lowest + 1, len(left)):
        higher += deck.copies[card]
    for card in range(len(left)):
        gone = (card == hand) + holders * (card == lowest)
        gone += (card > lowest) * (settled - holders) * deck.copies[card] / higher
        left[card] = max(deck.copies[card] - gone, 1e-9)
        total += left[card]
    for card in range(len(left)):
        left[card] /= total
