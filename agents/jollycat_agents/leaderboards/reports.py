"""Reports of a board: CSV for programs, Markdown for documents, and a summary for terminals."""

import csv
import io
import re
from collections.abc import Sequence

from jollycat_agents.leaderboards.results import Board, Rate, Standing
from jollycat_agents.printable import printable

MISSING = "-"
RANKED_BY = {
    "field": "win rate at the mixed tables",
    "panel": "score against the fixed panel",
    "gain": "exact gain, lowest first",
}
_FORMULA_SIGNS = ("=", "+", "-", "@")
_MARKUP = re.compile(r"[\\`*_{}\[\]()<>|~&#!$^]")
_BARE_LINK = re.compile(r"\S*(?:://|www\.|@)\S*", re.IGNORECASE)


def as_csv(board: Board) -> str:
    """A row for each entry, with rates as fractions. What an entry lacks is left empty."""
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    headings = ["rank", "rank_low", "rank_high", "name", "status", *_ends("win_rate"), "games"]
    for name in ("panel", *(f"vs_{member}" for member in board.panel)):
        headings += _ends(name)
    headings += ["gain", "plays_like", "plays_like_shipped", "reason", "hash"]
    writer.writerow(map(_inert, headings))
    for entry in board.entries:
        row = [entry.rank, *(entry.rank_ci95 or (None, None)), entry.name, entry.status]
        cells = [*row, *_numbers(field_rate(entry)), entry.games, *_numbers(entry.panel)]
        for member in board.panel:
            cells += _numbers((entry.by_panel or {}).get(member))
        cells += [entry.gain, "; ".join(entry.plays_like), "; ".join(entry.plays_like_shipped)]
        writer.writerow(map(_inert, [*cells, entry.reason, entry.hash]))
    return text.getvalue()


def as_markdown(board: Board) -> str:
    """The rows of `summary` with each entry's notes, under a line that says what it shows."""
    headings, rows = summary(board)
    lines = [[*headings, "Notes"], ["---", *["---:"] * (len(headings) - 1), "---"]]
    for entry, (_, *figures) in zip(board.entries, rows, strict=True):
        alike = look_alikes(entry)
        note = entry.reason or (f"plays like {', '.join(alike)}" if alike else "")
        lines.append([_literal(entry.name), *figures, _literal(note)])
    caption = (
        f"Ranked by {RANKED_BY[board.rank_by]}, with 95% intervals in brackets. "
        f"Tables of {', '.join(map(str, board.players))}; fair share {board.fair_share:.2%}; "
        f"seed {board.seed}.\n\n"
    )
    return caption + "".join(f"| {' | '.join(line)} |\n" for line in lines)


def summary(board: Board) -> tuple[list[str], list[list[str]]]:
    """Headings and rows for the terminal. An entry that failed has its status for a rank."""
    gains = any(entry.gain is not None for entry in board.entries)
    rows = [
        [printable(entry.name), _place(entry), _rate(field_rate(entry)), _rate(entry.panel)]
        + [points(entry.gain)] * gains
        for entry in board.entries
    ]
    return ["Entry", "Rank", "Win rate", "Panel"] + ["Gain (points)"] * gains, rows


def field_rate(entry: Standing) -> Rate | None:
    """The entry's result at the mixed tables."""
    if entry.win_rate is None or entry.ci95 is None:
        return None
    return Rate(entry.win_rate, entry.ci95, entry.games)


def look_alikes(entry: Standing) -> list[str]:
    """The entries and built-in agents that play as it does, each named once."""
    return list(dict.fromkeys(entry.plays_like + entry.plays_like_shipped))


def points(gain: float | None) -> str:
    return MISSING if gain is None else f"{100 * gain:z.3f}"


def span(rate: Rate) -> str:
    low, high = rate.ci95
    return f"{100 * low:.2f} to {100 * high:.2f}"


def _place(entry: Standing) -> str:
    if entry.rank is None:
        return MISSING if entry.status == "ok" else printable(entry.status)
    best, worst = entry.rank_ci95 or (entry.rank, entry.rank)
    return str(entry.rank) if best == worst else f"{entry.rank} ({best} to {worst})"


def _rate(rate: Rate | None) -> str:
    return MISSING if rate is None else f"{rate.win_rate:.2%} ({span(rate)})"


def _ends(name: str) -> list[str]:
    return [name, f"{name}_low", f"{name}_high"]


def _numbers(rate: Rate | None) -> Sequence[float | None]:
    return (None, None, None) if rate is None else (rate.win_rate, *rate.ci95)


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
