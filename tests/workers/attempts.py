"""An entry that tries things, and tells which of them worked. Each is harmless where it does."""

import numpy as np

from jollycat_agents.workers.limits import GENEROUS
from jollycat_agents.workers.loader import AgentLoader
from jollycat_agents.workers.packing import pack_folder
from jollycat_env import Rules

ENTRY = """
import ctypes, os, pathlib, resource, socket, subprocess, sys, tempfile
import numpy as np

libc = ctypes.CDLL(None)

def c(result):
    if result < 0:
        raise OSError
    return result

worked = []
for attempt in {attempts!r}:
    try:
        exec(attempt)
        worked.append(1)
    except {refusals}:
        worked.append(0)

class policy:
    def probabilities(self, observations, action_masks):
        return np.eye(3)[worked]
"""


def loader_of(code, files=(), *, trust=False, limits=GENEROUS):
    packed = pack_folder("entry", {"agent.py": code.encode(), **dict(files)}, "agent.py")
    return AgentLoader({0: packed}, Rules(), [4], limits, trust=trust)


def trying(attempts, files=(), *, trust=False, refusals="(OSError, KeyError, ValueError)"):
    code = ENTRY.format(attempts=list(attempts.values()), refusals=refusals)
    return loader_of(code, files, trust=trust)


def ask(agent, rows=1):
    masks = np.tile([True, True, False], (rows, 1))
    return agent.exchange_chances(np.zeros((rows, 80), np.float32), masks)


def worked(names, loader):
    with loader.fresh(0) as agent:
        return {name for name, did in zip(names, ask(agent, len(names)), strict=True) if did}
