"""The range of each number in a run's settings, and the memory that they may take together."""

import numbers
from dataclasses import replace
from itertools import pairwise
from typing import Any

from jollycat_agents.policies.loading.files import MAX_FILE_BYTES
from jollycat_agents.training.settings import PAIRED, Settings
from jollycat_env import checks, layout
from jollycat_env.errors import UsageError
from jollycat_env.options import Options

MAX_ROLLOUT_BYTES = MAX_BATCH_BYTES = 2**30
_WHOLE = {
    "steps": (1, 10**13),
    "seed": (0, 2**32 - 1),
    "tables": (1, checks.MAX_TABLES),
    "rollout_steps": (2, 2**16),
    "batch_size": (2, 2**18),
    "epochs": (1, 1000),
    "threads": (1, checks.MAX_THREADS),
    "eval_every": (1, 10**13),
    "eval_games": (1, 10**8),
}
_REAL = {
    "learning_rate": (1e-9, 1),
    "gamma": (0, 1),
    "gae_lambda": (0, 1),
    "clip_range": (1e-6, 100),
    "ent_coef": (0, 100),
    "vf_coef": (0, 1000),
}


def with_checked_numbers(settings: Settings) -> Settings:
    checked: dict[str, Any] = {}
    for name, (low, high) in (_WHOLE | _REAL).items():
        value = getattr(settings, name)
        if value is None and name in PAIRED:  # its default waits for the choice of a method
            continue
        if name in _WHOLE:
            checked[name] = checks.whole_number(name, value, *_WHOLE[name])
        elif isinstance(value, numbers.Real) and value >= low and value <= high:  # type: ignore[operator]
            checked[name] = float(value)
        else:
            raise UsageError(f"{name} must be from {low} to {high}, not {checks.brief(value)}")
    return replace(settings, **checked)


def check_memory(settings: Settings, largest: Options) -> None:
    assert settings.tables and settings.batch_size
    features, tables = layout.size(largest.rules), settings.tables
    networks = [(features, *widths, 3) for widths in (settings.hidden, settings.critic_hidden)]
    rollout = tables * (settings.rollout_steps + largest.players) * features
    # Each unit has an output and a gradient for each decision of a batch, or of a step.
    rows = max(min(settings.batch_size, tables * settings.rollout_steps), tables)
    batch = 2 * rows * sum(map(sum, networks))
    # Beside each matrix, the optimiser keeps two moments and up to 4 MB of rotations.
    state = sum(3 * (m + 1) * n + 2**20 for widths in networks for m, n in pairwise(widths))
    state += tables * largest.players * (features + 32)  # each seat's open decision, and the games
    for what, floats, most in (
        ("tables x rollout_steps", rollout, MAX_ROLLOUT_BYTES),
        ("batch_size (or tables) x the widths in hidden and critic_hidden", batch, MAX_BATCH_BYTES),
        ("the saved state of these tables, hidden and critic_hidden", state, MAX_FILE_BYTES),
    ):
        if 4 * floats > most:
            raise UsageError(
                f"{what} would take {-(-4 * floats // 2**20):,} MB; the most is {most >> 20:,} MB"
            )
