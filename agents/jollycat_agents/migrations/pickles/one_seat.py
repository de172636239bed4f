"""The states of the Gymnasium environments. Version 0 becomes version 1, in mid-game."""

from dataclasses import replace

import numpy as np

from jollycat_agents.arena.learner_tables import LearnerTables
from jollycat_agents.arena.lineup import Lineup
from jollycat_agents.arena.match_loop import OUTSIDER, Arena
from jollycat_agents.arena.one_seat_game import OneSeatGame
from jollycat_agents.migrations.pickles import State
from jollycat_agents.migrations.pickles.opponents import as_they_played, upgrade_pool


def seat(state: State) -> State:
    if "_sitting" in state:  # cf09ae9
        state["_one_seat"] = state.pop("_sitting")
    if "_seated" in state:  # f9317c5 played its opponents without the match loop
        game, seated = OneSeatGame(state["_game"]), tuple(state.pop("_seated"))
        if seated:
            game.seat(Lineup(seated), np.array([[OUTSIDER, *range(len(seated))]]))
        game.arena.outcomes[:] = state["_game"].outcome
        state |= {"_opposition": state.pop("_lineup"), "_one_seat": game}
        return _as_version_1(state)
    return _as_version_1(state) if "version" in state else state


def vector(state: State) -> State:
    if "_finished" not in state:  # f9317c5, or cf09ae9 before the first reset
        mode = state["metadata"]["autoreset_mode"]
        return _as_version_1(state | {"_finished": {}, "autoreset_mode": mode})
    return _as_version_1(state) if "version" in state else state


def _as_version_1(state: State) -> State:
    state.pop("version", None)
    upgrade_pool(state.get("_opposition") or state["_tables"]._opposition, state["rules"])
    if (spec := state.get("spec")) and spec.name == "JollyCat":
        arguments = {name: value for name, value in spec.kwargs.items() if name != "version"}
        if "opponents" in arguments:
            arguments["opponents"] = as_they_played(arguments["opponents"], state["rules"])
        state["spec"] = replace(spec, id="JollyCat-v1", kwargs=arguments)
    return state


class OneSeat(LearnerTables):
    """What f9317c5 had in place of `LearnerTables`. It turns into one as it loads."""

    def __setstate__(self, state: State) -> None:
        old, players = state.pop("seating"), state.pop("players")
        arena = Arena(old.options, len(old.tables), np.concatenate([old.tables, old.shown]))
        arena.seat(arena.everyone, players, old.occupants)
        arena.outcomes[:] = old.outcomes
        vars(self).update(_opposition=state.pop("_lineup"), arena=arena, **state)
        self.__class__ = LearnerTables  # type: ignore[assignment]
