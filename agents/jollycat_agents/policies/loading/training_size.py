"""The warning that a network is about to be judged at a table size that it never trained at."""

import os
import warnings
from collections.abc import Iterable
from contextlib import suppress

from jollycat_agents.policies.loading import files, specs
from jollycat_env.errors import UsageError


def warn_of_default_size(agents: Iterable[object], asked: object, players: int) -> None:
    """`asked` is the value of --players, and `players` the size that is played."""
    for agent in agents if asked is None else ():
        sizes = _trained_at(agent)
        if sizes and str(players) not in sizes:
            warnings.warn(
                f"{agent} was trained at {', '.join(sizes)} players, but plays here at {players}: "
                f"pass --players {sizes[0]} for a table like those of its training",
                stacklevel=3,
            )


def _trained_at(agent: object) -> list[str]:
    if not isinstance(agent, str | os.PathLike):
        return []
    with suppress(UsageError, OSError):  # loading the agent reports these
        path = specs.parse_spec(agent).path
        if path and path.is_dir() and not (path / specs.FOLDER_AGENT).is_file():
            path /= specs.RUN_POLICY
        if path and path.suffix.lower() == files.SUFFIX:
            notes = files.read_tensors(path)[1].get("notes")
            sizes = notes.get("players", "") if isinstance(notes, dict) else ""
            return [size for size in str(sizes).split(",") if size.isdecimal()]
    return []
