"""Benchmarks, each beside its peer in the same run: `python -m benchmarks [NAME ...]`.

A benchmark is a module with a `main()`. It imports NumPy, Numba or JAX only after `machine.pin`,
since they size their thread pools when they load.
"""

BENCHMARKS = (
    "aec",
    "batch",
    "threads",
    "scaling",
    "startup",
    "evaluation",
    "precision",
    "release",
    "exact",
    "leaderboard",
    "contest",
    "training",
    "paired",
)
LONG_CHECKS = (
    "intervals",
    "boards",
    "luck",
    "gains",
    "openspiel",
    "strength",
    "tasks",
    "adapting",
    "ceiling",
    "soak",
    "crashes",
    "busy",
)  # these run only when named
