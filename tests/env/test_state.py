import numpy as np
import pytest

import jollycat_env
from tests.env.playing import TABLES, play


def test_the_state_is_a_block_for_each_seat_then_the_top_card_and_the_round():
    env = jollycat_env.env()
    env.reset(seed=0, options={"dealer": 3, "tokens": [5, 0, 2, 1], "decks": [[1, 4, 9, 3]]})
    env.step(1)
    env.step(1)
    hot = np.eye(11)
    expected = [
        *[1.0, 0, 0, 0, 1, 0, *hot[4], *hot[1]],
        *[0] * 28,
        *[0.4, 0, 0, 0, 0, 1, *hot[1], *hot[4]],
        *[0.2, 1, 1, 0, 0, 0, *hot[9], *hot[9]],
        *[*hot[3], 0],
    ]
    assert env.state() == pytest.approx(expected)
    env.step(0)
    assert env.state()[-1] == pytest.approx(1 / 1000)


@pytest.mark.parametrize("kind", TABLES)
@pytest.mark.parametrize("max_rounds", [2, 1000])
def test_the_state_stays_in_its_space_to_the_end(kind, max_rounds):
    table = kind(max_rounds=max_rounds)
    for step in range(1000):
        ended = any(play(table, 1, step)[0][3][1:])
        assert table.env.state_space.contains(table.state())
        if ended:
            break
