"""Tables with fixed policies in their seats, played on the batch kernel.

The cards and the choices of mixed policies both follow from (seed, stream, game), so a game's
result does not depend on which games are played beside it.
"""

from collections.abc import Sequence
from typing import Protocol

import numpy as np

from jollycat_agents.policies.interface import Chances, Masks, Observations
from jollycat_env import layout
from jollycat_env.game import Game
from jollycat_env.kernel import tables as kernel
from jollycat_env.kernel.chance import choice_draw
from jollycat_env.kernel.compiled import compiled
from jollycat_env.kernel.game import MOVED, WON
from jollycat_env.kernel.records import Array, new_tables, pack
from jollycat_env.options import Options

OUTSIDER = -1  # a seat that no fixed policy plays: the table waits for it


class Player(Protocol):
    @property
    def name(self) -> str: ...

    def exchange_chances(self, observations: Observations, masks: Masks) -> Chances: ...


class Seating:
    """Tables that never restart by themselves. `occupants[table, seat]` indexes a list of players.

    Every method takes `chosen`, an array of table numbers.
    """

    def __init__(self, options: Options, count: int) -> None:
        self.options = options
        self.rules = pack(options.rules)
        self.tables = new_tables(count, options.players)
        self.shown = new_tables(count, options.players)
        self.occupants = np.full((count, options.players), OUTSIDER, np.int64)
        self.seats = np.zeros(count, np.int64)  # who is to act
        self.outcomes = np.zeros(count, np.int8)

    def start(self, chosen: Array, seed: int, streams: Array) -> None:
        """Start the game whose number each chosen table holds."""
        fresh = self.tables[chosen]
        kernel.start(self.rules, fresh, np.uint64(seed), streams.astype(np.uint64))
        self.tables[chosen] = fresh
        self.seats[chosen], self.outcomes[chosen] = fresh["order"][:, 0], MOVED

    def observe(self, chosen: Array) -> tuple[Observations, Masks]:
        rows = np.zeros((len(chosen), layout.size(self.options.rules)), np.float32)
        masks = np.empty((len(chosen), len(layout.ACTIONS)), np.int8)
        kernel.observe_turns(self.rules, self.tables, chosen, rows, masks)
        return rows, masks

    def move(self, chosen: Array, chances: Chances) -> None:
        """One move at each chosen table: an exchange with the given probability."""
        state = (self.rules, self.tables, self.shown)
        limit = self.options.max_rounds
        kernel.play_chances(*state, chosen, chances, limit, self.outcomes, self.seats)

    def play_on(self, chosen: Array, players: Sequence[Player]) -> None:
        """Play until each chosen table's game has ended or waits for an outsider."""
        while True:
            grouped, ends = np.empty_like(chosen), np.zeros(len(players) + 1, np.int64)
            _group_by_player(chosen, self.outcomes, self.seats, self.occupants, grouped, ends)
            *stops, count = ends.tolist()
            if not count:
                return
            chosen = grouped[:count]
            rows, masks = self.observe(chosen)
            chances = np.empty(count)
            for player, start, stop in zip(players, [0, *stops[:-1]], stops, strict=True):
                if start < stop:
                    part = slice(start, stop)
                    chances[part] = player.exchange_chances(rows[part], masks[part])
            self.move(chosen, chances)


@compiled
def _group_by_player(
    chosen: Array, outcomes: Array, seats: Array, occupants: Array, grouped: Array, ends: Array
) -> None:
    """A counting sort of the tables that can go on, by who is to act. `ends[-1]` counts them."""
    for table in chosen:
        player = occupants[table, seats[table]]
        ends[player + 1] += outcomes[table] < WON and player != OUTSIDER
    for player in range(1, len(ends)):
        ends[player] += ends[player - 1]
    for table in chosen:
        player = occupants[table, seats[table]]
        if outcomes[table] < WON and player != OUTSIDER:
            grouped[ends[player]] = table
            ends[player] += 1


def chance_in(game: Game, player: Player) -> float:
    """How likely a player would be to exchange as the seat to act in a single game."""
    seen = game.observe(game.seat)
    chances = player.exchange_chances(seen["observation"][None], seen["action_mask"][None])
    return float(chances.item())


def action_in(game: Game, player: Player) -> int:
    """Its action there. It mixes by the same draw as at the tables of a `Seating`."""
    chance = chance_in(game, player)
    exchanges = choice_draw(game.table, game.seat) < chance if 0 < chance < 1 else chance > 0
    return game.exchange if exchanges else layout.KEEP
