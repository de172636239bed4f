"""The deck as a forecast sees it: at most 16 grades, each a rank or a run of like ranks."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from jollycat_env.arrays import Array
from jollycat_env.kernel import game
from jollycat_env.kernel.records import rules_record
from jollycat_env.layout import DRAW, TRADE
from jollycat_env.rules import Rules

MAX_GRADES = 16


class Deck(NamedTuple):
    grade: Array  # by rank
    copies: Array  # by grade, as are the next two
    trades: Array  # whether a neighbour gives this card up
    draws: Array  # whether the dealer gets this card from the deck
    pairs: bool  # whether two Jollies are excused
    dealer_wins: bool


@lru_cache(maxsize=8)
def deck_of(rules: Rules) -> Deck:
    ranks, record = len(rules.copies), rules_record(rules)[0]
    lowest = np.arange(ranks)
    if ranks > MAX_GRADES:
        even = np.linspace(0, ranks, MAX_GRADES - 2, endpoint=False).astype(np.int64)
        lowest = np.unique([*even, game.JOLLY + 1, min(rules.block_from, ranks - 1)])
    grade = np.searchsorted(lowest, np.arange(ranks), side="right") - 1
    return Deck(
        grade=grade,
        copies=np.bincount(grade, rules.copies),
        trades=np.array([game.trade(record, rank, TRADE) for rank in lowest.tolist()]),
        draws=np.array([game.draw(record, rank, DRAW) for rank in lowest.tolist()]),
        pairs=rules.jolly_pair != "off",
        dealer_wins=rules.ties == "dealer_wins",
    )
