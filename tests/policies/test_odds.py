import hashlib

import numpy as np
import pytest

import jollycat_env
from jollycat_agents import evaluate, load_policy
from jollycat_agents.policies.built_in.odds import Odds
from jollycat_env import layout
from jollycat_env.rules import PRESETS, Rules


def exchanges(deck, actions):
    """Whether `odds` exchanges after these first actions of a round."""
    players = len(deck) - 1
    env = jollycat_env.env(num_players=players)
    env.reset(seed=0, options={"dealer": players - 1, "decks": [deck]})
    for action in actions:
        env.step("KT".index(action))
    seen = env.last()[0]
    answer = load_policy("odds").probabilities(seen["observation"][None], seen["action_mask"][None])
    return answer[0, 0] == 0


def test_it_trades_a_low_card_and_keeps_a_high_one():
    assert exchanges([1, 5, 5, 5, 5], "")
    assert not exchanges([8, 5, 5, 5, 5], "")


def test_it_keeps_a_low_card_that_beats_the_one_it_lost():
    assert not exchanges([1, 0, 5, 5, 5], "T")
    assert exchanges([1, 2, 5, 5, 5], "T")


def test_a_dealer_reads_keeps_as_high_cards_and_a_block_as_a_low_one():
    assert exchanges([7, 7, 7, 4, 5], "KKK")
    assert not exchanges([1, 7, 7, 4, 5], "TKK")


def test_it_beats_careful():
    assert evaluate("odds", vs="careful:4", games=40_000, adjust=False).results[0].ci95[0] > 0.255


@pytest.mark.parametrize(
    "rules",
    [
        *PRESETS.values(),
        Rules(copies=[3], block_from=0, min_players=2),
        Rules(copies=[0, 2, 0, 1], block_from=4, min_players=2, jolly_pair="next_lowest_pays"),
    ],
)
def test_any_row_of_floats_gets_an_answer_of_its_own(rules):
    values = [0, 0, 0, 1, 0.25, 0.35, 0.6, -3, 1e30, np.nan, np.inf, -np.inf]
    rows = np.random.default_rng(0).choice(values, (400, layout.size(rules)))
    masks = np.tile(np.int8([1, 1, 0]), (len(rows), 1))
    answers = Odds(rules).probabilities(rows, masks)
    assert np.isin(answers, [0, 1]).all()
    assert np.array_equal(Odds(rules).probabilities(rows[::-1], masks), answers[::-1])


def test_its_play_never_changes(situations):
    digest = hashlib.sha256()
    tables = [(n, "jolly_cat") for n in range(4, 11)] + [(5, "cuckoo"), (2, "le_her")]
    for players, preset in tables:
        rules = PRESETS[preset]
        answers = Odds(rules).probabilities(*situations(players, rules, steps=300))
        digest.update(answers.astype(np.int8).tobytes())
    assert digest.hexdigest()[:16] == "b4de241b194233bf"
