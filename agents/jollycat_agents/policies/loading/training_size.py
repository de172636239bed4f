"""The table size at which a trained network is judged, if the request names none."""

import os
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from jollycat_agents.policies.loading import files, specs
from jollycat_agents.policies.network import Network
from jollycat_env.errors import UsageError


def judged_size(agents: Iterable[Any], players: int | None) -> int | None:
    """`players` if it is given, or else the smallest size at which all these runs were trained."""
    if players is not None:
        return players
    trained = [(agent, sizes) for agent in agents if (sizes := _trained_at(agent))]
    if not trained:
        return None
    if shared := set.intersection(*(set(sizes) for _, sizes in trained)):
        return min(shared)
    each = (f"{specs.name_of(one)} at {', '.join(map(str, sizes))}" for one, sizes in trained)
    raise UsageError(
        f"these were trained at different table sizes ({'; '.join(each)}): choose with --players"
    )


def _trained_at(agent: object) -> tuple[int, ...]:
    if not isinstance(agent, str | os.PathLike):
        return agent.trained_at if isinstance(agent, Network) else ()
    with suppress(UsageError, OSError):  # loading the agent reports these
        path = specs.parse_spec(agent).path
        if path and path.is_dir() and not (path / specs.FOLDER_AGENT).is_file():
            path /= specs.RUN_POLICY
        if path and path.suffix.lower() == files.SUFFIX:
            return files.trained_at(files.read_tensors(path)[1])
    return ()
