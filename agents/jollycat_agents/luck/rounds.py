"""Finished rounds, with the chance of exchanging that each mover really had."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from jollycat_agents.arena.match_loop import Arena, joined_tables
from jollycat_agents.policies.interface import Chances
from jollycat_env.arrays import Array
from jollycat_env.kernel import game
from jollycat_env.kernel.compiled import compiled
from jollycat_env.kernel.records import TABLE

_HANDED_ON = 4096  # rounds are gathered until there are so many


class Rounds(NamedTuple):
    """Each game's rounds are in the order of play."""

    tables: Array  # as they stood at the showdown, but with the tokens and count of its start
    chances: Array  # by position
    games: Array  # the number of each round's game

    def take(self, rows: Array) -> "Rounds":
        """NumPy's indexing would copy the tables field by field, at a twentieth of the speed."""
        return Rounds(*(part.take(rows, 0) for part in self))


def joined(parts: Sequence[Rounds]) -> Rounds:
    tables, *others = zip(*parts, strict=True)
    return Rounds(joined_tables(tables), *map(np.concatenate, others))


class RoundWatcher:
    """Hands the rounds of an arena to `receive`, some at a time. Call `flush` at the end."""

    def __init__(self, arena: Arena, receive: Callable[[Rounds], None]) -> None:
        games, players = len(arena.everyone), arena.options.players
        self._receive, self._count = receive, 0
        self._open = np.zeros((games, players))
        room = _HANDED_ON + games
        self._done = Rounds(np.empty(room, TABLE), np.empty((room, players)), np.empty(room, int))
        arena.observers.append(self._note)

    def _note(self, arena: Arena, chosen: Array, chances: Chances) -> None:
        moves = (arena.records, arena.outcomes, chosen, chances)
        self._count = _note(*moves, self._open, *self._done, self._count)
        if self._count >= _HANDED_ON:
            self.flush()

    def flush(self) -> None:
        self._receive(self._done.take(np.arange(self._count)))
        self._count = 0


@compiled
def _note(
    records: Array,
    outcomes: Array,
    chosen: Array,
    chances: Array,
    open_chances: Array,
    tables: Array,
    done_chances: Array,
    games: Array,
    count: int,
) -> int:
    for row, index in enumerate(chosen):
        if outcomes[index] == game.MOVED:
            open_chances[index, records[index].turn - 1] = chances[row]
            continue
        tables[count], games[count] = records[len(outcomes) + index], index
        table = tables[count]
        table.round -= 1
        open_chances[index, table.living - 1] = chances[row]
        for seat in range(table.players):
            table.tokens[seat] -= game.token_change(table, seat)
            done_chances[count, seat] = open_chances[index, seat]
        count += 1
    return count
