"""One game in which a learner or a person holds seat 0, and fixed agents hold the rest."""

from collections.abc import Callable
from typing import Any

import numpy as np

from jollycat_agents.arena.lineup import Lineup
from jollycat_agents.arena.match_loop import OUTSIDER, Arena
from jollycat_agents.policies.agent import Player
from jollycat_agents.policies.interface import Chances
from jollycat_env.arrays import Array
from jollycat_env.running_game import Game

OWN_SEAT = 0
_KEEP, _EXCHANGE = np.zeros(1), np.ones(1)


class OneSeatGame:
    """The match loop on the table of a `Game`, which can be set up, drawn and told.

    Attributes:
        opponents: The names of those who play this game, from seat 1 on.
    """

    def __init__(self, game: Game) -> None:
        self.game, self.arena = game, Arena(game.options, 1, game.records)
        self.opponents: tuple[str, ...] = ()

    def reset(self, lineup: Lineup[Player], seed: int | None, scenario: Any = None) -> None:
        """Deal a game and seat it. Nobody moves before `play_on`."""
        self.game.reset(seed, scenario)
        keys = self.game.records["game_key"][:1]
        self.seat(lineup, lineup.draw(keys, self.game.options.players, OUTSIDER))

    def seat(self, lineup: Lineup[Player], picks: Array) -> None:
        self.arena.seat(self.arena.everyone, lineup.members, picks)
        self.opponents = tuple(lineup.members[pick].name for pick in picks[0, 1:].tolist())

    def play_on(self, action: int | None = None, watch: Callable[[], object] | None = None) -> None:
        """Make seat 0's legal move if one is given, and play until its next turn or the end.

        `watch` is called after every move.
        """
        arena, game = self.arena, self.game
        observers = arena.observers
        if watch or game.scenario.decks:

            def follow(arena: Arena, chosen: Array, chances: Chances) -> None:
                game.catch_up(arena.outcomes.item())
                if watch:
                    watch()

            arena.observers = [*observers, follow]
        try:
            if action is None:
                arena.play_on(arena.everyone)
            else:
                arena.play_on(arena.everyone, _EXCHANGE if action else _KEEP)
        finally:
            if arena.observers is observers:
                game.catch_up(arena.outcomes.item())
            arena.observers = observers

    def ask(self, adviser: Player) -> float:
        """How likely a player would be to exchange in seat 0's place. Ask once at each turn."""
        (number,) = self.arena.numbers([adviser])
        return float(self.arena.ask(number, self.arena.everyone).item())

    @property
    def tokens(self) -> int:
        """Those of seat 0."""
        return int(self.game.table["tokens"][OWN_SEAT])
