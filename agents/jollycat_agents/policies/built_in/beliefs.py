"""Beliefs about each seat's style, from the showdowns, by Bayes' rule.

A showdown and the public moves tell which card nearly every player held when it decided. The
exception is a card that was passed on until the dealer discarded it, and that one is summed over.
"""

import numpy as np

from jollycat_agents.policies.built_in.contexts import HANDED, QUIET, STUCK, left_behind
from jollycat_env import layout
from jollycat_env.arrays import Array
from jollycat_env.checks import MAX_PLAYERS
from jollycat_env.kernel.compiled import compiled, compiled_allocating
from jollycat_env.kernel.records import Record, rules_record
from jollycat_env.rules import Rules

# The groups of seats whose beliefs are summed for a decision.
GROUPS = 6
_NEXT, _DEALER, _LATER, _PREVIOUS, _KEPT_EARLIER, _EXCHANGED_EARLIER = range(GROUPS)
_POSITION, _CARD, _, _EXCHANGED, _SHOWN, _PAID, _RETURNED = (
    MAX_PLAYERS * field for field in range(len(layout.HISTORY_FIELDS))
)
_DOUBT = 0.03  # any style may do anything so often, since a player may be of no known style
_UNKNOWN = -1


def updated(rules: Rules, habits: Array, beliefs: Array, rows: Array) -> Array:
    """`beliefs[row, seat, style]`, after the round that each observation's history records.

    `habits[style, behind, players in, position, context, card]` is the chance of exchanging.
    """
    beliefs = np.array(beliefs, np.float32)
    _update(rules_record(rules), layout.size(rules), habits, rows, beliefs)
    return beliefs


def with_beliefs(rules: Rules, beliefs: Array, rows: Array) -> Array:
    """The plain observation, and then each group's belief in each style but the first."""
    plain = layout.size(rules)
    inputs = np.zeros((len(rows), plain + GROUPS * (beliefs.shape[2] - 1)), np.float32)
    inputs[:, :plain] = rows[:, :plain]
    _sum_groups(rules_record(rules), plain, beliefs, inputs)
    return inputs


@compiled
def _count(value: float, most: int) -> int:
    """The number from 1 to `most` that a feature is the share of, even in a made-up observation."""
    return min(max(round(value * most), 1), most)


@compiled_allocating
def _update(rules: Array, history: int, habits: Array, rows: Array, beliefs: Array) -> None:
    record, ranks = rules[0], rules[0].ranks
    order, hands = np.zeros(MAX_PLAYERS, np.int64), np.empty(MAX_PLAYERS + 1, np.int64)
    tokens, hidden = np.empty(MAX_PLAYERS, np.int64), np.empty(ranks)
    for index in range(len(rows)):
        last, living = rows[index, history:], 0
        for seat in range(MAX_PLAYERS):
            if last[_POSITION + seat] > 0:
                order[_count(last[_POSITION + seat], MAX_PLAYERS) - 1] = seat
                living += 1
        total = _tokens_before(record, rows[index], last, tokens)
        hands[living] = _UNKNOWN
        for position in range(living - 1, -1, -1):
            seat = order[position]
            ended_with = _count(last[_CARD + seat], ranks) - 1
            hands[position] = hands[position + 1] if last[_EXCHANGED + seat] else ended_with
        context, hidden[:] = QUIET, 1.0
        for position in range(living):
            seat = order[position]
            tries = last[_EXCHANGED + seat] + last[_SHOWN + seat] > 0
            if seat:  # it needs no belief about itself
                chances = habits[:, int(tokens[seat] * living < total), living, position, context]
                _weigh(chances, hands[position], tries, hidden, beliefs[index, seat])
            if last[_EXCHANGED + seat]:
                context = HANDED + _count(last[_CARD + seat], ranks) - 1
            else:
                context = STUCK if tries else left_behind(context)


@compiled
def _tokens_before(rules: Record, row: Array, last: Array, tokens: Array) -> int:
    """Each seat's tokens when the last round began, and their total."""
    place = total = 0
    for seat in range(MAX_PLAYERS):
        is_in = not row[rules.out_at + seat]
        tokens[seat] = round(row[rules.tokens_at + place] * rules.tokens) * is_in
        tokens[seat] += int(last[_PAID + seat] - last[_RETURNED + seat])
        place, total = place + is_in, total + tokens[seat]
    return total


@compiled
def _weigh(chances: Array, hand: int, tries: bool, hidden: Array, belief: Array) -> None:
    """Take in one move. `hidden` weighs the ranks of the card that nobody saw, and learns too."""
    total = 0.0
    if hand == _UNKNOWN:
        for style in range(len(belief)):
            likely = 0.0
            for card in range(len(hidden)):
                likely += hidden[card] * (_DOUBT + (1 - 2 * _DOUBT) * chances[style, card])
            belief[style] *= likely
            total += belief[style]
        for card in range(len(hidden)):
            passed_on = 0.0
            for style in range(len(belief)):
                passed_on += belief[style] * (_DOUBT + (1 - 2 * _DOUBT) * chances[style, card])
            hidden[card] *= passed_on / total
    else:
        for style in range(len(belief)):
            chance = _DOUBT + (1 - 2 * _DOUBT) * chances[style, hand]
            belief[style] *= chance if tries else 1 - chance
            total += belief[style]
    for style in range(len(belief)):
        belief[style] = max(belief[style] / total, 1e-6)


@compiled
def _sum_groups(rules: Array, plain: int, beliefs: Array, inputs: Array) -> None:
    record, styles = rules[0], beliefs.shape[2] - 1
    for index, row in enumerate(inputs):
        living, dealer, seat = _count(row[record.living_at], MAX_PLAYERS), 0, 0
        for place in range(living):
            dealer += place * int(row[record.dealer_at + place])
        for place in range(1, living):
            seat += 1
            while seat < MAX_PLAYERS and row[record.out_at + seat]:
                seat += 1
            if seat >= MAX_PLAYERS:
                break
            if place <= dealer:
                group = _DEALER if place == dealer else _NEXT if place == 1 else _LATER
            elif place == living - 1:
                group = _PREVIOUS
            else:
                kept = row[record.kept_at + living - 1 - place]
                group = _KEPT_EARLIER if kept else _EXCHANGED_EARLIER
            for style in range(styles):
                row[plain + group * styles + style] += beliefs[index, seat, 1 + style]
