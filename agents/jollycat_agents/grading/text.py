"""What `evaluate` and `compare` say of their results."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from jollycat_agents.display import Part, Table
from jollycat_agents.percentages import cut_short, places_for, span

if TYPE_CHECKING:
    from jollycat_agents.grading.compare import Comparison
    from jollycat_agents.grading.evaluate import Evaluation
    from jollycat_agents.grading.results import MatchResult

_PARTIAL = "These figures are partial: the games were stopped before the end."
_HIDDEN_STATE = (
    "An agent's answers change between calls (hidden state, or dice of its own), so it played one "
    "game at a time. No seed repeats such games."
)


def of_evaluation(result: "Evaluation", details: bool) -> Iterator[Part]:
    rows, methods = result.results, {row.method for row in result.results}
    yield (
        f"{result.agent} at a table of {rows[0].players}, where equal players win "
        f"{rows[0].fair_share:.2%} each{'' if methods == {'exact'} else f' (seed {result.seed})'}."
    )
    yield match_table(rows, details)
    if "adjusted" in methods:
        yield "Adjusted means that the luck of the cards was measured and taken out."
    if any(row.truncated_share for row in rows):
        yield "Nobody wins a game that --max-rounds cuts short, so all win less here."
    decisions = sum(row.decisions or 0 for row in rows)
    yield from _illegal(result.agent, sum(row.illegal_actions for row in rows), decisions)
    yield from _how_it_was_played(result)
    if details:
        widest = 50 * max(high - low for row in rows for low, high in row.seat_ci95)
        error = f", each to within {widest:.{1 + (widest < 0.5)}f} points (95%)" if widest else ""
        yield f"Seats are counted from the first dealer's right{error}."
        if "adjusted" in methods:
            yield "For this precision, plain games would have to be Saving times as many."


def match_table(rows: Sequence["MatchResult"], details: bool = False) -> Table:
    methods, cut = {row.method for row in rows}, any(row.truncated_share for row in rows)
    cells = [
        _cells(row, methods, cut) | (_details(row, methods) if details else {}) for row in rows
    ]
    return Table(list(cells[0]), [list(row.values()) for row in cells])


def _cells(row: "MatchResult", methods: set[str], cut: bool) -> dict[str, str]:
    places = places_for(row.ci95)
    cells = {
        "Opponents": row.opponent,
        "Win rate": f"{row.win_rate:.{places}%}",
        "95% interval": "exact" if row.exact else span(row.ci95, places),
    }
    if methods != {"exact"}:
        cells["Games"] = f"{row.games:,} {row.method}" if row.games else ""
        cells["Decisions"] = f"{row.decisions:,}" if row.decisions else ""
    if cut:
        cells["Cut short"] = cut_short(row.truncated_share)
    return cells


def _details(row: "MatchResult", methods: set[str]) -> dict[str, str]:
    cells = {
        "By seat (%)": " ".join(f"{100 * rate:4.1f}" for rate in row.seat_win_rates),
        "Rounds": f"{row.mean_rounds:.1f}",
    }
    if "adjusted" in methods:
        won = f"{row.plain_win_rate:.2%} ({span(row.plain_ci95)})" if row.plain_ci95 else ""
        saving = "" if row.saving is None else f"{row.saving:,.{int(row.saving < 10)}f}"
        cells |= {"Games won": won, "Saving": saving}
    return cells


def of_comparison(result: "Comparison") -> Iterator[Part]:
    beside = "Among copies of" if result.among_copies else "Against"
    how = f"{result.games:,} games each" if result.games else "exactly"
    how += ", with the luck taken out" * (result.method == "adjusted")
    yield f"{beside} {result.opponent}, at a table of {result.players}: {how}."
    places = places_for(result.win_rates_ci95[0])
    rows = zip(result.agents, result.win_rates, result.win_rates_ci95, strict=True)
    yield Table(
        ["Agent", "Win rate", "95% interval"],
        [
            [name, f"{rate:.{places}%}", span(interval, places) if result.games else "exact"]
            for name, rate, interval in rows
        ],
    )
    yield difference(result)
    than = "from" if result.verdict == "indistinguishable" else "than"
    yield f"{result.agents[0]} is {result.verdict} {than} {result.agents[1]}."
    if result.games_needed:
        needed = int(float(f"{result.games_needed:.2g}"))
        yield f"If the difference is of this size, about {needed:,} games would show it."
    elif result.verdict == "indistinguishable" and result.games:
        yield "They won the very same games."
    if result.truncated_share:
        share = cut_short(result.truncated_share)
        yield f"--max-rounds cut {share} of the games short, and nobody won those."
    for counts in zip(result.agents, result.illegal_actions, result.decisions or (), strict=False):
        yield from _illegal(*counts)
    yield from _how_it_was_played(result)


def difference(result: "Comparison") -> str:
    places = max(places_for(result.ci95), 3)
    value, low, high = (f"{100 * each:.{places}f}" for each in (result.difference, *result.ci95))
    interval = f" ({low} to {high})" * (result.ci95[0] < result.ci95[1])
    return f"Difference in win rate: {value} points{interval}."


def _illegal(name: str, illegal: int, decisions: int) -> Iterator[str]:
    if illegal:
        yield f"{illegal:,} of {name}'s {decisions:,} actions were forbidden, and counted as keep."


def _how_it_was_played(result: "Evaluation | Comparison") -> list[str]:
    return [_PARTIAL] * result.partial + [_HIDDEN_STATE] * result.hidden_state
