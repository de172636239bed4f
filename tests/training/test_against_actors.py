"""An actor is an opponent like any other, and plays only the games that were asked for."""

import copy
import pickle
import random
import re
from pathlib import Path

import gymnasium
import numpy as np
import pytest

from jollycat_agents import Actor, Pool, explain, exploit, save_policy, train
from jollycat_agents.sb3 import SelfPlayVecEnv
from jollycat_env import UsageError

TINY = {"tables": 8, "rollout_steps": 4, "steps": 96, "eval_games": 4, "exact_gain": False}
DICE = """
import random
from jollycat_agents import Actor
def make(seed):
    dice = random.Random({seed})
    return lambda observation, mask: dice.choice([0, 2 if mask[2] else 1])
policy = Actor(make)
"""


def dice(seed):
    own = random.Random(seed)
    return lambda observation, mask: own.choice([0, 2 if mask[2] else 1])


def counted(made):
    return Actor(lambda seed: made.append(seed) or dice(seed))


@pytest.fixture(autouse=True)
def _scratch(monkeypatch, tmp_path):
    monkeypatch.setattr("jollycat_agents.training.run_folder.as_curve", lambda *_: b"")
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(
    "role",
    [
        {"vs": Actor(dice, concurrency=2)},
        {"vs": Pool({"keep": 1, "dice.py": 2})},
        {"seats": ["keep", "dice.py", "odds"]},
    ],
    ids=["vs", "pool", "seats"],
)
def test_a_run_against_a_seeded_actor_resumes_as_if_unbroken(role):
    Path("dice.py").write_text(DICE.format(seed="seed"))
    train("broken", callback=lambda *_: False, **TINY, **role)
    resumed, whole = train("broken", resume=True, **role), train("whole", **TINY, **role)
    assert (resumed.steps, resumed.paired) == (96, False)
    assert Path(resumed.policy).read_bytes() == Path(whole.policy).read_bytes()


def test_a_run_resumes_against_an_actor_that_does_not_repeat_itself():
    shared = random.Random(0)
    actor = Actor(lambda seed: dice(shared.random()))
    train("run", vs=actor, callback=lambda *_: False, **TINY)
    carried = []

    def look(names, _):
        carried.append(names["self"].carried_arrays()["seats"].copy())

    assert train("run", resume=True, vs=actor, callback=look).steps == 96
    assert (carried[0] < 0).sum() > 4  # the open decisions of the games that were given up


def test_an_actor_behind_the_metrics_plays_no_pilot(capfd):
    made = []
    settings = TINY | {"eval_games": 1000, "steps": 32, "tokens": 1}
    run = train("run", eval_vs=counted(made), progress=True, **settings)
    assert run.method == "adjusted"
    assert len(made) == 2 * 1000 * 3  # two rows, and three seats
    assert "and 2,000 games against Actor for the metrics" in capfd.readouterr().err


def test_a_response_to_an_actor_is_learned(capfd):
    keeps = Actor(lambda seed: lambda observation, mask: 0)
    found = exploit(keeps, tokens=1, steps=1, games=40, progress=True)
    assert (found.method, found.games) == ("learned", 40)
    said = r"To do: 16,384 steps of training, with about 49,000 decisions .* about 120 games"
    assert re.search(said, capfd.readouterr().err)


@pytest.mark.parametrize(
    "analyse",
    [lambda a: exploit(a, method="exact"), lambda a: exploit(a, method="sampled"), explain],
)
def test_other_gains_refuse_an_actor_unasked_and_name_what_works(analyse):
    made = []
    with pytest.raises(UsageError, match=r"is an Actor.*learn"):
        analyse(counted(made))
    assert not made


def test_an_actor_is_shared_as_code():
    with pytest.raises(UsageError, match=r"policy = Actor\(make\)"):
        save_policy(Actor(dice), "dice.safetensors")


def one_seat(opponent):
    env = gymnasium.make("jollycat_env:JollyCat-v1", opponents=opponent)
    env.reset(seed=1)

    def step(env):
        observation, _, ended, *_ = env.step(0)
        return env.reset()[0] if ended else observation

    return env, step


def many_seats(opponent):
    env = gymnasium.make_vec("jollycat_env:JollyCat-v1", 3, opponents=opponent)
    env.reset(seed=1)
    return env, lambda env: env.step(np.zeros(3, int))[0]


def sb3_tables(opponent):
    env = SelfPlayVecEnv(3, opponents=opponent)
    env.seed(1)
    env.reset()
    return env, lambda env: env.step(np.zeros(3, int))[0]


@pytest.mark.parametrize("opponent", [Actor(dice), "dice.py"], ids=["live", "file"])
@pytest.mark.parametrize("build", [one_seat, many_seats, sb3_tables])
def test_copies_of_an_environment_play_on_alike_and_apart(build, opponent):
    Path("dice.py").write_text(DICE.format(seed="seed"))
    env, step = build(opponent)
    for _ in range(3):
        step(env)
    envs = [copy.deepcopy(env), pickle.loads(pickle.dumps(env)), env]
    first, *others = ([step(each).copy() for _ in range(40)] for each in envs)
    assert all(np.array_equal(first, other) for other in others)
