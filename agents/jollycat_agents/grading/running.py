"""A roster's runner, with workers whose copies of a user's agents play as the originals do."""

import os
import sys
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

_WORTH_WORKERS = 10.0  # seconds of work, beyond thrice the loading of the agents
_BYTES_TO_PLAY = 500 * 2**20


def share_out(roster: Roster, settings: WorkSettings, announcer: Announcer, work: Work) -> int:
    """Announce the work, and give the number of workers for it."""
    workers = settings.workers or _usual_workers(roster, announcer, work)
    if workers > 1:
        announcer.width = workers
    announcer.announce(work)
    return workers


def _usual_workers(roster: Roster, announcer: Announcer, work: Work) -> int:
    """Unasked, only a user's files get any. Our own agents have threads, a live object stays with
    its owner, an actor says its own concurrency, and a GPU may have no room for copies."""
    theirs = [roster.specs[key] for key, agent in roster.agents.items() if not is_ours(agent)]
    are_files = theirs and all(isinstance(spec, str | os.PathLike) for spec in theirs)
    if not (are_files and work.games) or any(map(is_actor, roster.agents.values())):
        return 1
    if announcer.seconds(work) < _WORTH_WORKERS + 3 * roster.loading_seconds:
        return 1
    if (torch := sys.modules.get("torch")) and torch.cuda.is_initialized():
        return 1
    import psutil

    each = psutil.Process().memory_info().rss + _BYTES_TO_PLAY  # it loads what we have loaded
    return max(min(thread_count(), free_memory() // each), 1)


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
    except (PolicyError, ChildProcessError) as error:
        if settings.scheduler is not None:
            raise
        return f"The games are played here, since an agent fails in a worker: {error}"
    if differing is None:
        return None
    return f"Agent {differing.agent.name} plays differently in a worker, so it is played here."


def _first_change(
    roster: Roster, suspects: Sequence[Suspect], runner: Runner[Players]
) -> HiddenStateError | None:
    """There is a task for each worker at once, so that all start now, and each is questioned."""
    keys = {id(agent): key for key, agent in roster.agents.items()}
    firsts = [(keys[id(each.agent)], first) for each in suspects for first in each.first_answers]
    tasks = [partial(_ask, firsts)] * (runner.width if firsts else 0)
    for key, change in filter(None, runner.map(tasks)):
        return HiddenStateError(roster.agents[key], change)
    return None


def _ask(firsts: list[tuple[Key, FirstAnswers]], players: Players) -> tuple[Key, str] | None:
    changes = ((key, first.change_in(players[key])) for key, first in firsts)
    return next(((key, change) for key, change in changes if change), None)
