"""How long a board will take: the shared costs of what it lacks, and its entries' own speeds."""

from collections.abc import Collection, Iterable, Mapping

import numpy as np

from jollycat_agents.grading import costs, gain
from jollycat_agents.leaderboards.play import adjusted
from jollycat_agents.leaderboards.play.admission import Profile, Speed
from jollycat_agents.leaderboards.play.fixtures import Fixtures
from jollycat_agents.leaderboards.play.gains import GainTask
from jollycat_agents.leaderboards.play.schedule import Schedule
from jollycat_agents.progress import in_words, rounded

_LIKE_BUILT_IN = Speed(call=1e-4, row=0)  # the shared costs already pay for such a player's rows
_STEPS = 1.5  # the longest game of a batch, as a multiple of the mean one


class WorkLeft:
    """`lookups` has the digest and the table size of each entry that will play from a lookup."""

    def __init__(
        self,
        profiles: Mapping[str, Profile],
        lookups: Collection[tuple[str, int]],
        *,
        adjust: bool,
    ) -> None:
        self._profiles, self._lookups, self._adjust = profiles, lookups, adjust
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

    def add_fixtures(self, schedule: Schedule, missing: Iterable[Fixtures]) -> None:
        setup, games, decisions = schedule.options, 0, costs.decisions(schedule.options)
        calls, rows = np.transpose([self._speed(d, setup.players) for d in schedule.digests])
        actors = [d in self._profiles and self._profiles[d].is_actor for d in schedule.digests]
        for fixtures in missing:
            turns = decisions * np.bincount(fixtures.lineups.ravel(), minlength=len(rows))
            # In a batch, each member is asked once a step, if it is to act anywhere.
            asked = np.minimum(turns, len(fixtures.batches) * _STEPS * decisions)
            self._seconds += turns @ rows + asked @ calls
            self._by_actors += float(turns @ actors)
            games += fixtures.games
        self._games += games
        self._seconds += costs.of_games(setup, games, baselines=int(self._adjust))
        if self._adjust and games:
            pilot, piloting = adjusted.pilot_games(schedule), np.where(actors, 0, rows).mean()
            self._seconds += costs.of_pilot(setup, pilot) + pilot * decisions * piloting

    def add_loads(self, playing: Iterable[Profile], workers: int) -> None:
        """Each worker starts the entries that play for themselves, and the audit starts all."""
        if self._games:
            self._seconds += workers * sum(profile.load_seconds for profile in playing)
            self._seconds += sum(profile.load_seconds for profile in self._profiles.values())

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
        if digest in self._profiles and (digest, players) not in self._lookups:
            return self._profiles[digest].speed
        return _LIKE_BUILT_IN
