"""Environments and models that the first release stored open, and play on as they did there."""

import json
import pickle
from pathlib import Path

import pytest

from jollycat_agents import load_policy
from jollycat_agents.sb3 import SelfPlayPPO, SelfPlayVecEnv
from tests.envs import released

SAMPLES = Path(__file__).parents[1] / "samples" / "pickles_v1"
EXPECTED = json.loads((SAMPLES / "expected.json").read_text())
MODEL = SAMPLES / "self_play_ppo.zip"


@pytest.mark.parametrize("name", released.PLAYERS)
def test_a_pickled_environment_plays_on_as_in_the_release(name):
    env = pickle.loads((SAMPLES / f"{name}.pickle").read_bytes())
    assert released.play_on(name, env) == EXPECTED[name]


def test_a_pickled_solved_policy_answers_as_in_the_release():
    stored = (SAMPLES / "solved.pickle").read_bytes()
    assert b"jollycat_agents.policies.table" in stored
    policy = load_policy(pickle.loads(stored), "le_her")
    assert released.looked_up(policy) == EXPECTED["solved"]


@pytest.mark.filterwarnings("error:Could not deserialize")
def test_a_saved_model_answers_as_in_the_release():
    model = SelfPlayPPO.load(MODEL, device="cpu")
    assert released.answers(model) == pytest.approx(EXPECTED["model"], abs=1e-6)


def test_a_saved_model_learns_on_as_in_the_release():
    expected = pytest.approx(EXPECTED["model_learned_on"], abs=1e-3)  # processors round differently
    assert EXPECTED["model"] != expected
    assert released.answers(released.learn_on(MODEL)) == expected


@pytest.mark.parametrize("reset", [True, False])
def test_a_saved_model_learns_from_a_single_rollout(reset):
    model = SelfPlayPPO.load(MODEL, SelfPlayVecEnv(4), device="cpu")
    model.learn(10, reset_num_timesteps=reset)
    assert released.answers(model) != pytest.approx(EXPECTED["model"], abs=1e-3)
