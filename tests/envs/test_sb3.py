"""Self-play with Stable-Baselines3, as a user would run it."""

import copy
from pathlib import Path

import numpy as np
import pytest
import torch
from sb3_contrib import MaskablePPO
from stable_baselines3.common.callbacks import BaseCallback, CheckpointCallback
from stable_baselines3.common.torch_layers import BaseFeaturesExtractor
from stable_baselines3.common.vec_env import VecMonitor, VecNormalize

from jollycat_agents import Pool, evaluate
from jollycat_agents.sb3 import SelfPlayPPO, SelfPlayVecEnv

SMALL = {"n_steps": 16, "batch_size": 256, "seed": 0}
ROLLOUT = 16 * 32


class Extractor(BaseFeaturesExtractor):
    def __init__(self, space):
        super().__init__(space, 24)
        self.layers = torch.nn.Sequential(
            torch.nn.Linear(space.shape[0], 24), torch.nn.LayerNorm(24)
        )

    def forward(self, observations):
        return self.layers(observations)


class Watching(BaseCallback):
    def __init__(self, watch):
        super().__init__()
        self.watch = watch

    def _on_step(self):
        return self.watch(self) is not False


def weights(model):
    return torch.nn.utils.parameters_to_vector(model.policy.parameters()).detach()


def test_a_short_self_play_beats_random_opponents():
    model = SelfPlayPPO("MlpPolicy", SelfPlayVecEnv(256), seed=0, batch_size=1024).learn(150_000)
    assert evaluate(model, vs=["random"], games=2000, seed=0).results[0].win_rate > 0.6


@pytest.mark.parametrize("shared", [True, False])
def test_a_users_own_network_is_trained_saved_and_loaded(shared, tmp_path):
    network = {"features_extractor_class": Extractor, "share_features_extractor": shared}
    network |= {"net_arch": [16], "activation_fn": torch.nn.GELU}
    model = SelfPlayPPO("MlpPolicy", SelfPlayVecEnv(32, [4, 6]), policy_kwargs=network, **SMALL)
    before = copy.deepcopy(model.policy)
    model.learn(2 * ROLLOUT).save(tmp_path / "model")
    for old, new in zip(before.parameters(), model.policy.parameters(), strict=True):
        assert not torch.equal(old, new)
    assert torch.equal(weights(SelfPlayPPO.load(tmp_path / "model")), weights(model))


def test_a_loaded_model_goes_on_with_the_tables_it_is_given(tmp_path):
    saving = CheckpointCallback(16, str(tmp_path), name_prefix="model")
    SelfPlayPPO("MlpPolicy", SelfPlayVecEnv(32), **SMALL).learn(2 * ROLLOUT, saving)
    env = SelfPlayVecEnv(16, 5)
    model = SelfPlayPPO.load(tmp_path / f"model_{2 * ROLLOUT}_steps.zip", env)
    before = weights(model)
    model.learn(ROLLOUT, reset_num_timesteps=False)
    assert model.num_timesteps == 3 * ROLLOUT and model.get_env() is env
    assert weights(model).isfinite().all() and not torch.equal(weights(model), before)


def test_a_callback_sees_every_seats_reward_and_can_stop_the_run():
    rewards = []

    def watch(callback):
        rewards.extend(callback.locals["rewards"][callback.locals["dones"]])
        return callback.n_calls < 50

    model = SelfPlayPPO("MlpPolicy", SelfPlayVecEnv(32), **SMALL).learn(10**6, Watching(watch))
    assert model.num_timesteps == 50 * 32
    assert np.allclose(np.sort(rewards), [-1 / 3, -1 / 3, -1 / 3, 1])
    model.learn(ROLLOUT, reset_num_timesteps=False)


def test_opponents_can_change_while_training_runs():
    asked, env = [], SelfPlayVecEnv(32, opponents=Pool(["keep"]))
    model = SelfPlayPPO("MlpPolicy", env, **SMALL).learn(ROLLOUT)
    env.set_opponents(Pool([model, lambda view: asked.append(view) or False]))
    model.learn(ROLLOUT, reset_num_timesteps=False)
    assert asked
    with pytest.raises(ValueError, match="without opponents"):
        SelfPlayVecEnv(2).set_opponents("keep")


