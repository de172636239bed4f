"""The board's page, in a real browser."""

import shutil

import pytest
from playwright.sync_api import sync_playwright

from jollycat_agents.leaderboards.page import as_page
from jollycat_agents.printable import printable
from tests.leaderboards import made_up

PHONE = 390
BROWSERS = ("chromium", "chromium-browser", "google-chrome")
FLAGS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--no-first-run",
    "--disable-quic",
    "--disable-gpu",
]
HUNDRED = [f"entry {number}" for number in range(100)]


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        path = next(filter(None, map(shutil.which, BROWSERS)), None)
        browser = playwright.chromium.launch(executable_path=path, args=FLAGS)
        yield browser
        browser.close()


@pytest.fixture
def show(browser, tmp_path):
    """Opens a board. The test fails if the page logs anything, or asks for anything but itself."""
    file, page, complaints, requests = tmp_path / "index.html", browser.new_page(), [], []
    page.on("console", lambda message: complaints.append(message.text))
    page.on("pageerror", lambda error: complaints.append(str(error)))
    page.on("request", lambda request: requests.append(request.url))

    def show(board, width=1200):
        file.write_text(as_page(board), encoding="utf-8")
        page.set_viewport_size({"width": width, "height": 800})
        page.goto(file.as_uri())
        return page

    yield show
    page.close()
    assert complaints == []
    assert requests == [file.as_uri()]


def names(page, section="standings"):
    return page.locator(f"#{section} tbody bdi").all_text_contents()


def test_a_heading_sorts_by_number_and_a_second_click_reverses(show):
    page = show(made_up.board())
    assert names(page) == list(made_up.NAMES)
    for order, step in (("descending", 1), ("ascending", -1)):
        page.click("#standings button:text('Win rate')")
        assert names(page) == list(made_up.NAMES[::step])
        assert page.text_content(f"#standings [aria-sort={order}]") == "Win rate"
        assert page.locator("#standings [aria-sort]").count() == 1


def test_the_keyboard_sorts_and_a_missing_figure_stays_last(show):
    page = show(made_up.board())
    page.press("#standings button:text('Entry')", "Enter")
    assert names(page)[:2] == ["agent 9", "agent 10"]
    for first in ("whiskers", "random"):
        page.press("#standings button:text('Gain')", "Space")
        assert (names(page)[0], names(page)[-1]) == (first, "agent 9")


def test_bars_share_a_scale_with_the_fair_share_line(show):
    board = made_up.board()
    ends = show(board).eval_on_selector_all(
        ".bar line", "lines => lines.map(line => [line.x1.baseVal.value, line.x2.baseVal.value])"
    )
    fair, bars = ends[0][0], ends[1::2]
    pixels = (bars[0][0] - fair) / (board.entries[0].ci95[0] - board.fair_share)
    assert pixels > 0
    for entry, bar in zip(board.entries, bars, strict=True):
        expected = [fair + pixels * (end - board.fair_share) for end in entry.ci95]
        assert bar == pytest.approx(expected, abs=0.5)


def test_a_cell_is_the_row_among_copies_of_the_column_and_noise_has_no_colour(show):
    page = show(made_up.board())
    cells = page.locator(".heat tbody tr").first.locator("td")
    assert [cells.nth(k).get_attribute("class") for k in (1, 5)] == ["even", "up3"]
    cells.nth(5).click()
    readout = "whiskers wins 46.0% (44.80 to 47.20) among copies of random."
    assert page.text_content("#readout") == readout
    page.press(".heat", "ArrowDown")
    assert page.text_content("#readout").startswith("agent 10 wins")


def test_hostile_names_and_reasons_stay_text(show):
    page = show(made_up.board(made_up.HOSTILE, made_up.HOSTILE))
    expected = list(map(printable, made_up.HOSTILE))
    for section in ("standings", "panel", "head-to-head"):
        assert names(page, section) == expected
    assert page.locator("#failed code").all_text_contents() == expected
    assert page.locator("img, [autofocus], [onerror], main script, header script").count() == 0
    assert page.text_content("body").replace("\n", "").isprintable()
    assert page.title() == "Jolly Cat leaderboard"


@pytest.mark.parametrize(
    "entries", [[], ["alone"], made_up.HOSTILE[::-1], HUNDRED], ids=lambda names: str(len(names))
)
def test_a_phone_shows_rank_name_rate_and_bar_without_scrolling_sideways(show, entries):
    page = show(made_up.board(entries, made_up.HOSTILE, players=(4, 6)), PHONE)
    page.click("#reproduce summary")
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE
    assert len(names(page)) == len(names(page, "sizes")) == len(entries)
    for column in range(4 if entries else 0):
        box = page.locator("#standings tbody tr > *").nth(column).bounding_box()
        assert 30 < box["width"] <= PHONE - box["x"]


def test_a_hundred_entries_fit_in_a_megabyte():
    assert len(as_page(made_up.board(HUNDRED)).encode()) < 2**20


def test_no_winner_is_declared_while_first_place_is_open():
    assert "First place is open: 2 entries" in as_page(made_up.board())


@pytest.mark.parametrize(
    ("rank_by", "words"),
    [("field", "win rate"), ("panel", "score against"), ("gain", "exact gain")],
)
def test_the_method_names_what_the_board_is_ranked_by(rank_by, words):
    assert f"This board is ranked by {words}" in as_page(made_up.board(rank_by=rank_by))
