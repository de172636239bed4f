"""The board's page, in a real browser: wide and narrow, with a few entries and with a hundred."""

import csv
import io
import json
import re
import shutil
from dataclasses import asdict, replace
from functools import cache, partial
from types import SimpleNamespace

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import sync_playwright

from jollycat_agents.leaderboards.report.command import command_lines
from jollycat_agents.leaderboards.report.page import as_page
from jollycat_agents.leaderboards.results import Rate
from jollycat_agents.printable import printable
from jollycat_env.rules import Rules
from tests.leaderboards import made_up

WIDE, PHONE, HEIGHT = 1200, 360, 700
BROWSERS = ("chromium", "chromium-browser", "google-chrome")
FLAGS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--no-first-run",
    "--disable-quic",
    "--disable-gpu",
    "--disable-smooth-scrolling",
    "--disable-features=WebUIOmniboxPopup,WebUIOmniboxAimPopup,InitialWebUI,MediaRouter",
]
ALPHA, BRAVO = "submission_team_alpha", "submission_team_bravo"
FEW = (ALPHA, BRAVO, "agent 10", "agent 9", "careful:4", "Zoë", "random")
VIEWS = [(count, width) for count in (len(FEW), 100) for width in (WIDE, PHONE)]
MIXED = ((1, 1, 1, 0.9, 0.1, 0, 0, 0, 0, 0, 0), *((1, 1, 1, 0.98, 0.02, 0, 0, 0, 0, 0, 0),) * 3)
PURE = ((1, 1, 1, 1, 0, 0, 0, 0, 0, 0, 0),) * 4
# Whether an element is wholly in the window, with nothing over its middle.
IN_SIGHT = """element => {
    const box = element.getClientRects()[0];
    const onTop = document.elementFromPoint(box.x + box.width / 2, box.y + box.height / 2);
    return element.contains(onTop) && box.top >= 0 && box.left >= 0
        && box.bottom <= innerHeight + 1 && box.right <= innerWidth + 1;
}"""


@cache
def contest(count):
    names = (*FEW, *made_up.HUNDRED)[:count]
    board = made_up.board(names, ["broken"], pools=made_up.POOLS, seed_is_secret=True)
    return made_up.changed(made_up.changed(board, 0, chart=PURE), 1, chart=MIXED)


@pytest.fixture(scope="module")
def tab():
    with sync_playwright() as playwright:
        path = next(filter(None, map(shutil.which, BROWSERS)), None)
        browser = playwright.chromium.launch(executable_path=path, args=FLAGS)
        page = browser.new_page(has_touch=True)
        tab = SimpleNamespace(page=page, board=None, complaints=[], requests=set())
        page.on("console", lambda message: tab.complaints.append(message.text))
        page.on("pageerror", lambda error: tab.complaints.append(str(error)))
        page.on("request", lambda request: tab.requests.add(request.url))
        yield tab
        browser.close()


@pytest.fixture
def show(tab, tmp_path):
    """Opens a board. The test fails if the page logs anything, or asks for anything but itself.

    A board that is already open stays so, since loading takes most of these tests' time.
    """
    file = tmp_path / "index.html"
    tab.complaints.clear()
    tab.requests.clear()

    def show(board, width=WIDE):
        if tab.page.viewport_size["width"] != width:
            tab.page.set_viewport_size({"width": width, "height": HEIGHT})
        if board is not tab.board:
            file.write_text(as_page(board, made_up.DATE), encoding="utf-8")
            tab.page.goto(file.as_uri())
            tab.board = board
        return tab.page

    yield show
    assert tab.complaints == []
    assert tab.requests <= {file.as_uri()}


@pytest.fixture(scope="module", params=VIEWS, ids="{0[0]}-entries-{0[1]}px".format)
def view(request):
    return request.param


@pytest.fixture
def board(view):
    return contest(view[0])


@pytest.fixture
def page(show, board, view):
    return show(board, view[1])


def each(page, selector, function):
    """A script's answer for each match. Playwright's own selectors are slow on a large page."""
    return page.evaluate(f"css => [...document.querySelectorAll(css)].map({function})", selector)


