"""`MaskablePPO` for self-play: each decision is credited to the seat that made it.

Exactly two actions are ever legal, so the masked distribution is a coin whose log-odds are the
exchange's logit less keep's. The rollout and the update work on that one number, and so do the
library's arithmetic without its general distribution classes.
"""

from typing import Any

import numpy as np
import torch
from sb3_contrib import MaskablePPO
from stable_baselines3.common.buffers import RolloutBuffer
from stable_baselines3.common.callbacks import BaseCallback
from stable_baselines3.common.utils import FloatSchedule, LinearSchedule, explained_variance
from stable_baselines3.common.vec_env import VecEnv
from torch.nn import functional

from jollycat_agents.adapters.credit import SeatAdvantages
from jollycat_agents.adapters.rollout import Rollout
from jollycat_agents.adapters.sb3_env import SelfPlayVecEnv
from jollycat_agents.adapters.soap import Soap
from jollycat_agents.settings import Settings
from jollycat_env.errors import UsageError
from jollycat_env.kernel.records import Array
from jollycat_env.layout import DRAW, KEEP, TRADE

HEAD_SPEED = 4  # good play is nearly pure, so the logits have far to grow
_BARRIER = 0.05
_LOGGED = ("policy_gradient_loss", "value_loss", "entropy", "approx_kl", "clip_fraction")


def ppo_arguments(settings: Settings) -> dict[str, Any]:
    """The settings in the library's terms."""
    return {
        "n_steps": settings.rollout_steps,
        "batch_size": settings.batch_size,
        "n_epochs": settings.epochs,
        "learning_rate": LinearSchedule(settings.learning_rate, 0.0, 1.0),
        "gamma": settings.gamma,
        "gae_lambda": settings.gae_lambda,
        "clip_range": settings.clip_range,
        "ent_coef": LinearSchedule(settings.ent_coef, 0.0, 1.0),
        "vf_coef": settings.vf_coef,
        "device": settings.device,
        "policy_kwargs": {
            "net_arch": {"pi": list(settings.hidden), "vf": list(settings.critic_hidden)},
            "activation_fn": torch.nn.ReLU,
            "optimizer_class": Soap,
        },
    }


class SelfPlayPPO(MaskablePPO):
    """Takes the arguments of `MaskablePPO`, with the defaults of `jollycat train`.

    `ent_coef` may be a schedule, and `policy_kwargs` add to the default ones.
    The environment must be a `SelfPlayVecEnv`, unwrapped. Callbacks find `actions`, `rewards`
    (tables x players), `dones` and `new_obs` in their `locals`.
    """

    rollout: Rollout | None = None

    def __init__(self, policy: Any = "MlpPolicy", env: Any = None, **settings: Any) -> None:
        defaults = ppo_arguments(Settings())
        network = defaults["policy_kwargs"] | (settings.get("policy_kwargs") or {})
        super().__init__(policy, env, **(defaults | settings | {"policy_kwargs": network}))

    def _setup_model(self) -> None:
        super()._setup_model()
        if isinstance(self.policy.optimizer, Soap):
            self.policy.optimizer.speed_up(self.policy.action_net.parameters(), HEAD_SPEED)

    def _excluded_save_params(self) -> list[str]:
        return [*super()._excluded_save_params(), "rollout", "_credit", "_source"]

    def _setup_learn(self, *args: Any, **kwargs: Any) -> tuple[int, BaseCallback]:
        if self._last_obs is None and self.seed is not None and self.num_timesteps:
            self._tables().seed(self.seed + self.num_timesteps)  # a loaded model gets new deals
        return super()._setup_learn(*args, **kwargs)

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
        seed = None if self.seed is None else [self.seed, self.num_timesteps, use]
        return np.random.default_rng(seed)

    def collect_rollouts(
        self,
        env: VecEnv,
        callback: BaseCallback,
        rollout_buffer: RolloutBuffer,
        n_rollout_steps: int,
        use_masking: bool = True,
    ) -> bool:
        callback.on_rollout_start()
        tables, rollout, generator = self._tables(), self.current_rollout(), self._generator(0)
        self.policy.set_training_mode(False)
        for row in range(rollout.first, len(rollout.seats)):
            now = tables.latest
            rollout.observations[row], rollout.seats[row] = now.observation, now.seat
            rollout.deals[row] = now.action_mask[:, DRAW]
            with torch.inference_mode():
                outputs = self._forward(now.observation, rollout.deals[row])
            odds, rollout.values[row] = (output.cpu().numpy() for output in outputs)
            chance = 0.5 + 0.5 * np.tanh(odds / 2)
            rollout.exchanged[row] = exchanged = generator.random(len(odds), np.float32) < chance
            rollout.log_probs[row] = np.log(np.where(exchanged, chance, 1 - chance))
            actions = np.where(exchanged, np.where(rollout.deals[row], DRAW, TRADE), KEEP)

            step = tables.advance(actions)
            rollout.rewards[row], rollout.dones[row] = (
                step.rewards,
                step.terminated | step.truncated,
            )
            self._last_obs = step.observation
            self.num_timesteps += tables.num_envs
            seen = {"actions": actions, "rewards": step.rewards, "dones": rollout.dones[row]}
            callback.update_locals(seen | {"new_obs": step.observation, "infos": []})
            if not callback.on_step():
                self.rollout = None  # the games have moved on from the carried decisions
                return False
        self._credit: SeatAdvantages = rollout.credit(self.gamma, self.gae_lambda)
        callback.on_rollout_end()
        return True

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
            for name, value in zip(_LOGGED, torch.stack(logs).mean(0).tolist(), strict=True):
                self.logger.record(f"train/{name}", value)
            fit = explained_variance(rollout.values.take(known), self._credit.returns.take(known))
            self.logger.record("train/explained_variance", fit)
        rollout.carry_over(self._credit)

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
        self.policy.optimizer.zero_grad()
        (policy_loss + self.vf_coef * value_loss - bonus).backward()  # type: ignore[no-untyped-call]
        torch.nn.utils.clip_grad_norm_(self.policy.parameters(), self.max_grad_norm, foreach=True)
        self.policy.optimizer.step()
        with torch.no_grad():
            divergence, limited = (ratio - 1 - log_ratio).mean(), (ratio != clipped).float().mean()
            return torch.stack([policy_loss, value_loss, entropy, divergence, limited])
