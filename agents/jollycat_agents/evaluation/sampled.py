"""The sampled win rate of one agent among copies of an opponent."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from jollycat_agents.evaluation.games import NO_WINNER
from jollycat_agents.evaluation.intervals import Interval, wilson
from jollycat_agents.evaluation.matches import MatchGames, batches, play_match
from jollycat_agents.policies.specs import Agent
from jollycat_env.options import Options


@dataclass(frozen=True)
class MatchResult:
    """One agent's result among copies of one opponent.

    Attributes:
        games: How many were played; `None` for an exact result.
        ci95: The 95% interval of `win_rate`. An exact result's has no width.
        fair_share: 1 / players, which is what equals win.
        seat_win_rates: Counted from the first dealer's right; the last is the first dealer's.
        seat_ci95: The interval of each of those.
        mean_rounds: The mean length of a game.
        truncated: Games that reached `max_rounds`. They count as played and not won.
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
    truncated: int
    exact: bool


def tally(played: MatchGames, players: int) -> NDArray[np.int64]:
    """The wins in each seat, then the rounds and the truncated games. Tallies add up."""
    wins = np.bincount(played.seats[played.won], minlength=players)
    rounds = played.results.rounds.sum(dtype=np.int64)
    return np.array([*wins, rounds, (played.results.winners == NO_WINNER).sum()])


def summarise(opponent: str, games: int, tallies: Iterable[NDArray[np.int64]]) -> MatchResult:
    *wins, rounds, truncated = np.asarray(sum(tallies)).tolist()
    players = len(wins)
    by_seat = tuple(won * players / games for won in wins)
    return MatchResult(
        opponent=opponent,
        players=players,
        games=games,
        win_rate=sum(wins) / games,
        ci95=wilson(sum(wins) / games, games),
        fair_share=1 / players,
        seat_win_rates=by_seat,
        seat_ci95=tuple(wilson(rate, games / players) for rate in by_seat),
        mean_rounds=rounds / games,
        truncated=truncated,
        exact=False,
    )


def sample_match(
    options: Options,
    seed: int,
    games: int,
    agent: Agent,
    opponent: Agent,
    first_stream: int = 0,
    report: Callable[[int, str], None] = lambda done, note: None,
) -> MatchResult:
    """Play a whole match in this process. `games` must be a multiple of the table size."""

    def tallies() -> Iterator[NDArray[np.int64]]:
        for streams in batches(games, first_stream):
            yield tally(play_match(options, seed, streams, agent, opponent), options.players)
            report(streams.stop - first_stream, "")

    return summarise(opponent.name, games, tallies())
