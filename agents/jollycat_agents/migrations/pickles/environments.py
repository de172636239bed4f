"""The states of the objects in `jollycat_env`. Version 0 becomes version 1, in mid-game."""

from jollycat_agents.migrations.pickles import State
from jollycat_env.kernel.records import new_tables


def aec(state: State) -> State:
    """Version 0 had `last_round` in its infos. f9317c5 had no `flat`, and no generator."""
    state.pop("version", None)
    if "metadata" in state:
        state["metadata"] = state["metadata"] | {"name": "JollyCat-v1"}
    for info in state.get("infos", {}).values():
        info.pop("last_round", None)
    return {"flat": False, "_generator": None} | state


def game(state: State) -> State:
    """f9317c5 kept no public copy of the last showdown, and called a scenario a position."""
    if "_pair" in state:
        state["records"] = new_tables(3, state["options"].players)
        state["records"][:2], state["scenario"] = state.pop("_pair"), state.pop("position")
    return state


def batch(state: State) -> State:
    if "_shown" in state:
        state["_showdowns"] = state.pop("_shown")
    return state
