"""`SelfPlayPPO` models of earlier releases, when `MaskablePPO.load` opens them.

Their `ent_coef` is the library's own `LinearSchedule`, and `MaskablePPO` multiplies its loss by it
as if it were a number. No code of ours runs on that path, so the schedule itself has to refuse.
"""

from typing import Any

import torch
from stable_baselines3.common.utils import LinearSchedule

from jollycat_env.errors import UsageError


def refuse_schedules_as_numbers() -> None:
    """Replace the bare `TypeError` of that product by an error that says what to do."""
    if not hasattr(LinearSchedule, "__mul__"):
        LinearSchedule.__mul__ = _refuse  # type: ignore[operator]


def _refuse(schedule: LinearSchedule, other: Any) -> Any:
    if not isinstance(other, torch.Tensor):
        return NotImplemented
    raise UsageError(
        "this model's ent_coef is a schedule, which only SelfPlayPPO takes: open it with "
        "SelfPlayPPO.load, or give a number, as in MaskablePPO.load(path, env, ent_coef=0.0)"
    )