def texts(page, selector):
    return each(page, selector, "element => element.innerText")


def contents(page, selector):
    return each(page, selector, "element => element.textContent")


def names(page, section="standings"):
    return each(page, f"#{section} tbody th", "labelIn")


def in_sight(page, selector):
    return each(page, selector, IN_SIGHT)[0]


def press(page, selector):
    """Playwright's own `tap` waits for frames, which is slow on a large page."""
    x, y = page.evaluate(
        """css => {
            const element = document.querySelector(css);
            element.scrollIntoView({block: "nearest", inline: "nearest"});
            const box = element.getClientRects()[0];
            return [box.x + box.width / 2, box.y + box.height / 2];
        }""",
        selector,
    )
    page.touchscreen.tap(x, y)


def assert_readout(page, words):
    # The figures are unpacked after the page has loaded, and a scroll is answered with a frame.
    page.evaluate("board.then(() => new Promise(requestAnimationFrame))")
    assert contents(page, "#readout") == [words]
    assert each(page, "#readout", "element => getComputedStyle(element).opacity") == ["1"]
    cell, box = each(page, ".chosen, #readout", "element => element.getBoundingClientRect()")
    assert 0 <= box["x"] <= page.viewport_size["width"] - box["width"]
    assert 0 <= box["y"] <= HEIGHT - box["height"]
    assert box["y"] >= cell["y"] + cell["height"] or box["y"] + box["height"] <= cell["y"]


def test_the_first_screen_tells_the_game_the_contest_and_the_date(page):
    page.evaluate("scrollTo(0, 0)")
    assert all(in_sight(page, part) for part in ("h1", "time", ".about", ".verdict"))
    game, rivals = texts(page, ".about")[0].split(". ")
    assert "one of 5 tokens" in game and "at tables of 4" in rivals
    assert contents(page, "time")[0] == "7 June 2024"
    assert texts(page, ".verdict")[0].startswith("First place is open: 2 entries")
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def test_every_score_sorts_and_is_explained_and_no_button_moves(page, board):
    entries = [entry for entry in board.entries if entry.rank]
    orders = {
        "Held out": (lambda entry: -entry.by_pool["population:test"].win_rate, "held-out"),
        "Mixed tables†": (lambda entry: -entry.win_rate, "drawn from the other entries"),
        "Lead": (lambda entry: -entry.lead.difference if entry.lead else 1, "next in rank"),
        "Gain": (lambda entry: 1 if entry.gain is None else entry.gain, "Lower is better"),
        "Panel": (lambda entry: -entry.panel.win_rate, "5 fixed heuristics"),
        "Score": (lambda entry: -entry.score, "It decides the rank"),
        "Rank": (lambda entry: entry.rank, "for that entry, not for all entries at once"),
    }
    headings = texts(page, "#standings thead th")
    assert {*headings} - {"Entry", headings[3]} == {*orders} and headings[2] == "Score"
    page.evaluate("document.querySelector('#standings thead').scrollIntoView({block: 'center'})")
    buttons = partial(each, page, "#standings button", "button => button.getBoundingClientRect()")
    before = buttons()
    for heading, (key, meaning) in orders.items():
        press(page, f"#standings th:nth-child({headings.index(heading) + 1}) button")
        assert names(page) == [entry.name for entry in sorted(entries, key=key)]
        assert meaning in texts(page, "#standings .meanings")[0]
        assert texts(page, "#standings [aria-sort]") == [heading]
        assert buttons() == before


def test_built_in_agents_are_marked_and_described(page):
    marked = texts(page, "#standings .name:has(.badge)")
    assert [text.splitlines() for text in marked] == [
        ["careful:4 built-in", "Exchanges any card below 4, unless a trade has just raised it."],
        ["random built-in", "Keeps or exchanges on the toss of a coin."],
    ]


