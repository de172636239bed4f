"""`jollycat exploit`, `solve` and `explain`."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import jollycat_agents
from jollycat_agents.cli import flags, output
from jollycat_agents.grading.settings import ExplainSettings, ExploitSettings
from jollycat_agents.solver.settings import SolveSettings

if TYPE_CHECKING:
    from jollycat_agents import Explanation, Exploitation

_MEANING = (
    "A gain is the win rate that the best opponent takes beyond its fair share, against copies of "
    "an agent. Lower is better, and 0 cannot be exploited."
)
_MEANING_BESIDE_SEATS = (
    "This gain is the win rate that the agent gives away beside these seats. Lower is better, and "
    "0 is perfect play."
)
_MEANING_OF_SEATS = (
    "This gain is the win rate that the best player takes beyond its fair share beside these "
    "seats. Lower is better for them."
)


def exploit(
    settings: flags.Flat[ExploitSettings] = ExploitSettings(), *, json: flags.Json = False
) -> None:
    """Measure how much a best response gains against copies of an agent, or beside --seats.

    By default the gain is found to within 0.02 points or a tenth of it, whichever is wider.
    """
    with output.results_only():
        result = jollycat_agents.exploit(**flags.keywords(settings))
    if json:
        return output.print_json(result, without="_policy")
    kind = {"exact": "An exact best response wins", "sampled": "A sampled response wins about"}.get(
        result.method,
        "As a response, ppo wins" if result.response == "ppo" else "A learned response wins",
    )
    agent, seats = settings.agent, settings.seats
    others = ", ".join(map(str, seats)) if seats else f"{result.players - 1} x {agent}"
    output.say(f"{kind} {result.win_rate:.{3 if result.exact else 2}%} against {others}.")
    label = f"Gain over {agent or 'the fair share'}" if seats else "Gain"
    output.say(f"{label}: {_gain(result)}.")
    beside_seats = _MEANING_BESIDE_SEATS if agent else _MEANING_OF_SEATS
    output.say(beside_seats if seats else _MEANING)
    return None


def _gain(result: "Exploitation | Explanation") -> str:
    amount = output.points(result.gain)
    if result.too_low:
        amount = f"at least {amount}, with 95% confidence"
    elif result.games and result.ci95:
        amount += f", 95% interval {_span(result.ci95)}"
    games = f", over {result.games:,} games" if result.games else ""
    return f"{amount}{games} (method: {result.method})"


def _span(interval: Sequence[float]) -> str:
    return f"{100 * interval[0]:.3f} to {100 * interval[1]:.3f}"


def solve(
    settings: flags.Flat[SolveSettings] = SolveSettings(), *, json: flags.Json = False
) -> None:
    """Find an equilibrium, and certify it with an exact best response."""
    result, out = jollycat_agents.solve(**flags.keywords(settings)), settings.out
    if json:
        return output.print_json(result, without="policy")
    verdict = "" if result.converged else ", which misses the target"
    output.say(f"Certified gain after {result.iterations} iterations: {result.gain:.1e}{verdict}.")
    values = ", ".join(f"{value:.4%}" for value in result.seat_values)
    output.say(f"Seats win, from the first dealer's right: {values}.")
    output.say(f"Saved to {out}." if out else "Pass --out FILE.safetensors to save the policy.")


def explain(settings: flags.Flat[ExplainSettings], *, json: flags.Json = False) -> None:
    """Show an agent's costliest mistakes, and its strategy beside the best response."""
    with output.results_only():
        result = jollycat_agents.explain(**flags.keywords(settings))
    if json:
        return output.print_json(result)
    output.say(f"Gain against {result.players - 1} x {result.agent}: {_gain(result)}.")
    output.say(_MEANING)
    output.say(f"It comes from these mistakes{', with 95% intervals' * bool(result.games)}:")
    print()
    for number, mistake in enumerate(result.mistakes, 1):
        output.say(f"{number}. {mistake.description} Costs {_amount(mistake.cost, mistake.ci95)}.")
    output.say(f"All other mistakes together cost {output.points(result.other_cost)}.")
    mine, best = result.chart, result.response_chart
    _print_chart("with its own card", mine.untouched, best.untouched)
    _print_chart("when just traded with", mine.traded_with, best.traded_with)


def _amount(fraction: float, interval: Sequence[float] | None) -> str:
    return output.points(fraction) + (f" ({_span(interval)})" if interval else "")


def _print_chart(
    when: str, mine: Sequence[Sequence[float | None]], best: Sequence[Sequence[float | None]]
) -> None:
    def line(rates: Sequence[float | None]) -> str:
        return "".join("   ." if rate is None else f"{100 * rate:4.0f}" for rate in rates)

    cards = "".join(f"{card:4}" for card in range(len(mine[0])))
    print(f"\nHow often it exchanges (%) {when}, while everyone is in:")
    print(f"{'':6}{'the agent':^{len(cards)}}  |{'the best response':^{len(cards)}}".rstrip())
    print(f"{'card':6}{cards}  |{cards}")
    for position, (left, right) in enumerate(zip(mine, best, strict=True), 1):
        print(f"{'dealer' if position == len(mine) else position:<6}{line(left)}  |{line(right)}")
