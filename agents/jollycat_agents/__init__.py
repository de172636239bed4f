"""Agents for Jolly Cat: policies, training and evaluation.

Names load when they are first used, so that commands start quickly.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from jollycat_agents.adapters.credit import seat_advantages
    from jollycat_agents.adapters.pool import Pool
    from jollycat_agents.commands.compare import compare
    from jollycat_agents.commands.evaluate import evaluate
    from jollycat_agents.commands.explain import explain
    from jollycat_agents.commands.exploit import exploit
    from jollycat_agents.commands.leaderboard import leaderboard
    from jollycat_agents.commands.solve import solve
    from jollycat_agents.policies.interface import Policy
    from jollycat_agents.policies.saving import save_policy
    from jollycat_agents.policies.specs import load_policy
    from jollycat_agents.policies.torch_module import torch_policy
    from jollycat_agents.training.run import train

_HOMES = {
    "Policy": "policies.interface",
    "Pool": "adapters.pool",
    "compare": "commands.compare",
    "evaluate": "commands.evaluate",
    "explain": "commands.explain",
    "exploit": "commands.exploit",
    "leaderboard": "commands.leaderboard",
    "load_policy": "policies.specs",
    "save_policy": "policies.saving",
    "seat_advantages": "adapters.credit",
    "solve": "commands.solve",
    "torch_policy": "policies.torch_module",
    "train": "training.run",
}

__all__ = [
    "Policy",
    "Pool",
    "compare",
    "evaluate",
    "explain",
    "exploit",
    "leaderboard",
    "load_policy",
    "save_policy",
    "seat_advantages",
    "solve",
    "torch_policy",
    "train",
]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    globals()[name] = getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
    return globals()[name]


def __dir__() -> list[str]:
    return __all__
