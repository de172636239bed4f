"""`jollycat leaderboard` and `check`."""

import warnings
from collections.abc import Iterable, Sequence
from types import SimpleNamespace
from typing import TYPE_CHECKING, Annotated

from cyclopts import Parameter

import jollycat_agents
from jollycat_agents.cli import flags, output
from jollycat_agents.leaderboards.settings import CheckSettings
from jollycat_agents.settings import Switch

if TYPE_CHECKING:
    from jollycat_agents.leaderboards.check import Check
    from jollycat_agents.leaderboards.intake.entries import Intake
    from jollycat_agents.leaderboards.settings import BoardSettings as GivenSettings
else:
    from jollycat_agents.leaderboards.settings import GivenSettings

_NONE_GIVEN, _USUAL_CHECK = GivenSettings(), CheckSettings()
_NOT_AUDITED = (
    "is an actor, and is not audited: nothing checks that it does not use what it saw in another "
    "seat or game."
)


def leaderboard(
    *entries: Annotated[str, Parameter(required=True)],
    out: str,
    settings: flags.Flat[GivenSettings] = _NONE_GIVEN,
    no_names: Switch = False,
    json: flags.Json = False,
) -> None:
    """Rank many entries, and write a page to publish.

    The defaults are a new board's. Later, a flag that is left out keeps the board's value.

    Args:
        entries: Specs, or classes: folders or zips with a hand-in in each file or folder.
        out: The board's folder. Games in it that still hold are not played again.
        no_names: Show the hand-ins' own names again, on a board that had --names.
    """
    if no_names and settings.names is not None:
        raise jollycat_agents.UsageError("choose one of --names and --no-names")
    given = flags.keywords(settings) | ({"names": False} if no_names else {})
    board = jollycat_agents.leaderboard(*entries, out=out, **given)
    if json:
        return output.print_json(board)
    from jollycat_agents.leaderboards.report.tables import caption, look_alikes, summary

    output.print_table(*summary(board))
    labels = {entry.name: entry.label for entry in board.entries}
    for entry in board.entries:
        known = not board.pseudonymous or entry.built_in
        who = entry.label if known else f"{entry.label} ({entry.name})"
        if entry.reason:
            output.say(f"{who} failed ({entry.status}): {entry.reason}")
        if entry.is_actor:
            output.say(f"{who} {_NOT_AUDITED}")
        if alike := [labels.get(name, name) for name in look_alikes(entry)]:
            output.say(f"{who} plays almost exactly like {', '.join(alike)}.")
    _say_passed_over(board.passed_over)
    output.say(f"{caption(board)} See {out}/index.html.")


def check(
    agent: str,
    /,
    *,
    settings: flags.Flat[CheckSettings] = _USUAL_CHECK,
    json: flags.Json = False,
) -> None:
    """Try an entry under a leaderboard's limits, before handing it in. Or try a whole class.

    Args:
        agent: A spec (a file, a folder or a built-in agent), a hand-in, or a class of them.
    """
    from jollycat_agents.leaderboards.check import check, folder_advice
    from jollycat_env.errors import UsageError

    intake, checks = check(agent, settings, progress=True)
    if intake.classes:
        return _report_class(agent, intake, checks, json)
    (result,) = checks
    advice = folder_advice(agent, intake.entries[0], result.reason)
    if json:
        output.print_json(SimpleNamespace(**vars(result), passed_over=intake.passed_over))
    if result.status != "ok":
        failure = f"{agent} would fail ({result.status}): {result.reason}"
        raise UsageError(f"{failure}. {advice}" if advice else failure)
    if advice:
        warnings.warn(advice, stacklevel=1)
    if not json:
        found = f" Its agent is {result.path}." if result.path and result.path not in agent else ""
        output.say(f"{agent} is ok, at {result.games_per_second:,.0f} games a second.{found}")
        if result.is_actor:
            output.say(f"It {_NOT_AUDITED}")
        if result.gain is not None:
            output.say(f"Exact gain: {output.points(result.gain)}.")
        output.print_table(
            ["Opponents", "Players", "Win rate", "95% interval"],
            [
                [r.opponent, r.players, f"{r.win_rate:.2%}", output.span(r.ci95)]
                for r in result.results
            ],
        )
        _say_passed_over(intake.passed_over)


def _report_class(agent: str, intake: "Intake", checks: Iterable["Check"], json: bool) -> None:
    from jollycat_env.errors import UsageError

    if not json:
        output.say(f"{agent} is taken as a class. If it is one hand-in, add --folders entries.")
    results = []
    for result in checks:
        results.append(result)
        if not json and result.reason:
            output.say(f"{result.label} would fail ({result.status}): {result.reason}")
        elif not json:
            actor = " (actor, not audited)" * result.is_actor
            output.say(f"{result.label} is ok: {result.path}{actor}")
    if json:
        output.print_json(SimpleNamespace(entries=results, passed_over=intake.passed_over))
    else:
        _say_passed_over(intake.passed_over)
    if failed := sum(result.status != "ok" for result in results):
        raise UsageError(f"{failed} of the {len(results)} hand-ins in {agent} would fail")


def _say_passed_over(paths: Sequence[str]) -> None:
    from jollycat_agents.leaderboards.intake.exports import is_clutter

    meant = [path for path in paths if not any(map(is_clutter, path.split("/")[1:]))]
    for path in meant:
        output.say(f"Passed over: {path}")
    if hidden := len(paths) - len(meant):
        output.say(f"Hidden or system files passed over: {hidden:,}. --json lists them.")