def test_the_downloads_have_the_figures_and_nothing_has_a_secret_seed(page, board):
    files = {}
    for kind in ("csv", "json"):
        with page.expect_download() as download:
            press(page, f"#{kind}")
        assert download.value.suggested_filename == f"leaderboard.{kind}"
        files[kind] = download.value.path().read_text(encoding="utf-8")
    assert files["csv"].startswith("\ufeffrank,")
    rows, results = csv.DictReader(io.StringIO(files["csv"])), json.loads(files["json"])
    assert [row["score"] for row in rows] == [str(e.score or "") for e in board.entries]
    assert results["entries"][1] == json.loads(json.dumps(asdict(board.entries[1])))
    assert results["seed"] is None
    assert not any(str(board.seed) in text for text in (page.content(), *files.values()))
    assert "secret until the board is final" in contents(page, "#seed")[0]


def test_a_chart_shows_mixed_play_and_where_it_differs_from_the_leader(page):
    cells = each(
        page,
        "figure:nth-child(2) tbody td",
        """cell => {
            const style = getComputedStyle(cell);
            return [cell.textContent, style.backgroundImage.match(/(\\d+)%/)[1], style.boxShadow];
        }""",
    )
    drawn = [tuple(cell[:2]) for cell in cells]
    assert drawn[2:6] == [("", "100"), ("90", "90"), ("10", "10"), ("", "0")]
    assert drawn[14:16] == [("98", "95"), ("2", "5")]
    assert [place for place, cell in enumerate(cells) if cell[2] != "none"] == [3, 4]
    captions = texts(page, "figcaption small")
    assert captions[:2] == ["The leader", "Differs in 2 of 44 cells, by up to 10 points"]


def test_a_chart_gives_its_figures_on_tap_and_by_keyboard(page):
    press(page, "figure:nth-child(2) tbody td:nth-of-type(4)")
    words = "{} with card {}, " + BRAVO + " exchanges {}% of the time. The leader: {}%."
    assert_readout(page, words.format("In position 1", 3, 90, 100))
    for key in ("Right", "Down", "Down", "Down", "Down"):
        page.keyboard.press(f"Arrow{key}")
    assert_readout(page, words.format("As dealer", 4, 2, 0))
    page.keyboard.press("Escape")
    assert contents(page, "#readout, .chosen") == [""]


def test_a_cell_of_the_map_is_the_row_among_copies_of_the_column_and_answers_on_screen(page, board):
    last = board.entries[-2].name
    corner = ".heat tbody tr:first-child td:last-child"
    press(page, corner)
    assert_readout(page, f"{ALPHA} wins 46.00% (44.80 to 47.20) among copies of {last}.")
    assert contents(page, corner)[0] == "+21.0"
    press(page, ".heat tbody tr:last-child td:first-of-type")
    assert_readout(page, f"{last} wins 4.00% (2.80 to 5.20) among copies of {ALPHA}.")
    page.keyboard.press("ArrowRight")
    assert contents(page, "#readout")[0].endswith(f"among copies of {BRAVO}.")
    assert in_sight(page, ".chosen")
    page.keyboard.press("Escape")


def test_a_search_marks_the_entry_everywhere_and_goes_to_it(page, board):
    wanted = board.entries[-3]
    page.evaluate("document.getElementById('method').scrollIntoView()")
    press(page, "#search")
    before = page.evaluate("scrollY")
    page.keyboard.insert_text(wanted.name.upper().replace("Ë", "E").replace("_", " "))
    assert page.evaluate("scrollY") == before
    assert contents(page, "#matches")[0] == "1 found"
    marks = each(
        page,
        ".found",
        "it => [it.closest('section').id, labelIn(it), getComputedStyle(it).backgroundColor]",
    )
    sections = "standings panel head-to-head head-to-head strategies reproduce"
    assert marks == [[section, wanted.name, "rgb(255, 240, 179)"] for section in sections.split()]
    for place in ("#standings", "#panel", ".heat tbody", ".charts"):
        page.keyboard.press("Enter")
        assert in_sight(page, f"{place} .found bdi")
        has_focus = "it => (it.closest('#head-to-head .box') ?? it) === document.activeElement"
        assert each(page, f"{place} .found", has_focus) == [True]
    press(page, "#search")
    for typed, answer in (("team", "found"), ("broke", "1 found"), ("x", "None found"), ("", "")):
        page.evaluate("document.getElementById('search').select()")
        page.keyboard.insert_text(typed) if typed else page.keyboard.press("Delete")
        assert contents(page, "#matches")[0].endswith(answer)
        assert len(texts(page, "#failed .found")) == (typed == "broke")
    assert texts(page, ".found") == []


