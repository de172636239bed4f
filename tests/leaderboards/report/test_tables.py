"""The board as CSV, as Markdown and in the terminal."""

import codecs
import csv
import io
from itertools import pairwise

import pytest
from markdown_it import MarkdownIt

from jollycat_agents.leaderboards.report.descriptions import COLLUSION, RANKING_OPEN, look_alikes
from jollycat_agents.leaderboards.report.tables import as_csv, as_markdown, caption, legend, summary
from jollycat_agents.printable import printable
from tests.leaderboards import made_up


def csv_rows(board):
    return list(csv.DictReader(io.StringIO(as_csv(board).encode().decode("utf-8-sig"))))


def test_the_csv_gives_each_rate_as_a_fraction_with_its_interval():
    board = made_up.board(failed=["broken"], players=(4, 6))
    first, *_, last = csv_rows(board)
    entry = board.entries[0]
    rates = {"win_rate": entry, "panel": entry.panel, "vs_odds": entry.by_panel["odds"]}
    rates |= {"score": entry.by_pool["population"], "score_at_6": entry.score_by_players["6"]}
    rates |= {"win_rate_at_4": entry.by_players["4"]}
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
    lines = as_csv(board).removeprefix("\ufeff").split("\n")
    assert len(lines) == len(board.entries) + 2
    cells = [cell for row in summary(board)[1] for cell in row]
    assert all(text.isprintable() for text in (*lines, *as_markdown(board).split("\n"), *cells))


@pytest.mark.parametrize(
    "name", [*made_up.HOSTILE, "https://a.invalid/`|`", "www.a.invalid", "![a](b)", r"a\|b", "_a_"]
)
def test_names_and_reasons_stay_text_in_markdown(name):
    tokens = MarkdownIt("js-default", {"html": True}).parse(as_markdown(made_up.board([], [name])))
    first, *_, last = (cell for before, cell in pairwise(tokens) if before.type == "td_open")
    for cell in (first, last):
        assert {part.type for part in cell.children} <= {"text", "code_inline"}
        assert "".join(part.content for part in cell.children) == printable(name)


def test_the_summary_fits_a_terminal_and_starts_with_the_name():
    headings, rows = summary(made_up.board(failed=["broken"]))
    assert rows[0][:3] == ["whiskers", "1 (1 to 2)", "30.00% ±0.40"]
    assert rows[-2][-1] == "21.000"
    assert rows[-1][:2] == ["broken", "error"]
    assert sum(max(map(len, column)) + 3 for column in zip(headings, *rows, strict=True)) <= 85


@pytest.mark.parametrize("rank_by", ["population", "population:test", "panel", "field", "gain"])
def test_the_deciding_score_comes_first_and_every_column_is_explained(rank_by):
    board = made_up.board(rank_by=rank_by, pools=made_up.POOLS)
    (headings, rows), score = summary(board), board.entries[-1].score
    assert rows[-1][2].startswith(f"{100 * score:.2f}")
    assert list(csv_rows(board)[-1].values())[5] == str(score)
    assert f"| random | 6 | {100 * score:.2f}" in as_markdown(board)
    explained = dict(line.split(": ", 1) for line in legend(board) if ": " in line)
    assert set(headings[1:]) <= set(explained) and "decides the rank" in explained[headings[2]]
    marked = [heading for heading in headings if "†" in heading]
    assert marked == ["Score†" if rank_by == "field" else "Mixed tables†"]
    assert COLLUSION in legend(board) and COLLUSION in as_markdown(board)
    assert (RANKING_OPEN in caption(board)) == (rank_by == "field")


def test_a_secret_seed_is_in_no_table():
    board = made_up.board(seed_is_secret=True)
    assert str(board.seed) not in as_markdown(board) + as_csv(board) + caption(board)
    assert f"seed {board.seed}" in as_markdown(made_up.board())


def test_a_look_alike_is_named_once_and_by_its_label():
    board = made_up.board(["ann", "odds", "keep"])
    board = made_up.changed(board, 2, built_in=None, label="Red Fox")
    board = made_up.changed(board, 0, plays_like=("odds", "keep"), plays_like_shipped=("odds",))
    built_in, entrant = look_alikes(board, board.entries[0])
    assert built_in.startswith("odds (built-in: counts the cards") and entrant == "Red Fox"


def test_the_released_columns_of_the_csv_keep_their_names_and_order():
    board = made_up.board(pools=made_up.POOLS, method="adjusted")
    board = made_up.changed(board, 0, label="Team 1", gain_ci95=(0.01, 0.02), gain_too_low=True)
    first, _, third, *_ = csv_rows(board)
    ends = ("", "_low", "_high")
    released = ["rank", "rank_low", "rank_high", "name", "status"]
    released += [*(f"win_rate{end}" for end in ends), "games"]
    released += [f"{n}{end}" for n in ("panel", *(f"vs_{m}" for m in board.panel)) for end in ends]
    released += ["gain", "plays_like", "plays_like_shipped", "reason", "hash"]
    assert [column for column in first if column in released] == released
    assert as_csv(board).encode().startswith(codecs.BOM_UTF8)
    assert (first["name"], first["label"], first["method"]) == ("whiskers", "Team 1", "adjusted")
    entry = board.entries[0]
    figures = {
        "lead": entry.lead.difference,
        "lead_high": entry.lead.ci95[1],
        "plain_win_rate_low": entry.plain_ci95[0],
        "gain_high": 0.02,
        "vs_population:test": entry.by_pool["population:test"].win_rate,
    }
    assert {column: float(first[column]) for column in figures} == figures
    assert (first["gain_too_low"], third["looks_back"]) == ("True", "True")
    assert (first["gain_is"], third["gain_is"]) == ("at least", "")


def test_people_see_labels_narrow_intervals_and_what_a_gain_is_worth():
    narrow = {"win_rate": 0.3, "ci95": (0.29996, 0.30005)}
    sampled = {"gain": 0.06, "gain_ci95": (0.06, 0.75), "gain_too_low": True}
    board = made_up.board(pools=made_up.POOLS, method="adjusted")
    board = made_up.changed(board, 0, label="Team 1", **narrow, **sampled)
    headings, rows = summary(board)
    assert headings[2:] == ["Score", "Held out", "Panel", "Mixed tables†", "Gain"]
    assert (rows[0][0], rows[0][-2]) == ("Team 1", "30.000% ±0.005")
    assert (rows[0][-1], rows[2][-1]) == ("at least 6.000", "has memory")
    text = as_markdown(board)
    assert "plays like Team 1" in text and "whiskers" not in text
    assert "adjusted for the luck" in text and "| 0.17 (-0.03 to 0.37) |" in text