def test_a_wrapped_environment_is_refused():
    with pytest.raises(ValueError, match="unwrapped SelfPlayVecEnv"):
        SelfPlayPPO("MlpPolicy", VecMonitor(SelfPlayVecEnv(32)), **SMALL).learn(ROLLOUT)


@pytest.mark.parametrize("wrapper", [lambda env: env, VecMonitor, VecNormalize])
def test_a_stock_trainer_is_refused_in_self_play(wrapper):
    with pytest.raises(ValueError, match=r"SelfPlayPPO.*by_seat=True"):
        MaskablePPO("MlpPolicy", wrapper(SelfPlayVecEnv(8)), n_steps=8).learn(64)


def test_a_stock_trainer_goes_on_from_a_saved_model(tmp_path):
    saved = SelfPlayPPO("MlpPolicy", SelfPlayVecEnv(32), **SMALL).learn(ROLLOUT)
    saved.save(tmp_path / "model")
    model = MaskablePPO.load(tmp_path / "model", SelfPlayVecEnv(32, opponents="random"))
    model.learn(4 * ROLLOUT)
    assert not torch.equal(model.policy.action_net.weight, saved.policy.action_net.weight)
    assert SelfPlayPPO.load(tmp_path / "model").ent_coef(0.5) == 0.02


@pytest.mark.parametrize("release", ["pickles_v1", "pickles_v2"])
def test_a_stock_trainer_is_told_how_to_go_on_from_a_released_model(release):
    path = Path(__file__).parents[1] / "samples" / release / "self_play_ppo.zip"
    env = SelfPlayVecEnv(4, opponents="random")
    with pytest.raises(ValueError, match=r"SelfPlayPPO\.load.*ent_coef=0\.0"):
        MaskablePPO.load(path, env).learn(1)
    assert MaskablePPO.load(path, env, ent_coef=0.0).learn(1).num_timesteps > 0


def test_a_trainer_that_credits_each_seat_may_step_self_play():
    env = SelfPlayVecEnv(2, by_seat=True)
    env.reset()
    first = env.latest.seat.copy()
    env.step(np.zeros(2, int))
    assert (env.latest.seat != first).all()


def test_the_loss_and_its_gradient_are_those_of_stock_maskable_ppo():
    plain = {"optimizer_class": torch.optim.SGD}
    settings = {"ent_coef": 0.0, "learning_rate": 0.0, "max_grad_norm": 1e9, "clip_range": 0.2}
    model = SelfPlayPPO("MlpPolicy", SelfPlayVecEnv(32), policy_kwargs=plain, **settings, **SMALL)
    _, callback = model._setup_learn(ROLLOUT)
    model.collect_rollouts(model.env, callback, model.rollout_buffer, model.n_steps)
    policy, rollout, credit = model.policy, model.rollout, model._credit

    def known(array):
        return torch.as_tensor(array[credit.known])

    deals = known(rollout.deals)
    masks = torch.stack([deals | ~deals, ~deals, deals], 1)
    batch = (known(rollout.observations), known(rollout.exchanged) * (1 + deals), masks)
    assert torch.allclose(policy.evaluate_actions(*batch)[1], known(rollout.log_probs), atol=1e-5)
    with torch.no_grad():  # far enough from the rollout's policy for the clipping to matter
        policy.action_net.weight.normal_(0, 1)
    values, log_probs, entropy = policy.evaluate_actions(*batch)
    advantages = known(credit.advantages)
    advantages = (advantages - advantages.mean()) / (advantages.std() + 1e-8)
    ratio = (log_probs - known(rollout.log_probs)).exp()
    policy_loss = -torch.min(advantages * ratio, advantages * ratio.clamp(0.8, 1.2)).mean()
    value_loss = torch.nn.functional.mse_loss(known(credit.returns), values.flatten())
    expected = torch.autograd.grad(policy_loss + model.vf_coef * value_loss, [*policy.parameters()])

    log = model._learn_from(rollout, np.flatnonzero(credit.known))
    assert 0 < log[4] < 1
    assert torch.allclose(
        log[:3], torch.stack([policy_loss, value_loss, entropy.mean()]), atol=1e-5
    )
    for parameter, gradient in zip(policy.parameters(), expected, strict=True):
        assert torch.allclose(parameter.grad, gradient, atol=1e-5)
