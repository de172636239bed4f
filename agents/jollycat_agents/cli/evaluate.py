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
    games: int = 100_000,
    exact: flags.Switch = False,
    replays: str | None = None,
    replay_games: int = 10,
    overwrite: flags.Overwrite = False,
    table: flags.Table = flags.DEFAULT_TABLE,
    max_rounds: flags.MaxRounds = 1000,
    seed: flags.Seed = 0,
    workers: flags.Workers = 1,
    scheduler: flags.Scheduler = None,
    json: flags.Json = False,
) -> None:
    """Measure an agent's win rate among copies of each opponent, or beside a line-up.

    Args:
        agent: A spec, such as careful:4, a run's folder or a file.
        vs: The opponents. By default random, keep, threshold:4, careful:4 and odds.
        games: Games against each, rounded up so that every seat is played equally often.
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
    first = result.results[0]
    how = "exactly" if first.exact else f"{first.games:,} games each, seed {seed}"
    output.say(f"{agent} at a table of {first.players}: {how}. Fair share {first.fair_share:.2%}.")
    output.print_table(
        ["Opponents", "Win rate", "95% interval", "By seat (%)", "Rounds", "Truncated"],
        [
            [
                row.opponent,
                f"{row.win_rate:.4%}" if row.exact else f"{row.win_rate:.2%}",
                "exact" if row.exact else output.span(row.ci95),
                " ".join(f"{100 * rate:4.1f}" for rate in row.seat_win_rates),
                f"{row.mean_rounds:.1f}",
                f"{row.truncated:,}",
            ]
            for row in result.results
        ],
    )
    widest = max(high - low for row in result.results for low, high in row.seat_ci95)
    error = "" if first.exact else f", each to within {50 * widest:.1f} points (95%)"
    output.say(f"Seats are counted from the first dealer's right{error}.")
