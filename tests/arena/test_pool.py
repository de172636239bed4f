from collections import Counter

import gymnasium
import numpy as np
import pytest
import torch

import jollycat_env  # noqa: F401
from jollycat_agents import Pool
from tests.figures import agrees


def next_lineups(envs):
    """Who played the game that each table is in."""
    lineups = {}
    while len(lineups) < envs.num_envs:
        ended = envs.step(np.zeros(envs.num_envs, int))[2]
        for table in np.flatnonzero(ended).tolist():
            lineups.setdefault(table, envs.opponent_names(table))
    return list(lineups.values())


def test_each_seat_is_drawn_by_weight_and_on_its_own():
    pool, games = Pool({"keep": 3, "random": 1, "careful:4": 0}), 4000
    envs = gymnasium.make_vec("JollyCat-v1", games, opponents=pool)
    envs.reset(seed=0)
    counts = Counter(next_lineups(envs))
    assert len(counts) == 8
    for lineup, count in counts.items():
        assert agrees(count / games, 3 ** lineup.count("keep") / 64, games)


def test_a_change_reaches_the_single_environment_from_its_next_game():
    pool = Pool(["keep"])
    env = gymnasium.make("JollyCat-v1", opponents=pool)
    env.reset(seed=0)
    pool.add(lambda view: view.card < 4, name="mine")
    pool.remove("keep")
    for expected in ("keep", "mine"):
        while not env.step(0)[2]:
            pass
        assert env.unwrapped.opponent_names() == (expected,) * 3
        env.reset()


def test_a_change_reaches_each_table_from_its_next_game():
    pool = Pool(["keep"])
    envs = gymnasium.make_vec("JollyCat-v1", 50, opponents=pool)
    envs.reset(seed=0)
    pool.add("random")
    pool.set_weight("keep", 0)
    assert set(next_lineups(envs)) == {("keep",) * 3}
    assert set(next_lineups(envs)) == {("random",) * 3}
    envs.set_opponents(["keep", "threshold:3", "careful:4"])
    envs.reset()
    assert set(next_lineups(envs)) == {("keep", "threshold:3", "careful:4")}


def test_members_that_have_left_are_not_kept_for_ever():
    pool = Pool()
    pool.add("keep", name="latest")
    envs = gymnasium.make_vec("JollyCat-v1", 2, opponents=pool)
    for seed in range(20):
        pool.add("random", name="latest")
        envs.reset(seed=seed)
    assert len(pool) == 1 and len(envs._tables.arena.players) <= 2


@pytest.mark.parametrize(
    "kind", [iter, set, frozenset, np.array, lambda x: dict.fromkeys(x).keys()]
)
def test_any_iterable_gives_its_members_in_a_fixed_order(kind):
    names = ["careful:3", "careful:4", "keep", "odds", "random", "threshold:4"]
    assert list(Pool(kind(names)).weights.items()) == [(name, 1) for name in names]


def test_an_agent_that_can_be_iterated_is_one_member():
    assert (
        len(Pool("keep")) == len(Pool(torch.nn.Sequential(torch.nn.ReLU(), torch.nn.ReLU()))) == 1
    )


def test_a_set_of_namesakes_has_no_order_and_is_refused():
    namesakes = [lambda view: True, lambda view: False]
    with pytest.raises(ValueError, match="pass a list"):
        Pool(set(namesakes))
    assert len(Pool(namesakes)) == 2


def test_members_of_one_name_are_numbered():
    assert Pool(["keep", "keep"]).weights == {"keep": 1, "keep#2": 1}


@pytest.mark.parametrize("weight", [-1, float("nan"), float("inf"), "1", None])
def test_a_weight_is_a_finite_number_that_is_not_negative(weight):
    with pytest.raises(ValueError, match="a weight must be"):
        Pool({"keep": weight})


def test_an_unknown_member_gets_a_suggestion():
    with pytest.raises(ValueError, match="did you mean keep"):
        Pool(["keep"]).remove("kep")
