"""Environments and models that a release stored open, and play on as they did there."""

import json
import lzma
import pickle
import subprocess
import sys
from pathlib import Path
from pkgutil import resolve_name

import gymnasium
import pytest
import torch

from jollycat_agents import Pool, load_policy
from jollycat_agents.migrations.pickles.names import RENAMED
from jollycat_agents.sb3 import SelfPlayPPO, SelfPlayVecEnv
from tests.envs import pickled_cf09ae9 as second
from tests.envs import pickled_f9317c5 as first

SAMPLES = Path(__file__).parents[1] / "samples"
FIRST, SECOND = SAMPLES / "pickles_v1", SAMPLES / "pickles_v2"
EXPECTED = {each: json.loads((each / "expected.json").read_text()) for each in (FIRST, SECOND)}
releases = pytest.mark.parametrize("folder", EXPECTED, ids=["f9317c5", "cf09ae9"])


def stored(folder, name):
    if folder == FIRST:
        return pickle.loads((FIRST / f"{name}.pickle").read_bytes())
    return pickle.loads(lzma.decompress((SECOND / f"{name}.pickle.xz").read_bytes()))


@pytest.mark.parametrize("name", first.PLAYERS)
def test_an_environment_that_f9317c5_pickled_plays_on(name):
    assert first.play_on(name, stored(FIRST, name)) == EXPECTED[FIRST][name]


@pytest.mark.parametrize("name", [name for name in EXPECTED[SECOND] if "model" not in name])
def test_an_environment_that_cf09ae9_pickled_plays_on(name, monkeypatch):
    monkeypatch.chdir(SAMPLES.parents[1])  # one of them names a file
    assert second.play_on(name, stored(SECOND, name)) == EXPECTED[SECOND][name]


@pytest.mark.parametrize(("folder", "name"), [(FIRST, "aec"), (SECOND, "aec_v0")])
def test_an_aec_environment_of_version_0_opens_as_version_1(folder, name):
    env = stored(folder, name)
    assert str(env) == "JollyCat-v1" and env.last_round() is not None
    assert not any("last_round" in info for info in env.infos.values())


@pytest.mark.parametrize(
    ("folder", "name"),
    [(FIRST, "seat"), (FIRST, "vector"), (SECOND, "seat_v0"), (SECOND, "vector_v0")],
)
def test_a_gymnasium_environment_of_version_0_opens_as_version_1_with_its_spec(folder, name):
    env = stored(folder, name)
    assert (env.spec.id, env.spec.version) == ("JollyCat-v1", 1)
    again = (gymnasium.make if "seat" in name else gymnasium.make_vec)(env.spec)
    assert type(again.unwrapped) is type(env.unwrapped)
    assert env.reset(seed=0)[1].keys() == again.reset(seed=0)[1].keys()


@pytest.mark.parametrize("name", ["seat_module", "seat_unmasked", "seat_v0"])
def test_a_stored_spec_still_makes_its_environment(name):
    env = stored(SECOND, name)
    again = gymnasium.make(env.spec)
    for each in (env, again):
        each.reset(seed=0)
    assert second.play_on(name, again) == second.play_on(name, env)


def test_an_old_pool_loads_its_bare_modules_for_another_table():
    pool = stored(SECOND, "vector_own_pool").spec.kwargs["opponents"]
    envs = gymnasium.make_vec("JollyCat-v1", 8, opponents=pool, num_players=5)
    envs.reset(seed=0)
    seated = {name for row in range(8) for name in envs.opponent_names(row)}
    assert seated == {"Linear", "Sequential", "Unmasked"}


def test_old_sb3_tables_seat_a_bare_module_that_their_pool_had_not_loaded():
    pool = Pool(["keep"])
    old = SelfPlayVecEnv(8, [4, 5], opponents=pool)
    pool.add(torch.nn.Linear(*old.observation_space.shape, 3))
    pool.remove("keep")
    del old.by_seat  # as the releases had it
    tables = pickle.loads(pickle.dumps(old))
    tables.reset()
    assert {part._tables.opponents_at(0)[0] for part in tables._parts} == {"Linear"}


def test_a_program_that_imports_nothing_opens_a_pickle():
    program = "import pickle, sys; print(pickle.load(open(sys.argv[1], 'rb')))"
    command = [sys.executable, "-c", program, FIRST / "aec.pickle"]
    assert subprocess.check_output(command, text=True) == "JollyCat-v1\n"


@pytest.mark.parametrize("old", [old for old in RENAMED if ":" in old])
def test_an_old_name_leads_to_the_new_one(old):
    assert resolve_name(old) is resolve_name(RENAMED[old])


def test_a_pickled_solved_policy_answers_as_in_the_release():
    assert b"jollycat_agents.policies.table" in (FIRST / "solved.pickle").read_bytes()
    policy = load_policy(stored(FIRST, "solved"), "le_her")
    assert first.looked_up(policy) == EXPECTED[FIRST]["solved"]


@releases
@pytest.mark.filterwarnings("error:Could not deserialize")
def test_a_saved_model_answers_as_in_the_release(folder):
    model = SelfPlayPPO.load(folder / "self_play_ppo.zip", device="cpu")
    assert first.answers(model) == pytest.approx(EXPECTED[folder]["model"], abs=1e-6)


@releases
def test_a_saved_model_learns_on_as_in_the_release(folder):
    # Processors round differently.
    expected = pytest.approx(EXPECTED[folder]["model_learned_on"], abs=1e-3)
    assert EXPECTED[folder]["model"] != expected
    assert first.answers(first.learn_on(folder / "self_play_ppo.zip")) == expected


@pytest.mark.parametrize("reset", [True, False])
def test_a_saved_model_learns_from_a_single_rollout(reset):
    model = SelfPlayPPO.load(FIRST / "self_play_ppo.zip", SelfPlayVecEnv(4), device="cpu")
    model.learn(10, reset_num_timesteps=reset)
    assert first.answers(model) != pytest.approx(EXPECTED[FIRST]["model"], abs=1e-3)
