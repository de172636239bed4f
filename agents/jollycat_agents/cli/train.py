"""`jollycat train`."""

from dataclasses import dataclass
from typing import Any

from cyclopts import Parameter

import jollycat_agents
from jollycat_agents.cli import flags, output
from jollycat_agents.training.settings import Settings


@Parameter(name="*")
@dataclass(frozen=True, kw_only=True)
class _Typed(Settings):
    """The settings, and which were typed: a resumed run takes the others from its folder."""

    def __new__(cls, **typed: Any) -> "_Typed":
        settings = super().__new__(cls)
        vars(settings)["typed"] = typed
        return settings


_NOTHING_TYPED = _Typed()


def train(
    *,
    out: str,
    resume: flags.Switch = False,
    overwrite: flags.Overwrite = False,
    pool: flags.Pool = None,
    settings: _Typed = _NOTHING_TYPED,
    json: flags.Json = False,
) -> None:
    """Train a policy by self-play, or against fixed opponents.

    Args:
        out: The run's folder.
        resume: Go on with the run in that folder, under its own settings.
    """
    typed = vars(settings)["typed"]
    if pool is not None:
        typed = typed | {"vs": flags.vs_or_pool(typed.get("vs"), pool)}
    with output.results_only():
        result = jollycat_agents.train(
            out, resume=resume, overwrite=overwrite, progress=True, **typed
        )
    output.show(result, json)
