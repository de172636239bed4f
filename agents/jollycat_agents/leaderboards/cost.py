"""What a board will cost, from the games that it lacks and its entries' measured speeds."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from jollycat_agents.arena.questions import decisions_in_a_game
from jollycat_agents.grading import costs, gain
from jollycat_agents.leaderboards.admission import Profile, Speed
from jollycat_agents.leaderboards.gains import GainTask
from jollycat_env.arrays import Array
from jollycat_env.options import Options

LOOKUP = Speed(call=1e-4, row=3e-7)  # of an entry that plays from its table of answers
# Seconds of one core for a decision: to play it, to measure its luck and to fit it.
_PLAY, _MEASURE, _FIT = 3e-7, 1e-6, 3e-6
_FOR_A_SET = 3.5e-6  # of an exact gain, beside asking the entry
_STEPS = 1.5  # the longest game of a batch, as a multiple of the mean one


@dataclass
class Cost:
    games: int = 0
    gains: int = 0
    seconds: float = 0.0

    def add_games(
        self, options: Options, lineups: Array, speeds: Array, batches: int, adjust: bool
    ) -> None:
        """Fixtures that are played in so many batches. `speeds` has a `Speed` for each member."""
        decisions = decisions_in_a_game(options)
        seated = np.bincount(lineups.ravel(), minlength=len(speeds))
        calls, rows = speeds.T
        own = _PLAY + adjust * _MEASURE + seated @ rows / lineups.size
        # In a batch, each member is asked once a step, if it is to act anywhere.
        asked = np.minimum(seated * decisions, batches * _STEPS * decisions)
        self.games += lineups.size
        self.seconds += lineups.size * decisions * own + asked @ calls

    def add_pilot(self, options: Options, games: int, speeds: Array) -> None:
        self.seconds += games * decisions_in_a_game(options) * (_FIT + speeds[:, 1].mean())

    def add_loads(self, profiles: Iterable[Profile], times: int) -> None:
        self.seconds += times * sum(profile.load_seconds for profile in profiles)

    def add_gain(self, task: GainTask, profile: Profile) -> None:
        self.gains += 1
        self.seconds += profile.load_seconds + task.questions * profile.speed.row
        if task.sampled:
            self.seconds += costs.of_sampled_gain(task.setup, gain.usual_games(task.setup))
        else:
            self.seconds += task.questions * _FOR_A_SET

    def in_words(self, workers: int) -> str:
        if not self.games and not self.gains:
            return "Nothing is left to play."
        work = [f"{self.games:,} games"] * bool(self.games)
        work += [f"{self.gains:,} gain{'s' * (self.gains > 1)}"] * bool(self.gains)
        return (
            f"To do: {' and '.join(work)}. That takes {_duration(self.seconds / workers)} on "
            f"{workers} worker{'s' * (workers > 1)}. Stopping loses no finished game."
        )


def _duration(seconds: float) -> str:
    if seconds < 60:
        return "less than a minute"
    count, unit = (seconds / 60, "minute") if seconds < 7200 else (seconds / 3600, "hour")
    return f"roughly {count:,.0f} {unit}{'s' * (round(count) > 1)}"
