"""What `exploit` and `explain` say of their results."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from jollycat_agents.display import Aligned, Part
from jollycat_agents.percentages import points

if TYPE_CHECKING:
    from jollycat_agents.analysis.explain import Explanation
    from jollycat_agents.analysis.exploit import Exploitation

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


def of_exploitation(result: "Exploitation") -> Iterator[Part]:
    kind = {"exact": "An exact best response wins", "sampled": "A sampled response wins about"}.get(
        result.method,
        "As a response, ppo wins" if result.response == "ppo" else "A learned response wins",
    )
    yield f"{kind} {result.win_rate:.{3 if result.exact else 2}%} against {opponents(result)}."
    if result.seats is None:
        yield from (f"Gain: {_gain(result)}.", _MEANING)
    elif result.seats_only:
        yield from (f"Gain over the fair share: {_gain(result)}.", _MEANING_OF_SEATS)
    else:
        yield from (f"Gain over {result.agent}: {_gain(result)}.", _MEANING_BESIDE_SEATS)


def opponents(result: "Exploitation") -> str:
    return result.seats or f"{result.players - 1} x {result.agent}"


def of_explanation(result: "Explanation") -> Iterator[Part]:
    yield f"Gain against {result.players - 1} x {result.agent}: {_gain(result)}."
    yield _MEANING
    yield f"It comes from these mistakes{', with 95% intervals' * bool(result.games)}:"
    yield ""
    for number, mistake in enumerate(result.mistakes, 1):
        interval = f" ({_span(mistake.ci95)})" if mistake.ci95 else ""
        yield f"{number}. {mistake.description} Costs {points(mistake.cost)}{interval}."
    yield f"All other mistakes together cost {points(result.other_cost)}."
    mine, best = result.chart, result.response_chart
    yield from _chart("with its own card", mine.untouched, best.untouched)
    yield from _chart("when just traded with", mine.traded_with, best.traded_with)


def _gain(result: "Exploitation | Explanation") -> str:
    amount = points(result.gain)
    if result.too_low:
        amount = f"at least {amount}, with 95% confidence"
    elif result.games and result.ci95:
        amount += f", 95% interval {_span(result.ci95)}"
    games = f", over {result.games:,} games" if result.games else ""
    return f"{amount}{games} (method: {result.method})"


def _span(interval: Sequence[float]) -> str:
    return f"{100 * interval[0]:.3f} to {100 * interval[1]:.3f}"


def _chart(
    when: str, mine: Sequence[Sequence[float | None]], best: Sequence[Sequence[float | None]]
) -> Iterator[Part]:
    def line(rates: Sequence[float | None]) -> str:
        return "".join("   ." if rate is None else f"{100 * rate:4.0f}" for rate in rates)

    cards = "".join(f"{card:4}" for card in range(len(mine[0])))
    lines = [
        f"{'':6}{'the agent':^{len(cards)}}  |{'the best response':^{len(cards)}}".rstrip(),
        f"{'card':6}{cards}  |{cards}",
    ]
    for position, (left, right) in enumerate(zip(mine, best, strict=True), 1):
        name = "dealer" if position == len(mine) else position
        lines.append(f"{name:<6}{line(left)}  |{line(right)}")
    yield from ("", f"How often it exchanges (%) {when}, while everyone is in:", Aligned(lines))
