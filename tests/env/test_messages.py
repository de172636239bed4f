import numpy as np
import pytest

import jollycat_env
from jollycat_env import BatchEnv, Rules
from tests.env.playing import TABLES, AecTable, play


@pytest.mark.parametrize("kind", TABLES)
@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"players": 3}, "num_players .* 4 to 10, not 3"),
        ({"players": 11}, "num_players .* 4 to 10, not 11"),
        ({"players": "4"}, "num_players"),
        ({"players": 6, "rules": Rules(copies=[1] * 6)}, "takes 7 cards"),
        ({"reward": "token"}, "did you mean tokens"),
        ({"on_illegal": None}, "on_illegal"),
        ({"max_rounds": 0}, "max_rounds"),
        ({"rules": "cukoo"}, "did you mean cuckoo"),
        ({"rules": 3}, "rules must be"),
        ({"seed": -1}, "seed"),
        ({"seed": 0.5}, "seed"),
    ],
)
def test_a_wrong_option_is_named(kind, options, cause):
    with pytest.raises(ValueError, match=cause):
        kind(**options)


@pytest.mark.parametrize("on_illegal", ["raise", "keep"])
@pytest.mark.parametrize("action", [None, 3, -1, 1.0, "keep", [0], 2**70, np.zeros(2, int)])
def test_what_is_no_action_is_refused_with_the_legal_ones(action, on_illegal):
    with pytest.raises(ValueError, match=r"0 \(keep\) and 1 \(trade\)"):
        AecTable(on_illegal=on_illegal).step(action)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda batch: batch.step([0]), "actions must be 2"),
        (lambda batch: batch.step([0.0, 1.0]), "actions must be 2"),
        (lambda batch: batch.step([0, [1]]), "actions must be 2"),
        (lambda batch: batch.step([0, 0], active=[0, 1]), "active must be 2 booleans"),
        (lambda batch: batch.reset(streams=[0, -1]), "streams"),
        (lambda batch: batch.last_round(2), "table must be"),
        (lambda batch: BatchEnv(0), "num_tables"),
        (lambda batch: BatchEnv(1, threads=0), "threads"),
    ],
)
def test_a_wrong_batch_argument_is_named(call, cause):
    batch = BatchEnv(2)
    batch.reset(seed=0)
    with pytest.raises(ValueError, match=cause):
        call(batch)


def test_playing_before_a_reset_asks_for_one():
    env, batch = jollycat_env.env(), BatchEnv(1)
    for call in [env.last, env.state, batch.state, lambda: env.step(0), lambda: batch.step([0])]:
        with pytest.raises(RuntimeError, match="reset"):
            call()


def test_after_the_game_the_only_action_is_none():
    table = AecTable()
    play(table)
    with pytest.raises(ValueError, match="game is over"):
        table.step(0)
