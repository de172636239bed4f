"""Reports of a board: CSV for programs, Markdown for documents, and a summary for terminals."""

import csv
import io
import re
from collections.abc import Sequence

from jollycat_agents.leaderboards.report import columns
from jollycat_agents.leaderboards.report.columns import MISSING, Column
from jollycat_agents.leaderboards.results import Board, Standing
from jollycat_agents.printable import printable

_Cells = dict[str, list[object]]  # by heading, with an item for each entry
_FORMULA_SIGNS = ("=", "+", "-", "@")
_MARKUP = re.compile(r"[\\`*_{}\[\]()<>|~&#!$^]")
_BARE_LINK = re.compile(r"\S*(?:://|www\.|@)\S*", re.IGNORECASE)


def as_csv(board: Board) -> str:
    """A row for each entry, with rates as fractions. What an entry lacks is left empty."""
    entries = board.entries
    scores = {column.key: column for column in columns.scores(board)}
    plain = columns.rates(board, "plain", "", columns.plain_rate)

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

    # Programs read the columns by their places, so new ones go at the end.
    table = fields("rank") | ends("rank", [entry.rank_ci95 for entry in entries])
    table |= fields("name", "status") | figures("win_rate", scores["field"]) | fields("games")
    table |= figures("panel", scores["panel"])
    for column in columns.members(board):
        table |= figures(f"vs_{column.key}", column)
    table |= fields("gain")
    for name in ("plays_like", "plays_like_shipped"):
        table[name] = ["; ".join(getattr(entry, name)) for entry in entries]
    table |= fields("reason", "hash", "label", "built_in")
    table["method"] = [board.method] * len(entries)
    table |= figures("lead", columns.leads(board)) | figures("plain_win_rate", plain)
    table |= ends("gain", [entry.gain_ci95 for entry in entries])
    table |= fields("gain_too_low", "looks_back")
    for pool in board.pools:
        table |= figures(f"vs_{pool}", scores[pool])
    table["gain_is"] = list(map(_kind_of_gain, entries))
    table |= fields("is_actor")
    text = io.StringIO()
    rows = [table, *zip(*table.values(), strict=True)]
    csv.writer(text, lineterminator="\n").writerows(map(_inert, row) for row in rows)
    return text.getvalue()


def _kind_of_gain(entry: Standing) -> str | None:
    if entry.gain is None:
        return None
    return "at least" if entry.gain_too_low else "sampled" if entry.gain_ci95 else "exact"


def as_markdown(board: Board) -> str:
    """The rows of `summary` with each entry's lead and notes, under the caption."""
    (headings, rows), leads = summary(board), columns.leads(board)
    labels = {entry.name: entry.label for entry in board.entries}
    lines = [[*headings, _heading(leads), "Notes"], ["---", *["---:"] * len(headings), "---"]]
    for entry, (_, *figures) in zip(board.entries, rows, strict=True):
        alike = [labels.get(name, name) for name in entry.plays_like]
        alike = list(dict.fromkeys([*alike, *entry.plays_like_shipped]))
        note = entry.reason or (f"plays like {', '.join(alike)}" if alike else "")
        lines.append([_literal(entry.label), *figures, _cell(leads, entry), _literal(note)])
    return f"{caption(board)}\n\n" + "".join(f"| {' | '.join(line)} |\n" for line in lines)


def caption(board: Board) -> str:
    """What the rows of `summary` show. It is for the organiser, and has the seed."""
    return (
        f"Ranked by {columns.deciding(board).ranked_by}, with 95% intervals in brackets. "
        + "Win rates are adjusted for the luck of the cards. " * (board.method == "adjusted")
        + f"Tables of {', '.join(map(str, board.players))}; fair share {board.fair_share:.2%}; "
        f"seed {board.seed}."
    )


def summary(board: Board) -> tuple[list[str], list[list[str]]]:
    """Headings and rows for the terminal. An entry that failed has its status for a rank."""
    scores = columns.scores(board)
    rows = [
        [printable(entry.label), _place(entry), *(_cell(score, entry) for score in scores)]
        for entry in board.entries
    ]
    return ["Entry", "Rank", *map(_heading, scores)], rows


def look_alikes(entry: Standing) -> list[str]:
    """The entries and built-in agents that play as it does, each named once."""
    return list(dict.fromkeys(entry.plays_like + entry.plays_like_shipped))


def _place(entry: Standing) -> str:
    if entry.rank is None:
        return MISSING if entry.status == "ok" else printable(entry.status)
    best, worst = entry.rank_ci95 or (entry.rank, entry.rank)
    return str(entry.rank) if best == worst else f"{entry.rank} ({best} to {worst})"


def _heading(column: Column) -> str:
    return column.heading + " (points)" * column.in_points


def _cell(column: Column, entry: Standing) -> str:
    if (figure := column.figures.get(entry.name)) is None:
        return column.absence(entry)
    interval = f" ({column.span(figure)})" if figure.ci95 else ""
    return column.number(figure) + interval


def _inert(cell: object) -> object:
    """A leading apostrophe makes a spreadsheet show text that it would otherwise run."""
    if not isinstance(cell, str):
        return cell
    text = printable(cell)
    # Where the list separator is a semicolon, a spreadsheet begins a new cell after each.
    return ";".join(
        f"'{part}" if part.lstrip(' "').startswith(_FORMULA_SIGNS) else part
        for part in text.split(";")
    )


def _literal(text: str) -> str:
    """Markdown that shows as the text itself.

    GitHub links a bare address even if it is escaped, so text with one is set as code.
    """
    text = printable(text)
    if _BARE_LINK.search(text):
        fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
        # A backslash before a pipe's escape would undo it for some renderers.
        inside = re.sub(r"(\\*)\|", r"\1\1\\|", text)
        return f"{fence} {inside} {fence}"
    return _MARKUP.sub(lambda sign: "&lt;" if sign[0] == "<" else f"\\{sign[0]}", text)
