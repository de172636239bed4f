"""Recurrent models, and networks that were trained with history."""

import copy
from functools import partial
from pathlib import Path

import numpy as np
import pytest
import torch
from sb3_contrib import RecurrentPPO
from sb3_contrib.common.recurrent.policies import RecurrentActorCriticPolicy
from stable_baselines3 import DQN, PPO
from stable_baselines3.common.env_util import make_vec_env
from stable_baselines3.common.vec_env import VecNormalize

from jollycat_agents import evaluate, load_policy, save_policy, torch_policy
from jollycat_agents.policies.loading import files
from jollycat_agents.policies.loading.specs import load_agent
from jollycat_agents.workers.limits import GENEROUS
from jollycat_agents.workers.loader import AgentLoader
from jollycat_agents.workers.packing import pack_agent
from jollycat_env import BatchEnv, Rules, layout

WIDE = layout.size(Rules(), True)
SHORT = {"n_steps": 8, "batch_size": 8, "n_epochs": 1, "seed": 0, "device": "cpu"}


def tables(history):
    return make_vec_env("jollycat_env:JollyCat-v1", seed=0, env_kwargs={"history": history})


def recurrent(env, policy="MlpLstmPolicy", **network):
    """Its weights are made large, so that its choices depend on what it has seen."""
    network |= {"lstm_hidden_size": 8}
    model = RecurrentPPO(policy, env, policy_kwargs=network, **SHORT).learn(16)
    for weights in model.policy.parameters():
        weights.data.normal_(0, 0.4)
    return model


def assert_plays_as_predict(model, players, history, scale=lambda rows: rows):
    """Over whole games, compare with the distribution that `predict` samples from."""
    env, states, starts = tables(history), None, np.ones(1, bool)
    memories, rows, games = [player.new_memory() for player in players], env.reset(), 0
    assert all(player.history == history and player.has_memory for player in players)
    while games < 2:
        masks = np.int8(env.env_method("action_masks"))
        action, states = model.predict(scale(rows), states, starts)
        chances = model.policy.action_dist.distribution.probs.numpy()
        for memory in memories:
            ours = memory.exchange_chances(rows, masks, np.array([5]), starts)
            assert ours == pytest.approx((chances * masks)[:, 1:].sum(1), abs=1e-4)
        rows, _, starts, _ = env.step(action)
        games += starts[0]


@pytest.mark.parametrize(
    ("history", "network"),
    [
        (False, {}),
        (True, {"n_lstm_layers": 2, "activation_fn": torch.nn.ReLU}),
        (False, {"shared_lstm": True, "enable_critic_lstm": False, "net_arch": []}),
        (True, {"enable_critic_lstm": False, "lstm_kwargs": {"bias": False}}),
    ],
)
def test_a_recurrent_model_decides_as_its_predict_does(history, network, tmp_path):
    model = recurrent(tables(history), **network)
    model.save(archive := tmp_path / "model.zip")
    sent = pack_agent(model, "model").load(Path(), Rules())
    forms = [model, model.policy, copy.deepcopy(load_policy(model)), sent, archive]
    packed = pack_agent(archive, "archive")
    players = [load_agent(form, Rules()) for form in [*forms, RecurrentPPO.load(archive)]]
    players.append(
        AgentLoader({packed.digest: packed}, Rules(), [4], GENEROUS, trust=False)[packed.digest]
    )
    assert_plays_as_predict(model, players, history)
    live, stored = (
        evaluate(form, vs="random", games=200, adjust=False).results[0] for form in (model, archive)
    )
    assert live.win_rate == stored.win_rate


def test_a_recurrent_model_gets_its_statistics_and_its_archive_is_refused(tmp_path):
    model = recurrent(env := VecNormalize(tables(True)))
    players = [load_agent(form, Rules()) for form in (model, copy.deepcopy(load_policy(model)))]
    assert_plays_as_predict(model, players, True, env.normalize_obs)
    model.save(tmp_path / "model.zip")
    with pytest.raises(ValueError, match="statistics it lacks"):
        load_policy(tmp_path / "model.zip")


def test_a_recurrent_subclass_plays_only_if_it_chooses_as_its_base_does():
    class Same(RecurrentActorCriticPolicy):
        pass

    class Forgetful(RecurrentActorCriticPolicy):
        def forward(self, rows, states, starts, deterministic=False):
            return super().forward(rows, states, torch.ones_like(starts), deterministic)

    assert load_policy(recurrent(tables(False), Same))
    with pytest.raises(ValueError, match="in a way of its own"):
        load_policy(recurrent(tables(False), Forgetful))


@pytest.fixture(scope="module")
def turns():
    env = BatchEnv(32, history=True)
    step = env.reset(seed=0)
    for _ in range(9):
        step = env.step(np.zeros(32, int))
    return step.observation, step.action_mask


@pytest.mark.parametrize(("algorithm", "settings"), [(PPO, SHORT), (DQN, {"buffer_size": 32})])
def test_a_model_trained_with_history_plays_in_every_form(algorithm, settings, turns, tmp_path):
    model = algorithm("MlpPolicy", tables(True), **settings | {"seed": 0}).learn(16)
    for weights in model.policy.parameters():
        weights.data.normal_(0, 0.3)
    model.save(archive := tmp_path / "model.zip")
    saved = save_policy(model, tmp_path / "model.safetensors")
    assert files.read_tensors(saved)[1]["version"] == 2
    model.predict(turns[0])
    if algorithm is PPO:
        chances = model.policy.action_dist.distribution.probs.numpy()
    else:
        chances = np.eye(3)[model.predict(turns[0], deterministic=True)[0]]
    for form in (model, archive, saved):
        agent = load_agent(form, Rules())
        assert (agent.history, agent.has_memory) == (True, False)
        expected = (chances * turns[1])[:, 1:].sum(1)
        assert agent.exchange_chances(*turns) == pytest.approx(expected, abs=1e-4)
    with pytest.raises(ValueError, match="trained with history=True"):
        torch_policy(model, history=False)


def test_a_modules_input_tells_whether_it_takes_history(turns, tmp_path):
    class LastThree(torch.nn.Module):
        def forward(self, rows):
            return rows[:, -23:-20]

    dense, narrow = torch.nn.Linear, layout.size(Rules())
    told = partial(torch_policy, outputs="logits", on_illegal="mask")
    assert not told(torch.nn.Sequential(dense(narrow, WIDE), dense(WIDE, 3))).history
    with pytest.raises(ValueError, match="history=True or history=False"):
        told(LastThree())
    assert told(LastThree(), history=True).history
    module = told(dense(WIDE, 3))
    saved = load_policy(save_policy(module, tmp_path / "module.safetensors"))
    assert saved.history
    assert np.allclose(saved.probabilities(*turns), load_policy(module).probabilities(*turns))


def test_the_stored_sample_with_history_exchanges_after_paying(turns):
    sample = Path(__file__).parents[1] / "samples" / "policy_network_v2_history.safetensors"
    paid = turns[0][:, layout.slices(Rules())["last_paid"].start]
    assert 0 < paid.mean() < 1
    assert (load_agent(sample, Rules()).exchange_chances(*turns).round() == paid).all()
