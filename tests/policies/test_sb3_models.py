"""A model is scored as it played in training, or refused with advice that works."""

import copy
import pickle
import re
from pathlib import Path

import gymnasium
import numpy as np
import pytest
import torch
from gymnasium import wrappers
from sb3_contrib import ARS, QRDQN, TRPO, MaskablePPO, RecurrentPPO
from sb3_contrib.common.wrappers import ActionMasker
from stable_baselines3 import A2C, DQN, PPO
from stable_baselines3.common.env_util import make_vec_env
from stable_baselines3.common.policies import ActorCriticPolicy
from stable_baselines3.common.vec_env import (
    SubprocVecEnv,
    VecEnvWrapper,
    VecFrameStack,
    VecMonitor,
    VecNormalize,
)

import jollycat_agents
from jollycat_agents import Pool, load_policy, save_policy, torch_policy
from jollycat_agents.policies.loading import files, sb3_signs
from jollycat_agents.policies.loading.live import pickle_live
from jollycat_agents.workers.packing import pack_agent
from jollycat_env import Rules
from jollycat_env.rules import PRESETS

SHORT = {"n_steps": 8, "batch_size": 8}
SMALL = {"buffer_size": 16, "learning_starts": 4}
SETTINGS = {
    PPO: SHORT | {"n_epochs": 1},
    MaskablePPO: SHORT | {"n_epochs": 1},
    RecurrentPPO: SHORT | {"n_epochs": 1},
    A2C: {},
    TRPO: SHORT,
    DQN: SMALL,
    QRDQN: SMALL,
    ARS: {"n_delta": 2, "n_top": 1},
}


def tables(wrapper=None, **options):
    return make_vec_env("jollycat_env:JollyCat-v1", seed=0, wrapper_class=wrapper, **options)


def trained(algorithm, env=None, policy="MlpPolicy", steps=16, **network):
    """A model whose weights are then made large, so that its choices depend on what it sees."""
    settings = SETTINGS[algorithm] | {"seed": 0, "device": "cpu", "policy_kwargs": network}
    model = algorithm(policy, env or tables(), **settings)
    if steps:
        model.learn(steps)
    for weights in model.policy.parameters():
        weights.data.normal_(0, 0.3 if weights.ndim > 1 else 0.03)
    return model


def as_in_training(model, rows, masks):
    if isinstance(model, DQN | QRDQN | ARS):
        chances = np.eye(3)[model.predict(rows, deterministic=True)[0]]
    else:
        masking = [masks > 0] * isinstance(model, MaskablePPO)
        with torch.no_grad():
            distribution = model.policy.get_distribution(torch.tensor(rows), *masking)
        chances = distribution.distribution.probs.numpy()
    exchange = (chances * masks)[:, 1:]
    assert 0 < exchange.sum(1).mean() < 1
    return np.c_[1 - exchange.sum(1), exchange]


def plays(spec, expected, situations):
    return np.allclose(load_policy(spec).probabilities(*situations()), expected, atol=1e-4)


def zipped(model, folder):
    model.save(folder / "model.zip")
    return folder / "model.zip"


def sent(model):
    return pack_agent(model, "model").load(Path(), Rules())


def advised(error, **names):
    """The code that an error gives between backticks, run."""
    code = re.search("`(.*)`", str(error.value))[1].removeprefix("policy = ")
    return eval(code, globals() | {"jollycat_agents": jollycat_agents} | names)


@pytest.mark.parametrize(
    ("algorithm", "policy"),
    [(kind, "MlpPolicy") for kind in SETTINGS if kind is not RecurrentPPO]
    + [(ARS, "LinearPolicy")],
)
def test_a_model_plays_as_in_training_in_every_form(algorithm, policy, situations, tmp_path):
    model = trained(algorithm, policy=policy)
    forms = [copy.deepcopy(load_policy(model)), sent(model), model, model.policy]
    archive, saved = zipped(model, tmp_path), save_policy(model, tmp_path / "m.safetensors")
    forms += [archive, algorithm.load(archive), algorithm.load(archive, tables()), saved]
    forms += [save_policy(archive, tmp_path / "z.safetensors")]
    expected = as_in_training(model, *situations())
    assert all(plays(form, expected, situations) for form in forms)
    assert files.read_tensors(saved)[1]["version"] == files.VERSION