def test_names_that_begin_alike_stay_apart(page, board):
    for place in ("#standings tbody", "#panel tbody", ".heat thead", ".heat tbody", ".charts"):
        shown = contents(page, f"{place} bdi")
        assert len(set(shown)) == len(board.entries) - 1
        assert shown[0].endswith("team_alpha") and shown[1].endswith("team_bravo")
    clipped = """label => {
        const own = label.getBoundingClientRect();
        const room = label.closest("th, figure").getBoundingClientRect();
        return own.right > room.right + 1 || own.top < room.top - 1 || own.bottom > room.bottom + 1;
    }"""
    assert not any(each(page, "th bdi, figure bdi", clipped))


def test_the_count_of_failures_links_to_them(page):
    assert contents(page, ".settings a")[0] == "1 failed"
    press(page, ".settings a")
    assert in_sight(page, "#failed h2") and in_sight(page, "#failed li")


def test_keyboard_focus_is_always_visible(page, board):
    """Forwards on the short page. Backwards on the long one, where things stick to the top."""
    # Of a large frame, only a part can be in the window: the edge that shows the ring.
    visible = f"""() => {{
        const focused = document.activeElement, style = getComputedStyle(focused);
        const box = focused.getBoundingClientRect(), chosen = focused.querySelector(".chosen");
        const seen = focused.matches(".box") && !chosen
            ? box.top < innerHeight - 40 && box.bottom > 100 : ({IN_SIGHT})(chosen ?? focused);
        const ring = style.outlineStyle === "solid" && parseFloat(style.outlineWidth) >= 2;
        return [seen && ring, focused.ariaLabel ?? focused.textContent];
    }}"""
    key, start, end, stops = "Tab", ".settings a", f"Strategy of {BRAVO}", []
    if len(board.entries) > 100:
        key, start, end = "Shift+Tab", "figure:nth-child(2) div", "Find an entry"
    page.evaluate("css => document.querySelector(css).focus()", start)
    while end not in stops:
        page.keyboard.press(key)
        seen, stop = page.evaluate(visible)
        assert seen and len(stops) < 50, stop
        stops.append(stop)
    assert {"Gain", "odds", "Head to head"} <= set(stops)


@pytest.mark.parametrize("width", [WIDE, PHONE])
def test_next_shows_an_entrants_worst_opponent_and_the_keys_go_on_from_there(show, width):
    board = made_up.board(made_up.HUNDRED[:40])
    duels = board.entries[30].head_to_head | {made_up.HUNDRED[35]: made_up.rate(0.01)}
    page = show(made_up.changed(board, 30, head_to_head=duels), width)
    for own, worst in ((30, 35), (39, 0)):
        page.fill("#search", f"team {own}")
        for _ in ("standings", "panel", "map"):
            press(page, "#next")
        page.evaluate("board")
        assert all(in_sight(page, part) for part in (".heat .chosen", ".heat tbody .found bdi"))
        assert in_sight(page, f".heat thead [data-entry='{worst}'] bdi")
        assert contents(page, "#readout")[0].endswith(f"copies of submission_team_{worst}.")
        page.keyboard.press("ArrowRight")
        assert contents(page, "#readout")[0].endswith(f"copies of submission_team_{worst + 1}.")


