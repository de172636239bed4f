"""`jollycat compare`."""

from functools import partial

import jollycat_agents
from jollycat_agents.cli import flags, output
from jollycat_agents.grading.settings import CompareSettings


def compare(
    settings: flags.Flat[CompareSettings], *, pool: flags.Pool = None, json: flags.Json = False
) -> None:
    """Say which of two agents is better, by giving both the same deals and seats.

    By default the difference is found to within 0.05 points, by the cheapest method.
    """
    show = output.print_json if json else partial(_show, settings=settings, pooled=bool(pool))
    output.run_and_show(lambda: jollycat_agents.compare(**flags.keywords(settings, pool)), show)


def _show(result: "jollycat_agents.Comparison", settings: CompareSettings, pooled: bool) -> None:
    from jollycat_agents.policies.loading.specs import built_in_pool

    beside = (
        "Against" if settings.seats or pooled or built_in_pool(settings.vs) else "Among copies of"
    )
    how = f"{result.games:,} games each" if result.games else "exactly"
    how += ", with the luck taken out" * (result.method == "adjusted")
    output.say(f"{beside} {result.opponent}, at a table of {result.players}: {how}.")
    places = output.places_for(result.win_rates_ci95[0])
    rows = zip(result.agents, result.win_rates, result.win_rates_ci95, strict=True)
    output.print_table(
        ["Agent", "Win rate", "95% interval"],
        [
            [name, f"{rate:.{places}%}", output.span(interval, places) if result.games else "exact"]
            for name, rate, interval in rows
        ],
    )
    output.say(f"Difference in win rate: {_in_points(result.difference, result.ci95)}.")
    than = "from" if result.verdict == "indistinguishable" else "than"
    output.say(f"{result.agents[0]} is {result.verdict} {than} {result.agents[1]}.")
    if result.games_needed:
        needed = int(float(f"{result.games_needed:.2g}"))
        output.say(f"If the difference is of this size, about {needed:,} games would show it.")
    elif result.verdict == "indistinguishable" and result.games:
        output.say("They won the very same games.")
    if result.truncated_share:
        share = output.cut_short(result.truncated_share)
        output.say(f"--max-rounds cut {share} of the games short, and nobody won those.")
    for counts in zip(result.agents, result.illegal_actions, result.decisions or (), strict=False):
        output.say_illegal(*counts)
    if result.partial:
        output.say(output.PARTIAL)
    if result.hidden_state:
        output.say(output.HIDDEN_STATE)


def _in_points(difference: float, interval: tuple[float, float]) -> str:
    places = max(output.places_for(interval), 3)
    value, low, high = (f"{100 * figure:.{places}f}" for figure in (difference, *interval))
    return f"{value} points" + f" ({low} to {high})" * (interval[0] < interval[1])