@pytest.mark.parametrize("algorithm", [PPO, DQN, ARS])
def test_a_normalised_model_gets_its_statistics_or_advice_on_loading_them(
    algorithm, situations, tmp_path
):
    model, (rows, masks) = trained(algorithm, VecNormalize(tables(), clip_obs=3)), situations()
    forms = [model, model.policy, sent(model), sent(model.policy)]
    forms += [pickle.loads(pickle_live(load_policy(model)))]
    forms += [save_policy(model, tmp_path / "model.safetensors")]
    archive, statistics = zipped(model, tmp_path), tmp_path / "statistics.pkl"
    model.env.save(statistics)
    loaded = algorithm.load(archive)
    lacking = [archive, loaded, loaded.policy, algorithm.load(archive, VecNormalize(tables()))]
    for form in lacking + [algorithm.load(archive, tables())] * (algorithm is not DQN):
        with pytest.raises(ValueError, match="VecNormalize") as error:
            load_policy(form)
    forms += [advised(error, PPO=algorithm, FILE=archive, STATISTICS=statistics)]
    expected = as_in_training(model, model.env.normalize_obs(rows), masks)
    assert all(plays(form, expected, situations) for form in forms)


def test_statistics_that_a_model_was_not_trained_under_are_refused(tmp_path):
    archive = zipped(trained(PPO), tmp_path)
    with pytest.raises(ValueError, match="load it without an environment"):
        load_policy(PPO.load(archive, VecNormalize(tables())))


def test_a_policy_follows_training_and_its_deep_copy_is_frozen(situations):
    model = trained(PPO, VecNormalize(tables()))
    following = load_policy(model)
    frozen, before = copy.deepcopy(following), following.probabilities(*situations())
    model.learn(16)
    rows, masks = situations()
    assert plays(frozen, before, situations)
    assert not plays(following, before, situations)
    assert plays(following, as_in_training(model, model.env.normalize_obs(rows), masks), situations)
    gymnasium.make("JollyCat-v1", opponents=frozen).reset(seed=0)


def transformed(change, space=None):
    return lambda env: wrappers.TransformObservation(env, change, space)


class Halved(VecEnvWrapper):
    def reset(self):
        return self.venv.reset() / 2

    def step_wait(self):
        observations, *rest = self.venv.step_wait()
        return observations / 2, *rest


