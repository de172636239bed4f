"""`MaskablePPO` for self-play: each decision is credited to the seat that made it.

Exactly two actions are ever legal, so the masked distribution is a coin whose log-odds are the
exchange's logit less keep's. The rollout and the update work on that one number, and so do the
library's arithmetic without its general distribution classes.
"""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.buffers import MaskableRolloutBuffer
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from stable_baselines3.common.buffers import RolloutBuffer
from stable_baselines3.common.callbacks import BaseCallback
from stable_baselines3.common.utils import (
    FloatSchedule,
    configure_logger,
    explained_variance,
)
from stable_baselines3.common.vec_env import VecEnv
from torch.nn import functional

from jollycat_agents.envs.sb3_env import SelfPlayVecEnv
from jollycat_agents.training.credit import SeatAdvantages
from jollycat_agents.training.ppo_arguments import ppo_arguments
from jollycat_agents.training.rollout import Rollout
from jollycat_agents.training.settings import Settings
from jollycat_agents.training.soap import Soap
from jollycat_env.arrays import Array
from jollycat_env.batch import BatchStep
from jollycat_env.errors import UsageError
from jollycat_env.layout import DRAW, FIELDS, KEEP, TRADE

HEAD_SPEED = 4  # good play is nearly pure, so the logits have far to grow
_BARRIER = 0.05
_LOGGED = ("policy_gradient_loss", "value_loss", "entropy", "approx_kl", "clip_fraction", "loss")
_SHORT = 8  # a call to `learn` of fewer rollouts cannot spare the last
_UNCALLED = (
    "forward",
    "evaluate_actions",
    "get_distribution",
    "predict_values",
    "_get_action_dist_from_latent",
)
# The feature that says "this seat deals", counted from the end, which the rules do not move.
_DEALS = -sum(field.size or 0 for field in FIELDS[[f.name for f in FIELDS].index("dealer") :])


class EntropySchedule:
    """A schedule for `ent_coef` that `MaskablePPO` can use too, if it loads a saved model.

    That class takes only a number, and multiplies its loss by it. It gets the schedule's end.
    """

    def __init__(self, schedule: Callable[[float], float]) -> None:
        self.schedule = schedule

    def __call__(self, progress_remaining: float) -> float:
        return self.schedule(progress_remaining)

    def __mul__(self, loss: torch.Tensor) -> torch.Tensor:
        return self.schedule(0.0) * loss


class _NoBuffer:
    """Stands for the library's buffer, in which a callback would find only zeros."""

    def __getattr__(self, name: str) -> Any:
        raise AttributeError(
            f"SelfPlayPPO fills no rollout_buffer, so it has no {name}: read a callback's locals"
        )


