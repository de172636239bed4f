"""How many threads are worth starting, and the way to share work between them."""

import os

from jollycat_env.threads import in_threads

__all__ = ["cores", "in_threads"]


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
