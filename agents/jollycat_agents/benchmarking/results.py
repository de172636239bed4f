"""What `benchmark` finds. Gains and win rates are fractions."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from jollycat_agents.display import Displayed, Part
from jollycat_agents.grading.intervals import Interval

if TYPE_CHECKING:
    from matplotlib.figure import Figure

FORMAT, VERSION = "jollycat-benchmark", 1


@dataclass(frozen=True)
class Score:
    """Of one agent.

    Attributes:
        ci95: From the games that were played. An exact score's has no width.
        method: `exact`, `sampled` or `adjusted`.
        at_least: Whether `value` is only a lower bound.
    """

    value: float
    ci95: Interval
    players: int
    method: str
    games: int | None = None
    at_least: bool = False


@dataclass(frozen=True, kw_only=True)
class AgentScores(Displayed):
    """One agent's three scores.

    Attributes:
        gain: Its exploitability at the table size that was asked for, by default four.
        large_gain: The same at the largest table of the rules, by default ten.
        win_rate: Against `population:test`.
        notes: Why a score is `None`, for each that is.
    """

    agent: str
    gain: Score | None
    large_gain: Score | None
    win_rate: Score
    notes: tuple[str, ...]
    seed: int
    rules: dict[str, Any]
    versions: dict[str, str]

    def parts(self) -> list[Part]:
        from jollycat_agents.benchmarking.report import tables

        return [tables.three_scores(self), "", *tables.three_scores_notes(self)]

    def records(self) -> list[dict[str, Any]]:
        from jollycat_agents.benchmarking.report import records

        return records.of_scores(self)

    def plot(self) -> "Figure":
        from jollycat_agents.benchmarking.report.score_figure import draw_scores

        return draw_scores(self)


@dataclass(frozen=True)
class Checkpoint:
    """One run's agent after so many steps, which are `None` for a run that is a single agent.

    An agent with memory has no gain. Any other has a win rate only at its method's last step.
    """

    run: str
    steps: int | None
    gain: Score | None = None
    win_rate: Score | None = None
    failure: str | None = None


@dataclass(frozen=True)
class Mean:
    """Over seeds. One seed gives no interval, and one lower bound makes the mean `at_least`."""

    value: float
    ci95: Interval | None
    at_least: bool = False


@dataclass(frozen=True)
class Point:
    """A method after so many steps. It has a mean only where every seed has that score."""

    steps: int | None
    gain: Mean | None
    win_rate: Mean | None


@dataclass(frozen=True, kw_only=True)
class Method:
    """Several runs, one for each seed. The figures are those of `steps`: the last that all reached.

    Attributes:
        gain: The mean over seeds; `None` with memory, or where a checkpoint failed.
        gain_ci95: Its interval over seeds; `None` with one seed.
        gain_at_least: Whether the mean includes a lower bound.
        win_rate: Against `population:test`, as is `win_rate_ci95`.
        curve: In the order of the steps.
        note: What a reader must know of a baseline.
    """

    name: str
    seeds: int
    steps: int | None
    gain: float | None
    gain_ci95: Interval | None
    gain_at_least: bool
    win_rate: float | None
    win_rate_ci95: Interval | None
    curve: tuple[Point, ...]
    checkpoints: tuple[Checkpoint, ...]
    note: str = ""


@dataclass(frozen=True)
class Difference:
    """Method `a` less method `b`, each at its last step.

    Attributes:
        score: `gain`, or `win_rate` if either has memory.
        difference: `None` where a checkpoint failed, or both gains are lower bounds.
        ci95: `None` with one seed.
        bound: `at least` or `at most`, where one of the gains is a lower bound.
        better: The name of the method that is surely better, if one is.
        verdict: That in words, or why there is none.
    """

    a: str
    b: str
    score: str
    difference: float | None
    ci95: Interval | None
    bound: str | None
    better: str | None
    verdict: str


@dataclass(frozen=True, kw_only=True)
class Benchmark(Displayed):
    """Learning methods, compared over their seeds. `results.json` has these fields.

    Attributes:
        baselines: Ours, which exist for the standard rules at four players.
        notes: Each checkpoint that failed, and each step that is left out of a curve.
    """

    format: str = FORMAT
    version: int = VERSION
    players: int
    methods: dict[str, Method]
    differences: tuple[Difference, ...]
    baselines: dict[str, Method]
    notes: tuple[str, ...]
    seed: int
    rules: dict[str, Any]
    versions: dict[str, str]

    def parts(self) -> list[Part]:
        from jollycat_agents.benchmarking.report import tables

        spaced: list[Part] = [part for table in tables.comparison(self) for part in (table, "")]
        return [*spaced, *tables.comparison_notes(self)]

    def records(self) -> list[dict[str, Any]]:
        from jollycat_agents.benchmarking.report import records

        return records.of_methods(self)

    def plot(self) -> "Figure":
        from jollycat_agents.benchmarking.report.figure import draw

        return draw(self)
