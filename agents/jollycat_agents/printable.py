"""Users' text, made safe to show: in a terminal, a spreadsheet or Markdown."""

import csv
import io
import re
from collections.abc import Iterable

_BYTE_ORDER_MARK = "\ufeff"  # without it, Excel reads UTF-8 in a local code page
_FORMULA_SIGNS = ("=", "+", "-", "@")
_MARKUP = re.compile(r"[\\`*_{}\[\]()<>|~&#!$^]")
_BARE_LINK = re.compile(r"\S*(?:://|www\.|@)\S*", re.IGNORECASE)


def printable(text: object) -> str:
    """The text on one line, with control and direction characters written as escapes."""
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in str(text))


def csv_text(rows: Iterable[Iterable[object]]) -> str:
    """A CSV file in which a spreadsheet runs nothing."""
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(map(_inert, row) for row in rows)
    return _BYTE_ORDER_MARK + text.getvalue()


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


def markdown_text(text: str) -> str:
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
