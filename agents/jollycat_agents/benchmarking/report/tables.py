"""A benchmark's tables in words, for readers. Gains are in points, and win rates in percent."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from jollycat_agents.benchmarking.results import (
    AgentScores,
    Benchmark,
    Difference,
    Mean,
    Method,
    Point,
    Score,
)
from jollycat_agents.display import Table
from jollycat_agents.grading.intervals import Interval

MISSING = "-"
_MARKS = "†‡§¶‖"
_AT_LEAST = "at least"
_MOST_PLACES = 5


@dataclass(frozen=True)
class FigureTable(Table):
    """`figures` has the columns whose cells are numbers. The others may hold a user's text."""

    rows: Sequence[Sequence[str]]
    figures: range


def last_point(method: Method) -> Point:
    gain, rate = method.gain, method.win_rate
    return Point(
        method.steps,
        None if gain is None else Mean(gain, method.gain_ci95, method.gain_at_least),
        None if rate is None else Mean(rate, method.win_rate_ci95),
    )


def has_failed(method: Method, steps: int | None) -> bool:
    return any(each.failure is not None and each.steps == steps for each in method.checkpoints)


def has_memory(method: Method) -> bool:
    """Or is an actor: only these have a win rate and no gain."""
    return any(point.win_rate and not point.gain for point in method.curve)


def marks(result: Benchmark) -> dict[str, str]:
    """The footnote mark of each note that a baseline has."""
    notes = dict.fromkeys(each.note for each in result.baselines.values() if each.note)
    return {note: _MARKS[k % len(_MARKS)] * (1 + k // len(_MARKS)) for k, note in enumerate(notes)}


def marked_name(result: Benchmark, baseline: Method) -> str:
    return baseline.name + marks(result).get(baseline.note, "")


def comparison(result: Benchmark) -> list[FigureTable]:
    """The methods, their differences and the baselines: those tables that have rows."""
    methods = [_row(each.name, each, last_point(each)) for each in result.methods.values()]
    baselines = [
        _row(marked_name(result, each), each, point)
        for each in result.baselines.values()
        for point in each.curve
    ]
    scores = ["Seeds", "Steps", "Gain (points)", "Win rate (%)"]
    tables = [
        FigureTable(["Method", *scores], methods, range(1, 5)),
        FigureTable(
            ["A", "B", "Score", "A less B (points)", "Verdict"],
            list(map(_pair, result.differences)),
            range(3, 4),
        ),
        FigureTable(["Baseline", *scores[:-1]], [row[:-1] for row in baselines], range(1, 4)),
    ]
    return [table for table in tables if table.rows]


def comparison_notes(result: Benchmark) -> list[str]:
    """What stands under the tables."""
    methods = result.methods.values()
    notes = [
        f"Gain: what a best response wins above the fair share at {result.players} players "
        "(exploitability); lower is better.",
        f"Win rate: against population:test, where the fair share is {1 / result.players:.2%}. "
        "Steps are decisions.",
    ]
    if any(each.seeds > 1 for each in (*methods, *result.baselines.values())):
        notes.append("Each figure is a mean over seeds, with its 95% interval over seeds.")
    if result.baselines:
        notes.append("The baselines were tuned for each budget, reward included.")
    if single := [each.name for each in methods if each.seeds == 1]:
        notes.append(f"With one seed, no interval or verdict can be given: {', '.join(single)}.")
    if any(each.gain_at_least for each in methods):
        notes.append("At least: the mean includes a lower bound, so the true gain may be higher.")
    if remembering := [each.name for each in methods if has_memory(each)]:
        notes.append(f"An actor, or an agent with memory, has no gain: {', '.join(remembering)}.")
    return [*notes, *(f"{mark} {note}" for note, mark in marks(result).items()), *result.notes]


def three_scores(scores: AgentScores) -> FigureTable:
    def row(title: str, score: Score | None) -> list[str]:
        if score is None:
            return [title, MISSING, MISSING, MISSING, MISSING]
        games = f"{score.games:,}" if score.games else MISSING
        return [title, str(score.players), score_cell(score), games, score.method]

    rows = [
        row("Gain (points)", scores.gain),
        row("Gain at the largest table (points)", scores.large_gain),
        row("Win rate (%)", scores.win_rate),
    ]
    return FigureTable(["Score", "Players", scores.agent, "Games", "Method"], rows, range(1, 4))


def score_cell(score: Score) -> str:
    interval = None if score.method == "exact" else score.ci95
    return _figure(score.value, interval, _AT_LEAST if score.at_least else None)


def three_scores_notes(scores: AgentScores) -> list[str]:
    bounded = any(score and score.at_least for score in (scores.gain, scores.large_gain))
    return [
        "Gain: what a best response wins above the fair share (exploitability); lower is better.",
        f"Win rate: against population:test, where the fair share is "
        f"{1 / scores.win_rate.players:.2%}. Brackets hold 95% intervals.",
        *["At least: a lower bound, so the true gain may be higher."] * bounded,
        *scores.notes,
    ]


def _row(name: str, method: Method, point: Point) -> list[str]:
    def cell(mean: Mean | None) -> str:
        if mean is None:
            return "failed" if has_failed(method, point.steps) else MISSING
        return _figure(mean.value, mean.ci95, _AT_LEAST if mean.at_least else None)

    steps = MISSING if point.steps is None else f"{point.steps:,}"
    return [name, str(method.seeds), steps, cell(point.gain), cell(point.win_rate)]


def _pair(pair: Difference) -> list[str]:
    figure = MISSING
    if pair.difference is not None:
        figure = _figure(pair.difference, pair.ci95, pair.bound)
    return [pair.a, pair.b, pair.score.replace("_", " "), figure, pair.verdict]


def _figure(value: float, ci95: Interval | None, bound: str | None) -> str:
    """In hundredths, with two places, or enough for two digits of it and one of its interval.

    The interval of a `bound` is open on one side.
    """
    sizes = [100 * abs(value), 1000 * (ci95[1] - ci95[0]) if ci95 else 0]
    needed = [1 - math.floor(math.log10(size)) for size in sizes if size > 10**-_MOST_PLACES]
    places = min(max([2, *needed]), _MOST_PLACES)
    mean, low, high = (f"{100 * x:z.{places}f}" for x in (value, *(ci95 or (0, 0))))
    span = f"{low} to {high}"
    if bound:
        mean, span = (
            f"{bound} {mean}",
            f"{low} or more" if bound == _AT_LEAST else f"{high} or less",
        )
    return f"{mean} ({span})" if ci95 else mean
