"""`evaluate`: an agent's win rate against each line-up."""

from dataclasses import dataclass

from jollycat_agents.grading.replays import ReplayFolder
from jollycat_agents.grading.results import MatchResult, summarise
from jollycat_agents.grading.roster import Roster, checked
from jollycat_agents.grading.scores import Scores
from jollycat_agents.grading.scoring import score_matches
from jollycat_agents.grading.settings import EvaluateSettings
from jollycat_agents.policies.loading.specs import heuristics
from jollycat_agents.settings import takes


@dataclass(frozen=True)
class Evaluation:
    """With `hidden_state`, the agent played one game at a time, and no seed repeats its games."""

    agent: str
    seed: int
    results: tuple[MatchResult, ...]
    hidden_state: bool = False


@takes(EvaluateSettings)
def evaluate(settings: EvaluateSettings) -> Evaluation:
    """Play `agent` among copies of each opponent in `vs`, by default the five heuristics.

    Each win rate has a 95% interval of at most `precision` (0.05) points either way, and comes from
    the cheapest method. `exact` insists on an exact result. `games` plays so many against each
    opponent instead, with the luck taken out unless `adjust` is false.

    An opponent may be a `Pool`, and `vs` a dictionary that names them. `seats` plays one match
    instead, with these agents in the other seats from the agent's right.
    The folder `replays` gets the first `replay_games` games against each opponent.
    """
    roster = Roster(settings, [settings.agent], settings.vs, settings.seats, settings.max_rounds)
    settings = checked(settings, roster.options)
    matches = roster.matches(settings.seed, heuristics(roster.options.rules))
    folder = ReplayFolder(settings, matches)
    figures = score_matches(roster, matches, settings, folder.count)
    played = [each for each in figures if isinstance(each, Scores)]
    folder.write([each.replays for each in played])
    results = tuple(summarise(each) if isinstance(each, Scores) else each[0] for each in figures)
    hidden_state = any(each.match.one_at_a_time for each in played)
    return Evaluation(roster.agents[roster.scored[0]].name, settings.seed, results, hidden_state)
