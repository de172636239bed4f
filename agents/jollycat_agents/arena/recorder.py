"""The one recorder: an observer of the match loop that keeps every round's deck and moves."""

from collections import defaultdict
from dataclasses import dataclass

from jollycat_agents.arena.match_loop import OUTSIDER, Arena
from jollycat_agents.policies.interface import Chances
from jollycat_env.arrays import Array
from jollycat_env.kernel.game import MOVED, TRUNCATED, WON
from jollycat_env.kernel.records import Record
from jollycat_env.options import Options
from jollycat_env.views.last_round import moves_made


@dataclass(frozen=True)
class Round:
    deck: tuple[int, ...]  # a card for each player in turn order, then the one to draw
    moves: tuple[str, ...]  # the kinds of `Move`


@dataclass(frozen=True)
class Result:
    outcome: str  # won, truncated or unfinished
    winner: int | None
    tokens: tuple[int, ...]


@dataclass(frozen=True)
class Replay:
    options: Options
    names: tuple[str, ...]
    dealer: int  # the first
    rounds: tuple[Round, ...]  # an unfinished game's last is the one in play
    result: Result


class Recorder:
    """Records the games that have just been seated in an arena: all, or the first `count`."""

    def __init__(self, arena: Arena, count: int | None = None) -> None:
        self._count = len(arena.everyone) if count is None else count
        self._arena, self._dealers = arena, arena.tables["dealer"].tolist()
        self._rounds: defaultdict[int, dict[int, Round]] = defaultdict(dict)
        arena.observers.append(self._note)

    def _note(self, arena: Arena, chosen: Array, chances: Chances | None = None) -> None:
        for table in chosen[(arena.outcomes[chosen] != MOVED) & (chosen < self._count)].tolist():
            showdown = arena.showdowns[table]
            self._rounds[table][int(showdown["round"])] = _round_at(showdown)

    def replay(self, table: int, outsider: str = "") -> Replay:
        """A table's game so far. `outsider` names whoever plays the seat that no agent holds."""
        arena = self._arena
        self._note(arena, arena.everyone[table : table + 1])  # Ctrl-C may have cut a note short
        rounds, outcome = list(self._rounds[table].values()), int(arena.outcomes[table])
        if outcome < WON:
            rounds.append(_round_at(arena.tables[table]))
        seated = arena.occupants[table]
        names = tuple(outsider if k == OUTSIDER else arena.players[k].name for k in seated)
        result = result_at(arena.tables[table], outcome)
        return Replay(arena.options, names, self._dealers[table], tuple(rounds), result)


def _round_at(table: Record) -> Round:
    deck = table["dealt"][: table["living"] + 1].tolist()
    return Round(tuple(deck), tuple(move.kind for move in moves_made(table)))


def result_at(table: Record, outcome: int) -> Result:
    return Result(
        {WON: "won", TRUNCATED: "truncated"}.get(outcome, "unfinished"),
        int(table["dealer"]) if outcome == WON else None,
        tuple(table["tokens"][: table["players"]].tolist()),
    )
