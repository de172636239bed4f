"""The state of a `SelfPlayVecEnv`."""

import numpy as np

from jollycat_agents.migrations.pickles import State
from jollycat_agents.migrations.pickles.opponents import upgrade_pool


def tables(state: State) -> State:
    """Earlier releases let any trainer step the tables. f9317c5 kept no totals of their games."""
    if state.get("_totals") is None:
        state["_totals"] = np.full((state["num_envs"], 2), np.nan)
    if "by_seat" not in state and state["learning_seats"] == 1:
        for part in state["_parts"]:
            upgrade_pool(part._tables._opposition, state["rules"])
    return {"by_seat": True} | state
