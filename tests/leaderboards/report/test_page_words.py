"""What the page says, where no browser is needed to tell."""

import random
import re
from dataclasses import asdict, replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from jollycat_agents.leaderboards.report.descriptions import COLLUSION, RANKING_OPEN, describe_agent
from jollycat_agents.leaderboards.report.page import as_page
from jollycat_agents.leaderboards.report.short_labels import shorten
from jollycat_agents.policies.loading.specs import HEURISTICS, SHIPPED
from jollycat_env.rules import PRESETS, Rules
from tests.leaderboards import made_up


def page(**changes):
    return as_page(made_up.board(**changes), made_up.DATE)


@pytest.mark.parametrize(
    ("rules", "title"),
    [
        (Rules(), "Jolly Cat"),
        (Rules(tokens=1), "Jolly Cat with 1 token"),
        (Rules(block_from=7), "Jolly Cat with house rules"),
        (PRESETS["cuckoo"], "Cuckoo"),
        (replace(PRESETS["cuckoo"], block_from=11), "Cuckoo with house rules"),
        (PRESETS["le_her"], "Le Her"),
    ],
)
def test_the_title_follows_the_rules(rules, title):
    text = page(rules=asdict(rules))
    assert f"<title>{title}: leaderboard</title>" in text and f"<h1>{title}</h1>" in text


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({}, "ranked by win rate against a fixed set of playing styles"),
        ({"rank_by": "field", "pools": ()}, "ranked by win rate against each other"),
        ({"rank_by": "panel"}, "ranked by mean win rate against a fixed panel"),
        ({"rank_by": "gain"}, "the ranks have no sampling error"),
        ({"rank_by": "gain", "sampled_gains": (6,)}, "ranked by sampled gain"),
        ({"method": "plain"}, "no adjustment for the luck"),
        ({}, "the luck of the cards is taken out"),
        ({}, "A point is one percentage point"),
        ({}, "plays like odds (built-in: counts the cards that it has seen, and plays the odds)"),
        ({}, "almost the same choices"),
        ({"final": True}, "Final leaderboard"),
        ({"sources": None}, "No command can name these entries"),
    ],
)
def test_the_page_says_how_the_board_was_made(changes, words):
    assert words in page(**changes)


@pytest.mark.parametrize(
    ("changes", "marked", "ranking"),
    [
        ({}, {"Mixed tables"}, False),
        ({"sampled_gains": (6,)}, {"Mixed tables", "Gain"}, False),
        ({"rank_by": "gain"}, {"Mixed tables"}, False),
        (
            {"rank_by": "gain", "sampled_gains": (6,)},
            {"Mixed tables", "Gain", "Lead"},
            True,
        ),
        (
            {"rank_by": "field", "players": (4, 6)},
            {"Score", "Lead", "Table of 4", "Table of 6", "Unadjusted"},
            True,
        ),
    ],
)
def test_just_the_scores_in_which_entries_meet_are_marked(changes, marked, ranking):
    text = page(**changes)
    assert set(re.findall(r">([\w ]+)†</button>", text)) == marked
    assert "<h2>Head to head†</h2>" in text and COLLUSION in text
    assert (RANKING_OPEN in text.partition("</header>")[0]) == ranking


def test_the_page_says_at_its_top_whether_code_ran_in_a_sandbox():
    assert ">Sandboxed<" in page() and "weakened" not in page()
    top, _, rest = page(trusted=True).partition("</header>")
    assert "did not run in a sandbox" in top and "has no network" not in rest
    top, _, rest = page(sandbox_lacks=("signals", "<sockets>")).partition("</header>")
    assert ">Weakened sandbox<" in top and "“signals; &lt;sockets&gt;”" in rest


def test_a_board_without_hashes_promises_none():
    board = made_up.board(["Red Fox"], pseudonymous=True)
    text = as_page(made_up.changed(board, 0, hash=None, sha256={}), made_up.DATE)
    assert "sha256sum" in page() and "sha256sum" not in text and "file that I" not in text


def test_the_score_is_shown_at_each_table_size():
    sizes = re.search(r'(?s)<section id="sizes">.*?</section>', page(players=(4, 6)))[0]
    assert re.findall(r"([\d.]+)%<small>", sizes)[:3] == ["30.00", "32.00", "28.00"]


def test_sampled_gains_are_not_said_to_settle_the_ranks():
    assert "no sampling error" not in page(rank_by="gain", sampled_gains=(6,))


def test_each_built_in_agent_has_words_of_its_own():
    specs = (*HEURISTICS, *SHIPPED, "adaptive", "threshold:3", "one from a later release")
    assert len(set(map(describe_agent, specs))) == len(set(specs))


def test_a_hundred_entries_fit_in_a_megabyte():
    """Real figures have noise in every digit, which does not compress."""
    board, noise = made_up.board(made_up.HUNDRED), random.Random(0).random
    for place, entry in enumerate(board.entries):
        duels = {name: made_up.rate(noise() / 2, noise() / 100) for name in entry.head_to_head}
        board = made_up.changed(board, place, head_to_head=duels)
    assert len(as_page(board, made_up.DATE).encode()) < 2**20


def test_a_label_is_cut_to_the_part_that_tells_it_from_others():
    labels = {
        "short": "short",
        "Ada Lovelace_1815_assignsubmission_file": "Ada Lovelace_18…",
        "submission_team_alpha": "…team_alpha",
        "submission_team_alpha2": "…team_alpha2",
        "submission_team_bravo_final_version": "…team_bravo_fin…",
    }
    assert shorten(list(labels), 16) == list(labels.values())


@given(st.lists(st.lists(st.sampled_from(["team_", "a", "aaaaaa", " "])).map("".join), unique=True))
def test_labels_that_differ_are_never_cut_to_the_same_text(labels):
    assert len(set(shorten(labels, 16))) == len(labels)
