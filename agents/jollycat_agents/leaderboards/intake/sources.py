"""The entries of a command that reproduces a board, in a form that may be published."""

import os
from pathlib import Path

from jollycat_agents.leaderboards.intake.entries import Intake
from jollycat_agents.policies.loading import specs


def sources(intake: Intake, pseudonymous: bool) -> tuple[str, ...] | None:
    """A class may lie anywhere, under any name. The path of a single entry is its name, from
    which line-ups are drawn: if that cannot be shown, no command gives the same board."""
    words: list[str] = []
    for agent in intake.given:
        if not isinstance(agent, str | os.PathLike):
            return None
        typed, path = os.fspath(agent), specs.parse_spec(agent).path
        if path is not None and (pseudonymous or path.is_absolute()):
            if typed not in intake.classes:
                return None
            number = f"-{intake.classes.index(typed) + 1}" * (len(intake.classes) > 1)
            name = f"class{number}" if pseudonymous else Path(os.path.abspath(path)).name
            typed = f"{name}/" if path.is_dir() else f"{name.removesuffix(path.suffix)}.zip"
        words.append(typed)
    return tuple(words)
