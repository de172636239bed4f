"""How many threads or workers are worth starting: the cores and the memory that we may use.

The system reports the whole machine's. A container or a batch job is held to less by its control
group, or by one above it, of version 1 or 2.
"""

import math
import os
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path

_MEMBERSHIPS, _GROUPS = Path("/proc/self/cgroup"), Path("/sys/fs/cgroup")


def cores() -> int:
    own = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min([own, *_cpu_quotas()])


def free_memory() -> int:
    """In bytes. Files that the system merely caches count as free."""
    import psutil

    free = [psutil.virtual_memory().available]
    for group, is_v2 in _groups("memory"):
        names = ("max", "current") if is_v2 else ("limit_in_bytes", "usage_in_bytes")
        with suppress(OSError, ValueError):  # it has no limit
            limit, used = (int((group / f"memory.{name}").read_text()) for name in names)
            lines = (group / "memory.stat").read_text().splitlines()
            stat, prefix = dict(line.split() for line in lines), "" if is_v2 else "total_"
            cached = sum(int(stat.get(f"{prefix}{k}_file", 0)) for k in ("active", "inactive"))
            free.append(max(limit - used + cached, 0))
    return min(free)


@cache
def _cpu_quotas() -> list[int]:
    quotas = []
    for group, is_v2 in _groups("cpu"):
        files = ["cpu.max"] if is_v2 else ["cpu.cfs_quota_us", "cpu.cfs_period_us"]
        with suppress(OSError, ValueError):  # it has no limit
            quota, period = map(int, " ".join((group / f).read_text() for f in files).split())
            if quota > 0:
                quotas.append(math.ceil(quota / period))
    return quotas


def _groups(controller: str) -> Iterator[tuple[Path, bool]]:
    """Our group's folder and those above it. In a container only the topmost may exist."""
    with suppress(OSError):
        for line in _MEMBERSHIPS.read_text().splitlines():
            _, controllers, path = line.split(":", 2)
            if not controllers or controller in controllers.split(","):
                own, top = Path(path.lstrip("/")), _GROUPS / controller if controllers else _GROUPS
                yield from ((top / each, not controllers) for each in (own, *own.parents))
