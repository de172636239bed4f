"""The one observation encoder, and its inverse for compiled policies. See layout.py."""

from typing import Any

import numpy as np

from jollycat_env.arrays import Array
from jollycat_env.checks import MAX_PLAYERS
from jollycat_env.kernel import bits, chance, game
from jollycat_env.kernel.compiled import compiled, whole
from jollycat_env.kernel.records import OUT, Record, players_at
from jollycat_env.layout import BLOCKED, DRAW, HISTORY_FIELDS, KEEP, TRADE

# Where each field of the history starts within it.
_POSITION, _CARD, _KEPT, _EXCHANGED, _SHOWN, _PAID, _RETURNED = (
    MAX_PLAYERS * index for index in range(len(HISTORY_FIELDS))
)


@compiled
def encode(rules: Record, table: Record, seat: Any, row: Array) -> None:
    """Write what this seat sees into a row of zeros."""
    position = table.position[whole(seat)]
    if position != OUT:
        _encode_cards(rules, table, position, row)
    else:  # lists of players then start at the next one who is in
        position = table.position[game.next_in(table, seat)]
    _encode_players(rules, table, whole(seat), position, row)
    _encode_moves(rules, table, row)


@compiled
def _encode_cards(rules: Record, table: Record, position: int, row: Array) -> None:
    row[rules.card_at + whole(table.cards[whole(position)])] = 1
    row[rules.dealt_at + whole(table.dealt[whole(position)])] = 1


@compiled
def _encode_players(rules: Record, table: Record, seat: int, position: int, row: Array) -> None:
    row[rules.living_at] = rules.living_value[whole(table.living)]
    row[whole(rules.dealer_at + table.living - 1 - position)] = 1
    place, out_at = whole(rules.tokens_at), whole(rules.out_at)
    for step in range(players_at(table)):
        tokens = whole(table.tokens[game.right_of(table, seat, step)])
        row[whole(place)] = rules.tokens_value[tokens]
        row[out_at + step] = rules.out_value[tokens]
        place += tokens > 0


@compiled
def _encode_moves(rules: Record, table: Record, row: Array) -> None:
    latest = table.turn - 1
    for mover in range(latest + 1):
        move, beside = whole(table.moves[mover]), whole(game.shown_card(table, mover))
        row[whole(rules.move_at[move] + latest - mover)] = rules.move_value[move, beside]


@compiled
def _history_at(rules: Record) -> int:
    return whole(rules.shown_at + MAX_PLAYERS - 1)


@compiled
def has_history(rules: Record, features: int) -> bool:
    """Whether rows of this width have room for the history."""
    return features > _history_at(rules)


@compiled
def encode_history(rules: Record, table: Record, showdown: Record, seat: Any, row: Array) -> None:
    """Write what everyone saw of the round before into the zeros at the end of this seat's row."""
    if table.round == 0:
        return
    start, players = _history_at(rules), players_at(table)
    rank_value = rules.move_value[BLOCKED]
    for position in range(showdown.living):
        steps = whole(showdown.order[position]) - whole(seat)
        entry, move = start + steps + players * (steps < 0), showdown.moves[position]
        row[entry + _POSITION] = rules.living_value[position + 1]
        row[entry + _CARD] = rank_value[whole(showdown.cards[position])]
        if move == BLOCKED:
            row[entry + _SHOWN] = rank_value[whole(game.shown_card(showdown, position))]
        else:
            row[entry + (_KEPT if move == KEEP else _EXCHANGED)] = 1
    other = whole(seat)
    for entry in range(start, start + players):
        row[entry + _PAID] = bits.has(showdown.paid, other)
        row[entry + _RETURNED] = bits.has(showdown.returned, other)
        other = whole(table.right[other])


@compiled
def encode_turn(rules: Record, table: Record, row: Array, mask: Array) -> Any:
    """Write the observation of the seat to act into zeros, and its mask. Gives that seat."""
    seat = whole(table.order[whole(table.turn)])
    _encode_cards(rules, table, table.turn, row)
    _encode_players(rules, table, seat, table.turn, row)
    _encode_moves(rules, table, row)
    exchange = game.exchange_action(table)
    mask[KEEP], mask[TRADE], mask[DRAW] = 1, exchange == TRADE, exchange == DRAW
    return seat


@compiled
def _hot(row: Array, start: int, size: int) -> int:
    found = 0
    for index in range(size):
        found = index if row[start + index] > 0.5 else found
    return found


@compiled
def _count(value: Any, scale: int) -> int:
    """Undo a field's scaling. The result lies in [0, scale] whatever the value, NaN included."""
    return int(min(value, 1.0) * scale + 0.5) if value > 0 else 0


@compiled
def read_round(rules: Record, row: Array, table: Record) -> None:
    """Fill in what a seat to act knows of this round. Any row at all gives indices in range."""
    living = max(_count(row[rules.living_at], MAX_PLAYERS), 2)
    turn = living - 1 - _hot(row, rules.dealer_at, living)
    table.living, table.turn = living, turn
    for mover in range(turn):
        lag = turn - 1 - mover
        shown = _count(row[rules.shown_at + lag], rules.ranks)
        traded = row[rules.traded_at + lag] > 0.5
        table.moves[mover] = BLOCKED if shown else (TRADE if traded else KEEP)
        table.dealt[mover + 1] = max(shown - 1, 0)
    table.cards[turn] = _hot(row, rules.card_at, rules.ranks)
    table.dealt[turn] = _hot(row, rules.dealt_at, rules.ranks)


@compiled
def situation_key(table: Record) -> Any:
    """A 64-bit digest of all that the seat to act knows of this round, tokens aside."""
    own = table.cards[table.turn] << 8 | table.dealt[table.turn]
    key = chance.child_key(np.uint64(table.living), own)
    for mover in range(table.turn):
        move = table.moves[mover]
        key = chance.child_key(
            key, move + (game.shown_card(table, mover) if move == BLOCKED else 0)
        )
    return key


@compiled
def tokens_key(rules: Record, row: Array) -> Any:
    """A 64-bit digest of every seat's tokens, from the dealer's right, for a seat to act."""
    living = max(_count(row[rules.living_at], MAX_PLAYERS), 2)
    dealer_place = _hot(row, rules.dealer_at, living)
    # The seats up to the dealer come last in that list: collect them apart, seven bits each.
    key, late, late_seats, place = np.uint64(0), np.uint64(0), 0, 0
    last = np.uint64(0)
    for step in range(MAX_PLAYERS):
        is_out = row[rules.out_at + step] > 0.5
        if not is_out and place == living:
            break
        tokens = np.uint64(0 if is_out else _count(row[rules.tokens_at + place], rules.tokens))
        if place > dealer_place:
            key = chance.child_key(key, tokens)
        elif place == dealer_place and not is_out:
            last = tokens
        else:
            late |= tokens << np.uint64(7 * late_seats)
            late_seats += 1
        place += not is_out
    for seat in range(late_seats):
        key = chance.child_key(key, late >> np.uint64(7 * seat) & np.uint64(127))
    return chance.child_key(key, last)
