"""The learner of a run: building it, its policy in NumPy, and its whole state as plain arrays."""

import numpy as np
import torch
from stable_baselines3.common.logger import Logger

from jollycat_agents.envs.sb3_env import SelfPlayVecEnv
from jollycat_agents.policies.loading.files import Tensors
from jollycat_agents.policies.network import Network
from jollycat_agents.training.config import RunConfig
from jollycat_agents.training.credit import NO_DECISION
from jollycat_agents.training.paired_ppo import PairedPPO
from jollycat_agents.training.ppo_arguments import ppo_arguments
from jollycat_agents.training.run_ppo import RunPPO
from jollycat_agents.training.weights import actor_of, as_array
from jollycat_env.checks import brief
from jollycat_env.errors import UsageError


class Learner:
    def __init__(self, config: RunConfig) -> None:
        settings = config.settings
        assert settings.tables
        self.env = SelfPlayVecEnv(
            settings.tables,
            config.sizes,
            opponents=config.opponents,
            rules=settings.rules,
            reward=settings.reward,
            max_rounds=config.eval_setup.max_rounds,
        )
        arguments = ppo_arguments(settings) | {"device": _check_device(settings.device)}
        kind = PairedPPO if settings.paired else RunPPO
        self.model = kind("MlpPolicy", self.env, seed=settings.seed, **arguments)
        self.model.set_logger(Logger(None, []))  # the default one makes a temporary folder
        self.model._last_obs = self.env.reset()
        self.model.has_start = settings.init is not None

    def start_from(self, network: Network, softer: float = 1) -> None:
        """Copy a network into the actor, with its logits divided by `softer`."""
        *hidden, (matrix, bias) = network.layers
        self.model.start_from([*hidden, (matrix / softer, bias / softer)])

    def network(self) -> Network:
        return actor_of(self.model.policy, self.env.rules)

    def state(self) -> Tensors:
        """All that makes a resumed run the same as an unbroken one."""
        policy = self.model.policy
        tensors = {
            f"weights.{name}": as_array(value) for name, value in policy.state_dict().items()
        }
        for number, moments in policy.optimizer.state_dict()["state"].items():
            tensors |= {
                f"optimizer.{number}.{name}": as_array(value) for name, value in moments.items()
            }
        tensors |= {f"games.{name}": array for name, array in self.env._snapshot().items()}
        carried = self.model.carried_arrays()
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
        for name, array in self.model.carried_arrays().items():
            array[...] = tensors[f"open.{name}"].reshape(array.shape)
        games = {name: tensors[f"games.{name}"] for name in self.env._snapshot()}
        self.model._last_obs = self.env._restore(games)
        self.model.num_timesteps = steps
        # Where an actor did not repeat a game, its last decision will never get its result.
        numbers = [
            (games[n], now) for n, now in self.env._snapshot().items() if n.endswith(".game")
        ]
        if (left := np.concatenate([before != now for before, now in numbers])).any():
            self.model.carried_arrays()["seats"][:, left] = NO_DECISION


def _check_device(name: str) -> torch.device:
    try:
        device = torch.device(name)
        torch.zeros(1, device=device).cpu()
    except Exception as error:  # each backend has an exception of its own
        reason = str(error).partition("\n")[0][:200]
        raise UsageError(f"device {brief(name)} cannot be used: {reason}") from None
    return device
