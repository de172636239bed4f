"""`jollycat check`."""

import warnings
from collections.abc import Iterable
from dataclasses import replace
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any

from jollycat_agents.cli import flags, output
from jollycat_agents.display import write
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
    from jollycat_agents.citable import origin
    from jollycat_agents.leaderboards.check import check, folder_advice
    from jollycat_agents.leaderboards.report.text import passed_over
    from jollycat_agents.table_flags import table_options
    from jollycat_env.errors import UsageError

    intake, checks = check(agent, settings, progress=True)
    rules = table_options(None, settings.rules, settings.tokens).rules
    shared = {"passed_over": intake.passed_over} | origin(rules)
    if intake.classes:
        return _report_class(agent, intake, checks, shared, json)
    (result,) = checks
    (entry,) = intake.entries
    advice = folder_advice(agent, entry, result.reason)
    if json:
        output.print_json(SimpleNamespace(**_fields(result, entry), **shared))
    elif entry.not_ranked:
        output.say(f"{agent}: {entry.note}")
    if result.status != "ok":
        failure = f"{agent} would fail ({result.status}): {result.reason}"
        raise UsageError(f"{failure}. {advice}" if advice else failure)
    if advice:
        warnings.warn(advice, stacklevel=1)
    if not json:
        write([*replace(result, name=agent).parts(), *passed_over(intake.passed_over)])


def _report_class(
    agent: str, intake: "Intake", checks: Iterable["Check"], shared: dict[str, Any], json: bool
) -> None:
    from jollycat_agents.leaderboards.report.text import passed_over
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
        output.print_json(SimpleNamespace(entries=results, **shared))
    else:
        write(passed_over(intake.passed_over))
    if failed := sum(fields["status"] != "ok" for fields in results):
        raise UsageError(f"{failed} of the {len(results)} hand-ins in {agent} would fail")


def _fields(result: "Check", entry: "Entry") -> dict[str, Any]:
    return vars(result) | {"not_ranked": entry.not_ranked}
