"""Dealing the cards that a seat has not seen again, so that they fit what it has seen.

The chance of a deal, given the moves so far, is proportional to

    P(the cards) x product over earlier positions of P(its move | its cards, the moves before).

Cards are drawn one position at a time, in proportion to the copies left times that position's
factor. The product of the normalising sums is the deal's weight (sequential importance sampling). A
decision's deals step evenly through the draws, from a random start, which has less noise than
independent deals.
"""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np

from jollycat_agents.solver.sampling.decisions import Decisions
from jollycat_env.arrays import Array
from jollycat_env.kernel import chance, game
from jollycat_env.kernel.compiled import compiled, compiled_allocating, whole
from jollycat_env.kernel.records import TABLE, Record, rules_record
from jollycat_env.layout import BLOCKED, KEEP, TRADE
from jollycat_env.rules import Rules

# From tables, and the number of the decision that each comes from, to the chances of exchanging.
Ask: TypeAlias = Callable[[Array, Array], Array]
HALVES = 2  # a decision's deals come in two independent sets
_STEPS = (np.sqrt([5, 2, 3, 7, 11, 13, 19, 23, 29, 31, 41]) % 1 * 2.0**64).astype(np.uint64)
_UNSEEN = -1


def likelihoods(rules: Rules, decisions: Decisions, ask: Ask) -> Array:
    """By decision, earlier position, card in hand and card dealt: the chance of the move made."""
    tables, ranks = decisions.tables, len(rules.copies)
    found = np.zeros((len(tables), max(tables["turn"].max(), 1), ranks, ranks))
    _mark_possible(rules_record(rules), tables, found)
    cells = rows, positions, hands, cards = np.nonzero(found)
    asked, every = tables.take(rows), np.arange(len(rows))
    asked["turn"] = positions
    asked["cards"][every, positions], asked["dealt"][every, positions] = hands, cards
    chances = ask(asked, rows)
    found[cells] = np.where(asked["moves"][every, positions] == KEEP, 1 - chances, chances)
    _look_ahead(np.array(rules.copies, float), tables, found)
    return found


def redeal(rules: Rules, decisions: Decisions, likely: Array, deals: range) -> tuple[Array, Array]:
    """These deals of each half: tables by (decision, half, deal, action), and their weights.

    At each table the seat has just kept, or exchanged.
    """
    shape = (len(likely), HALVES, len(deals))
    tables, weights = np.empty((*shape, 2), TABLE), np.empty(shape)
    deck = rules_record(rules), np.array(rules.copies, float)
    _redeal(*deck, decisions.tables, decisions.keys, likely, deals.start, tables, weights)
    return tables, weights


@compiled
def _seen(table: Record, position: int) -> int:
    """The card dealt to this position, if the seat to act knows it."""
    if position > table.turn:
        return _UNSEEN
    if position == table.turn or (position > 0 and table.moves[position - 1] == BLOCKED):
        return int(table.dealt[position])
    for mover in range(position, table.turn):
        if table.moves[mover] != TRADE:
            return _UNSEEN
    passed_on = position > 0 and table.moves[position - 1] == TRADE
    return _UNSEEN if passed_on else int(table.dealt[position])  # it is in the seat's hand now


@compiled
def _mark_possible(rules: Array, tables: Array, found: Array) -> None:
    for row, table in enumerate(tables):
        held = _UNSEEN
        for position in range(table.turn):
            seen, handed = (
                _seen(table, position),
                position > 0 and table.moves[position - 1] == TRADE,
            )
            held = held if handed else seen
            for card in range(found.shape[2]):
                if seen not in (_UNSEEN, card) or (handed and game.blocks(rules[0], card)):
                    continue
                for hand in range(found.shape[2]):
                    fits = held in (_UNSEEN, hand) if handed else hand == card
                    found[row, position, hand, card] = fits


@compiled
def _look_ahead(copies: Array, tables: Array, found: Array) -> None:
    """Move a factor from a player who was handed a card to the one who handed it on.

    No deal's product changes, but a card that would not have travelled on is seldom drawn.
    """
    for row, table in enumerate(tables):
        for position in range(table.turn - 1, 0, -1):
            for hand in range(len(copies) if table.moves[position - 1] == TRADE else 0):
                total = 1e-100
                for card in range(len(copies)):
                    total += copies[card] * found[row, position, hand, card]
                for card in range(len(copies)):
                    found[row, position, hand, card] /= total
                    found[row, position - 1, hand, card] *= total


@compiled
def _draw(left: Array, point: float) -> int:
    """The rank at this point of the running sum."""
    card, running = 0, 0.0
    for rank in range(len(left) - 1):
        running += left[rank]
        card += running <= point
    return whole(card)


@compiled_allocating
def _redeal(
    rules: Array,
    copies: Array,
    origins: Array,
    keys: Array,
    likely: Array,
    first: int,
    tables: Array,
    weights: Array,
) -> None:
    ranks, seen, starts = len(copies), np.empty(len(_STEPS), np.int64), _STEPS.copy()
    unseen, left, odds = np.empty(ranks), np.empty(ranks), np.empty(ranks)
    for row, origin in enumerate(origins):
        turn, places = origin.turn, origin.living + 1
        unseen[:] = copies
        for place in range(places):
            seen[place] = _seen(origin, place)
            unseen[seen[place]] -= seen[place] != _UNSEEN
        for half in range(HALVES):
            key = chance.child_key(keys[row], half)
            for place in range(places):
                starts[place] = chance.child_key(key, -1 - place)
            for deal in range(tables.shape[2]):
                tables[row, half, deal, 0] = origin
                table, weight, hand, cards = tables[row, half, deal, 0], 1.0, 0, 0.0
                for rank in range(ranks):
                    left[rank] = unseen[rank]
                    cards += unseen[rank]
                for place in range(places):
                    card, step = seen[place], _STEPS[place - turn - 1]
                    point = chance.below(starts[place] + step * np.uint64(first + deal), 2**31)
                    handed = 0 < place <= turn and origin.moves[place - 1] == TRADE
                    if card == _UNSEEN:
                        total = cards
                        if place < turn:
                            total = 0.0
                            for rank in range(ranks):
                                fit = likely[row, place, hand if handed else rank, rank]
                                odds[rank] = left[rank] * fit
                                total += odds[rank]
                            weight *= total
                            card = _draw(odds, total * point / 2**31)
                        else:
                            card = _draw(left, total * point / 2**31)
                        left[card] -= 1
                        cards -= 1
                    elif place < turn:
                        weight *= likely[row, place, hand if handed else card, card]
                    table.cards[place] = table.dealt[place] = card
                    hand = hand if handed else card
                table.game_key, table.turn = chance.child_key(key, first + deal), 0
                for position in range(turn):
                    game.move(rules[0], table, TRADE * (origin.moves[position] != KEEP))
                if weight <= 0:  # no deal fits, so a possible one stands in and counts for nothing
                    tables[row, half, deal, 0], weight = origin, 0.0
                tables[row, half, deal, 1] = table
                game.move(rules[0], tables[row, half, deal, 1], game.exchange_action(table))
                game.move(rules[0], table, KEEP)
                weights[row, half, deal] = weight
