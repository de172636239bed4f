"""How long a board will take: the shared costs of what it lacks, and its entries' own speeds."""

from collections.abc import Collection, Iterable, Mapping

import numpy as np

from jollycat_agents.grading import costs, gain
from jollycat_agents.leaderboards.play.admission import Profile, Speed
from jollycat_agents.leaderboards.play.gains import GainTask
from jollycat_agents.leaderboards.play.missing import Missing
from jollycat_agents.progress import in_words, rounded

_LIKE_BUILT_IN = Speed(call=5e-5, row=0)  # the shared costs already pay for such a player's rows
_STEPS = 1.5  # the longest game of a batch, as a multiple of the mean one


class WorkLeft:
    """`lookups` has the digest and the table size of each entry that will play from a lookup."""

    def __init__(
        self, profiles: Mapping[str, Profile], lookups: Collection[tuple[str, int]]
    ) -> None:
        self._profiles, self._lookups = profiles, lookups
        self._games, self._gains, self._seconds = 0, 0, 0.0
        self._by_actors = 0.0  # decisions

    def add_gain(self, task: GainTask) -> None:
        profile = self._profiles[task.digest]
        self._gains += 1
        self._seconds += profile.load_seconds + task.questions * profile.speed.row
        if task.sampled:
            self._seconds += costs.of_sampled_gain(task.setup, gain.usual_games(task.setup))
        else:
            self._seconds += costs.of_exact_gain(task.setup)

    def add_games(self, missing: Missing) -> None:
        setup, pilot = missing.schedule.options, missing.schedule.inputs.pilot_games
        digests = [entry.digest for entry in missing.admitted.values()]
        calls, rows = np.transpose([self._speed(digest, setup.players) for digest in digests])
        actors = [self._profiles[digest].is_actor for digest in digests]
        decisions = costs.decisions(setup)
        for block in missing.blocks():
            seats = np.bincount(block.rivals.ravel(), minlength=len(digests))
            seats[block.entry] += len(block)
            turns = seats * decisions / setup.players
            # In a block, each player is asked once a step, if it is to act anywhere.
            self._seconds += turns @ rows + np.minimum(turns, _STEPS * decisions) @ calls
            self._seconds += costs.of_games(setup, len(block), baselines=int(pilot > 0))
            self._by_actors += float(turns @ actors)
            self._games += len(block)
        for entry in missing.pilots():
            own = 0 if actors[entry] else pilot * decisions / setup.players * rows[entry]
            self._seconds += costs.of_pilot(setup, pilot) + own

    def add_loads(self, playing: Iterable[Profile], workers: int) -> None:
        """An entry that plays for itself starts for its pilot, alone, and in each worker."""
        if self._games:
            self._seconds += (2 + workers) * sum(profile.load_seconds for profile in playing)

    def in_words(self, workers: int, *, actors_timed: bool) -> str:
        if not self._games and not self._gains:
            return "Nothing is left to play."
        work = [f"{self._games:,} games"] * bool(self._games)
        if self._by_actors:
            work[0] += f" (about {rounded(self._by_actors):,} decisions by actors)"
        untimed = ", and the actors' own time" * bool(self._by_actors and not actors_timed)
        work += [f"{self._gains:,} gain{'s' * (self._gains > 1)}"] * bool(self._gains)
        return (
            f"To do: {' and '.join(work)}. That takes {in_words(self._seconds / workers)} on "
            f"{workers} worker{'s' * (workers > 1)}{untimed}. Stopping loses no finished game."
        )

    def _speed(self, digest: str, players: int) -> Speed:
        is_lookup = (digest, players) in self._lookups
        return _LIKE_BUILT_IN if is_lookup else self._profiles[digest].speed
