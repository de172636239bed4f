"""The learner of a run: building it, its policy in NumPy, and its whole state as plain arrays."""

from typing import Any

import torch
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from stable_baselines3.common.logger import Logger

from jollycat_agents.envs.sb3_env import SelfPlayVecEnv
from jollycat_agents.policies.loading.files import Tensors
from jollycat_agents.policies.network import Network
from jollycat_agents.training.plan import Plan
from jollycat_agents.training.ppo import HEAD_SPEED, SelfPlayPPO, ppo_arguments
from jollycat_agents.training.rollout import Rollout
from jollycat_agents.training.soap import Soap
from jollycat_agents.training.start import CRITIC_FIRST, GENTLER
from jollycat_env.arrays import Array
from jollycat_env.batch import BatchStep
from jollycat_env.checks import brief
from jollycat_env.errors import UsageError
from jollycat_env.rules import Rules


class _RunPPO(SelfPlayPPO):
    """A run's weights follow from its settings alone, wherever it was stopped and resumed."""

    has_start = False
    has_callback = False

    def train(self) -> None:
        if self.has_start:
            optimizer, layers = self.policy.optimizer, dense_layers(self.policy)
            assert isinstance(optimizer, Soap)
            awake = self.num_timesteps / self._total_timesteps >= CRITIC_FIRST
            for layer in layers:
                speed = (HEAD_SPEED if layer is layers[-1] else 1) / GENTLER
                optimizer.speed_up(layer.parameters(), speed * awake)
        super().train()

    def _update_current_progress_remaining(self, num_timesteps: int, total_timesteps: int) -> None:
        """One schedule for the whole run, however short the call that finishes it."""
        self._current_progress_remaining = 1.0 - num_timesteps / total_timesteps

    def _account_for(
        self, rollout: Rollout, row: int, before: BatchStep, actions: Array
    ) -> dict[str, Any]:
        """Only a user's callback reads the infos."""
        if not self.has_callback:
            return {}
        rewards = rollout.rewards[row].copy()
        infos = super()._account_for(rollout, row, before, actions)
        rollout.rewards[row] = rewards  # a game that reaches `max_rounds` is over with nothing won
        return infos


class Learner:
    def __init__(self, plan: Plan) -> None:
        settings = plan.settings
        self.env = SelfPlayVecEnv(
            settings.tables,
            plan.sizes,
            opponents=plan.opponents,
            rules=settings.rules,
            reward=settings.reward,
            max_rounds=settings.max_rounds,
        )
        arguments = ppo_arguments(settings) | {"device": _check_device(settings.device)}
        self.model = _RunPPO("MlpPolicy", self.env, seed=settings.seed, **arguments)
        self.model.set_logger(Logger(None, []))  # the default one makes a temporary folder
        self.model._last_obs = self.env.reset()
        self.model.has_start = settings.init is not None

    def start_from(self, network: Network, softer: float = 1) -> None:
        """Copy a network into the actor, with its logits divided by `softer`."""
        layers = dense_layers(self.model.policy)
        for layer, (matrix, bias) in zip(layers, network.layers, strict=True):
            scale = softer if layer is layers[-1] else 1
            layer.load_state_dict(
                {"weight": torch.tensor(matrix / scale), "bias": torch.tensor(bias / scale)}
            )

    def network(self) -> Network:
        return actor_of(self.model.policy, self.env.rules)

    def state(self) -> Tensors:
        """All that makes a resumed run the same as an unbroken one."""
        policy = self.model.policy
        tensors = {f"weights.{name}": _array(value) for name, value in policy.state_dict().items()}
        for number, moments in policy.optimizer.state_dict()["state"].items():
            tensors |= {
                f"optimizer.{number}.{name}": _array(value) for name, value in moments.items()
            }
        tensors |= {f"games.{name}": array for name, array in self.env._snapshot().items()}
        carried = self.model.current_rollout().carried()
        return tensors | {f"open.{name}": array for name, array in carried.items()}

    def restore(self, tensors: Tensors, steps: int) -> None:
        policy = self.model.policy
        weights = {name: torch.tensor(tensors[f"weights.{name}"]) for name in policy.state_dict()}
        policy.load_state_dict(weights)
        optimizer = policy.optimizer.state_dict()
        for name in [name for name in tensors if name.startswith("optimizer.")]:
            _, number, moment = name.split(".")
            optimizer["state"].setdefault(int(number), {})[moment] = torch.tensor(tensors[name])
        policy.optimizer.load_state_dict(optimizer)
        for name, array in self.model.current_rollout().carried().items():
            array[...] = tensors[f"open.{name}"].reshape(array.shape)
        games = {name: tensors[f"games.{name}"] for name in self.env._snapshot()}
        self.model._last_obs = self.env._restore(games)
        self.model.num_timesteps = steps


def dense_layers(policy: MaskableActorCriticPolicy) -> list[torch.nn.Linear]:
    actor = [*policy.mlp_extractor.policy_net, policy.action_net]
    return [module for module in actor if isinstance(module, torch.nn.Linear)]


def actor_of(policy: MaskableActorCriticPolicy, rules: Rules) -> Network:
    """A snapshot of a ReLU policy's actor, which needs no torch."""
    layers = [(_array(layer.weight), _array(layer.bias)) for layer in dense_layers(policy)]
    return Network(rules, layers, "relu")


def _array(tensor: torch.Tensor) -> Array:
    return tensor.detach().cpu().numpy().copy()


def _check_device(name: str) -> torch.device:
    try:
        device = torch.device(name)
        torch.zeros(1, device=device).cpu()
    except Exception as error:  # each backend has an exception of its own
        reason = str(error).partition("\n")[0][:200]
        raise UsageError(f"device {brief(name)} cannot be used: {reason}") from None
    return device
