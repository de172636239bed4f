"""Jolly Cat, a hidden-card game for 4 to 10 players, as reinforcement-learning environments.

Importing the package registers `JollyCat-v1`. Numba loads with the first
environment, so that a process that only decodes observations stays small.
"""

import sys
from importlib import import_module
from typing import TYPE_CHECKING, Any

import gymnasium
import pettingzoo

from jollycat_env.errors import UsageError
from jollycat_env.pickles import OldEnvModules
from jollycat_env.rules import Rules
from jollycat_env.view import LastRound, Move, View
from jollycat_env.views.decoding import decode

if TYPE_CHECKING:
    from jollycat_env.aec import env
    from jollycat_env.batch import BatchEnv, BatchStep
    from jollycat_env.parallel import parallel_env
    from jollycat_env.search import redeal

__all__ = [
    "BatchEnv",
    "BatchStep",
    "LastRound",
    "Move",
    "Rules",
    "UsageError",
    "View",
    "decode",
    "env",
    "parallel_env",
    "redeal",
]

_LAZY = {
    "env": "aec",
    "parallel_env": "parallel",
    "BatchEnv": "batch",
    "BatchStep": "batch",
    "redeal": "search",
}


def __getattr__(name: str) -> Any:
    if name not in _LAZY:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    globals()[name] = getattr(import_module(f"{__name__}.{_LAZY[name]}"), name)
    return globals()[name]


def __dir__() -> list[str]:
    return __all__


sys.meta_path.append(OldEnvModules())
gymnasium.register(
    "JollyCat-v1",
    entry_point="jollycat_agents.envs.seat:OneSeatEnv",
    vector_entry_point="jollycat_agents.envs.vector:OneSeatVectorEnv",
)
if hasattr(pettingzoo, "register"):  # its older releases have no registry
    pettingzoo.register("aec", "JollyCat-v1", entry_point="jollycat_env.aec:env")
    pettingzoo.register("parallel", "JollyCat-v1", entry_point="jollycat_env.parallel:parallel_env")
