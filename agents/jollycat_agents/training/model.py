"""The learner of a run: building it, its policy in NumPy, and its whole state as plain arrays."""

import numpy as np
import torch
from stable_baselines3.common.utils import LinearSchedule

from jollycat_agents.adapters.pool import Pool
from jollycat_agents.adapters.sb3_env import SelfPlayVecEnv
from jollycat_agents.adapters.sb3_ppo import SelfPlayPPO
from jollycat_agents.policies.files import Tensors
from jollycat_agents.policies.network import Network
from jollycat_agents.training.plan import Plan
from jollycat_env.checks import brief
from jollycat_env.kernel.records import Array


class Learner:
    def __init__(self, plan: Plan) -> None:
        settings = plan.settings
        self.env = SelfPlayVecEnv(
            settings.tables,
            plan.sizes,
            opponents=Pool(settings.vs) if settings.vs else None,
            rules=settings.rules,
            reward=settings.reward,
            max_rounds=settings.max_rounds,
        )
        self.model = SelfPlayPPO(
            "MlpPolicy",
            self.env,
            n_steps=settings.rollout_steps,
            batch_size=settings.batch_size,
            n_epochs=settings.epochs,
            learning_rate=LinearSchedule(settings.learning_rate, 0.0, 1.0),
            gamma=settings.gamma,
            gae_lambda=settings.gae_lambda,
            clip_range=settings.clip_range,
            ent_coef=settings.ent_coef,
            vf_coef=settings.vf_coef,
            policy_kwargs={
                "net_arch": list(settings.hidden),
                "activation_fn": torch.nn.ReLU,
                "optimizer_kwargs": {"eps": 1e-5, "fused": True},
            },
            seed=settings.seed,
            device=_check_device(settings.device),
        )
        self.model._last_obs = self.env.reset()

    def network(self) -> Network:
        """A snapshot of the actor, which needs no torch."""
        actor = [*self.model.policy.mlp_extractor.policy_net, self.model.policy.action_net]
        dense = [module for module in actor if isinstance(module, torch.nn.Linear)]
        layers = [(_array(layer.weight), _array(layer.bias)) for layer in dense]
        return Network(self.env.rules, layers, "relu")

    def state(self) -> Tensors:
        """All that makes a resumed run the same as an unbroken one."""
        policy = self.model.policy
        tensors = {f"weights.{name}": _array(value) for name, value in policy.state_dict().items()}
        for number, moments in policy.optimizer.state_dict()["state"].items():
            tensors |= {f"adam.{number}.{name}": _array(value) for name, value in moments.items()}
        return tensors | {f"games.{k}": array.view(np.uint8) for k, array in enumerate(self._games())}

    def restore(self, tensors: Tensors, steps: int) -> None:
        policy = self.model.policy
        weights = {name: torch.tensor(tensors[f"weights.{name}"]) for name in policy.state_dict()}
        policy.load_state_dict(weights)
        adam = policy.optimizer.state_dict()
        for name in [name for name in tensors if name.startswith("adam.")]:
            _, number, moment = name.split(".")
            adam["state"].setdefault(int(number), {})[moment] = torch.tensor(tensors[name])
        policy.optimizer.load_state_dict(adam)
        for k, array in enumerate(self._games()):
            array.view(np.uint8)[...] = tensors[f"games.{k}"].reshape(array.view(np.uint8).shape)
        self.model._last_obs = self.env.refresh()
        self.model.num_timesteps = steps

    def _games(self) -> list[Array]:
        return [*self.env.state_arrays(), *self.model.current_rollout().carried()]


def _array(tensor: torch.Tensor) -> Array:
    return tensor.detach().cpu().numpy().copy()


def _check_device(name: str) -> torch.device:
    try:
        device = torch.device(name)
        torch.zeros(1, device=device).cpu()
    except Exception as error:  # each backend has an exception of its own
        reason = str(error).partition("\n")[0][:200]
        raise ValueError(f"device {brief(name)} cannot be used: {reason}") from None
    return device
