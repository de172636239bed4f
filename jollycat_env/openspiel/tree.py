"""The game as a tree with explicit chance, whose nodes never change and so need no copying.

Chance picks the first dealer, then each round's cards in turn order, and the top of the deck only
once the dealer has chosen to draw. These cards replace the kernel's own shuffle; the kernel does
all the rest.
"""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from jollycat_env import layout
from jollycat_env.actions import check_action
from jollycat_env.arrays import Array
from jollycat_env.errors import UsageError
from jollycat_env.kernel import tables
from jollycat_env.kernel.game import MOVED, SHOWDOWN, WON
from jollycat_env.kernel.records import TABLE, Record, new_tables, rules_record
from jollycat_env.layout import BLOCKED, DRAW, TRADE
from jollycat_env.options import Options

CHANCE, TERMINAL = -1, -4  # OpenSpiel's numbers for who is to move
_SHOWDOWN = slice(TABLE.itemsize, 2 * TABLE.itemsize)


class Tree:
    """What all nodes of one game share. `dealer` is the first dealer, or `None` for a draw."""

    def __init__(self, options: Options, dealer: int | None) -> None:
        self.options, self.dealer = options, dealer
        self.rules = rules_record(options.rules)
        self.features = layout.size(options.rules, options.history)
        self.root = Node(self, CHANCE) if dealer is None else self.first_round(dealer)

    def first_round(self, dealer: int) -> "Node":
        records = new_tables(3, self.options.players)
        tables.start_one(self.rules, records, np.uint64(0), 0)
        records["dealer"][0] = dealer
        tables.deal_scenario(self.rules, records, False)
        return Node(self, CHANCE, records.tobytes(), self.options.players)


class Node(NamedTuple):
    tree: Tree
    player: int
    records: bytes = b""  # as `tables.step_one` takes them; empty until there is a dealer
    living: int = 0
    cards: tuple[int, ...] = ()  # dealt so far in this round
    showdowns: tuple[bytes, ...] = ()  # the table at the end of each round
    exchange: int = TRADE
    outcome: int = MOVED

    def __deepcopy__(self, memo: object) -> "Node":
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        # The history, since the layout of the kernel's records is free to change.
        return replay, (self.tree.options, self.tree.dealer, self.history())

    @property
    def is_dealt(self) -> bool:
        """Whether a round is in play. Until then the table's cards mean nothing."""
        return 0 < self.living == len(self.cards)

    @property
    def is_drawing(self) -> bool:
        """Whether the dealer has chosen to draw, and waits for the card."""
        return self.player == CHANCE and self.is_dealt

    def chances(self) -> list[tuple[int, float]]:
        """The seats that may deal first, or the ranks that may come next, with their chances."""
        if not self.records:
            players = self.tree.options.players
            return [(seat, 1 / players) for seat in range(players)]
        left = cards_left(self.tree.options.rules.copies, self.cards)
        total = sum(left)
        return [(rank, count / total) for rank, count in enumerate(left) if count]

    def child(self, action: int) -> "Node":
        if self.player == TERMINAL:
            raise UsageError("the game is over")
        if self.player == CHANCE:
            return self._after_chance(action)
        check_action(action, self.player, self.exchange, lenient=False)
        if action == DRAW:
            return self._replace(player=CHANCE)
        return self._after_move(read(self.records), action)

    def _after_chance(self, action: int) -> "Node":
        if not self.records:
            if not 0 <= action < self.tree.options.players:
                raise UsageError(f"there is no seat {action} to deal first")
            return self.tree.first_round(action)
        copies = self.tree.options.rules.copies
        if not 0 <= action < len(copies) or self.cards.count(action) == copies[action]:
            raise UsageError(f"the deck has no card of rank {action} left")
        cards, living = (*self.cards, action), self.living
        if len(cards) < living:
            return Node(self.tree, CHANCE, self.records, living, cards, self.showdowns)
        records = read(self.records)
        if len(cards) > living:
            records["cards"][0, living] = records["dealt"][0, living] = action
            return self._after_move(records, DRAW)
        records["cards"][0, :living] = records["dealt"][0, :living] = cards
        first = int(records["order"][0, 0])
        return Node(self.tree, first, records.tobytes(), living, cards, self.showdowns)

    def _after_move(self, records: Array, action: int) -> "Node":
        tree, unused = self.tree, np.empty(self.tree.features, np.float32)
        result = tables.step_one(tree.rules, records, action, tree.options.max_rounds, unused)
        outcome, seat, exchange = result >> 8, result >> 4 & 15, result & 15
        after = records.tobytes()
        if outcome == MOVED:
            return Node(tree, seat, after, self.living, self.cards, self.showdowns, exchange)
        player, living = CHANCE if outcome == SHOWDOWN else TERMINAL, int(records["living"][0])
        showdowns = (*self.showdowns, after[_SHOWDOWN])
        return Node(tree, player, after, living, (), showdowns, TRADE, outcome)

    def returns(self) -> list[float]:
        rewards = np.zeros(self.tree.options.players)
        if self.outcome == WON:
            tables.rewards_of(read(self.records), WON, False, rewards)
        values: list[float] = rewards.tolist()
        return values

    def observe(self, seat: int) -> NDArray[np.float32]:
        """The environments' observation. It shows no card while a round is still to be dealt."""
        tree, row = self.tree, np.zeros(self.tree.features, np.float32)
        if not self.records:
            return row
        records = read(self.records)
        tables.observe_one(tree.rules, records, 0, seat, row)
        if tree.options.history:
            tables.add_history(tree.rules, records, records[1:], seat, row)
        if not self.is_dealt and self.outcome != WON:
            where = layout.slices(tree.options.rules)
            row[where["card"]] = row[where["dealt"]] = 0
        return row

    def opening(self) -> list[int]:
        """The draw of the first dealer, if there was one."""
        if self.tree.dealer is not None or not self.records:
            return []
        return [int(read(self.showdowns[0] if self.showdowns else self.records)["dealer"][0])]

    def moves(self) -> list[int]:
        """The actions taken in the round in play."""
        return actions_at(read(self.records)[0]) + [DRAW] * self.is_drawing if self.is_dealt else []

    def history(self) -> list[int]:
        finished = (step for table in self.showdowns for step in round_history(read(table)[0]))
        return [*self.opening(), *finished, *self.cards, *self.moves()]


def read(records: bytes) -> Array:
    """A copy of these records that the kernel may change."""
    return np.frombuffer(bytearray(records), TABLE)


def cards_left(copies: Sequence[int], cards: Iterable[int]) -> list[int]:
    left = list(copies)
    for card in cards:
        left[card] -= 1
    return left


def actions_at(table: Record) -> list[int]:
    return [TRADE if move == BLOCKED else move for move in table["moves"][: table["turn"]].tolist()]


def round_history(showdown: Record) -> list[int]:
    """A finished round: its deal, its actions, and the card that the dealer drew, if any."""
    *deal, top = showdown["dealt"][: showdown["living"] + 1].tolist()
    actions = actions_at(showdown)
    return [*deal, *actions, top] if actions[-1] == DRAW else [*deal, *actions]


def replay(options: Options, dealer: int | None, history: Iterable[int]) -> Node:
    node = Tree(options, dealer).root
    for action in history:
        node = node.child(action)
    return node
