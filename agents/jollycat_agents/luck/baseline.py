"""The baseline of a match: all that is fitted to a pilot, to measure the luck of other games."""

from dataclasses import dataclass

import numpy as np

from jollycat_agents.luck.deck import deck_of
from jollycat_agents.luck.fitting import fit_value_function
from jollycat_agents.luck.forecast import build_forecast
from jollycat_agents.luck.habits import fit_habits
from jollycat_agents.luck.pilot import Pilot
from jollycat_agents.luck.surprise import surprises
from jollycat_agents.luck.value_function import ValueFunction
from jollycat_env.arrays import Array
from jollycat_env.options import Options


@dataclass(frozen=True, eq=False)
class Baseline:
    options: Options
    habits: Array  # by kind of player
    own: Array  # the scored agents' mean habits
    others: Array  # and their opponents'
    value_function: ValueFunction


def fit_baseline(options: Options, pilot: Pilot, count: int) -> Baseline:
    """`count` is the number of kinds of player."""
    deck, rounds, kinds, seats = deck_of(options.rules), pilot.rounds, pilot.kinds, pilot.seats
    habits = fit_habits(deck, rounds, kinds, count)
    is_scored = np.arange(options.players) == seats[:, None]
    others, own = fit_habits(deck, rounds, is_scored.astype(np.int64), 2)
    found = surprises(deck, build_forecast(deck, own, others), habits, rounds, kinds, seats)
    value_function = fit_value_function(
        rounds, found, kinds, seats, pilot.wins, count, options.max_rounds
    )
    return Baseline(options, habits, own, others, value_function)