def test_a_name_is_found_however_it_is_typed(show):
    searches = {
        "Seán O'Neil": ["O\N{RIGHT SINGLE QUOTATION MARK}Neil", "oneil sean", "o neil"],
        "D\N{RIGHT SINGLE QUOTATION MARK}Arcy": ["d'arcy"],
        "明 李": ["李明", "明李"],
        "王小明": ["王 小明", "小明 王"],
        "민준 김": ["김민준"],
        "Chloé Durand": ["Durand, Chloé", "chloe d"],
        "martinzoe": ["Zoé Martin"],
        "Łukasz Groß": ["lukasz gross"],
        "threshold:4": ["threshold 4", "Threshold4"],
        "threshold:14": ["14"],
        "team_4_final": ["team 4"],
        "team_41": ["41 team"],
        "???": ["??"],
    }
    page = show(made_up.board(list(searches)))
    for label, typings in searches.items():
        for typed in typings:
            page.fill("#search", typed)
            assert each(page, "#standings .found", "labelIn") == [label], typed


def drawn(page, selector):
    """The first match, as it is on the screen."""
    picture = page.locator(selector).first.screenshot(caret="initial")
    return np.asarray(Image.open(io.BytesIO(picture)).convert("L"), float)


@pytest.mark.parametrize("forced", ["none", "active"])
def test_a_chart_shows_its_chances_and_marks_a_larger_difference_more_heavily(show, forced):
    board = made_up.board(["leader", "other"])
    board = made_up.changed(board, 0, chart=((0, 1, 0.1, 0.5, 0.9, *[0] * 6),) * 4)
    page = show(made_up.changed(board, 1, chart=((0, 1, *[0] * 9),) * 4))
    page.emulate_media(forced_colors=forced)
    row = drawn(page, "figure:last-child tbody tr")
    colours = each(page, ".legend span", "it => getComputedStyle(it).backgroundColor")
    boxes = each(page, "figure:last-child tbody tr:first-child > *", "it => it.offsetLeft")
    page.emulate_media(forced_colors="none")
    cells = np.split(row, boxes[1:], axis=1)[1:6]
    keeps, exchanges, by_10, by_50, by_90 = (cell.mean() for cell in cells)
    assert keeps > exchanges + 30
    assert keeps - 5 > by_10 > by_50 + 5 > by_90 + 10
    assert len(set(colours)) == len(colours)


def test_a_chinese_name_stands_upright_in_the_map(show):
    page = show(made_up.board(["李明", "other"]))
    first, second = page.evaluate(
        """[0, 1].map(sign => {
            const [range, text] = [new Range(), document.querySelector(".heat bdi").firstChild];
            range.setStart(text, sign), range.setEnd(text, sign + 1);
            return range.getBoundingClientRect();
        })"""
    )
    assert first["x"] == second["x"] and first["y"] < second["y"]


@pytest.mark.parametrize("rank_by", ["field", "panel", "gain", "population:test"])
def test_the_score_that_decides_the_rank_is_the_large_one_and_the_bar(show, rank_by):
    board = made_up.board(pools=made_up.POOLS, rank_by=rank_by)
    board = made_up.changed(board, 2, gain=0.1, looks_back=False)
    values = [
        {"field": e.win_rate, "panel": e.panel.win_rate, "gain": e.gain}.get(
            rank_by, e.by_pool["population:test"].win_rate
        )
        for e in board.entries
    ]
    for width in (WIDE, PHONE):
        page = show(board, width)
        cells = each(
            page,
            "#standings tbody tr:last-child td:not(.rank, .bar)",
            "cell => [parseFloat(getComputedStyle(cell).fontSize), cell.innerText]",
        )
        (size, text), (next_size, _), *_ = sorted(cells, reverse=True)
        assert size > 1.2 * next_size and text.startswith(f"{100 * values[-1]:.2f}")
        bars = each(page, ".length", "line => line.x2.baseVal.value - line.x1.baseVal.value")
        lengths = [value - (0 if rank_by == "gain" else board.fair_share) for value in values]
        pixels = max(map(abs, bars)) / max(map(abs, lengths))
        assert max(map(abs, bars)) > 50
        assert bars == pytest.approx([pixels * length for length in lengths], abs=0.5)


def test_a_second_choice_reverses_the_order_and_a_missing_figure_stays_last(show):
    page = show(made_up.board())
    page.press("#standings button:text('Entry')", "Enter")
    assert names(page)[:2] == ["agent 9", "agent 10"]
    for first in ("whiskers", "random"):
        page.press("#standings button:text('Gain')", "Space")
        assert (names(page)[0], names(page)[-1]) == (first, "agent 9")
    assert texts(page, "#standings tbody td:last-child")[-1] == "has memory"


