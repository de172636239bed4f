"""A finished board. `results.json` is the fields of `Board`, as they stand here."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np

from jollycat_agents.display import Displayed, Part
from jollycat_agents.grading.intervals import Interval

if TYPE_CHECKING:
    from matplotlib.figure import Figure

FORMAT, VERSION = "jollycat-leaderboard", 3
PANEL_VERSION = 1  # the five heuristics; a change to them is a new version


@dataclass(frozen=True)
class Rate:
    win_rate: float
    ci95: Interval
    games: int


@dataclass(frozen=True)
class Lead:
    """How far an entry is ahead of the next one, in the score that decides the rank."""

    difference: float
    ci95: Interval


@dataclass(frozen=True)
class Gain:
    """An exact one has no interval. One that is `too_low` is only a lower bound."""

    gain: float
    ci95: Interval | None = None
    too_low: bool = False

    @property
    def cut_short(self) -> bool:
        return math.isnan(self.gain)


# A game that reaches the limit on rounds has no winner, so there is no fair share to gain on.
CUT_SHORT = Gain(math.nan)


def mean_gain(gains: Sequence[Gain]) -> Gain:
    """Over table sizes. A sampled interval also spans a bias, so the ends are simply averaged."""
    value = round(sum(each.gain for each in gains) / len(gains), 10)
    if all(each.ci95 is None for each in gains):
        return Gain(value)
    low, high = np.mean([each.ci95 or (each.gain, each.gain) for each in gains], 0).tolist()
    too_low = any(each.too_low for each in gains)
    return Gain(low if too_low else value, (low, high), too_low)


@dataclass(frozen=True, kw_only=True)
class Standing:
    """One entry. One that failed has no figures.

    With several table sizes, a rate is the mean of those at each size, and `games` is their total.

    Attributes:
        name: What line-ups are drawn from, and what other entries' figures call it.
        label: What people see. No two on a board are the same. By default it is the name.
        built_in: The spec of the built-in agent that it is, if it is one.
        hash: A SHA-256 of all that decides its play.
        sha256: What `sha256sum` prints for each of its files, by their paths in the hand-in.
        public_reason: The reason as it may be published. On a pseudonymous board it holds no
            text of the entrant's. By default it is the reason.
        status: `ok`, or `invalid`, `error`, `exited`, `timeout`, `memory` or `nonsense`.
        rank: 1 is best; equal scores share a rank.
        rank_ci95: The best and the worst rank that the games leave open. It holds for this
            entry with a chance of 95%, but not for all entries at once.
        score: The figure that decides the rank: a win rate, or the gain. `score_ci95` is its
            interval, if it is sampled.
        score_by_players: That win rate at each table size. A board ranked by gain has none.
        win_rate: At the mixed tables; `ci95` and `games` belong to it.
        plain_win_rate: The same games without the adjustment, with `plain_ci95`.
        by_players: The win rate at the mixed tables of each size.
        panel: The mean of `by_panel`.
        by_panel: Its win rate among copies of each member of the panel.
        by_pool: Its win rate when each other seat is drawn from a pool, for each of those played.
        head_to_head: Its win rate among copies of each other entry.
        gain: What a best response gains on it, where that was computed.
        gain_ci95: Its interval, if it is not exact.
        gain_too_low: Whether `gain` is only a lower bound, to be read as "at least". The upper
            end of its interval is then all the games that the entry does not win.
        gain_cut_short: Whether it has no gain because the limit on rounds cuts its games short.
        looks_back: Whether it has memory or reads the history. It then has no gain.
        is_actor: Whether it is an `Actor`, which has no chart or look-alikes.
        plays_like: The entries that play almost exactly as it does.
        plays_like_shipped: The built-in agents that do.
        chart: Its chance of exchanging in the first round after only keeps, by position and card,
            at the smallest table size.
    """

    name: str
    label: str = ""
    built_in: str | None = None
    hash: str | None
    sha256: dict[str, str] = field(default_factory=dict)
    status: str
    reason: str | None = None
    public_reason: str | None = None
    rank: int | None = None
    rank_ci95: tuple[int, int] | None = None
    lead: Lead | None = None
    score: float | None = None
    score_ci95: Interval | None = None
    score_by_players: dict[str, Rate] | None = None
    win_rate: float | None = None
    ci95: Interval | None = None
    games: int = 0
    plain_win_rate: float | None = None
    plain_ci95: Interval | None = None
    by_players: dict[str, Rate] | None = None
    panel: Rate | None = None
    by_panel: dict[str, Rate] | None = None
    by_pool: dict[str, Rate] | None = None
    head_to_head: dict[str, Rate] | None = None
    gain: float | None = None
    gain_ci95: Interval | None = None
    gain_too_low: bool = False
    gain_cut_short: bool = False
    looks_back: bool = False
    is_actor: bool = False
    plays_like: tuple[str, ...] = ()
    plays_like_shipped: tuple[str, ...] = ()
    chart: tuple[tuple[float, ...], ...] | None = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "label", self.label or self.name)
        object.__setattr__(self, "public_reason", self.public_reason or self.reason)


@dataclass(frozen=True, kw_only=True)
class Board(Displayed):
    """The entries in order of rank, with those that failed last, and all that reproduces them.

    Attributes:
        seed_is_secret: Whether the seed was drawn and the board is not final yet.
        games: As asked for: for each entry against each pool and at the mixed tables, at each size.
        head_to_head: The games of each cell of that map, at each size. 0 means no map.
        method: `plain` or `adjusted`.
        fair_share: What equals win: the mean of 1 / players over the table sizes.
        rank_by: `field`, `panel`, `gain`, or one of `pools`.
        pools: The built-in pools that the entries played against.
        exact_gains: The table sizes that have exact gains, beside those with `sampled_gains`.
        trusted: Whether entries that are files of code ran without the sandbox.
        sandbox_lacks: What the sandbox did not stop for want of a newer kernel, in words.
        flags: The settings that a later run keeps, without `names`. The page's command has them.
        pseudonymous: Whether the labels come from `--names`. Only they may then be published.
        sources: The entries of a command that reproduces the board, with no absolute path and,
            if it is pseudonymous, no entrant's name. `None` if there is no such command.
        passed_over: The files that are no part of any entry. They are for the organiser alone.
    """

    format: str = FORMAT
    version: int = VERSION
    seed: int
    seed_is_secret: bool = field(default=False, compare=False)
    final: bool = False
    rules: dict[str, Any]
    players: tuple[int, ...]
    games: int
    head_to_head: int = 0
    method: str = "plain"
    max_rounds: int
    fair_share: float
    rank_by: str
    exact_gains: tuple[int, ...] = ()
    sampled_gains: tuple[int, ...] = ()
    panel_version: int = PANEL_VERSION
    panel: tuple[str, ...]
    pools: tuple[str, ...] = ()
    limits: dict[str, float]
    versions: dict[str, str]
    entries: tuple[Standing, ...]
    trusted: bool = field(default=False, compare=False)
    sandbox_lacks: tuple[str, ...] = field(default=(), compare=False)
    flags: dict[str, Any] = field(default_factory=dict, compare=False)
    pseudonymous: bool = False
    sources: tuple[str, ...] | None = field(default=None, compare=False)
    passed_over: tuple[str, ...] = field(default=(), compare=False)

    # The reports are made from this class, so they are imported only when one is asked for.

    def parts(self) -> Iterator[Part]:
        from jollycat_agents.leaderboards.report.text import of_board

        return of_board(self)

    def records(self) -> list[dict[str, Any]]:
        """The rows of the organiser's `results.csv`."""
        from jollycat_agents.leaderboards.report.tables import by_column

        table = by_column(self)
        return [dict(zip(table, row, strict=True)) for row in zip(*table.values(), strict=True)]

    def plot(self) -> "Figure":
        """The scores that decide the ranks."""
        from jollycat_agents.leaderboards.report.plot import plot_scores

        return plot_scores(self)
