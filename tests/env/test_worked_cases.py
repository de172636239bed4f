import pytest

import jollycat_env
from jollycat_env import Rules, decode
from tests.model import Model

# Tokens, deck, actions, cards at the showdown, tokens after, next dealer. player_3 deals.
CASES = {
    "lowest pays": ("5555 37492 KKKK 3749 4555 0", {}),
    "a low card travels": ("5555 14538 TTTD 4538 5545 0", {}),
    "the blocker still acts": ("5555 26591 TTKK 2569 4555 0", {}),
    "the dealer blocks, then draws a lone Jolly": ("5555 55280 KKTD 5520 5554 0", {}),
    "a tie": ("5555 22781 KKKK 2278 4455 0", {}),
    "a discarded Jolly makes no pair": ("5555 04509 KKKD 0459 4555 0", {}),
    "a trade skips an empty seat": ("2022 1493 TKK 419 2012 0", {}),
    "the next in line goes out": ("1222 15559 KKKK 1555 0222 1", {}),
    "a Jolly pair": ("3024 0015 KKK 001 3124 0", {}),
    "a returned player deals": ("0101 003 KK 00 1111 0", {}),
    "the last two tie": ("1001 447 KK 44 1001 0", {}),
    "the last three tie": ("1101 3337 KKK 333 1101 0", {}),
    "a tie ends the game": ("1002 447 KK 44 0001 -", {}),
    "next lowest pays": ("3021 0015 KKK 001 3120 0", {"jolly_pair": "next_lowest_pays"}),
    "pairs are off": ("3024 0015 KKK 001 2014 0", {"jolly_pair": "off"}),
    "a draw is blocked": ("5555 34519 KKKD 3451 5554 0", {"draw_blocked": True}),
    "the dealer wins a tie": ("5555 27829 KKKK 2782 4555 0", {"ties": "dealer_wins"}),
}


def read_case(name):
    text, changes = CASES[name]
    *lists, dealer = text.translate(str.maketrans("KTD", "012")).split()
    numbers = [tuple(map(int, word)) for word in lists]
    return Rules(**changes), *numbers, None if dealer == "-" else int(dealer)


@pytest.mark.parametrize("name", CASES)
def test_the_environment_plays_the_worked_case(name):
    rules, tokens, deck, actions, cards, after, dealer = read_case(name)
    env = jollycat_env.env(rules=rules)
    env.reset(seed=0, options={"dealer": 3, "tokens": tokens, "decks": [deck]})
    for action in actions:
        env.step(action)
    views = [decode(env.observe(agent), rules) for agent in env.agents]
    assert env.last_round().cards == cards
    assert views[0].tokens == after
    assert env.last()[2] == (dealer is None)
    assert dealer is None or views[dealer].is_dealer


@pytest.mark.parametrize("name", CASES)
def test_the_model_plays_the_worked_case(name):
    rules, tokens, deck, actions, cards, after, dealer = read_case(name)
    model = Model(rules, 4, 3, tokens)
    model.deal(deck)
    for action in actions:
        model.play(action)
    assert (model.last_round.cards, tuple(model.tokens)) == (cards, after)
    assert (model.dealer if model.winner is None else None) == dealer
