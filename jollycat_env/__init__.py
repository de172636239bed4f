"""Jolly Cat, a hidden-card game for 4 to 10 players, as reinforcement-learning environments.

Importing the package registers `JollyCat-v1`. `__init__.pyi` lists the public names. They load when
first used, so that a process that only decodes observations stays free of Numba.
"""

import sys

import gymnasium
import lazy_loader
import pettingzoo

from jollycat_env import sources  # noqa: F401 (it must note the time before the game is imported)
from jollycat_env.pickles import OldEnvModules

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
sys.meta_path.append(OldEnvModules())
gymnasium.register(
    "JollyCat-v1",
    entry_point="jollycat_agents.envs.seat:OneSeatEnv",
    vector_entry_point="jollycat_agents.envs.vector:OneSeatVectorEnv",
)
if hasattr(pettingzoo, "register"):  # its older releases have no registry
    pettingzoo.register("aec", "JollyCat-v1", entry_point="jollycat_env.aec:env")
    pettingzoo.register("parallel", "JollyCat-v1", entry_point="jollycat_env.parallel:parallel_env")