def test_the_map_tells_tenths_of_a_point_apart_and_noise_has_no_colour(show):
    leads = (0.005, 0.05, 0.2, 0.5, -0.2)
    ends = [(0.25 + lead / 100 - 0.0001, 0.25 + lead / 100 + 0.0001) for lead in leads]
    duels = {n: Rate(sum(ci) / 2, ci, 1) for n, ci in zip(made_up.NAMES[1:], ends, strict=True)}
    page = show(made_up.changed(made_up.board(), 0, head_to_head=duels))
    colour = "cell => getComputedStyle(cell).backgroundColor"
    colours = each(page, ".heat tbody tr:first-child td[class]", colour)
    assert len(set(colours)) == 5
    assert colours[:1] == each(page, ".legend .even", colour)
    page.hover(".heat tbody td:nth-of-type(4)")
    assert_readout(page, "whiskers wins 25.200% (25.190 to 25.210) among copies of careful:4.")


def test_no_width_scrolls_sideways_with_every_score_at_three_decimals(show):
    fine = made_up.rate(0.3, 0.00005)
    rates = {"panel": fine, "by_pool": dict.fromkeys(made_up.POOLS, fine), **vars(fine)}
    board = made_up.board(pools=made_up.POOLS)
    board = made_up.changed(board, 0, gain_ci95=(0.1, 0.2), **rates)
    for width in (320, 840, 1121):
        assert show(board, width).evaluate("document.documentElement.scrollWidth") <= width


def test_the_command_copies_whole_and_the_hashes_are_listed(show):
    rules = asdict(Rules(block_from=7))
    board = made_up.board(rules=rules, sources=("my  class", "odds"), final=True)
    for width in (WIDE, PHONE):
        page = show(board, width)
        page.evaluate("getSelection().empty()")
        page.click("#command")
        assert page.evaluate("getSelection().toString()").splitlines() == command_lines(board)
        assert contents(page, "#seed")[0] == str(board.seed)
        page.evaluate("document.getElementById('hashes').open = true")
        assert texts(page, "#hashes dd")[0] == f"{board.entries[0].sha256['agent.py']}  agent.py"
        assert page.evaluate("document.documentElement.scrollWidth") <= width


def test_hostile_names_and_reasons_stay_text(show):
    failed = [f"{name}!" for name in made_up.HOSTILE]
    board = made_up.board(made_up.HOSTILE[::-1], failed, players=(4, 6), sources=failed[:5])
    board = replace(board, pools=made_up.POOLS)
    for width in (WIDE, PHONE):
        page = show(board, width)
        for section in ("standings", "sizes", "panel", "mixed-tables", "head-to-head"):
            assert names(page, section) == list(map(printable, made_up.HOSTILE[::-1]))
        assert contents(page, "#failed code") == list(map(printable, failed))
        assert contents(page, "img, [autofocus], [onerror], main script, header script") == []
        assert contents(page, "body")[0].replace("\n", "").isprintable()
        assert page.title() == "Jolly Cat: leaderboard"
        page.evaluate("document.getElementById('hashes').open = true")
        assert page.evaluate("document.documentElement.scrollWidth") <= width


@pytest.mark.parametrize(
    ("ranked", "changes", "sections"),
    [
        ([], {"rank_by": "gain"}, "failed method reproduce"),
        (["alone"], {}, "standings failed panel strategies method reproduce"),
        (["a", "b"], {"head_to_head": 0}, "standings failed panel strategies method reproduce"),
    ],
)
def test_a_section_with_nothing_to_show_is_left_out(show, ranked, changes, sections):
    page = show(made_up.board(ranked, ["broken"], **changes), PHONE)
    assert each(page, "section", "section => section.id") == sections.split()
    assert set(re.findall('href="#([^"]+)"', page.content())) <= {
        *each(page, "[id]", "it => it.id")
    }
