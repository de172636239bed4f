"""What a seat knows at a node, as text, and the histories that it cannot tell from the real one.

A round is its deal and its public moves. So a seat's memory of it is the deal with the places that
it has not seen left blank, the moves, and the cards at the showdown.
"""

import random
from functools import lru_cache

import numpy as np

from jollycat_env import search
from jollycat_env.kernel import game
from jollycat_env.kernel.records import Record, rules_record
from jollycat_env.layout import DRAW, MOVES, TRADE
from jollycat_env.openspiel.tree import Node, actions_at, cards_left, read, round_history
from jollycat_env.rules import Rules

_REMEMBERED = 2**14


def recall(node: Node, seat: int | None) -> list[str]:
    """A line for each round so far, as this seat saw it, or with all cards open."""
    lines = [_finished_round(showdown, seat) for showdown in node.showdowns]
    return [*lines, present(node, seat)]


def present(node: Node, seat: int | None) -> str:
    """The round in play, or between rounds the tokens and the order of the next."""
    if not node.records:
        return "no dealer yet"
    if node.is_dealt:
        return _round(node.records, seat) + " draw" * node.is_drawing
    line = _seating(read(node.records)[0])
    return line + _part("dealt", list(node.cards)) if seat is None and node.cards else line


def _part(name: str, words: list[object]) -> str:
    return " ".join([f"; {name}", *map(str, words)])


def _seating(table: Record) -> str:
    tokens, order = table["tokens"][: table["players"]], table["order"][: table["living"]]
    return (_part("tokens", tokens.tolist()) + _part("order", order.tolist())).removeprefix("; ")


def _deal_and_moves(table: Record, seat: int | None) -> str:
    seen = -1 if seat is None else search.seen_by(table, seat)
    deal = enumerate(table["dealt"][: table["living"]].tolist())
    cards = [card if seen >> place & 1 else "?" for place, card in deal]
    moves = [MOVES[move] for move in table["moves"][: table["turn"]].tolist()]
    return _part("dealt", cards) + _part("moves", list(moves))


@lru_cache(_REMEMBERED)
def _round(records: bytes, seat: int | None) -> str:
    table = read(records)[0]
    return _seating(table) + _deal_and_moves(table, seat)


@lru_cache(_REMEMBERED)
def _finished_round(showdown: bytes, seat: int | None) -> str:
    table = read(showdown)[0]
    living = int(table["living"])
    line = _part("order", table["order"][:living].tolist()) + _deal_and_moves(table, seat)
    if seat is None and table["moves"][living - 1] == DRAW:
        line += _part("top", [table["dealt"][living]])
    return (line + _part("showdown", table["cards"][:living].tolist())).removeprefix("; ")


def resample(node: Node, seat: int, rng: random.Random) -> list[int]:
    """A history that looks the same to this seat, each as likely as chance alone makes it."""
    history = node.opening()
    for showdown in node.showdowns:
        history += rng.choices(*_look_alikes(node.tree.options.rules, showdown, seat))[0]
    copies = node.tree.options.rules.copies
    if not node.is_dealt:
        return history + rng.sample(range(len(copies)), len(node.cards), counts=copies)
    old, new, key = read(node.records)[0], read(node.records)[0], np.uint64(rng.getrandbits(64))
    search.deal_unseen(node.tree.rules[0], old, new, seat, key, np.array(copies, np.int64))
    deal: list[int] = new["dealt"][: node.living].tolist()
    return history + deal + node.moves()


@lru_cache(_REMEMBERED)
def _look_alikes(rules: Rules, showdown: bytes, seat: int) -> tuple[list[list[int]], list[int]]:
    """The histories of a finished round that look the same to this seat, and their weights.

    A showdown opens all but one card of a dealer who drew: the discard or, after a blocked draw,
    the top of the deck. Each rank is tried for it, and the kernel tells which would look the same.
    """
    records = read(showdown)
    table, kernel_rules = records[0], rules_record(rules)[0]
    actions, living = actions_at(table), int(table["living"])
    if actions[-1] != DRAW:
        return [round_history(table)], [1]
    origin = living - 1  # where the card that the dealer held was dealt
    while origin and table["moves"][origin - 1] == TRADE:
        origin -= 1
    others = np.delete(table["dealt"][:living], origin).tolist()
    left, shown = cards_left(rules.copies, others), int(table["cards"][living - 1])
    ranks = [rank for rank, count in enumerate(left) if count]
    real, histories, weights = _finished_round(showdown, seat), [], []
    for held, top in sorted({pair for rank in ranks for pair in ((rank, shown), (shown, rank))}):
        table["dealt"][origin], table["dealt"][living] = held, top
        table["cards"], table["turn"] = table["dealt"], 0
        for action in actions:
            game.move(kernel_rules, table, action)
        if _finished_round(records.tobytes(), seat) == real:
            histories.append(round_history(table))
            weights.append(left[held] * (left[top] - (held == top)))
    return histories, weights
