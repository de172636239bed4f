"""What the page says, where no browser is needed to tell."""

import random
from dataclasses import asdict, replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from jollycat_agents.leaderboards.report.descriptions import describe_agent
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
        ({}, "ranked by win rate at the mixed tables"),
        ({"rank_by": "panel"}, "ranked by score against the fixed panel"),
        ({"rank_by": "gain"}, "the ranks have no sampling error"),
        ({"rank_by": "gain", "sampled_gains": (6,)}, "ranked by sampled gain"),
        ({"rank_by": "population", "pools": made_up.POOLS}, "ranked by win rate against a fixed"),
        ({}, "no adjustment for the luck"),
        ({"method": "adjusted"}, "the luck of the cards is taken out"),
        ({"final": True}, "Final leaderboard"),
        ({"sources": None}, "No command can name these entries"),
    ],
)
def test_the_page_says_how_the_board_was_made(changes, words):
    assert words in page(**changes)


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
