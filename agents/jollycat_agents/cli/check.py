"""`jollycat check`."""

import warnings
from collections.abc import Iterable, Sequence
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any

from jollycat_agents.cli import flags, output
from jollycat_agents.leaderboards.settings import CheckSettings

if TYPE_CHECKING:
    from jollycat_agents.leaderboards.check import Check
    from jollycat_agents.leaderboards.intake.entries import Entry, Intake

_USUAL_CHECK = CheckSettings()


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
    (entry,) = intake.entries
    advice = folder_advice(agent, entry, result.reason)
    if json:
        output.print_json(SimpleNamespace(**_fields(result, entry), passed_over=intake.passed_over))
    elif entry.not_ranked:
        output.say(f"{agent}: {entry.note}")
    if result.status != "ok":
        failure = f"{agent} would fail ({result.status}): {result.reason}"
        raise UsageError(f"{failure}. {advice}" if advice else failure)
    if advice:
        warnings.warn(advice, stacklevel=1)
    if not json:
        found = f" Its agent is {result.path}." if result.path and result.path not in agent else ""
        output.say(f"{agent} is ok, at {result.games_per_second:,.0f} games a second.{found}")
        if result.gain is not None:
            output.say(f"Exact gain: {output.points(result.gain)}.")
        output.print_table(
            ["Opponents", "Players", "Win rate", "95% interval"],
            [
                [r.opponent, r.players, f"{r.win_rate:.2%}", output.span(r.ci95)]
                for r in result.results
            ],
        )
        say_passed_over(intake.passed_over)


def _report_class(agent: str, intake: "Intake", checks: Iterable["Check"], json: bool) -> None:
    from jollycat_env.errors import UsageError

    if not json:
        output.say(f"{agent} is taken as a class. If it is one hand-in, add --folders entries.")
    results = []
    for entry, result in zip(intake.entries, checks, strict=True):
        results.append(_fields(result, entry))
        if not json and result.reason:
            output.say(f"{result.label} would fail ({result.status}): {result.reason}")
        elif not json:
            output.say(f"{result.label} is ok: {result.path}")
        if not json and entry.not_ranked:
            output.say(f"{result.label}: {entry.note}")
    if json:
        output.print_json(SimpleNamespace(entries=results, passed_over=intake.passed_over))
    else:
        say_passed_over(intake.passed_over)
    if failed := sum(fields["status"] != "ok" for fields in results):
        raise UsageError(f"{failed} of the {len(results)} hand-ins in {agent} would fail")


def _fields(result: "Check", entry: "Entry") -> dict[str, Any]:
    return vars(result) | {"not_ranked": entry.not_ranked}


def say_passed_over(paths: Sequence[str]) -> None:
    from jollycat_agents.leaderboards.intake.entries import NOT_RANKED
    from jollycat_agents.leaderboards.intake.file_trees import is_clutter

    paths = [path for path in paths if not path.endswith(NOT_RANKED)]  # each entry's note has those
    meant = [path for path in paths if not any(map(is_clutter, path.split("/")[1:]))]
    for path in meant:
        output.say(f"Passed over: {path}")
    if hidden := len(paths) - len(meant):
        output.say(f"Hidden or system files passed over: {hidden:,}. --json lists them.")
