"""The steps that `evaluate` and `compare` share: test for hidden state, plan, and play."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from jollycat_agents.arena.consistency import HiddenStateError
from jollycat_agents.arena.hidden_state import FEW_QUESTIONS, QUESTIONS, Suspect, suspects_among
from jollycat_agents.grading.match import Match
from jollycat_agents.grading.planning import Plan, make_plan
from jollycat_agents.grading.results import MatchResult
from jollycat_agents.grading.roster import Roster
from jollycat_agents.grading.running import open_checked_runner
from jollycat_agents.grading.scores import Scores
from jollycat_agents.grading.settings import MatchSettings
from jollycat_agents.grading.trial import Trial, too_long
from jollycat_agents.progress import Report, progress_bar

Figures = Scores | tuple[MatchResult, ...]  # played, or else exact for each scored agent


def score_matches(
    roster: Roster, matches: Sequence[Match], settings: MatchSettings, recorded: int = 0
) -> list[Figures]:
    """`recorded` games of each match are kept as replays."""
    agents, count = roster.agents, min(2 * (settings.games or QUESTIONS), QUESTIONS)
    count = max(count, FEW_QUESTIONS)
    opponents = suspects_among([agent for key, agent in agents.items() if key not in roster.scored])
    scored = [suspect for key in roster.scored for suspect in suspects_among([agents[key]])]
    for suspect in opponents:
        suspect.question(roster.options, None, count)
    has_played = False
    try:
        for suspect in scored:
            for match in matches:
                suspect.question(roster.options, roster.loaded(match), count)
        has_played = True
        return _plan_and_play(roster, matches, settings, [*opponents, *scored], recorded)
    except HiddenStateError as error:
        if settings.exact or not any(error.agent is suspect.agent for suspect in scored):
            raise

    # A scored agent has hidden state. It starts again, as it came, and plays one game at a time.
    for suspect in scored:
        suspect.reset_shared_state()
    if has_played:
        fresh = {id(suspect.agent): suspect.as_it_was() for suspect in scored}
        agents.update({key: fresh.get(id(agent), agent) for key, agent in agents.items()})
    alone = [replace(match, one_at_a_time=True) for match in matches]
    here = replace(settings, workers=1, scheduler=None)
    return _plan_and_play(roster, alone, here, opponents, recorded)


def _plan_and_play(
    roster: Roster,
    matches: Sequence[Match],
    settings: MatchSettings,
    suspects: Sequence[Suspect],
    recorded: int,
) -> list[Figures]:
    with open_checked_runner(roster, suspects, settings) as runner:
        trials = [Trial(runner, match, settings.max_rounds is None) for match in matches]
        plans: list[Plan] = []  # all of them first, so that a refusal wastes no scored games
        show = settings.progress and not settings.exact and settings.adjust is not False
        with progress_bar("Preparing", len(trials), "matches", show=show) as report:
            for trial in trials:
                plans.append(make_plan(trial, settings, roster, may_be_exact=not recorded))
                report(len(plans), "")

        exact = [match for match, plan in zip(matches, plans, strict=True) if plan.games is None]
        computed = iter(_exactly(roster, exact, settings) if exact else ())
        figures: list[Figures] = []
        done, total = 0, sum(plan.games or 0 for plan in plans)
        with progress_bar(
            "Playing", total, "games", show=settings.progress and total > 0
        ) as report:
            for trial, plan in zip(trials, plans, strict=True):
                if plan.games is None:
                    figures.append(next(computed))
                    continue
                onward = partial(_report_after, report, done)
                figures.append(trial.score(plan.games, plan.adjustment, onward, recorded))
                done += plan.games
    for suspect in suspects:
        suspect.require_no_change()
    return figures


def _exactly(roster: Roster, matches: Sequence[Match], settings: MatchSettings) -> list[Figures]:
    from jollycat_agents.grading.exact import exact_matches  # loads SciPy

    options, named = roster.options, [(match.name, roster.loaded(match)) for match in matches]
    results = [
        exact_matches(options, roster.agents[key], named, settings.progress)
        for key in roster.scored
    ]
    if settings.max_rounds is None and any(one.truncated_share for row in results for one in row):
        raise too_long(options)
    return list(zip(*results, strict=True))


def _report_after(report: Report, before: int, done: int, note: str) -> None:
    report(before + done, note)
