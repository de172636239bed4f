"""The steps that `evaluate` and `compare` share: test for hidden state, plan, and play."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import TypeVar

from jollycat_agents.arena.consistency import HiddenStateError
from jollycat_agents.arena.hidden_state import QUESTIONS, Suspect, suspects_among
from jollycat_agents.grading.announcing import Announcer
from jollycat_agents.grading.match import Match
from jollycat_agents.grading.planning import Plan, expected_work, make_plan, planned_work
from jollycat_agents.grading.results import MatchResult
from jollycat_agents.grading.roster import Roster
from jollycat_agents.grading.running import open_checked_runner, share_out
from jollycat_agents.grading.scores import Scores
from jollycat_agents.grading.settings import MatchSettings
from jollycat_agents.grading.trial import Trial, too_long
from jollycat_agents.policies.agent import is_actor
from jollycat_agents.policies.interface import PolicyError
from jollycat_agents.progress import progress_bar
from jollycat_agents.threads import threaded_map

Figures = Scores | tuple[MatchResult, ...]  # played, or else exact for each scored agent
Result = TypeVar("Result")
_FEWEST_QUESTIONS = 100
_PLANS_AT_ONCE = 4  # each holds a pilot, and has threads of its own


def score_matches(
    roster: Roster,
    matches: Sequence[Match],
    settings: MatchSettings,
    summarise: Callable[[list[Figures], bool], Result],
    recorded: int = 0,
) -> Result:
    """`summarise` gets each match's figures, and whether they are only partial.

    After Ctrl-C or an actor's failure, the error carries the result so far as `partial`.
    `recorded` games of each match are kept as replays.
    """
    announcer = Announcer(roster.agents, roster.options, settings.shown)
    scoring = _Scoring(roster, settings, recorded, announcer)
    try:
        scoring.run(matches)
    except (KeyboardInterrupt, PolicyError) as error:
        has_actors = any(map(is_actor, roster.agents.values()))
        kept = isinstance(error, KeyboardInterrupt) or has_actors
        done = [each for each in scoring.figures if not isinstance(each, Scores) or each.games]
        if kept and done and not isinstance(error, HiddenStateError):
            vars(error)["partial"] = so_far = summarise(done, True)
            error.add_note(f"This error holds the games so far as `partial`:\n{so_far}")
        raise
    return summarise(scoring.figures, False)


@dataclass
class _Scoring:
    roster: Roster
    settings: MatchSettings
    recorded: int
    announcer: Announcer
    figures: list[Figures] = field(default_factory=list)  # they grow as the games are played

    def run(self, matches: Sequence[Match]) -> None:
        roster, agents, settings = self.roster, self.roster.agents, self.settings
        others = suspects_among(
            [agent for key, agent in agents.items() if key not in roster.scored]
        )
        scored = [suspect for key in roster.scored for suspect in suspects_among([agents[key]])]
        work = expected_work(roster, matches, settings, bool(self.recorded))
        self.settings = replace(settings, workers=share_out(roster, settings, self.announcer, work))
        count = min(max((settings.games or 2 * QUESTIONS) // 2, _FEWEST_QUESTIONS), QUESTIONS)
        for suspect in others:
            suspect.question(roster.options, None, count)
        has_played = False
        try:
            for suspect in scored:
                for lineup in map(roster.loaded, matches):
                    beside = None if any(map(is_actor, lineup.members)) else lineup
                    suspect.question(roster.options, beside, count)
            has_played = True
            return self._plan_and_play(matches, [*others, *scored])
        except HiddenStateError as error:
            if settings.exact or not any(error.agent is suspect.agent for suspect in scored):
                raise

        # A scored agent has hidden state. It starts again, as it came, one game at a time.
        for suspect in scored:
            suspect.reset_shared_state()
        if has_played:
            fresh = {id(suspect.agent): suspect.as_it_was() for suspect in scored}
            agents.update({key: fresh.get(id(agent), agent) for key, agent in agents.items()})
        self.settings, self.figures = replace(settings, workers=1, scheduler=None), []
        self.announcer.width = 1
        self._plan_and_play([replace(m, at_once=1, hidden_state=True) for m in matches], others)

    def _plan_and_play(self, matches: Sequence[Match], suspects: Sequence[Suspect]) -> None:
        roster, settings = self.roster, self.settings
        with open_checked_runner(roster, suspects, settings) as runner:
            whole, watch = settings.max_rounds is None, self.announcer.watch
            trials = [Trial(runner, match, whole, watch) for match in matches]
            plans: list[Plan] = []  # all of them first, so that a refusal wastes no scored games
            plan_of = partial(make_plan, settings, roster, not self.recorded)
            at_once = min(_PLANS_AT_ONCE, len(trials)) if runner.has_threads else 1
            show = settings.shown and not settings.exact and settings.adjust is not False
            with progress_bar("Preparing", len(trials), "matches", show=show) as report:
                for plan in threaded_map(plan_of, trials, at_once):
                    plans.append(plan)
                    report(len(plans), "")
            if settings.games is None or matches[0].hidden_state:
                self.announcer.announce(planned_work(matches, plans))

            exact = [match for match, plan in zip(matches, plans, strict=True) if not plan.games]
            computed = iter(self._exactly(exact) if exact else ())
            done, total = 0, sum(plan.games or 0 for plan in plans)
            with progress_bar("Playing", total, "games", show=settings.shown and total > 0) as bar:
                for trial, plan in zip(trials, plans, strict=True):
                    if plan.games is None:
                        self.figures.append(next(computed))
                        continue
                    self.figures.append(scores := Scores(trial.match, plan.adjustment))
                    for played in trial.play(plan.games, plan.adjustment, self.recorded):
                        scores.add(played)
                        bar(done := done + len(played.seats), "")
        for suspect in suspects:
            suspect.require_no_change()

    def _exactly(self, matches: Sequence[Match]) -> list[Figures]:
        from jollycat_agents.grading.exact import exact_matches  # loads SciPy

        roster, show = self.roster, self.settings.shown
        named = [(match.name, roster.loaded(match)) for match in matches]
        results = [
            exact_matches(roster.options, roster.agents[key], named, show) for key in roster.scored
        ]
        cut_short = any(one.truncated_share for row in results for one in row)
        if cut_short and self.settings.max_rounds is None:
            raise too_long(roster.options)
        return list(zip(*results, strict=True))
