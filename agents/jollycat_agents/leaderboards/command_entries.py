"""The entries of a command that reproduces a board, in a form that may be published."""

import os
from collections.abc import Sequence
from pathlib import Path

from jollycat_agents.leaderboards.entries import Field
from jollycat_agents.policies.loading import specs
from jollycat_agents.policies.loading.specs import AgentLike


def sources(given: Sequence[AgentLike], field: Field, pseudonymous: bool) -> tuple[str, ...] | None:
    """A class may lie anywhere, under any name. The path of a single entry is its name, from
    which line-ups are drawn: if that cannot be shown, no command gives the same board."""
    words: list[str] = []
    for agent in given:
        if not isinstance(agent, str | os.PathLike):
            return None
        typed, path = os.fspath(agent), specs.parse_spec(agent).path
        if path is not None and (pseudonymous or path.is_absolute()):
            if typed not in field.classes:
                return None
            number = f"-{field.classes.index(typed) + 1}" * (len(field.classes) > 1)
            name = f"class{number}" if pseudonymous else Path(os.path.abspath(path)).name
            typed = f"{name}/" if path.is_dir() else f"{name.removesuffix(path.suffix)}.zip"
        words.append(typed)
    return tuple(words)
