"""A torch policy's layers as NumPy arrays."""

from collections.abc import Iterable

import torch
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy

from jollycat_agents.policies.network import Layer, Network
from jollycat_env.arrays import Array
from jollycat_env.rules import Rules


def dense_layers(policy: MaskableActorCriticPolicy) -> list[torch.nn.Linear]:
    actor = [*policy.mlp_extractor.policy_net, policy.action_net]
    return [module for module in actor if isinstance(module, torch.nn.Linear)]


def actor_of(policy: MaskableActorCriticPolicy, rules: Rules) -> Network:
    """A snapshot of a ReLU policy's actor, which needs no torch."""
    return Network(rules, weights_of(dense_layers(policy)), "relu")


def weights_of(modules: Iterable[torch.nn.Module]) -> list[Layer]:
    dense = [module for module in modules if isinstance(module, torch.nn.Linear)]
    return [(as_array(layer.weight), as_array(layer.bias)) for layer in dense]


def as_array(tensor: torch.Tensor) -> Array:
    return tensor.detach().cpu().numpy().copy()