CHANGING = {
    "normalised": lambda: tables(wrappers.NormalizeObservation),
    "halved": lambda: tables(transformed(lambda row: row / 2)),
    "reversed": lambda: tables(transformed(lambda row: row[::-1])),
    "no tokens": lambda: tables(transformed(lambda row: row * (np.arange(80) // 10 != 2))),
    "rescaled": lambda: tables(
        lambda env: wrappers.RescaleObservation(env, np.float32(-1), np.float32(1))
    ),
    "stacked": lambda: VecFrameStack(tables(), 2),
    "own": lambda: Halved(tables()),
    "own inside": lambda: VecNormalize(Halved(tables())),
    "own outside": lambda: Halved(VecNormalize(tables())),
}


@pytest.mark.parametrize("name", CHANGING)
def test_a_model_that_saw_other_observations_is_refused(name, tmp_path):
    model = trained(PPO, CHANGING[name]())
    archive = zipped(model, tmp_path)
    for form in (model, model.policy, archive, PPO.load(archive)):
        with pytest.raises(ValueError, match=r"Wrapped models|VecNormalize"):
            load_policy(form)


def test_a_model_whose_actions_were_swapped_is_refused():
    env = tables(lambda env: wrappers.TransformAction(env, lambda action: 2 - action, None))
    with pytest.raises(ValueError, match="TransformAction"):
        load_policy(trained(PPO, env, steps=0))


class Swapping(gymnasium.Wrapper):
    def step(self, action):
        return self.env.step(2 - action)


class SwappingAll(VecMonitor):
    def step_async(self, actions):
        self.venv.step_async(2 - actions)


@pytest.mark.filterwarnings("ignore:.*already wrapped with a `Monitor`")
def test_a_wrapper_that_changes_actions_as_it_steps_is_refused():
    for name, env in {
        "Swapping": tables(Swapping),
        "SwappingAll": SwappingAll(tables()),
        "StickyAction": tables(lambda env: wrappers.StickyAction(env, 0.1)),
    }.items():
        with pytest.raises(ValueError, match=name):
            load_policy(trained(PPO, env, steps=0))


def test_trying_a_wrapper_that_only_watches_leaves_it_as_it_was(situations):
    class Watching(gymnasium.Wrapper):
        def step(self, action):
            self.actions = [*getattr(self, "actions", []), action]
            return self.env.step(action if self.unwrapped.action_masks()[action] else 0)

    model = trained(PPO, tables(Watching))
    assert plays(model, as_in_training(model, *situations()), situations)
    assert len(model.env.envs[0].actions) == model.num_timesteps


def test_a_pickled_pool_keeps_the_statistics_of_a_bare_policy(situations):
    model, (rows, masks) = trained(PPO, VecNormalize(tables())), situations()
    (member,) = pickle.loads(pickle.dumps(Pool([model.policy])))._specs.values()
    assert plays(member, as_in_training(model, model.env.normalize_obs(rows), masks), situations)


WIDE = gymnasium.spaces.Box(-np.inf, np.inf, (80,))
HARMLESS = {
    "rewards": lambda: VecMonitor(VecNormalize(tables(wrappers.NormalizeReward), norm_obs=False)),
    "limit": lambda: tables(lambda env: wrappers.TimeLimit(wrappers.FlattenObservation(env), 5)),
    "masker": lambda: tables(lambda env: ActionMasker(env, lambda _: np.ones(3, bool))),
    "float64": lambda: tables(lambda env: wrappers.DtypeObservation(env, np.float64)),
    "wide bounds": lambda: tables(transformed(lambda row: row, WIDE)),
}


@pytest.mark.filterwarnings("ignore:.*already wrapped with a `Monitor`", "ignore:overflow")
@pytest.mark.parametrize("algorithm", [PPO, DQN])
@pytest.mark.parametrize("name", HARMLESS)
def test_a_harmless_wrapper_is_no_reason_to_refuse(name, algorithm, situations, tmp_path):
    model = trained(algorithm, HARMLESS[name]())
    expected = as_in_training(model, *situations())
    assert all(plays(form, expected, situations) for form in (model, zipped(model, tmp_path)))


@pytest.mark.filterwarnings("ignore:.*fork")
def test_wrappers_are_seen_in_worker_processes():
    forked = {"vec_env_cls": SubprocVecEnv, "vec_env_kwargs": {"start_method": "fork"}}
    flat, scaled = (
        PPO("MlpPolicy", tables(wrapper, **forked), device="cpu")
        for wrapper in (wrappers.FlattenObservation, transformed(lambda row: row / 2))
    )
    try:
        load_policy(flat)
        with pytest.raises(ValueError, match="TransformObservation"):
            load_policy(scaled)
    finally:
        flat.env.close()
        scaled.env.close()
    load_policy(flat)


@pytest.mark.parametrize("name", PRESETS)
def test_no_observation_of_the_game_is_taken_for_a_changed_one(name, situations):
    rules = PRESETS[name]
    for players in (rules.min_players, rules.max_players):
        assert sb3_signs.are_ours(situations(players, rules)[0])


@pytest.mark.parametrize("algorithm", [PPO, DQN, QRDQN, ARS])
def test_an_archive_that_cannot_be_read_plays_when_its_advice_is_followed(
    algorithm, situations, tmp_path
):
    model = trained(algorithm, steps=0, activation_fn=torch.nn.GELU)
    archive = zipped(model, tmp_path)
    with pytest.raises(ValueError, match="GELU") as error:
        load_policy(archive)
    policy = advised(error, PPO=algorithm, FILE=archive)
    assert plays(policy, as_in_training(model, *situations()), situations)


def test_a_policy_class_is_refused_only_if_it_chooses_in_its_own_way(situations):
    class Renamed(ActorCriticPolicy):
        pass

    class Doubling(ActorCriticPolicy):
        def forward(self, obs, deterministic=False):
            return super().forward(2 * obs, deterministic)

    model = trained(PPO, policy=Renamed, steps=0)
    assert plays(model, as_in_training(model, *situations()), situations)
    with pytest.raises(ValueError, match="way of its own"):
        load_policy(trained(PPO, policy=Doubling, steps=0))


def test_on_illegal_overrides_what_the_algorithm_suggests(situations):
    model, (rows, masks) = trained(MaskablePPO, steps=0), situations()
    chances = model.policy.get_distribution(torch.tensor(rows)).distribution.probs.detach().numpy()
    answer = torch_policy(model, on_illegal="keep").probabilities(rows, masks)
    assert np.allclose(answer[:, 1:], (chances * masks)[:, 1:], atol=1e-5)


def test_an_archive_plays_whatever_its_name_and_numpys_print_options(situations, tmp_path):
    model = trained(PPO)
    with np.printoptions(threshold=5, edgeitems=1, formatter={"float": "{:.0%}".format}):
        model.save(tmp_path / "ppo_lr0.001")
    for form in (tmp_path / "ppo_lr0.001", pack_agent(tmp_path / "ppo_lr0.001", "ppo")):
        policy = form if isinstance(form, Path) else form.load(tmp_path, Rules())
        assert plays(policy, as_in_training(model, *situations()), situations)


def test_a_live_model_that_learned_without_masks_plays_without(situations):
    model = trained(MaskablePPO)
    assert load_policy(model).on_illegal == "mask"
    assert load_policy(model.learn(8, use_masking=False)).on_illegal == "keep"


def test_a_policy_without_its_model_plays_only_when_told_how(situations):
    model = trained(PPO, steps=0)
    orphan = copy.deepcopy(model.policy)
    with pytest.raises(ValueError, match="pass the model"):
        load_policy(orphan)
    told = torch_policy(orphan, on_illegal="keep")
    assert plays(told, as_in_training(model, *situations()), situations)
