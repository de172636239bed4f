import numpy as np
import pytest

from tests.hard_use.checked_play import CheckedPlay, settings


def test_fair_play_passes_every_check():
    for setting in settings():
        play = CheckedPlay(*setting, tables=16)
        for move in play.moves(200):
            play.check(*move)


def five_of_a_rank(table, step):
    table["cards"][:] = table["dealt"][:] = 3


def a_card_from_nowhere(table, step):
    table["cards"][3] = (table["cards"][3] + 1) % 11


def a_token_more(table, step):
    table["tokens"][0] += 1


def turns_to_the_left(table, step):
    table["order"][:3] = table["order"][:3][::-1].copy()


def another_seat_asked(table, step):
    step.seat[0] ^= 1


def a_draw_for_anyone(table, step):
    step.action_mask[0] = 1


def a_reward_for_nothing(table, step):
    step.rewards[0] += np.float32(0.5)


def an_early_end(table, step):
    step.terminated[0] = True


@pytest.mark.parametrize("moves", [1, 4], ids=["in a round", "at a showdown"])
@pytest.mark.parametrize(
    ("corrupt", "check"),
    [
        (five_of_a_rank, "cards"),
        (a_card_from_nowhere, "cards"),
        (a_token_more, "tokens"),
        (turns_to_the_left, "turn order"),
        (another_seat_asked, "turn order"),
        (a_draw_for_anyone, "masks"),
        (a_reward_for_nothing, "rewards"),
        (an_early_end, "rewards"),
    ],
)
def test_each_check_fires_on_a_corrupted_table(corrupt, check, moves):
    play = CheckedPlay("jolly_cat", 4, "tokens", 1000, tables=2)
    for move in play.moves(moves - 1):
        play.check(*move)
    ((actions, step),) = play.moves(1)
    corrupt(play.env._tables[0], step)
    with pytest.raises(AssertionError, match=f"wrong {check}.* at table 0"):
        play.check(actions, step)
