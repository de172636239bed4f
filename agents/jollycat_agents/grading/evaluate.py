"""`evaluate`: an agent's win rate against each line-up."""

from dataclasses import dataclass

from jollycat_agents.grading.replays import ReplayFolder
from jollycat_agents.grading.results import MatchResult, summarise
from jollycat_agents.grading.roster import Roster, checked
from jollycat_agents.grading.scores import Scores
from jollycat_agents.grading.scoring import Figures, score_matches
from jollycat_agents.grading.settings import EvaluateSettings
from jollycat_agents.policies.loading.specs import heuristics
from jollycat_agents.settings import takes


@dataclass(frozen=True)
class Evaluation:
    """An agent's results, one for each line-up.

    Attributes:
        hidden_state: Whether it has any. It then played one game at a time, which no seed repeats.
        partial: Whether the evaluation was stopped, and these are the figures of its games so far.
    """

    agent: str
    seed: int
    results: tuple[MatchResult, ...]
    hidden_state: bool = False
    partial: bool = False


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
        return Evaluation(name, settings.seed, results, hidden, partial)

    return score_matches(roster, matches, settings, evaluation, folder.count)
