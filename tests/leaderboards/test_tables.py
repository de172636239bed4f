"""The board as CSV, as Markdown and in the terminal."""

import csv
import io

import pytest
from markdown_it import MarkdownIt

from jollycat_agents.leaderboards.reports import as_csv, as_markdown, summary
from jollycat_agents.printable import printable
from tests.leaderboards import made_up


def csv_rows(board):
    return list(csv.DictReader(io.StringIO(as_csv(board))))


def test_the_csv_gives_each_rate_as_a_fraction_with_its_interval():
    board = made_up.board(failed=["broken"])
    first, *_, last = csv_rows(board)
    entry = board.entries[0]
    rates = {"win_rate": entry, "panel": entry.panel, "vs_odds": entry.by_panel["odds"]}
    for column, rate in rates.items():
        figures = [float(first[column + end]) for end in ("", "_low", "_high")]
        assert figures == [rate.win_rate, *rate.ci95]
    assert (first["rank"], first["rank_low"], first["rank_high"]) == ("1", "1", "2")
    assert (first["plays_like"], first["hash"]) == ("agent 10", entry.hash)
    assert (last["rank"], last["status"], last["reason"]) == ("", "error", "broken")


@pytest.mark.parametrize("name", ["=1+1", "+1", "-1", "@SUM(A1)", "  =1", "\t=1", "\r=1", "a;=1"])
def test_no_cell_of_the_csv_is_a_formula(name):
    for row in csv_rows(made_up.board([name, "other"], failed=[name])):
        for cell in ";".join(row.values()).split(";"):
            assert not cell.strip().startswith(("=", "+", "-", "@"))


def test_no_table_holds_a_control_character():
    board = made_up.board(made_up.HOSTILE, made_up.HOSTILE)
    lines = as_csv(board).split("\n")
    assert len(lines) == len(board.entries) + 2
    cells = [cell for row in summary(board)[1] for cell in row]
    assert all(text.isprintable() for text in (*lines, *as_markdown(board).split("\n"), *cells))


@pytest.mark.parametrize(
    "name", [*made_up.HOSTILE, "https://a.invalid/`|`", "www.a.invalid", "![a](b)", r"a\|b", "_a_"]
)
def test_names_and_reasons_stay_text_in_markdown(name):
    tokens = MarkdownIt("js-default", {"html": True}).parse(as_markdown(made_up.board([], [name])))
    *_, first, _, _, _, last = (token for token in tokens if token.type == "inline")
    for cell in (first, last):
        assert {part.type for part in cell.children} <= {"text", "code_inline"}
        assert "".join(part.content for part in cell.children) == printable(name)


def test_the_summary_fits_a_terminal_and_starts_with_the_name():
    headings, rows = summary(made_up.board(failed=["broken"]))
    assert rows[0][:3] == ["whiskers", "1 (1 to 2)", "30.00% (29.60 to 30.40)"]
    assert rows[-2][-1] == "21.000"
    assert rows[-1][:2] == ["broken", "error"]
    assert sum(max(map(len, column)) + 3 for column in zip(headings, *rows, strict=True)) <= 100
