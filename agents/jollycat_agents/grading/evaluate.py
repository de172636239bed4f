"""`evaluate`: an agent's win rate against each line-up."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from jollycat_agents.citable import Citable, origin
from jollycat_agents.display import Displayed, Part
from jollycat_agents.grading import text
from jollycat_agents.grading.intervals import Interval
from jollycat_agents.grading.replays import ReplayFolder
from jollycat_agents.grading.results import MatchResult, summarise
from jollycat_agents.grading.roster import Roster, checked
from jollycat_agents.grading.scores import Scores
from jollycat_agents.grading.scoring import Figures, score_matches
from jollycat_agents.grading.settings import EvaluateSettings
from jollycat_agents.policies.loading.specs import heuristics
from jollycat_agents.settings import takes
from jollycat_agents.threads import one_blas_thread
from jollycat_agents.watching import shows_progress
from jollycat_env.errors import UsageError

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Value = TypeVar("Value")


class SeveralMatchesError(UsageError, AttributeError):
    """An `AttributeError` too, so that whatever lists an object's attributes passes over it."""


class _OfTheMatch(Generic[Value]):
    """The field of this name in an evaluation's only `MatchResult`."""

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __get__(self, evaluation: "Evaluation", owner: type) -> Value:
        if evaluation is None:
            return self
        if len(results := evaluation.results) > 1:
            raise SeveralMatchesError(
                f"this evaluation has {len(results)} matches, each with its own {self._name}: "
                f"read .results[0].{self._name} for {results[0].opponent}, or give vs one opponent"
            )
        value: Value = getattr(results[0], self._name)
        return value


@dataclass(frozen=True)
class Evaluation(Citable, Displayed):
    """An agent's results, one for each line-up. With only one, it has that result's fields too.

    Attributes:
        hidden_state: Whether it has any. It then played one game at a time, which no seed repeats.
        partial: Whether the evaluation was stopped, and these are the figures of its games so far.
    """

    agent: str
    seed: int
    results: tuple[MatchResult, ...]
    hidden_state: bool = False
    partial: bool = False

    opponent = _OfTheMatch[str]()
    players = _OfTheMatch[int]()
    games = _OfTheMatch[int | None]()
    win_rate = _OfTheMatch[float]()
    ci95 = _OfTheMatch[Interval]()
    fair_share = _OfTheMatch[float]()
    seat_win_rates = _OfTheMatch[tuple[float, ...]]()
    seat_ci95 = _OfTheMatch[tuple[Interval, ...]]()
    mean_rounds = _OfTheMatch[float]()
    truncated = _OfTheMatch[int | None]()
    exact = _OfTheMatch[bool]()
    method = _OfTheMatch[str]()
    plain_win_rate = _OfTheMatch[float | None]()
    plain_ci95 = _OfTheMatch[Interval | None]()
    saving = _OfTheMatch[float | None]()
    truncated_share = _OfTheMatch[float]()
    decisions = _OfTheMatch[int | None]()
    illegal_actions = _OfTheMatch[int]()

    def parts(self, *, details: bool = False) -> Iterator[Part]:
        return text.of_evaluation(self, details)

    def records(self) -> list[dict[str, Any]]:
        return [{"agent": self.agent} | row for each in self.results for row in each.records()]

    def plot(self) -> "Figure":
        """The win rate against each line-up."""
        from jollycat_agents.figures import Dot, dot_plot

        first = self.results[0]
        dots = [Dot(each.opponent, each.win_rate, each.ci95) for each in self.results]
        title = f"{self.agent} at a table of {first.players}, by opponent"
        return dot_plot(title + " (partial)" * self.partial, dots, fair_share=first.fair_share)


@shows_progress
@one_blas_thread()
@takes(EvaluateSettings)
def evaluate(settings: EvaluateSettings) -> Evaluation:
    """Play `agent` among copies of each opponent in `vs`, by default the five heuristics.

    Each win rate has a 95% interval of at most `precision` (0.05) points either way, and comes from
    the cheapest method. `exact` insists on an exact result. `games` plays so many against each
    opponent instead, with the luck taken out unless `adjust` is false.

    An opponent may be a `Pool`, and `vs` a dictionary that names them. `seats` plays one match
    instead, with these agents in the other seats from the agent's right.
    The folder `replays` gets the first `replay_games` games against each opponent.
    After Ctrl-C or an actor's exception, the error's `partial` holds the result so far.
    """
    roster = Roster(settings, [settings.agent], settings.vs, settings.seats, settings.max_rounds)
    settings = checked(settings, roster.options)
    matches = roster.matches(settings.seed, heuristics(roster.options.rules))
    folder = ReplayFolder(settings, matches)

    def evaluation(figures: list[Figures], partial: bool) -> Evaluation:
        played = [each for each in figures if isinstance(each, Scores)]
        if not partial:
            folder.write([each.replays for each in played])
        results = tuple(summarise(one) if isinstance(one, Scores) else one[0] for one in figures)
        name, hidden = (
            roster.agents[roster.scored[0]].name,
            any(s.match.hidden_state for s in played),
        )
        return Evaluation(
            name, settings.seed, results, hidden, partial, **origin(roster.options.rules)
        )

    return score_matches(roster, matches, settings, evaluation, folder.count)
