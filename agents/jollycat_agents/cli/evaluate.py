"""`jollycat evaluate`."""

import jollycat_agents
from jollycat_agents.cli import flags, output


def evaluate(
    agent: str,
    /,
    *,
    vs: list[str] | None = None,
    seats: flags.Seats = None,
    pool: flags.Pool = None,
    games: int | None = None,
    adjust: flags.Adjust = False,
    precision: flags.Precision = None,
    exact: flags.Switch = False,
    replays: str | None = None,
    replay_games: int = 10,
    overwrite: flags.Overwrite = False,
    table: flags.Table = flags.DEFAULT_TABLE,
    max_rounds: flags.MaxRounds = None,
    seed: flags.Seed = 0,
    workers: flags.Workers = 1,
    scheduler: flags.Scheduler = None,
    json: flags.Json = False,
) -> None:
    """Measure an agent's win rate among copies of each opponent, or beside a line-up.

    Args:
        agent: A spec, such as careful:4, a run's folder or a file.
        vs: The opponents. By default random, keep, threshold:4, careful:4 and odds.
        games: Games against each (100,000), rounded up to play every seat equally often.
        exact: Compute the win rates instead of sampling them; for up to five players.
        replays: Save the first games against each opponent in this folder.
        replay_games: How many of them.
    """
    with output.results_only():
        result = jollycat_agents.evaluate(
            agent,
            vs=flags.vs_or_pool(vs, pool),
            seats=seats,
            games=games,
            adjust=adjust,
            precision=precision,
            exact=exact,
            replays=replays,
            replay_games=replay_games,
            overwrite=overwrite,
            **vars(table),
            max_rounds=max_rounds,
            seed=seed,
            workers=workers,
            scheduler=scheduler,
            progress=True,
        )
    if json:
        return output.print_json(result)
    rows, methods = result.results, {row.method for row in result.results}
    how = "exactly" if methods == {"exact"} else f"seed {seed}"
    if precision is None and not exact:
        how = f"{rows[0].games:,} games each, {how}"
    output.say(
        f"{agent} at a table of {rows[0].players}: {how}. Fair share {rows[0].fair_share:.2%}."
    )
    cells = [_cells(row, precision is not None, "adjusted" in methods) for row in rows]
    output.print_table(list(cells[0]), [list(row.values()) for row in cells])
    widest = 50 * max(high - low for row in rows for low, high in row.seat_ci95)
    error = f", each to within {widest:.{1 + (widest < 0.5)}f} points (95%)" if widest else ""
    output.say(f"Seats are counted from the first dealer's right{error}.")
    if "adjusted" in methods:
        output.say(
            "The luck is taken out of the win rates. Games won is the plain figure, and plain "
            "games would have to be Saving times as many."
        )
    elif precision is None and not exact:
        output.say(output.MORE_PRECISE)


def _cells(row: "jollycat_agents.MatchResult", planned: bool, adjusted: bool) -> dict[str, str]:
    places = output.places_for(row.ci95)
    cells = {
        "Opponents": row.opponent,
        "Win rate": f"{row.win_rate:.{places}%}",
        "95% interval": "exact" if row.exact else output.span(row.ci95, places),
    }
    if planned:
        cells |= {"Method": row.method, "Games": f"{row.games or 0:,}"}
    if adjusted:
        plain = (
            f"{row.plain_win_rate:.2%} ({output.span(row.plain_ci95)})" if row.plain_ci95 else ""
        )
        cells |= {"Games won": plain, "Saving": output.times(row.saving)}
    return cells | {
        "By seat (%)": " ".join(f"{100 * rate:4.1f}" for rate in row.seat_win_rates),
        "Rounds": f"{row.mean_rounds:.1f}",
        "Truncated": f"{row.truncated:,}",
    }
