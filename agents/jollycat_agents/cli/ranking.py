"""`jollycat leaderboard` and `check`."""

from dataclasses import dataclass
from typing import Annotated, Literal

from cyclopts import Parameter

import jollycat_agents
from jollycat_agents.cli import flags, output


@Parameter(name="*")
@dataclass(frozen=True, kw_only=True)
class Terms:
    games: int | None = None
    """Games for each entry at the mixed tables: 100,000 at first."""
    head_to_head: int | None = None
    """Games for each pair of entries: at first a twentieth of --games. 0 leaves them out."""
    adjust: bool | None = None
    """Take the luck of the cards out of every score."""
    rank_by: Literal["field", "panel", "gain"] | None = None
    """The mixed tables (at first), the fixed panel of heuristics, or the gain."""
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
    """Rounds after which a game is truncated: 1,000 at first."""
    time_limit: float | None = None
    """Seconds that an entry may take for one call, of at most 1,024 observations: 10 at first."""
    load_limit: float | None = None
    """Seconds that it may take to start and load: 25 at first."""
    memory_limit: int | None = None
    """Megabytes that it may use: 2,048 at first."""


def leaderboard(
    *entries: Annotated[str, Parameter(required=True)],
    out: str,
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
        entries: Specs, or folders that hold an entry in each file or folder.
        out: The board's folder. Games in it that still hold are not played again.
        seed: The seed of the deals. A new board draws one, and keeps it.
        workers: Worker processes: by default one for each core, up to 8.
    """
    board = jollycat_agents.leaderboard(
        *entries,
        out=out,
        **vars(terms),
        seed=seed,
        workers=workers,
        scheduler=scheduler,
        overwrite=overwrite,
        progress=True,
    )
    if json:
        return output.print_json(board)
    from jollycat_agents.leaderboards.reports import look_alikes, summary

    output.print_table(*summary(board))
    for entry in board.entries:
        if entry.reason:
            output.say(f"{entry.name} failed ({entry.status}): {entry.reason}")
        if alike := look_alikes(entry):
            output.say(f"{entry.name} plays almost exactly like {', '.join(alike)}.")
    output.say(f"Seed {board.seed}. Fair share {board.fair_share:.2%}. See {out}/index.html.")


def check(
    agent: str,
    /,
    *,
    games: int = 1000,
    gain: bool = True,
    tables: flags.Tables = flags.DEFAULT_TABLES,
    seed: flags.Seed = 0,
    limits: flags.Limits = flags.DEFAULT_LIMITS,
    json: flags.Json = False,
) -> None:
    """Try an entry under a leaderboard's limits, before handing it in.

    Args:
        agent: A spec: a file, a folder or a built-in agent.
        games: Games against each member of the panel.
        gain: Compute its exact gain where that is quick, which asks it about every situation.
    """
    from jollycat_agents.leaderboards.check import check
    from jollycat_agents.table_flags import table_sizes
    from jollycat_agents.workers.limits import Limits
    from jollycat_env.errors import UsageError

    result = check(agent, table_sizes(**vars(tables)), Limits(**vars(limits)), games, seed, gain)
    if json:
        output.print_json(result)
    if result.status != "ok":
        raise UsageError(f"{agent} would fail ({result.status}): {result.reason}")
    if not json:
        output.say(f"{agent} is ok, at {result.games_per_second:,.0f} games a second.")
        if result.gain is not None:
            output.say(f"Exact gain: {output.points(result.gain)}.")
        output.print_table(
            ["Opponents", "Players", "Win rate", "95% interval"],
            [
                [r.opponent, r.players, f"{r.win_rate:.2%}", output.span(r.ci95)]
                for r in result.results
            ],
        )
