"""The state of a `SelfPlayVecEnv`."""

import numpy as np

from jollycat_agents.migrations.pickles import State


def tables(state: State) -> State:
    """Earlier releases let any trainer step the tables. f9317c5 kept no totals of their games."""
    if state.get("_totals") is None:
        state["_totals"] = np.full((state["num_envs"], 2), np.nan)
    return {"by_seat": True} | state
