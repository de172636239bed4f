"""The scores that a board has. The page and the reports all take their columns from this list."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace

from jollycat_agents.grading.intervals import Interval
from jollycat_agents.leaderboards.results import Board, Rate, Standing

MISSING = "-"
MARK = "\N{DAGGER}"  # on a score that is open to collusion
_POOLS = {
    "population": ("Population", "a fixed set of playing styles"),
    "population:test": ("Held out", "a second, held-out set of playing styles"),
}


@dataclass(frozen=True)
class Figure:
    """A fraction. An exact one has no interval, nor has a lower bound."""

    value: float
    ci95: Interval | None = None
    at_least: bool = False


@dataclass(frozen=True)
class Column:
    """`figures` is keyed by the entries' names, and leaves out those that have none."""

    key: str
    heading: str
    figures: dict[str, Figure]
    meaning: str = ""  # a sentence to stand under the heading
    ranked_by: str = ""  # to follow the words "ranked by"
    in_points: bool = False
    lowest_first: bool = False
    open_to_collusion: bool = False  # in its games, entries meet each other or their own copies
    places: int = 2

    @property
    def title(self) -> str:
        return self.heading + MARK * self.open_to_collusion

    def number(self, figure: Figure) -> str:
        number = f"{100 * figure.value:z.{self.places}f}{'' if self.in_points else '%'}"
        return "at least " * figure.at_least + number

    def span(self, figure: Figure) -> str:
        return " to ".join(f"{100 * end:z.{self.places}f}" for end in figure.ci95 or ())

    def absence(self, entry: Standing) -> str:
        if self.key == "gain" and entry.gain_cut_short:
            return "games cut short"
        if self.key == "gain" and entry.is_actor:
            return "is an actor"
        return "has memory" if self.key == "gain" and entry.looks_back else MISSING


def scores(board: Board) -> list[Column]:
    """Each has the key that `rank_by` knows it by. The one that decides the rank comes first."""
    found = [*(_pool(board, pool) for pool in board.pools), _panel(board), _field(board)]
    gains = _gains(board)
    cut_short = any(entry.gain_cut_short for entry in board.entries)
    if gains.figures or cut_short or board.rank_by == "gain":
        found.append(gains)
    first, *others = sorted(found, key=lambda column: column.key != board.rank_by)
    return [first if first is gains else replace(first, heading="Score"), *others]


def deciding(board: Board) -> Column:
    """The score that decides the rank."""
    return scores(board)[0]


def leads(board: Board) -> Column:
    exact = board.rank_by == "gain" and not board.sampled_gains
    figures = {
        entry.name: Figure(entry.lead.difference, None if exact else entry.lead.ci95)
        for entry in board.entries
        if entry.lead
    }
    return Column(
        "lead",
        "Lead",
        figures,
        "Points ahead of the next in rank.",
        in_points=True,
        open_to_collusion=deciding(board).open_to_collusion,
        places=3 if board.rank_by == "gain" else places_for(f.ci95 for f in figures.values()),
    )


def members(board: Board) -> list[Column]:
    """The parts of the panel score."""
    return [_part(board, "by_panel", member, member) for member in board.panel]


def score_by_size(board: Board) -> list[Column]:
    """The deciding score at each table size. A gain has no such parts."""
    if board.rank_by == "gain":
        return []
    return _by_size(board, "score_by_players", deciding(board).open_to_collusion)


def field_by_size(board: Board) -> list[Column]:
    return _by_size(board, "by_players", open_to_collusion=True)


def unadjusted(board: Board) -> Column:
    """The mixed tables, as the games fell."""
    column = _rates(board, "plain", "Unadjusted", _plain_rate, "The same games, luck included.")
    return replace(column, open_to_collusion=True)


def behind_the_field(board: Board) -> list[Column]:
    """What there is to tell of the mixed tables. Where they decide, `score_by_size` has sizes."""
    if board.rank_by == "field":
        return [unadjusted(board)] if board.method == "adjusted" else []
    return field_by_size(board) if len(board.players) > 1 else []


def places_for(intervals: Iterable[Interval | None]) -> int:
    """Decimal places of a percentage, enough to keep the ends of the narrowest well apart."""
    width = min((high - low for low, high in filter(None, intervals) if high > low), default=1)
    return min(max(2, math.ceil(math.log10(0.04 / width))), 4)


def _rates(
    board: Board,
    key: str,
    heading: str,
    rate_of: Callable[[Standing], Rate | None],
    meaning: str = "",
    ranked_by: str = "",
) -> Column:
    figures = {
        entry.name: Figure(rate.win_rate, rate.ci95)
        for entry in board.entries
        if (rate := rate_of(entry))
    }
    places = places_for(figure.ci95 for figure in figures.values())
    return Column(key, heading, figures, meaning, ranked_by, places=places)


def _field_rate(entry: Standing) -> Rate | None:
    if entry.win_rate is None or entry.ci95 is None:
        return None
    return Rate(entry.win_rate, entry.ci95, entry.games)


def _plain_rate(entry: Standing) -> Rate | None:
    if entry.plain_win_rate is None or entry.plain_ci95 is None:
        return None
    return Rate(entry.plain_win_rate, entry.plain_ci95, entry.games)


def _part(board: Board, field: str, key: str, heading: str, *words: str) -> Column:
    return _rates(board, key, heading, lambda entry: (getattr(entry, field) or {}).get(key), *words)


def _by_size(board: Board, field: str, open_to_collusion: bool) -> list[Column]:
    parts = (
        _part(board, field, str(size), f"Table of {size}", f"Fair share {1 / size:.2%}.")
        for size in board.players
    )
    return [replace(part, open_to_collusion=open_to_collusion) for part in parts]


def _pool(board: Board, pool: str) -> Column:
    heading, styles = _POOLS.get(pool, (pool, f"the pool {pool}"))
    meaning = f"Win rate against opponents drawn from {styles}."
    return _part(board, "by_pool", pool, heading, meaning, f"win rate against {styles}")


def _panel(board: Board) -> Column:
    meaning = f"Mean win rate against {len(board.panel)} fixed heuristics."
    ranked_by = "mean win rate against a fixed panel of heuristics"
    return _rates(board, "panel", "Panel", lambda entry: entry.panel, meaning, ranked_by)


def _field(board: Board) -> Column:
    meaning = "Win rate at tables drawn from the other entries."
    ranked_by = "win rate against each other, at mixed tables"
    column = _rates(board, "field", "Mixed tables", _field_rate, meaning, ranked_by)
    return replace(column, open_to_collusion=True)


def _gains(board: Board) -> Column:
    figures = {
        entry.name: Figure(
            entry.gain, None if entry.gain_too_low else entry.gain_ci95, entry.gain_too_low
        )
        for entry in board.entries
        if entry.gain is not None
    }
    meaning = "Points that its best reply wins above the fair share. Lower is better."
    ranked_by = f"{'sampled' if board.sampled_gains else 'exact'} gain, lowest first"
    return Column(
        "gain",
        "Gain",
        figures,
        meaning,
        ranked_by,
        in_points=True,
        lowest_first=True,
        open_to_collusion=bool(board.sampled_gains),
        places=3,
    )
