"""Reports of a board: CSV for programs, Markdown for documents, and a summary for terminals."""

from collections.abc import Callable, Sequence

from jollycat_agents.leaderboards.report import columns, descriptions
from jollycat_agents.leaderboards.report.columns import MISSING, Column, Figure
from jollycat_agents.leaderboards.results import Board, Standing
from jollycat_agents.printable import csv_text, markdown_text, printable

_Cells = dict[str, list[object]]  # by heading, with an item for each entry


def as_csv(board: Board) -> str:
    """A row for each entry, with rates as fractions. What an entry lacks is left empty."""
    table = by_column(board)
    return csv_text([table, *zip(*table.values(), strict=True)])


def by_column(board: Board) -> _Cells:
    entries = board.entries
    scores = {column.key: column for column in columns.scores(board)}

    def fields(*names: str) -> _Cells:
        return {name: [getattr(entry, name) for entry in entries] for name in names}

    def ends(name: str, intervals: Sequence[Sequence[float] | None]) -> _Cells:
        return {
            f"{name}_{end}": [interval and interval[k] for interval in intervals]
            for k, end in enumerate(("low", "high"))
        }

    def figures(name: str, column: Column) -> _Cells:
        found = [column.figures.get(entry.name) for entry in entries]
        values: _Cells = {name: [figure and figure.value for figure in found]}
        return values | ends(name, [figure.ci95 if figure else None for figure in found])

    table = fields("rank") | ends("rank", [entry.rank_ci95 for entry in entries])
    table |= fields("name", "status", "score")
    table |= ends("score", [entry.score_ci95 for entry in entries])
    table["ranked_by"] = [board.rank_by] * len(entries)
    table |= figures("win_rate", scores["field"]) | fields("games")
    table |= figures("panel", scores["panel"])
    for column in columns.members(board):
        table |= figures(f"vs_{column.key}", column)
    table |= fields("gain")
    for name in ("plays_like", "plays_like_shipped"):
        table[name] = ["; ".join(getattr(entry, name)) for entry in entries]
    table |= fields("reason", "hash", "label", "built_in")
    table["method"] = [board.method] * len(entries)
    table |= figures("lead", columns.leads(board))
    table |= figures("plain_win_rate", columns.unadjusted(board))
    table |= ends("gain", [entry.gain_ci95 for entry in entries])
    table |= fields("gain_too_low", "looks_back")
    for pool in board.pools:
        table |= figures(f"vs_{pool}", scores[pool])
    table["gain_is"] = list(map(_kind_of_gain, entries))
    table |= fields("is_actor")
    for column in columns.score_by_size(board):
        table |= figures(f"score_at_{column.key}", column)
    for column in columns.field_by_size(board):
        table |= figures(f"win_rate_at_{column.key}", column)
    return table


def _kind_of_gain(entry: Standing) -> str | None:
    if entry.gain is None:
        return None
    return "at least" if entry.gain_too_low else "sampled" if entry.gain_ci95 else "exact"


def as_markdown(board: Board) -> str:
    """The caption, a table with each entry's lead and notes, and the legend."""
    first, *others = columns.scores(board)
    shown = [first, columns.leads(board), *others]
    lines = [
        ["Entry", "Rank", *(column.title for column in shown), "Notes"],
        ["---", *["---:"] * (1 + len(shown)), "---"],
    ]
    for entry in board.entries:
        alike = descriptions.look_alikes(board, entry)
        note = entry.reason or (f"plays like {', '.join(alike)}" if alike else "")
        cells = (_cell(column, entry, _span) for column in shown)
        lines.append([markdown_text(entry.label), _place(entry), *cells, markdown_text(note)])
    table = "".join(f"| {' | '.join(line)} |\n" for line in lines)
    notes = [
        *_legend(board, shown, "Brackets hold 95% intervals."),
        descriptions.describe_sandbox(board),
    ]
    return f"{caption(board)}\n\n{table}\n" + "".join(f"- {note}\n" for note in notes)


def caption(board: Board) -> str:
    """What stands above a table: what decides the rank, and in which games."""
    deciding = columns.deciding(board)
    seed = "" if board.seed_is_secret else f"; seed {board.seed}"
    return (
        f"Ranked by {deciding.ranked_by}. "
        + f"{descriptions.RANKING_OPEN} " * deciding.open_to_collusion
        + "Win rates are adjusted for the luck of the cards. " * (board.method == "adjusted")
        + f"Tables of {', '.join(map(str, board.players))}, where equal players would win "
        f"{board.fair_share:.2%} (the fair share){seed}."
    )


def summary(board: Board) -> tuple[list[str], list[list[str]]]:
    """Headings and rows for the terminal. An entry that failed has its status for a rank."""
    scores = columns.scores(board)
    rows = [
        [printable(entry.label), _place(entry), *(_cell(each, entry, _margin) for each in scores)]
        for entry in board.entries
    ]
    return ["Entry", "Rank", *(column.title for column in scores)], rows


def legend(board: Board) -> list[str]:
    """A line for each column of `summary`, and for each term that it needs."""
    return _legend(board, columns.scores(board), "± spans the 95% interval, in points.")


def _legend(board: Board, shown: Sequence[Column], intervals: str) -> list[str]:
    first, *others = shown
    alike = any(entry.plays_like or entry.plays_like_shipped for entry in board.entries)
    has_gains = any(column.key == "gain" for column in shown)
    lacks_gain = has_gains and any(entry.is_actor or entry.looks_back for entry in board.entries)
    return [
        "Rank: 1 is best. A range shows the places that the games leave open.",
        f"{first.title}: {first.meaning} It decides the rank.",
        *(f"{column.title}: {column.meaning}" for column in others),
        *["An actor, or an entry with memory, has no gain."] * lacks_gain,
        f"{intervals} {descriptions.POINTS}",
        descriptions.COLLUSION,
        *[descriptions.PLAYS_LIKE] * alike,
    ]


def _place(entry: Standing) -> str:
    if entry.rank is None:
        return MISSING if entry.status == "ok" else printable(entry.status)
    best, worst = entry.rank_ci95 or (entry.rank, entry.rank)
    return str(entry.rank) if best == worst else f"{entry.rank} ({best} to {worst})"


def _cell(column: Column, entry: Standing, interval: Callable[[Column, Figure], str]) -> str:
    if (figure := column.figures.get(entry.name)) is None:
        return column.absence(entry)
    return column.number(figure) + (f" {interval(column, figure)}" if figure.ci95 else "")


def _span(column: Column, figure: Figure) -> str:
    return f"({column.span(figure)})"


def _margin(column: Column, figure: Figure) -> str:
    """The interval's wider side, which takes half the room of its two ends."""
    widest = max(abs(end - figure.value) for end in figure.ci95 or ())
    return f"±{100 * widest:.{column.places}f}"
