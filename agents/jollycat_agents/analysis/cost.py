"""Saying what a gain will cost, at the speed of the agents' first answers."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

from jollycat_agents.grading import costs, gain
from jollycat_agents.grading.announcing import Announcer, Work
from jollycat_agents.grading.match import Match
from jollycat_agents.grading.roster import Roster
from jollycat_agents.grading.running import share_out
from jollycat_agents.grading.settings import GradingSettings
from jollycat_agents.policies.agent import looks_back
from jollycat_agents.progress import Report, in_words, is_long, progress_bar, remark, rounded
from jollycat_agents.solver.size import size_of


def announce_exact(roster: Roster, show: bool) -> None:
    """Nothing is said of a gain that is about to be refused."""
    size = size_of(roster.options.rules, roster.options.players)
    if size.feasible and not any(map(looks_back, roster.agents.values())):
        asked = dict.fromkeys(roster.agents, float(size.information_sets))
        work = Work(seconds=costs.of_exact_gain(roster.options), decisions=asked)
        Announcer(roster.agents, roster.options, show).announce(work)


def announce_sampled(roster: Roster, match: Match, settings: GradingSettings) -> int:
    """The pilots and the fewest games. Only their gain shows whether a precision needs more.

    Gives the number of workers for them.
    """
    if any(map(looks_back, roster.agents.values())):
        return 1
    work, games = Work(), settings.games or gain.FEWEST_GAMES
    pilots = 2 * gain.pilot_games_for(settings.half_width)
    work.play(match, pilots, costs.of_pilot(match.options, pilots))
    work.play(match, games, costs.of_sampled_gain(match.options, games))
    for key in match.lineup.members:
        asked = games * costs.decisions(match.options) * costs.ASKED_AGAIN
        work.ask(key, asked / len(match.lineup.members))
    announcer = Announcer(roster.agents, roster.options, settings.shown)
    return share_out(roster, settings, announcer, work)


class SampleProgress:
    """One bar for a whole sample, whose size is known better and better as it grows."""

    def __init__(self, bar: Report, show: bool) -> None:
        self._bar, self._show = bar, show
        self._expected = self._said = 0
        self.seconds_each = 0.0

    @contextmanager
    def timing(self, games: float) -> Iterator[None]:
        start = time.perf_counter()
        yield
        self.seconds_each = (time.perf_counter() - start) / games

    def expect(self, games: int, done: int = 0, other_seconds: float = 0) -> None:
        """Say so, if that is news."""
        seconds, self._expected = (games - done) * self.seconds_each + other_seconds, games
        if self._show and is_long(seconds) and not 0.7 < self._said / games < 1.4:
            self._said = games
            remark(
                f"By the games so far, this gain needs a sample of about {rounded(games):,} "
                f"games. That takes {in_words(seconds)} more."
            )

    def reporter(self, done: int) -> Report:
        """For the games that follow so many."""
        return lambda more, _: self._bar(99 * (done + more) // self._expected, "")


@contextmanager
def sample_progress(show: bool) -> Iterator[SampleProgress]:
    with progress_bar("Sampling", 100, "%", show=show) as bar:
        yield SampleProgress(bar, show)
        bar(100, "")
