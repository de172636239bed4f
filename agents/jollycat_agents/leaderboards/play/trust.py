"""Whether a run needs the sandbox, and what that lacks where the entries will run."""

import warnings
from collections.abc import Iterable
from itertools import chain

from jollycat_agents.leaderboards.intake.entries import Entry
from jollycat_agents.leaderboards.settings import EntrySettings
from jollycat_agents.workers import sandbox
from jollycat_agents.workers.runner import Players, Runner


def has_strangers_code(entries: Iterable[Entry]) -> bool:
    return any(entry.packed and entry.packed.needs_sandbox for entry in entries)


def needs_sandbox(entries: Iterable[Entry], settings: EntrySettings) -> bool:
    return has_strangers_code(entries) and not settings.trust


def announce_lacks(runner: Runner[Players]) -> tuple[str, ...]:
    """Ask the workers, and say what their kernels leave unenforced. With no sandbox, it raises."""
    lacks = tuple(dict.fromkeys(chain.from_iterable(runner.map([_lacks] * runner.width))))
    if lacks:
        warnings.warn(f"the sandbox is weaker on this kernel: {'; '.join(lacks)}", stacklevel=2)
    return lacks


def _lacks(_: Players) -> tuple[str, ...]:
    return sandbox.lacks()
