"""Benchmarks, each beside its peer in the same run: `python -m benchmarks [NAME ...]`.

A benchmark is a module with a `main()`, and its name is the module's. One that is timed imports
NumPy, Numba or JAX only after `machine.pin`, since they size their thread pools when they load.
"""

SPEEDS = (
    "waits",
    "environment.aec",
    "environment.batch",
    "environment.threads",
    "environment.scaling",
    "environment.startup",
    "grading.evaluation",
    "grading.precision",
    "grading.exact",
    "grading.actors",
    "grading.checkpoints",
    "leaderboards.leaderboard",
    "leaderboards.contest",
    "trainers.training",
    "trainers.paired",
)
ONLY_WHEN_NAMED = (
    "release",
    "environment.openspiel",
    "grading.intervals",
    "grading.luck",
    "grading.gains",
    "grading.few_games",
    "leaderboards.boards",
    "agents.strength",
    "agents.tasks",
    "agents.adapting",
    "agents.ceiling",
    "baselines",
    "hard_use.soak",
    "hard_use.crashes",
    "hard_use.busy",
)
