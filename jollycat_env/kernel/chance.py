"""Counter-based randomness: each number is a pure function of (seed, stream, game, round, use).

A key is the SplitMix64 output (Steele, Lea and Flood, 2014) at some counter of its parent key.
Nothing is consumed, so a game depends neither on earlier actions nor on the tables beside it.
"""

from typing import Any, TypeAlias

import numpy as np

from jollycat_env.kernel.compiled import compiled, whole
from jollycat_env.kernel.records import Record

Key: TypeAlias = Any  # an unsigned 64-bit integer

_FIRST_DEALER = -1  # a counter that no round uses
_CHOICES = 1024  # counters of a round that no card uses


@compiled
def child_key(key: Key, counter: Any) -> Key:
    mixed = np.uint64(key) + (np.uint64(counter) + np.uint64(1)) * np.uint64(0x9E3779B97F4A7C15)
    mixed = (mixed ^ (mixed >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    mixed = (mixed ^ (mixed >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return mixed ^ (mixed >> np.uint64(31))


@compiled
def stream_key(seed: Key, stream: Any) -> Key:
    return child_key(child_key(seed, 0), stream)


@compiled
def below(key: Key, count: int) -> Any:
    """A whole number from 0 to count - 1. Its bias is under count / 2**32."""
    return np.int64(((key >> np.uint64(32)) * np.uint64(count)) >> np.uint64(32))


@compiled
def first_dealer_draw(table: Record, candidates: int) -> Any:
    return below(child_key(table.game_key, _FIRST_DEALER), candidates)


@compiled
def choice_draw(table: Record, seat: int) -> Any:
    """A number in [0, 1) for this seat's decision in this round, for sampling a mixed policy."""
    key = child_key(child_key(table.game_key, table.round), _CHOICES + seat)
    return np.int64(key >> np.uint64(11)) * 2.0**-53


@compiled
def shuffle(rules: Record, table: Record, count: int) -> None:
    """Put the top `count` cards of this round's shuffle on the table."""
    key, cards = child_key(table.game_key, table.round), rules.cards
    for place in range(count):
        table.picks[place] = below(child_key(key, place), cards - place)
    # Each pick counts the cards that are left (a Lehmer code): step over those taken before it.
    for earlier in range(count - 2, -1, -1):
        for place in range(earlier + 1, count):
            table.picks[whole(place)] += table.picks[whole(place)] >= table.picks[whole(earlier)]
    for place in range(count):
        table.cards[place] = table.dealt[place] = rules.deck[whole(table.picks[place])]
