"""A roster's runner, with workers whose copies of a user's agents play as the originals do."""

import os
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial

from jollycat_agents.arena.consistency import HiddenStateError
from jollycat_agents.arena.hidden_state import FirstAnswers, Suspect, is_ours
from jollycat_agents.cores import free_memory
from jollycat_agents.grading.announcing import Announcer, Work
from jollycat_agents.grading.roster import Roster
from jollycat_agents.policies.agent import is_actor
from jollycat_agents.policies.interface import PolicyError
from jollycat_agents.printable import printable
from jollycat_agents.settings import WorkSettings
from jollycat_agents.threads import thread_count
from jollycat_agents.workers.runner import Key, Players, Runner, trusting_runner

_WORTH_WORKERS = 10.0  # seconds of work, beyond thrice what it took to get this far


def share_out(roster: Roster, settings: WorkSettings, announcer: Announcer, work: Work) -> int:
    """Announce the work, and give the number of workers for it."""
    workers = settings.workers or 1
    if settings.workers is None and work.games and _may_have_workers(roster):
        import psutil

        # A worker starts and loads the agents as this process did, so it needs as much memory.
        if announcer.seconds(work) > _WORTH_WORKERS + 3 * time.process_time():
            workers = min(thread_count(), free_memory() // psutil.Process().memory_info().rss) or 1
    announcer.width = workers if workers > 1 else announcer.width
    announcer.announce(work)
    return workers


def _may_have_workers(roster: Roster) -> bool:
    """Unasked, only for a user's files. Our own agents have threads, a live object stays with its
    owner, an actor says its own concurrency, and a GPU may have no room for copies."""
    theirs = [key for key, agent in roster.agents.items() if not is_ours(agent)]
    torch = sys.modules.get("torch")
    return (
        bool(theirs)
        and thread_count() > 1
        and all(isinstance(roster.specs[key], str | os.PathLike) for key in theirs)
        and not any(map(is_actor, roster.agents.values()))
        and not (torch and torch.cuda.is_initialized())
    )


@contextmanager
def open_checked_runner(
    roster: Roster, suspects: Sequence[Suspect], settings: WorkSettings
) -> Iterator[Runner[Players]]:
    """A worker's copies of the suspects are questioned before the block, and again after it.

    A worker loads a file anew, and imports modules anew. If that fails, or gives another agent
    because the file has changed or the caller has set something, the work stays in this process.
    """
    if (settings.workers or 1) > 1 or settings.scheduler is not None:
        with trusting_runner(roster.specs, roster.agents, roster.options, settings) as runner:
            if (obstacle := _obstacle(roster, suspects, runner, settings)) is None:
                yield runner
                if changed := _first_change(roster, suspects, runner):
                    raise changed
                return
        print(printable(obstacle), file=sys.stderr)
    yield Runner(roster.agents)


def _obstacle(
    roster: Roster, suspects: Sequence[Suspect], runner: Runner[Players], settings: WorkSettings
) -> str | None:
    try:
        differing = _first_change(roster, suspects, runner)
    except PolicyError as error:
        if settings.scheduler is not None:
            raise
        return f"The games are played here, since an agent fails in a worker: {error}"
    if differing is None:
        return None
    return f"Agent {differing.agent.name} plays differently in a worker, so it is played here."


def _first_change(
    roster: Roster, suspects: Sequence[Suspect], runner: Runner[Players]
) -> HiddenStateError | None:
    keys = {id(agent): key for key, agent in roster.agents.items()}
    for suspect in suspects:
        key = keys[id(suspect.agent)]
        for change in runner.map(partial(_ask, key, first) for first in suspect.first_answers):
            if change:
                return HiddenStateError(suspect.agent, change)
    return None


def _ask(key: Key, first: FirstAnswers, players: Players) -> str | None:
    return first.change_in(players[key])
