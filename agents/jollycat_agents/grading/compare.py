"""`compare`: which of two agents is better, on the same deals."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from jollycat_agents.citable import Citable, origin
from jollycat_agents.display import Displayed, Part, record
from jollycat_agents.grading import text
from jollycat_agents.grading.intervals import Interval, bonett_price, games_to_show, wilson
from jollycat_agents.grading.results import MatchResult
from jollycat_agents.grading.roster import Roster, checked
from jollycat_agents.grading.scores import Scores
from jollycat_agents.grading.scoring import Figures, score_matches
from jollycat_agents.grading.settings import CompareSettings
from jollycat_agents.policies.loading.specs import usual_opponent
from jollycat_agents.settings import takes
from jollycat_agents.threads import one_blas_thread
from jollycat_agents.watching import shows_progress
from jollycat_env.errors import UsageError

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_ROUNDING = 1e-12  # exact win rates that differ by less are equal


@dataclass(frozen=True)
class Comparison(Citable, Displayed):
    """A against B, each beside the same line-up.

    Attributes:
        difference: A's win rate less B's.
        verdict: A is `better`, `worse` or `indistinguishable`.
        games: The games that each played; `None` for an exact result.
        games_needed: If they are indistinguishable, about how many games would show a difference
            of the measured size four times in five. `None` if they won the very same games.
        saving: How many times more games two plain evaluations would need for this precision.
        method: `plain`, `exact`, or `adjusted`: the rates and intervals have the luck taken out.
        plain_difference: The difference in games won; `None` for an exact result.
        plain_ci95: The interval of that.
        truncated_share: The share of their games that reached `max_rounds`, and so had no winner.
        hidden_state: Whether one has any, so that they played one game at a time.
        decisions: How many each made; `None` for an exact result.
        illegal_actions: How many of each actor's were forbidden, and counted as keep.
        partial: Whether it was stopped, and these are the figures of its games so far.
        among_copies: Whether the line-up is copies of `opponent`, and not a pool or a seating.
    """

    agents: tuple[str, str]
    opponent: str
    players: int
    seed: int
    games: int | None
    win_rates: tuple[float, float]
    win_rates_ci95: tuple[Interval, Interval]
    difference: float
    ci95: Interval
    verdict: str
    games_needed: int | None
    saving: float | None
    method: str = "plain"
    plain_difference: float | None = None
    plain_ci95: Interval | None = None
    truncated_share: float = 0.0
    hidden_state: bool = False
    decisions: tuple[int, ...] | None = None
    illegal_actions: tuple[int, ...] = (0, 0)
    partial: bool = False
    among_copies: bool = False

    def parts(self) -> Iterator[Part]:
        return text.of_comparison(self)

    def records(self) -> list[dict[str, Any]]:
        """A row for each agent, where `difference` is its win rate less the other's."""
        shared = {name: getattr(self, name) for name in ("opponent", "players", "games", "method")}
        low, high = self.ci95
        leads = [(self.difference, (low, high)), (-self.difference, (-high, -low))]
        rows = zip(self.agents, self.win_rates, self.win_rates_ci95, leads, strict=True)
        return [
            record(agent=name, win_rate=rate, ci95=ci95, difference=lead, difference_ci95=ends)
            | shared
            for name, rate, ci95, (lead, ends) in rows
        ]

    def plot(self) -> "Figure":
        """Both win rates. The title has their difference, whose interval decides the verdict."""
        from jollycat_agents.figures import Dot, dot_plot

        dots = list(map(Dot, self.agents, self.win_rates, self.win_rates_ci95))
        title = f"Against {self.opponent}{' (partial)' * self.partial}. {text.difference(self)}"
        return dot_plot(title, dots)


