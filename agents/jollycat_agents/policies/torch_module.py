"""Live torch modules and Stable-Baselines3 models as policies. Importing this loads no torch."""

import itertools
import sys
import threading
from typing import Any

import numpy as np
from numpy.typing import NDArray

from jollycat_agents.policies.interface import Chances, Masks, Observations, Policy, PolicyError
from jollycat_agents.policies.network import masked_softmax
from jollycat_env import checks, layout
from jollycat_env.errors import UsageError
from jollycat_env.rules import Rules, RulesLike

_switching = threading.RLock()  # two threads must not save and restore one module's mode at once


def torch_policy(module: Any, rules: RulesLike = "jolly_cat") -> Policy:
    """A policy from a torch module that maps observations (n, features) to logits (n, 3).

    A Stable-Baselines3 actor-critic model, or its `policy`, will do too. The module is not copied,
    so the policy follows its training.
    """
    found = module_of(module)
    if found is None:
        raise UsageError(f"{checks.brief(module)} is no torch module or Stable-Baselines3 model")
    return TorchPolicy(found, Rules.load(rules))


def module_of(thing: Any) -> Any:
    """The torch module that this is, or that this model holds; otherwise `None`."""
    torch = sys.modules.get("torch")
    if torch is None:  # then nobody can have made one
        return None
    held = getattr(thing, "policy", None) if hasattr(thing, "predict") else None
    return next((item for item in (thing, held) if isinstance(item, torch.nn.Module)), None)


class TorchPolicy:
    def __init__(self, module: Any, rules: Rules) -> None:
        self.module, self.rules = module, rules
        self._from_sb3 = hasattr(module, "obs_to_tensor")
        if self._from_sb3 and not hasattr(module, "get_distribution"):
            raise UsageError(
                f"{type(module).__name__} is no actor-critic policy: "
                "pass a module that gives three logits, or wrap it in a policy class"
            )

    def probabilities(self, observations: Observations, action_masks: Masks) -> Chances:
        return masked_softmax(self.logits(layout.as_rows(observations, self.rules)), action_masks)

    def logits(self, rows: Observations) -> NDArray[np.float64]:
        import torch

        held = itertools.chain(self.module.parameters(), self.module.buffers())
        like = next((tensor for tensor in held if tensor.is_floating_point()), torch.empty(0))
        with _switching, torch.no_grad():
            training = [part for part in self.module.modules() if part.training]
            try:
                for part in training:
                    part.training = False
                logits = self._forward(torch.tensor(rows, dtype=like.dtype, device=like.device))
            finally:
                for part in training:
                    part.training = True
        if not isinstance(logits, torch.Tensor) or logits.shape != (len(rows), 3):
            got = (
                f"shape {tuple(logits.shape)}" if torch.is_tensor(logits) else type(logits).__name__
            )
            raise PolicyError(f"the module returned {got}, not logits of shape ({len(rows)}, 3)")
        return logits.detach().cpu().double().numpy()

    def _forward(self, rows: Any) -> Any:
        if self._from_sb3:
            return self.module.get_distribution(rows).distribution.logits
        return self.module(rows)
