"""A finished board. `results.json` is these fields, as they stand here."""

from dataclasses import dataclass
from typing import Any

from jollycat_agents.evaluation.intervals import Interval

FORMAT, VERSION = "jollycat-leaderboard", 1
PANEL_VERSION = 1  # the five heuristics; a change to them is a new version


@dataclass(frozen=True)
class Rate:
    win_rate: float
    ci95: Interval
    games: int


@dataclass(frozen=True, kw_only=True)
class Standing:
    """One entry. One that failed has only a name, a hash, a status and a reason.

    With several table sizes, a rate is the mean of those at each size, and `games` is their total.

    Attributes:
        hash: The SHA-256 of its content.
        status: `ok`, or `invalid`, `error`, `exited`, `timeout`, `memory` or `nonsense`.
        rank: 1 is best; equal scores share a rank.
        rank_ci95: The best and the worst rank that the games leave open.
        win_rate: At the mixed tables; `ci95` and `games` belong to it.
        by_players: The same for each table size.
        panel: The mean of `by_panel`.
        by_panel: Its win rate among copies of each member of the panel.
        head_to_head: Its win rate among copies of each other entry.
        gain: The exact gain of a best response to it, where that was computed.
        plays_like: The entries that play almost exactly as it does.
        plays_like_shipped: The built-in agents that do.
        chart: Its chance of exchanging in the first round after only keeps, by position and card,
            at the smallest table size.
    """

    name: str
    hash: str | None
    status: str
    reason: str | None = None
    rank: int | None = None
    rank_ci95: tuple[int, int] | None = None
    win_rate: float | None = None
    ci95: Interval | None = None
    games: int = 0
    by_players: dict[str, Rate] | None = None
    panel: Rate | None = None
    by_panel: dict[str, Rate] | None = None
    head_to_head: dict[str, Rate] | None = None
    gain: float | None = None
    plays_like: tuple[str, ...] = ()
    plays_like_shipped: tuple[str, ...] = ()
    chart: tuple[tuple[float, ...], ...] | None = None


@dataclass(frozen=True, kw_only=True)
class Board:
    """The entries in order of rank, with those that failed last, and all that reproduces them.

    Attributes:
        games: As asked for: for each entry at the mixed tables of each size.
        fair_share: What equals win: the mean of 1 / players over the table sizes.
        rank_by: `field`, `panel` or `gain`.
    """

    format: str = FORMAT
    version: int = VERSION
    seed: int
    rules: dict[str, Any]
    players: tuple[int, ...]
    games: int
    max_rounds: int
    fair_share: float
    rank_by: str
    panel_version: int = PANEL_VERSION
    panel: tuple[str, ...]
    limits: dict[str, float]
    versions: dict[str, str]
    entries: tuple[Standing, ...]
