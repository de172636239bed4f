import copy

import numpy as np
import pytest

import jollycat_env
from jollycat_env import Rules, decode
from tests.env.playing import AecTable, play, read_state


def set_up(seed=0, **options):
    table = AecTable()
    table.env.reset(seed=seed, options=options)
    return table


def deal_of(table):
    return read_state(table.state(), 4, Rules())


def test_each_round_takes_the_top_of_its_own_deck_even_in_a_copy():
    table = set_up(dealer=3, decks=[[1, 2, 3, 4, 5, 6, 7], [9, 8, 7, 6, 5]])
    assert deal_of(table) == (3, [1, 2, 3, 4, 5])
    play(table, 2)
    table = copy.deepcopy(table)
    play(table, 2)
    assert deal_of(table) == (0, [9, 8, 7, 6, 5])
    assert decode(table.turn()[1]).card == 9


def test_rounds_after_the_given_decks_are_the_seeds_own():
    table, plain = set_up(decks=np.array([[1, 2, 3, 4, 5]])), AecTable()
    play(table, 4)
    play(plain, 4)
    assert deal_of(table) == deal_of(plain)


def test_a_later_deck_that_is_too_short_is_refused_when_its_round_comes():
    table = set_up(decks=[[1, 2, 3, 4, 5], [7, 7, 7, 7]])
    play(table, 3)
    with pytest.raises(ValueError, match=r"decks\[1\] has 4 cards, but its round takes 5"):
        table.step(0)
    assert not table.turn()[2].any()


@pytest.mark.parametrize("key", ["deck", "token", "Dealer"])
def test_a_misspelt_option_is_refused(key):
    with pytest.raises(ValueError, match="did you mean"):
        set_up(**{key: 1})


def test_a_scenario_holds_for_one_game_only():
    table, plain = set_up(tokens=[1, 0, 0, 1], dealer=0, decks=[[1, 2, 3]] * 2), AecTable()
    table.reset()
    plain.reset()
    assert play(table) == play(plain)


def test_unknown_options_are_ignored():
    assert play(set_up(colour="red")) == play(AecTable())


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"dealer": 4}, "dealer must be"),
        ({"dealer": -1}, "dealer must be"),
        ({"dealer": 1, "tokens": [1, 0, 1, 1]}, "player_1, has no tokens"),
        ({"tokens": [0, 0, 3, 0]}, "fewer than two"),
        ({"tokens": [0, 0, 0, 0]}, "fewer than two"),
        ({"tokens": [6, 1, 1, 1]}, "tokens must be .* 0 to 5"),
        ({"tokens": [-1, 1, 1, 1]}, "tokens must be"),
        ({"tokens": [1.5, 1, 1, 1]}, "tokens must be"),
        ({"tokens": [1, 1, 1]}, "3 seats"),
        ({"tokens": 3}, "tokens must be a list"),
        ({"decks": [[1, 2, 3, 4]]}, "needs at least 5"),
        ({"decks": [[1, 1, 1, 1, 1]]}, "5 cards of rank 1"),
        ({"decks": [[1, 2, 3, 4, 11]]}, r"decks\[0\] must be .* 0 to 10"),
        ({"decks": [[1, 2, 3, 4, 5], [1, 2]]}, r"decks\[1\] has 2"),
        ({"decks": [1, 2, 3, 4, 5]}, r"decks\[0\] must be a list"),
        ({"decks": "12345"}, "decks must be a list"),
        ([1], "options must be"),
    ],
)
def test_an_impossible_scenario_is_refused_and_changes_nothing(options, cause):
    table = AecTable()
    with pytest.raises(ValueError, match=cause):
        table.env.reset(seed=1, options=options)
    assert play(table, 9) == play(AecTable(), 9)


def test_a_refused_seed_leaves_the_scenario_as_it_was():
    env = jollycat_env.env()
    env.reset(seed=0, options={"decks": [[1, 2, 3, 4, 5], [9, 8, 7, 6, 5]]})
    with pytest.raises(ValueError, match="seed"):
        env.reset(seed=-1)
    for _ in range(4):
        env.step(0)
    assert read_state(env.state(), 4, Rules())[1] == [9, 8, 7, 6, 5]
