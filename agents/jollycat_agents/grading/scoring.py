"""From a roster and its matches to figures: test for hidden state, plan, and play or compute."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

from jollycat_agents.arena.consistency import HiddenStateError
from jollycat_agents.arena.hidden_state import (
    FEW_QUESTIONS,
    QUESTIONS,
    Suspect,
    suspects_among,
)
from jollycat_agents.grading.planning import Plan, Request, make_plan
from jollycat_agents.grading.roster import Match, Roster
from jollycat_agents.grading.running import checked_runner
from jollycat_agents.grading.sampled import MatchResult
from jollycat_agents.grading.stand_in import stand_in_adjustment
from jollycat_agents.grading.trial import Scores, Trial, too_long
from jollycat_agents.progress import Report, progress_bar

Exact = tuple[MatchResult, ...]  # one for each scored agent


@dataclass(frozen=True)
class Scoring:
    """One or two agents, each in every match.

    Attributes:
        scored: How many there are. They come first in the roster.
        whole_games: Whether the limit on the rounds is ours, and so must cut no game short.
        recorded: So many of each match's games are kept as replays.
    """

    roster: Roster
    scored: int
    matches: Sequence[Match]
    request: Request
    seed: int
    workers: int
    scheduler: str | None
    progress: bool
    whole_games: bool
    recorded: int = 0

    def run(self) -> tuple[list[Scores | Exact], bool]:
        """Each match's figures, and whether hidden state had them played one game at a time."""
        agents, options = self.roster.agents, self.roster.options
        opponents = suspects_among(agents[self.scored :])
        scored = [suspect for agent in agents[: self.scored] for suspect in suspects_among([agent])]
        count = min(max(2 * (self.request.games or QUESTIONS), FEW_QUESTIONS), QUESTIONS)
        for suspect in opponents:
            suspect.question(options, None, count)
        played = False
        try:
            for suspect in scored:
                for match in self.matches:
                    suspect.question(options, self.roster.loaded(match), count)
            played = True
            return self._score([*opponents, *scored], one_at_a_time=False), False
        except HiddenStateError as error:
            if self.request.exact or not any(error.agent is each.agent for each in scored):
                raise
        for suspect in scored:
            suspect.reset_shared_state()
        if played:  # its state showed only late, and those games have changed it
            fresh = {id(suspect.agent): suspect.as_it_was() for suspect in scored}
            agents[:] = [fresh.get(id(agent), agent) for agent in agents]
        return replace(self, workers=1, scheduler=None)._score(opponents, one_at_a_time=True), True

    def _score(self, suspects: Sequence[Suspect], *, one_at_a_time: bool) -> list[Scores | Exact]:
        roster, options = self.roster, self.roster.options
        running = checked_runner(roster, suspects, self.workers, self.scheduler)
        with running as (runner, keys):
            trials = [
                Trial(
                    runner,
                    options,
                    self.seed,
                    keys[: self.scored],
                    match.lineup.map(keys.__getitem__),
                    one_at_a_time=one_at_a_time,
                    whole_games=self.whole_games,
                )
                for match in self.matches
            ]
            figures = self._figures(trials, self._plans(trials))
        for suspect in suspects:
            suspect.require_no_change()
        return figures

    def _plans(self, trials: Sequence[Trial]) -> list[Plan]:
        """All of them first, so that a refusal wastes no scored games."""
        plans: list[Plan] = []
        show = self.progress and not self.request.exact and self.request.adjust is not False
        with progress_bar("Preparing", len(trials), "matches", show=show) as report:
            for trial, match in zip(trials, self.matches, strict=True):
                players = [*self.roster.agents[: self.scored], *self.roster.loaded(match).members]
                stand_in = partial(stand_in_adjustment, self.roster, match)
                exact = not self.recorded
                plans.append(make_plan(trial, self.request, players, stand_in, may_be_exact=exact))
                report(len(plans), "")
        return plans

    def _figures(self, trials: Sequence[Trial], plans: Sequence[Plan]) -> list[Scores | Exact]:
        exact = [match for match, plan in zip(self.matches, plans, strict=True) if not plan.games]
        computed = iter(self._exactly(exact) if exact else ())
        figures: list[Scores | Exact] = []
        done, total = 0, sum(plan.games or 0 for plan in plans)
        with progress_bar("Playing", total, "games", show=self.progress and total > 0) as report:
            for trial, plan in zip(trials, plans, strict=True):
                if plan.games is None:
                    figures.append(next(computed))
                    continue
                onward = partial(_report_after, report, done)
                figures.append(trial.score(plan.games, plan.adjustment, onward, self.recorded))
                done += plan.games
        return figures

    def _exactly(self, matches: Sequence[Match]) -> list[Exact]:
        from jollycat_agents.grading.exact import exact_matches  # loads SciPy

        options, named = self.roster.options, [(m.name, self.roster.loaded(m)) for m in matches]
        heroes = self.roster.agents[: self.scored]
        results = [exact_matches(options, hero, named, self.progress) for hero in heroes]
        if self.whole_games and any(row.truncated is None for rows in results for row in rows):
            raise too_long(options)
        return list(zip(*results, strict=True))


def _report_after(report: Report, before: int, done: int, note: str) -> None:
    report(before + done, note)