@shows_progress
@one_blas_thread()
@takes(CompareSettings)
def compare(settings: CompareSettings) -> Comparison:
    """Play `a` and `b` among copies of `vs`, by default `careful:4`, on the same deals and seats.

    The difference has a 95% interval of at most `precision` (0.05) points either way, and comes
    from the cheapest method. `exact` insists on an exact result. `games` has each play so many
    instead, with the luck taken out unless `adjust` is false.

    `vs` may be a `Pool`, whose draws are the same for both. `seats` instead lists the other seats,
    from the agent's right.
    """
    pair = [settings.a, settings.b]
    roster = Roster(settings, pair, settings.vs, settings.seats, settings.max_rounds)
    settings = checked(settings, roster.options)
    matches = roster.matches(settings.seed, usual_opponent(roster.options.rules))
    if len(matches) > 1:
        raise UsageError(f"vs must be one opponent, not {len(matches)}: or pass seats, or a Pool")
    a, b = (roster.agents[key].name for key in roster.scored)
    copies = settings.seats is None and not matches[0].lineup.weights

    def comparison(figures: list[Figures], partial: bool) -> Comparison:
        (scores,) = figures
        if not isinstance(scores, Scores):
            result = _exactly((a, b), settings.seed, *scores)
        else:
            plain = replace(_in_games_won((a, b), scores), partial=partial)
            result = _adjusted(plain, scores) if scores.adjustment.baselines else plain
        return replace(result, among_copies=copies, **origin(roster.options.rules))

    return score_matches(roster, matches, settings, comparison)


def _in_games_won(names: tuple[str, str], scores: Scores) -> Comparison:
    _, only_b, only_a, both = scores.wins.sum(0).tolist()
    games, match = scores.games, scores.match
    a, b, difference = (only_a + both) / games, (only_b + both) / games, (only_a - only_b) / games
    interval = bonett_price(only_a, only_b, games)
    variance = (only_a + only_b) / games - difference**2
    return Comparison(
        agents=names,
        opponent=match.name,
        players=match.options.players,
        seed=match.seed,
        games=games,
        win_rates=(a, b),
        win_rates_ci95=(wilson(a, games), wilson(b, games)),
        difference=difference,
        ci95=interval,
        verdict=_verdict(interval),
        games_needed=_games_needed(difference, interval, games) if only_a + only_b else None,
        saving=(a * (1 - a) + b * (1 - b)) / variance if variance > 0 else None,
        plain_difference=difference,
        plain_ci95=interval,
        truncated_share=scores.truncated / (2 * games),
        hidden_state=match.hidden_state,
        decisions=tuple(scores.counts[:, 0].tolist()),
        illegal_actions=tuple(scores.counts[:, 1].tolist()),
    )


def _adjusted(plain: Comparison, scores: Scores) -> Comparison:
    a, b, difference = scores.overall(0), scores.overall(1), scores.overall(2, lowest=-1.0)
    differ = bool(scores.figures[2].sums[2].any())
    needed = _games_needed(difference.value, difference.ci95, scores.games)
    separate = a.value * (1 - a.value) + b.value * (1 - b.value)
    return replace(
        plain,
        method="adjusted",
        win_rates=(a.value, b.value),
        win_rates_ci95=(a.ci95, b.ci95),
        difference=difference.value,
        ci95=difference.ci95,
        verdict=_verdict(difference.ci95),
        games_needed=needed if differ else None,
        saving=separate / difference.variance if differ else None,
    )


def _exactly(names: tuple[str, str], seed: int, a: MatchResult, b: MatchResult) -> Comparison:
    difference = a.win_rate - b.win_rate if abs(a.win_rate - b.win_rate) > _ROUNDING else 0.0
    return Comparison(
        agents=names,
        opponent=a.opponent,
        players=a.players,
        seed=seed,
        games=None,
        win_rates=(a.win_rate, b.win_rate),
        win_rates_ci95=(a.ci95, b.ci95),
        difference=difference,
        ci95=(difference, difference),
        verdict=_verdict((difference, difference)),
        games_needed=None,
        saving=None,
        method="exact",
        truncated_share=(a.truncated_share + b.truncated_share) / 2,
    )


def _verdict(interval: Interval) -> str:
    return "better" if interval[0] > 0 else "worse" if interval[1] < 0 else "indistinguishable"


def _games_needed(difference: float, interval: Interval, games: int) -> int | None:
    decided = _verdict(interval) != "indistinguishable"
    return None if decided else games_to_show(difference, interval, games)