class SelfPlayPPO(MaskablePPO):
    """Takes the arguments of `MaskablePPO`, with the defaults of `jollycat train --no-paired`.

    `ent_coef` may be a schedule, and `policy_kwargs` add to the default ones.
    The environment must be a `SelfPlayVecEnv`, unwrapped. In a callback's `locals`, `rewards` has
    the shape (tables, players). docs/libraries.md lists what else differs from the library.
    """

    rollout: Rollout | None = None
    _left_at: BatchStep | None = None  # where the games stood when `rollout` was last carried over
    _short_call = False
    _steps_before = 0  # those that a reset of `num_timesteps` dropped while the games went on

    def __init__(self, policy: Any = "MlpPolicy", env: Any = None, **settings: Any) -> None:
        if settings.get("rollout_buffer_class") not in (None, MaskableRolloutBuffer):
            raise UsageError("SelfPlayPPO keeps its own rollout, and takes no rollout_buffer_class")
        defaults = ppo_arguments(Settings())
        network = defaults["policy_kwargs"] | (settings.get("policy_kwargs") or {})
        super().__init__(policy, env, **(defaults | settings | {"policy_kwargs": network}))

    def _setup_model(self) -> None:
        super()._setup_model()
        self.rollout_buffer = _NoBuffer()  # type: ignore[assignment]
        if callable(self.ent_coef) and not isinstance(self.ent_coef, EntropySchedule):
            self.ent_coef = EntropySchedule(self.ent_coef)  # type: ignore[assignment]
        if isinstance(self.policy.optimizer, Soap):
            self.policy.optimizer.speed_up(self.policy.action_net.parameters(), HEAD_SPEED)

    def _excluded_save_params(self) -> list[str]:
        return [*super()._excluded_save_params(), "rollout", "_credit", "_source", "_left_at"]

    def set_random_seed(self, seed: int | None = None) -> None:
        super().set_random_seed(seed)
        if seed is not None:
            self.seed = seed  # the rollout's choices follow from it

    def predict(  # type: ignore[override]
        self,
        observation: Array,
        state: tuple[Array, ...] | None = None,
        episode_start: Array | None = None,
        deterministic: bool = False,
        action_masks: Array | None = None,
    ) -> tuple[Array, tuple[Array, ...] | None]:
        """Without `action_masks`, they are read from the observation."""
        if action_masks is None:  # a forbidden action's logit was never trained, and may be the top
            deals = np.atleast_2d(observation)[:, _DEALS] > 0
            action_masks = np.stack([np.ones_like(deals), ~deals, deals], 1)
        return super().predict(observation, state, episode_start, deterministic, action_masks)

    def _setup_learn(
        self,
        total_timesteps: int,
        callback: Any = None,
        reset_num_timesteps: bool = True,
        tb_log_name: str = "run",
        progress_bar: bool = False,
    ) -> tuple[int, BaseCallback]:
        tables = self._tables()
        self._check_policy()
        if not tables.resets:  # loaded with `force_reset=False`, onto new tables
            self._last_obs = None
        steps_so_far = self._steps_before + self.num_timesteps
        own_seed = self.seed is not None and tables._next_seed in (None, self.seed)
        if self._last_obs is None and own_seed and steps_so_far:
            tables.seed((self.seed or 0) + steps_so_far)  # a loaded model gets new deals

        rollouts = math.ceil(total_timesteps / (self.n_steps * tables.num_envs))
        end = self.num_timesteps + total_timesteps
        if reset_num_timesteps or end != self._total_timesteps:  # else a stopped call is finished
            self._short_call = rollouts < _SHORT
        own_logger = self._custom_logger
        if reset_num_timesteps and rollouts * self.n_steps < tables._steps_per_game():
            # Were each such call to deal new games, few would end, and little would be paid.
            # So all is reset but the games.
            self._steps_before = steps_so_far
            if self._last_obs is not None and tables._next_seed is None:
                self.num_timesteps, self.ep_info_buffer, reset_num_timesteps = 0, None, False
                if not own_logger:
                    folder = self.tensorboard_log
                    self.set_logger(configure_logger(self.verbose, folder, tb_log_name))
        try:
            return super()._setup_learn(
                total_timesteps, callback, reset_num_timesteps, tb_log_name, progress_bar
            )
        finally:
            self._custom_logger = own_logger

    def _update_current_progress_remaining(self, num_timesteps: int, total_timesteps: int) -> None:
        """The library counts a rollout as done before it is learned from, so the last has 0 left.

        Where the learning rate falls to 0, a short call would then learn little or nothing. It runs
        through the schedule by itself instead, and each rollout has what was left at its start.
        """
        super()._update_current_progress_remaining(num_timesteps, total_timesteps)
        if self._short_call and self.lr_schedule(0.0) <= 0:
            left = total_timesteps - num_timesteps + self.n_steps * self.n_envs
            whole = total_timesteps - self._num_timesteps_at_start
            self._current_progress_remaining = left / whole
        elif self.lr_schedule(self._current_progress_remaining) < 0:  # a rollout overshot the end
            self._current_progress_remaining = 0.0

    def _check_policy(self) -> None:
        for name in _UNCALLED:
            if getattr(type(self.policy), name) is not getattr(MaskableActorCriticPolicy, name):
                raise UsageError(
                    f"SelfPlayPPO runs a policy's layers itself, and would ignore "
                    f"{type(self.policy).__name__}.{name}: put that in a features_extractor_class"
                )

    def _tables(self) -> SelfPlayVecEnv:
        if not isinstance(self.env, SelfPlayVecEnv):
            raise UsageError(
                f"SelfPlayPPO learns on an unwrapped SelfPlayVecEnv, not {type(self.env).__name__}"
            )
        return self.env

    def current_rollout(self) -> Rollout:
        """The rollout for the games now in progress: a reset or another environment voids it."""
        env = self._tables()
        source = (env, env.resets, self.n_steps)
        if self.rollout is None or self._source != source:
            features = env.latest.observation.shape[1]
            self.rollout = Rollout(self.n_steps, env.num_envs, env.learning_seats, features)
            self._source: tuple[SelfPlayVecEnv, int, int] = source
        return self.rollout

    def _forward(self, observations: Array, deals: Array) -> tuple[torch.Tensor, torch.Tensor]:
        """The log-odds of exchanging, and the value."""
        policy = self.policy
        features = policy.extract_features(torch.as_tensor(observations, device=self.device))
        actor, critic = features if isinstance(features, tuple) else (features, features)
        logits = policy.action_net(policy.mlp_extractor.forward_actor(actor))
        values = policy.value_net(policy.mlp_extractor.forward_critic(critic))
        keep, trade, draw = logits.unbind(1)
        exchange = torch.where(torch.as_tensor(deals, device=self.device), draw, trade)
        return exchange - keep, values.squeeze(1)

    def _generator(self, use: int) -> np.random.Generator:
        """Randomness that follows from the step count, so that a resumed run repeats it."""
        steps = self._steps_before + self.num_timesteps
        return np.random.default_rng(None if self.seed is None else [self.seed, steps, use])

    def collect_rollouts(
        self,
        env: VecEnv,
        callback: BaseCallback,
        rollout_buffer: RolloutBuffer,
        n_rollout_steps: int,
        use_masking: bool = True,
    ) -> bool:
        if not use_masking:
            raise UsageError("SelfPlayPPO chooses among legal actions only: leave out use_masking")
        callback.on_rollout_start()
        if self._last_obs is None:  # the callback called `set_env`
            self._last_obs = self._tables().reset()
        if self._left_at is not None and self._left_at is not self._tables().latest:
            self.rollout = None  # the games have moved on from the carried decisions
        tables, rollout, generator = self._tables(), self.current_rollout(), self._generator(0)
        self.policy.set_training_mode(False)
        for row in range(rollout.first, len(rollout.seats)):
            now = tables.latest
            rollout.observations[row], rollout.seats[row] = now.observation, now.seat
            rollout.deals[row] = now.action_mask[:, DRAW]
            with torch.inference_mode():
                outputs = self._forward(now.observation, rollout.deals[row])
            odds, rollout.values[row] = (output.cpu().numpy() for output in outputs)
            chance = self._chances(odds)
            rollout.exchanged[row] = exchanged = generator.random(len(odds), np.float32) < chance
            rollout.log_probs[row] = np.log(np.where(exchanged, chance, 1 - chance))
            actions = np.where(exchanged, np.where(rollout.deals[row], DRAW, TRADE), KEEP)

            step = tables.advance(actions)
            dones = step.terminated | step.truncated
            rollout.rewards[row], rollout.dones[row] = step.rewards, dones
            self.num_timesteps += tables.num_envs
            callback.update_locals(self._account_for(rollout, row, now, actions))
            going_on = callback.on_step()
            self._check_undisturbed(tables, step)
            self._last_obs, self._last_episode_starts = step.observation, dones
            if not going_on:
                return False
        self._credit: SeatAdvantages = rollout.credit(self.gamma, self.gae_lambda)
        callback.on_rollout_end()
        self._check_undisturbed(tables, step)
        return True

    def _chances(self, odds: Array) -> Array:
        """Of exchanging, at tables that all wait for the learner."""
        return np.asarray(0.5 + 0.5 * np.tanh(odds / 2))

    def _account_for(
        self, rollout: Rollout, row: int, before: BatchStep, actions: Array
    ) -> dict[str, Any]:
        """What the library does with a step's infos. Gives the callbacks' `locals`."""
        tables = self._tables()
        step, infos, dones = tables.latest, tables._infos(before.seat), rollout.dones[row].copy()
        if tables.learning_seats == 1:
            self._update_info_buffer([infos[table] for table in np.flatnonzero(dones)])
            if len(cut := np.flatnonzero(step.truncated)):
                finals = np.stack([infos[table]["terminal_observation"] for table in cut])
                with torch.inference_mode():
                    values = self.policy.predict_values(self.policy.obs_to_tensor(finals)[0])
                rollout.rewards[row, cut] += self.gamma * values.cpu().numpy()
        return {
            "env": tables,
            "n_steps": row - rollout.first,
            "obs_tensor": torch.as_tensor(before.observation, device=self.device),
            "action_masks": before.action_mask.astype(np.bool_),
            "actions": actions,
            "values": torch.tensor(rollout.values[row, :, None], device=self.device),
            "log_probs": torch.tensor(rollout.log_probs[row], device=self.device),
            "new_obs": step.observation,
            "rewards": step.rewards,
            "dones": dones,
            "infos": infos,
        }

    def _check_undisturbed(self, tables: SelfPlayVecEnv, step: BatchStep) -> None:
        if self.env is not tables or tables.latest is not step:
            raise UsageError(
                "a callback reset, stepped or replaced the tables in the middle of a rollout: "
                "give it an environment of its own, or act in on_rollout_start"
            )

    def train(self) -> None:
        rollout, generator = self.current_rollout(), self._generator(1)
        self.policy.set_training_mode(True)
        self._update_learning_rate(self.policy.optimizer)
        known = np.flatnonzero(self._credit.known)
        parts = max(round(len(known) / (self.batch_size or len(known) or 1)), 1)
        logs = []
        for _ in range(self.n_epochs if len(known) > 1 else 0):
            self._n_updates += 1
            for rows in np.array_split(generator.permutation(known), parts):
                logs.append(self._learn_from(rollout, rows))
                if self._strayed(logs[-1]):
                    break
            if self._strayed(logs[-1]):
                break
        if logs:
            self._record(torch.stack(logs).mean(0).tolist())
            fit = explained_variance(rollout.values.take(known), self._credit.returns.take(known))
            self.logger.record("train/explained_variance", fit)
        rollout.carry_over(self._credit)
        self._left_at = self._tables().latest

    def _record(self, means: list[float]) -> None:
        figures = dict(zip(_LOGGED, means, strict=True))
        figures["entropy_loss"] = -figures["entropy"]
        for name in ("clip_range", "clip_range_vf"):
            if (schedule := getattr(self, name)) is not None:
                figures[name] = schedule(self._current_progress_remaining)
        for name, value in figures.items():
            self.logger.record(f"train/{name}", value)
        self.logger.record("train/n_updates", self._n_updates, exclude="tensorboard")

    def _strayed(self, log: torch.Tensor) -> bool:
        limit = self.target_kl
        return limit is not None and bool(log[_LOGGED.index("approx_kl")] > 1.5 * limit)

    def _learn_from(self, rollout: Rollout, rows: Array) -> torch.Tensor:
        """One gradient step on PPO's clipped objective (Schulman et al., 2017)."""

        def take(array: Array) -> torch.Tensor:
            return torch.as_tensor(array.take(rows), device=self.device)

        observations = rollout.observations.reshape(rollout.seats.size, -1).take(rows, 0)
        odds, values = self._forward(observations, rollout.deals.take(rows))
        advantages = take(self._credit.advantages)
        if self.normalize_advantage and len(rows) > 1:
            advantages = (advantages - advantages.mean()) / (advantages.std() + 1e-8)

        log_keep = functional.logsigmoid(-odds)
        log_ratio = log_keep + odds * take(rollout.exchanged) - take(rollout.log_probs)
        ratio = log_ratio.exp()
        clip = self.clip_range(self._current_progress_remaining)  # type: ignore[operator]
        clipped = ratio.clamp(1 - clip, 1 + clip)
        policy_loss = -torch.min(advantages * ratio, advantages * clipped).mean()
        entropy = -(log_keep + odds * odds.sigmoid()).mean()

        if self.clip_range_vf is not None:
            reach = self.clip_range_vf(self._current_progress_remaining)  # type: ignore[operator]
            values = take(rollout.values) + (values - take(rollout.values)).clamp(-reach, reach)
        value_loss = functional.mse_loss(values, take(self._credit.returns))

        # Entropy stops pushing once an action is all but certain, and a wrong certainty then lasts
        # for ever. The mean log-probability of the two actions never stops, so a little is added.
        remaining = self._current_progress_remaining
        variety = entropy + _BARRIER * remaining**2 * (log_keep + odds / 2).mean()
        bonus = FloatSchedule(self.ent_coef)(remaining) * variety
        loss = policy_loss + self.vf_coef * value_loss - bonus
        with torch.no_grad():
            divergence, limited = (ratio - 1 - log_ratio).mean(), (ratio != clipped).float().mean()
            log = torch.stack([policy_loss, value_loss, entropy, divergence, limited, loss])
        if not self._strayed(log):
            self.policy.optimizer.zero_grad()
            loss.backward()  # type: ignore[no-untyped-call]
            torch.nn.utils.clip_grad_norm_(self.policy.parameters(), self.max_grad_norm)
            self.policy.optimizer.step()
        return log
