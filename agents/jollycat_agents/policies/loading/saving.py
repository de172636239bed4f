"""`save_policy`: a user's network, in our file format."""

from pathlib import Path
from typing import Any

import numpy as np

from jollycat_agents import storage
from jollycat_agents.policies.agent import is_actor
from jollycat_agents.policies.blame import describe_exception
from jollycat_agents.policies.built_in.lookup import Lookup
from jollycat_agents.policies.interface import Observations
from jollycat_agents.policies.loading import files
from jollycat_agents.policies.loading.specs import load_agent
from jollycat_agents.policies.loading.torch_module import TorchPolicy
from jollycat_agents.policies.network import ACTIVATIONS, Layer, Network, mean_of_quantiles
from jollycat_env import layout
from jollycat_env.errors import UsageError
from jollycat_env.rules import DEFAULT_RULES, Rules, RulesLike

_PROBES = 2048
_LOWEST_LEAD = -80  # the logarithm of a probability that float32 still holds in full
_ADVICE = (
    "a policy file holds Linear layers with ReLU or Tanh between them. "
    "Share any other policy as a folder with an agent.py"
)


def save_policy(
    policy: Any,
    path: storage.PathLike,
    *,
    rules: RulesLike = DEFAULT_RULES,
    overwrite: bool = False,
) -> Path:
    """Write a plain MLP as a `.safetensors` file, which plays without torch, and give its path.

    Args:
        policy: A `torch_policy`, a Stable-Baselines3 model, or a network or lookup or its spec.
        path: The file to write.
        rules: The rules that it was made for.
        overwrite: Whether to replace a file that exists.
    """
    target = storage.new_file(path, overwrite=True, suffix=files.SUFFIX)
    if target.exists() and not overwrite:
        raise UsageError(f"{target} exists: choose another name, or pass overwrite=True")
    agent = load_agent(policy, Rules.load(rules))
    if is_actor(agent):
        raise UsageError(
            f"{agent.name} cannot be saved: it is an Actor, which a policy file cannot hold. Share "
            "it as a Python file that has policy = Actor(make)"
        )
    if agent.has_memory:
        raise UsageError(
            f"{agent.name} cannot be saved: it has memory, which a policy file cannot hold. Share "
            "a RecurrentPPO model as its .zip, and any other policy as a folder with an agent.py"
        )
    try:
        plain = _as_network(agent.policy) if isinstance(agent.policy, TorchPolicy) else agent.policy
        if not isinstance(plain, Network | Lookup):
            raise UsageError("it has no weights to read")
    except UsageError as error:
        raise UsageError(f"{agent.name} cannot be saved: {error}; {_ADVICE}") from error.__cause__
    sizes = ",".join(map(str, getattr(plain, "trained_at", ())))  # at which it is to be judged
    files.write_policy(target, plain, **({"players": sizes} if sizes else {}))
    return target


def _as_network(policy: TorchPolicy) -> Network:
    """A `forward` may do anything, so the copy is judged by its answers, not by its parts."""
    rng = np.random.default_rng(0)
    rows = rng.random((_PROBES, layout.size(policy.rules, policy.history)), np.float32)
    rows[::2] = rows[::2] < rng.random((_PROBES // 2, 1)) ** 2  # mostly zeros, as in play
    layers = _layers_run(policy, rows)
    if not layers:
        raise UsageError("it runs no Linear layer")
    if policy.greedy:
        layers[-1] = mean_of_quantiles(layers[-1])
    expected = _leads(policy.logits(rows), policy)
    for activation in ACTIVATIONS:
        choice = (policy.on_illegal, policy.greedy, policy.scaling, policy.history)
        network = Network(policy.rules, layers, activation, *choice)
        if (
            abs(_leads(network.logits(rows), policy) - expected).max()
            <= 1e-6 + 1e-4 * abs(expected).max()
        ):
            return network
    raise UsageError("its Linear layers alone do not give its probabilities")


def _leads(logits: Any, policy: TorchPolicy) -> Any:
    """Only the differences between outputs matter, and a softmax rounds the largest ones off."""
    leads = logits - logits.max(1, keepdims=True)
    return np.maximum(leads, _LOWEST_LEAD) if policy.outputs == "probabilities" else leads


def _layers_run(policy: TorchPolicy, rows: Observations) -> list[Layer]:
    """The dense layers that a call goes through, in order, less a critic's closing head."""
    import torch

    run: list[Any] = []
    dense = [part for part in policy.module.modules() if isinstance(part, torch.nn.Linear)]
    hooks = []
    try:
        policy.logits(rows)  # a first call may run the module twice
        hooks = [part.register_forward_hook(lambda part, *_: run.append(part)) for part in dense]
        policy.logits(rows)
    except RuntimeError as error:
        raise UsageError(f"on our observations it raised {describe_exception(error)}") from error
    finally:
        for hook in hooks:
            hook.remove()

    def array(tensor: Any) -> Any:
        return tensor.detach().cpu().float().numpy()

    return [
        (
            array(layer.weight),
            array(torch.zeros(len(layer.weight)) if layer.bias is None else layer.bias),
        )
        for layer in run
        if len(layer.weight) > 1 or run[-1] is not layer
    ]
