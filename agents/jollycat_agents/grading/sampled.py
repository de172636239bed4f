"""The sampled win rate of one agent against a line-up."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from jollycat_agents.arena.games import NO_WINNER, MatchGames
from jollycat_agents.arena.lineup import Lineup
from jollycat_agents.grading.intervals import Interval, wilson
from jollycat_agents.grading.matches import batches
from jollycat_agents.grading.trial import Scores
from jollycat_agents.policies.agent import Player
from jollycat_env.options import Options


@dataclass(frozen=True)
class MatchResult:
    """One agent's result against one line-up.

    Attributes:
        opponent: The name of the opponent, of the seating or of the pool.
        games: How many were played; `None` for an exact result.
        ci95: The 95% interval of `win_rate`. An exact result's has no width.
        fair_share: 1 / players, which is what equals win.
        seat_win_rates: Counted from the first dealer's right; the last is the first dealer's.
        seat_ci95: The interval of each of those.
        mean_rounds: The mean length of a game.
        truncated: Games that reached `max_rounds`. They count as played and not won. An exact
            result has 0, or `None` if some would.
        truncated_share: The same as a share of the games.
        method: `plain`, `exact`, or `adjusted`: the rates and intervals have the luck taken out.
        plain_win_rate: The share of the games that it won; `None` for an exact result.
        plain_ci95: The interval of that.
        saving: How many times more games a plain evaluation would need for this precision.
    """

    opponent: str
    players: int
    games: int | None
    win_rate: float
    ci95: Interval
    fair_share: float
    seat_win_rates: tuple[float, ...]
    seat_ci95: tuple[Interval, ...]
    mean_rounds: float
    truncated: int | None
    exact: bool
    method: str = "plain"
    plain_win_rate: float | None = None
    plain_ci95: Interval | None = None
    saving: float | None = None
    truncated_share: float = 0.0


@dataclass(frozen=True)
class MatchTask:
    """Gives the wins in each seat, then the rounds and the truncated games. Such tallies add up."""

    options: Options
    seed: int
    streams: range
    agent: Any  # a key of the cast, as are the members of the line-up
    lineup: Lineup[Any]

    def __call__(self, cast: Any) -> NDArray[np.int64]:
        agent, lineup = cast[self.agent], self.lineup.map(cast.__getitem__)
        games = MatchGames(self.options, self.seed, self.streams, agent, lineup)
        winners = games.play()
        wins = np.bincount(games.seats[winners == games.seats], minlength=self.options.players)
        return np.array([*wins, games.rounds, (winners == NO_WINNER).sum()])


def summarise(opponent: str, games: int, tallies: Iterable[NDArray[np.int64]]) -> MatchResult:
    *wins, rounds, truncated = np.asarray(sum(tallies)).tolist()
    players = len(wins)
    by_seat = tuple(won * players / games for won in wins)
    win_rate = sum(wins) / games
    return MatchResult(
        opponent=opponent,
        players=players,
        games=games,
        win_rate=win_rate,
        ci95=wilson(win_rate, games),
        fair_share=1 / players,
        seat_win_rates=by_seat,
        seat_ci95=tuple(wilson(rate, games / players) for rate in by_seat),
        mean_rounds=rounds / games,
        truncated=truncated,
        exact=False,
        plain_win_rate=win_rate,
        plain_ci95=wilson(win_rate, games),
        saving=1.0,
        truncated_share=truncated / games,
    )


def summarise_adjusted(opponent: str, scores: Scores) -> MatchResult:
    tally = np.array([*scores.wins[:, 1], scores.rounds, scores.truncated])
    plain = summarise(opponent, scores.figures[0].games, [tally])
    if not scores.adjustment.baselines:
        return plain
    overall, by_seat = scores.overall(0), scores.by_seat(0)
    return replace(
        plain,
        method="adjusted",
        win_rate=overall.value,
        ci95=overall.ci95,
        seat_win_rates=tuple(seat.value for seat in by_seat),
        seat_ci95=tuple(seat.ci95 for seat in by_seat),
        saving=overall.value * (1 - overall.value) / overall.variance,
    )


def sample_match(
    options: Options,
    seed: int,
    games: int,
    agent: Player,
    opponent: Player,
    first_stream: int = 0,
    report: Callable[[int, str], None] = lambda done, note: None,
) -> MatchResult:
    """Play a whole match in this process. `games` must be a multiple of the table size."""

    def tallies() -> Iterator[NDArray[np.int64]]:
        for streams in batches(games, first_stream):
            yield MatchTask(options, seed, streams, 0, Lineup((1,)))([agent, opponent])
            report(streams.stop - first_stream, "")

    return summarise(opponent.name, games, tallies())
