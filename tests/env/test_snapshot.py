import numpy as np
import pytest

from jollycat_env import BatchEnv


def play(batch, step, steps):
    for picks in np.random.default_rng(steps).integers(2, size=(steps, batch.num_tables)):
        step = batch.step(picks * (1 + step.action_mask[:, 2]))
    return step


def played_and_fresh(players):
    played, fresh = BatchEnv(64, players), BatchEnv(64, players)
    fresh.reset(seed=3)
    return played, play(played, played.reset(seed=3), 500), fresh


@pytest.mark.parametrize("players", [4, 10])
def test_restored_tables_play_on_as_the_originals_do(players):
    played, step, fresh = played_and_fresh(players)
    fresh._restore(played._snapshot())
    assert (fresh.state() == played.state()).all()
    assert (play(fresh, step, 400).observation == play(played, step, 400).observation).all()


@pytest.mark.parametrize(
    ("name", "value"),
    [("dealer", 4), ("dealer", -1), ("turn", 4), ("tokens", 6), ("tokens", 0), ("round", 1000)],
)
def test_no_impossible_value_reaches_the_kernel(name, value):
    played, _, fresh = played_and_fresh(4)
    snapshot, before = played._snapshot(), fresh.state()
    snapshot[name][7] = value
    with pytest.raises(ValueError, match=r"out of range|impossible"):
        fresh._restore(snapshot)
    assert (fresh.state() == before).all()
