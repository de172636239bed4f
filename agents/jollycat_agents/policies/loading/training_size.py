"""The table size at which a trained network is judged, if the request names none."""

import os
from collections.abc import Iterable
from contextlib import suppress

from jollycat_agents.policies.loading import files, specs
from jollycat_env.errors import UsageError


def judged_size(agents: Iterable[object], players: int | None) -> int | None:
    """`players` if it is given, or else the smallest size at which all these runs were trained."""
    if players is not None:
        return players
    trained = {str(agent): sizes for agent in agents if (sizes := _trained_at(agent))}
    if not trained:
        return None
    if shared := set.intersection(*map(set, trained.values())):
        return min(shared)
    each = (f"{name} at {', '.join(map(str, sizes))}" for name, sizes in trained.items())
    raise UsageError(
        f"these were trained at different table sizes ({'; '.join(each)}): choose with --players"
    )


def _trained_at(agent: object) -> list[int]:
    if not isinstance(agent, str | os.PathLike):
        return []
    with suppress(UsageError, OSError):  # loading the agent reports these
        path = specs.parse_spec(agent).path
        if path and path.is_dir() and not (path / specs.FOLDER_AGENT).is_file():
            path /= specs.RUN_POLICY
        if path and path.suffix.lower() == files.SUFFIX:
            notes = files.read_tensors(path)[1].get("notes")
            sizes = notes.get("players", "") if isinstance(notes, dict) else ""
            return [int(size) for size in str(sizes).split(",") if size.isdecimal()]
    return []
