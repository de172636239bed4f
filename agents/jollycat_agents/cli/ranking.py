"""`jollycat leaderboard` and `check`."""

import warnings
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from types import SimpleNamespace
from typing import TYPE_CHECKING, Annotated, Literal

from cyclopts import Parameter

import jollycat_agents
from jollycat_agents.cli import flags, output

if TYPE_CHECKING:
    from jollycat_agents.leaderboards.check import Check
    from jollycat_agents.leaderboards.entries import Field

Folders = Literal["auto", "classes", "entries"]


@Parameter(name="*")
@dataclass(frozen=True, kw_only=True)
class Terms:
    folders: Folders | None = None
    """Whether each folder or zip is a class or one entry. At first their files tell."""
    games: int | None = None
    """Games for each entry at the mixed tables: 100,000 at first."""
    head_to_head: int | None = None
    """Games for each pair of entries: at first a twentieth of --games. 0 leaves them out."""
    adjust: bool | None = None
    """Take the luck of the cards out of every score."""
    rank_by: Literal["field", "panel", "gain", "population", "population:test"] | None = None
    """The mixed tables (at first), the fixed panel of heuristics, the gain, or a pool."""
    pools: list[str] | None = None
    """Also score against population, population:test or both, with --games games each."""
    gain: bool | None = None
    """Compute each entry's exact gain, where that is quick. It is on at first."""
    sampled_gain: bool | None = None
    """Estimate the gain at the other table sizes."""
    final: bool | None = None
    """Close the contest: the page then shows a seed that was drawn."""
    players: str | None = None
    """The table sizes, such as 4, or 4,6,8, or 4-10. At first 4."""
    rules: str | None = None
    """A preset (jolly_cat at first, cuckoo, le_her) or a TOML file."""
    tokens: int | None = None
    """Each player's tokens at the start, if not those of the rules."""
    max_rounds: int | None = None
    """Rounds after which a game is truncated: at first so many that no ordinary one is."""
    time_limit: float | None = None
    """Seconds of CPU time for one call, of at most 1,024 observations: 10 at first."""
    load_limit: float | None = None
    """Seconds of CPU time to start and load: 25 at first."""
    memory_limit: int | None = None
    """Megabytes that it may use: 2,048 at first."""


def leaderboard(
    *entries: Annotated[str, Parameter(required=True)],
    out: str,
    names: str | None = None,
    no_names: flags.Switch = False,
    terms: Terms = Terms(),
    seed: int | None = None,
    workers: int | None = None,
    scheduler: flags.Scheduler = None,
    overwrite: flags.Overwrite = False,
    json: flags.Json = False,
) -> None:
    """Rank many entries, and write a page to publish.

    When a board is run again, a flag that is left out keeps the board's value.

    Args:
        entries: Specs, or classes: folders or zips with a hand-in in each file or folder.
        out: The board's folder. Games in it that still hold are not played again.
        names: A CSV file of hand-ins and their pseudonyms. The page then names no entrant.
        no_names: Show the hand-ins' own names again, on a board that had --names.
        seed: The seed of the deals. A new board draws one, and keeps it.
        workers: Worker processes: by default one for each core, up to 8.
    """
    if no_names and names is not None:
        raise jollycat_agents.UsageError("choose one of --names and --no-names")
    board = jollycat_agents.leaderboard(
        *entries,
        out=out,
        names=False if no_names else names,
        **vars(terms),
        seed=seed,
        workers=workers,
        scheduler=scheduler,
        overwrite=overwrite,
        progress=True,
    )
    if json:
        return output.print_json(board)
    from jollycat_agents.leaderboards.reports import caption, look_alikes, summary

    output.print_table(*summary(board))
    labels = {entry.name: entry.label for entry in board.entries}
    for entry in board.entries:
        known = not board.pseudonymous or entry.built_in
        who = entry.label if known else f"{entry.label} ({entry.name})"
        if entry.reason:
            output.say(f"{who} failed ({entry.status}): {entry.reason}")
        if alike := [labels.get(name, name) for name in look_alikes(entry)]:
            output.say(f"{who} plays almost exactly like {', '.join(alike)}.")
    _say_passed_over(board.passed_over)
    output.say(f"{caption(board)} See {out}/index.html.")


def check(
    agent: str,
    /,
    *,
    games: int = 1000,
    gain: bool = True,
    folders: Folders = "auto",
    tables: flags.Tables = flags.DEFAULT_TABLES,
    seed: flags.Seed = 0,
    limits: flags.Limits = flags.DEFAULT_LIMITS,
    json: flags.Json = False,
) -> None:
    """Try an entry under a leaderboard's limits, before handing it in. Or try a whole class.

    Args:
        agent: A spec (a file, a folder or a built-in agent), a hand-in, or a class of them.
        games: Games against each member of the panel.
        gain: Compute its exact gain where that is quick, which asks it about every situation.
        folders: Whether a folder or a zip is a class or one entry. By default its files tell.
    """
    from jollycat_agents.leaderboards.check import check, folder_advice
    from jollycat_agents.leaderboards.entries import gather
    from jollycat_agents.table_flags import table_sizes
    from jollycat_agents.workers.limits import Limits
    from jollycat_env.errors import UsageError

    setups, allowed = table_sizes(**vars(tables)), Limits(**vars(limits))
    field = gather([agent], setups[0].rules, folders=folders, trial=True)
    checks = check(field, setups, allowed, games, seed, gain)
    if field.classes:
        return _report_class(agent, field, checks, json)
    (result,) = checks
    advice = folder_advice(agent, field.entries[0], result.reason)
    if json:
        output.print_json(SimpleNamespace(**vars(result), passed_over=field.passed_over))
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
        _say_passed_over(field.passed_over)


def _report_class(agent: str, field: "Field", checks: Iterable["Check"], json: bool) -> None:
    from jollycat_env.errors import UsageError

    if not json:
        output.say(f"{agent} is taken as a class. If it is one hand-in, add --folders entries.")
    results = []
    for result in checks:
        results.append(result)
        if not json and result.reason:
            output.say(f"{result.label} would fail ({result.status}): {result.reason}")
        elif not json:
            output.say(f"{result.label} is ok: {result.path}")
    if json:
        output.print_json(SimpleNamespace(entries=results, passed_over=field.passed_over))
    else:
        _say_passed_over(field.passed_over)
    if failed := sum(result.status != "ok" for result in results):
        raise UsageError(f"{failed} of the {len(results)} hand-ins in {agent} would fail")


def _say_passed_over(paths: Sequence[str]) -> None:
    from jollycat_agents.leaderboards.exports import is_clutter

    meant = [path for path in paths if not any(map(is_clutter, path.split("/")[1:]))]
    for path in meant:
        output.say(f"Passed over: {path}")
    if hidden := len(paths) - len(meant):
        output.say(f"Hidden or system files passed over: {hidden:,}. --json lists them.")
