"""An agent's result against one line-up."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from jollycat_agents.display import Displayed, Part, record
from jollycat_agents.grading import text
from jollycat_agents.grading.intervals import Interval, wilson
from jollycat_agents.grading.scores import Scores

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True)
class MatchResult(Displayed):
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
        decisions: How many the agent made in these games; `None` for an exact result.
        illegal_actions: How many of an actor's were forbidden, and counted as keep.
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
    decisions: int | None = None
    illegal_actions: int = 0

    def parts(self) -> Iterator[Part]:
        yield text.match_table([self])

    def records(self) -> list[dict[str, Any]]:
        return [record(**{k: x for k, x in vars(self).items() if not k.startswith("seat_")})]

    def plot(self) -> "Figure":
        """The win rate in each seat."""
        from jollycat_agents.figures import Dot, dot_plot

        seats = enumerate(zip(self.seat_win_rates, self.seat_ci95, strict=True), 1)
        dots = [Dot(f"seat {seat}", rate, ci95) for seat, (rate, ci95) in seats]
        title = f"Against {self.opponent}, by seat from the first dealer's right"
        return dot_plot(title, dots, fair_share=self.fair_share)


def summarise(scores: Scores) -> MatchResult:
    games, wins = scores.games, scores.wins[:, 1].tolist()
    players, win_rate = len(wins), sum(wins) / games
    rates = tuple(won * players / games for won in wins)
    plain = MatchResult(
        opponent=scores.match.name,
        players=players,
        games=games,
        win_rate=win_rate,
        ci95=wilson(win_rate, games),
        fair_share=1 / players,
        seat_win_rates=rates,
        seat_ci95=tuple(wilson(rate, games / players) for rate in rates),
        mean_rounds=scores.rounds / games,
        truncated=scores.truncated,
        exact=False,
        plain_win_rate=win_rate,
        plain_ci95=wilson(win_rate, games),
        saving=1.0,
        truncated_share=scores.truncated / games,
        decisions=int(scores.counts[0, 0]),
        illegal_actions=int(scores.counts[0, 1]),
    )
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
