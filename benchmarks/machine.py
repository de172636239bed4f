"""The machine under a benchmark: its cores, its name and a process's memory."""

import multiprocessing
import os
import platform
import resource
import sys
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import TypeVar

Result = TypeVar("Result")


def pin(cores: int) -> None:
    """Keep this process and its children on so many cores, and other libraries on one thread."""
    os.environ["OMP_NUM_THREADS"] = str(cores)  # our own threads follow it
    for library in ("OPENBLAS", "MKL", "NUMBA"):
        os.environ[f"{library}_NUM_THREADS"] = "1"
    os.environ["JAX_PLATFORMS"] = "cpu"
    os.environ["XLA_FLAGS"] = "--xla_cpu_multi_thread_eigen=false intra_op_parallelism_threads=1"
    if hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[-cores:])


def describe() -> str:
    processor = _system_field("/proc/cpuinfo", "model name") or platform.machine()
    used = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else "any"
    return (
        f"{processor}, {used} of {os.cpu_count()} cores, "
        f"{platform.system()}, Python {platform.python_version()}"
    )


def peak_megabytes() -> float:
    # On Linux, getrusage would count what the parent held when it started this process.
    if peak := _system_field("/proc/self/status", "VmHWM"):
        return int(peak.split()[0]) * 1024 / 1e6
    unit = 1 if sys.platform == "darwin" else 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 1e6


def in_new_process(work: Callable[..., Result], *arguments: object) -> Result:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(work, *arguments).result()


def _system_field(path: str, name: str) -> str | None:
    lines = Path(path).read_text().splitlines() if os.path.exists(path) else []
    return next((line.partition(":")[2].strip() for line in lines if line.startswith(name)), None)
