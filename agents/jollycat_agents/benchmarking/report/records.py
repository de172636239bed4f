"""A benchmark's figures as flat rows, for CSV and pandas. Gains and win rates are fractions."""

from jollycat_agents.benchmarking.report.tables import has_failed, last_point
from jollycat_agents.benchmarking.results import AgentScores, Benchmark, Method, Point
from jollycat_agents.grading.intervals import Interval

Record = dict[str, object]
DIFFERENCE_COLUMNS = (
    *("a", "b", "score", "difference", "difference_low", "difference_high"),
    *("bound", "better", "verdict"),
)


def of_methods(result: Benchmark) -> list[Record]:
    """A row for each method at its last step, and for each baseline at each of its budgets."""
    methods = [_point(each, last_point(each), baseline=False) for each in result.methods.values()]
    return methods + [
        _point(each, point, baseline=True)
        for each in result.baselines.values()
        for point in each.curve
    ]


def of_differences(result: Benchmark) -> list[Record]:
    rows = [
        vars(pair) | _figure("difference", pair.difference, pair.ci95)
        for pair in result.differences
    ]
    return [{name: row[name] for name in DIFFERENCE_COLUMNS} for row in rows]


def of_scores(scores: AgentScores) -> list[Record]:
    """A row for each score that the agent has."""
    named = {"gain": scores.gain, "large_gain": scores.large_gain, "win_rate": scores.win_rate}
    return [
        {"agent": scores.agent, "score": name, "players": score.players}
        | _figure("value", score.value, score.ci95)
        | {"at_least": score.at_least, "method": score.method, "games": score.games}
        for name, score in named.items()
        if score is not None
    ]


def _point(method: Method, point: Point, *, baseline: bool) -> Record:
    gain, rate = point.gain, point.win_rate
    return {
        "method": method.name,
        "baseline": baseline,
        "seeds": method.seeds,
        "steps": point.steps,
        **(_figure("gain", gain.value, gain.ci95) if gain else _figure("gain")),
        "gain_at_least": gain is not None and gain.at_least,
        **(_figure("win_rate", rate.value, rate.ci95) if rate else _figure("win_rate")),
        "failed": has_failed(method, point.steps),
        "note": method.note,
    }


def _figure(name: str, value: float | None = None, ci95: Interval | None = None) -> Record:
    low, high = ci95 or (None, None)
    return {name: value, f"{name}_low": low, f"{name}_high": high}
