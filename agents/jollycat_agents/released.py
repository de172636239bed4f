"""Classes that pickles of version 0.1 name. Each turns into its successor as it loads."""

from types import SimpleNamespace
from typing import Any

import numpy as np

from jollycat_agents.arena.learner_tables import LearnerTables
from jollycat_agents.arena.lineup import Lineup as _Lineup
from jollycat_agents.arena.lineup import Opposition
from jollycat_agents.arena.match_loop import OUTSIDER, Arena
from jollycat_agents.arena.sitting import Sitting
from jollycat_agents.envs import seat
from jollycat_agents.policies.built_in import lookup

Lineup, Seating = Opposition, SimpleNamespace
Table, Page = lookup.Lookup, lookup.Page


class OneSeat(LearnerTables):
    def __setstate__(self, state: dict[str, Any]) -> None:
        old, players = state.pop("seating"), state.pop("players")
        arena = Arena(old.options, len(old.tables), np.concatenate([old.tables, old.shown]))
        arena.seat(arena.everyone, players, old.occupants)
        arena.outcomes[:] = old.outcomes
        vars(self).update(_opposition=state.pop("_lineup"), arena=arena, **state)
        self.__class__ = LearnerTables  # type: ignore[assignment]


class OneSeatEnv(seat.OneSeatEnv):
    def __init__(self, **options: Any) -> None:  # a stored spec makes new ones by this name
        self.__class__ = seat.OneSeatEnv  # type: ignore[assignment]
        seat.OneSeatEnv.__init__(self, **options)

    def __setstate__(self, state: dict[str, Any]) -> None:
        sitting, seated = Sitting(state["_game"]), tuple(state.pop("_seated"))
        if seated:
            sitting.seat(_Lineup(seated), np.array([[OUTSIDER, *range(len(seated))]]))
        sitting.arena.outcomes[:] = sitting.game.outcome
        vars(self).update(_opposition=state.pop("_lineup"), _sitting=sitting, **state)
        self.__class__ = seat.OneSeatEnv  # type: ignore[assignment]
