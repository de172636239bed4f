"""`jollycat evaluate`."""

from functools import partial

import jollycat_agents
from jollycat_agents.cli import flags, output
from jollycat_agents.grading.settings import EvaluateSettings


def evaluate(
    settings: flags.Flat[EvaluateSettings],
    *,
    pool: flags.Pool = None,
    details: flags.Switch = False,
    json: flags.Json = False,
) -> None:
    """Measure an agent's win rate among copies of each opponent, or beside a line-up.

    By default each win rate is found to within 0.05 points, by the cheapest method.

    Args:
        details: Also show each seat's win rate, the games won, and the length of a game.
    """
    show = output.print_json if json else partial(_show, details=details)
    output.run_and_show(lambda: jollycat_agents.evaluate(**flags.keywords(settings, pool)), show)


def _show(result: "jollycat_agents.Evaluation", details: bool) -> None:
    rows, methods = result.results, {row.method for row in result.results}
    output.say(
        f"{result.agent} at a table of {rows[0].players}, where equal players win "
        f"{rows[0].fair_share:.2%} each{'' if methods == {'exact'} else f' (seed {result.seed})'}."
    )
    cells = [_cells(row, methods, any(row.truncated_share for row in rows)) for row in rows]
    if details:
        cells = [each | _details(row, methods) for each, row in zip(cells, rows, strict=True)]
    output.print_table(list(cells[0]), [list(row.values()) for row in cells])
    if "adjusted" in methods:
        output.say(output.ADJUSTED)
    if any(row.truncated_share for row in rows):
        output.say("Nobody wins a game that --max-rounds cuts short, so all win less here.")
    decisions = sum(row.decisions or 0 for row in rows)
    output.say_illegal(result.agent, sum(row.illegal_actions for row in rows), decisions)
    if result.partial:
        output.say(output.PARTIAL)
    if result.hidden_state:
        output.say(output.HIDDEN_STATE)
    if details:
        widest = 50 * max(high - low for row in rows for low, high in row.seat_ci95)
        error = f", each to within {widest:.{1 + (widest < 0.5)}f} points (95%)" if widest else ""
        output.say(f"Seats are counted from the first dealer's right{error}.")
        if "adjusted" in methods:
            output.say("For this precision, plain games would have to be Saving times as many.")


def _cells(row: "jollycat_agents.MatchResult", methods: set[str], cut: bool) -> dict[str, str]:
    places = output.places_for(row.ci95)
    cells = {
        "Opponents": row.opponent,
        "Win rate": f"{row.win_rate:.{places}%}",
        "95% interval": "exact" if row.exact else output.span(row.ci95, places),
    }
    if methods != {"exact"}:
        cells["Games"] = f"{row.games:,} {row.method}" if row.games else ""
        cells["Decisions"] = f"{row.decisions:,}" if row.decisions else ""
    if cut:
        cells["Cut short"] = output.cut_short(row.truncated_share)
    return cells


def _details(row: "jollycat_agents.MatchResult", methods: set[str]) -> dict[str, str]:
    cells = {
        "By seat (%)": " ".join(f"{100 * rate:4.1f}" for rate in row.seat_win_rates),
        "Rounds": f"{row.mean_rounds:.1f}",
    }
    if "adjusted" in methods:
        won = f"{row.plain_win_rate:.2%} ({output.span(row.plain_ci95)})" if row.plain_ci95 else ""
        cells |= {"Games won": won, "Saving": output.times(row.saving)}
    return cells
