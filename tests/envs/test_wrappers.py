"""Each standard wrapper of Gymnasium that suits a flat observation and discrete actions."""

from functools import partial

import gymnasium
import numpy as np
import pytest
import torch
from gymnasium import wrappers
from stable_baselines3 import PPO

import jollycat_env
from jollycat_agents import load_policy

OPTIONS = {"opponents": "random", "rules": jollycat_env.Rules(tokens=2)}


def unchanged(value):
    return value


# The arguments of each wrapper that has a vector form too.
BOTH = {
    "ArrayConversion": (np, torch),
    "ClipReward": (-1, 1),
    "DtypeObservation": (np.float64,),
    "FlattenObservation": (),
    "NormalizeObservation": (),
    "NormalizeReward": (),
    "NumpyToTorch": (),
    "RecordEpisodeStatistics": (),
    "RescaleObservation": (np.float32(-1), np.float32(1)),
    "ReshapeObservation": ((8, 10),),
    "TransformAction": (unchanged, None),
    "TransformObservation": (unchanged, None),
    "TransformReward": (unchanged,),
}
SINGLE = BOTH | {
    "AddRenderObservation": (),
    "AddWhiteNoise": (0.1,),
    "Autoreset": (),
    "DelayObservation": (1,),
    "DiscretizeObservation": (2, True),
    "FrameStackObservation": (3,),
    "HumanRendering": (),
    "MaxAndSkipObservation": (2,),
    "ObstructView": (0.1, 4),
    "OrderEnforcing": (),
    "PassiveEnvChecker": (),
    "RenderCollection": (),
    "RepeatAction": (2,),
    "StickyAction": (0.3,),
    "TimeAwareObservation": (),
    "TimeLimit": (100,),
}
VECTOR = BOTH | {
    "DictInfoToList": (),
    "VectorizeTransformAction": (
        partial(wrappers.TransformAction, func=unchanged, action_space=None),
    ),
    "VectorizeTransformObservation": (wrappers.FlattenObservation,),
    "VectorizeTransformReward": (partial(wrappers.TransformReward, func=unchanged),),
}
# For pictures as observations, dictionaries, or continuous actions; or they need JAX or MoviePy.
OTHERS = """AtariPreprocessing GrayscaleObservation ResizeObservation FilterObservation ClipAction
    DiscretizeAction RescaleAction JaxToNumpy JaxToTorch RecordVideo vector""".split()  # noqa: SIM905
DRAWING = ("AddRenderObservation", "AddWhiteNoise", "HumanRendering", "ObstructView")
TENSORS = ("ArrayConversion", "NumpyToTorch")


@pytest.fixture(autouse=True)
def no_window(monkeypatch):
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")


def test_no_wrapper_is_forgotten():
    assert set(wrappers.__all__) - set(OTHERS) == set(SINGLE)
    assert set(wrappers.vector.__all__) - {*OTHERS, "HumanRendering"} == set(VECTOR)  # OpenCV


@pytest.mark.parametrize("name", SINGLE)
def test_a_wrapper_plays_a_game_to_its_end(name):
    mode = "rgb_array" if name in DRAWING else "ansi"
    env = gymnasium.make("JollyCat-v1", render_mode=mode, max_episode_steps=100, **OPTIONS)
    env.metadata = env.metadata | {"render_fps": 1000}
    env = getattr(wrappers, name)(env, *SINGLE[name])
    env.reset(seed=0)
    terminated = False
    while not terminated:
        seen, reward, terminated, _, info = env.step(torch.tensor(1) if name in TENSORS else 1)
        assert np.asarray(seen) in env.observation_space
        assert bool(reward) == terminated != bool(info["action_mask"].any())
    env.close()


# Gymnasium lets no wrapper change the observations of an environment that resets in the same step.
@pytest.mark.parametrize(
    ("name", "mode"),
    [(name, "NextStep") for name in VECTOR]
    + [(name, "SameStep") for name in VECTOR if not name.endswith("Observation")],
)
def test_a_vector_wrapper_plays_the_games_of_the_bare_environment(name, mode):
    options = OPTIONS | {"autoreset_mode": mode}
    bare, envs = (gymnasium.make_vec("JollyCat-v1", 2, **options) for _ in range(2))
    envs = getattr(wrappers.vector, name)(envs, *VECTOR[name])
    bare.reset(seed=0)
    envs.reset(seed=0)
    games, rng = 0, np.random.default_rng(0)
    while games < 2:
        actions = rng.integers(3, size=2)
        rows, rewards, ended, *_ = envs.step(torch.tensor(actions) if name in TENSORS else actions)
        _, paid, terminated, *_ = bare.step(actions)
        assert np.asarray(rows) in envs.observation_space
        assert np.sign(rewards.tolist()).tolist() == np.sign(paid).tolist()
        assert ended.tolist() == terminated.tolist()
        games += terminated.sum()
    envs.close()


def test_a_model_of_version_1_loads_unless_a_wrapper_changed_its_actions():
    env = gymnasium.make("JollyCat-v1")
    row, info = env.reset(seed=0)
    policy = load_policy(PPO("MlpPolicy", env, device="cpu"))
    assert policy.probabilities(row[None], info["action_mask"][None]).sum() == pytest.approx(1)
    reversed_actions = wrappers.TransformAction(env, lambda action: 2 - action, None)
    with pytest.raises(ValueError, match="TransformAction"):
        load_policy(PPO("MlpPolicy", reversed_actions, device="cpu"))
