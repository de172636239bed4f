"""A roster's runner, with workers whose copies of a user's agents play as the originals do."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial

from jollycat_agents.arena.consistency import HiddenStateError
from jollycat_agents.arena.hidden_state import FirstAnswers, Suspect
from jollycat_agents.grading.roster import Roster
from jollycat_agents.printable import printable
from jollycat_agents.settings import WorkSettings
from jollycat_agents.workers.runner import Key, Players, Runner, trusting_runner


@contextmanager
def open_checked_runner(
    roster: Roster, suspects: Sequence[Suspect], settings: WorkSettings
) -> Iterator[Runner[Players]]:
    """A worker's copies of the suspects are questioned before the block, and again after it.

    A worker loads a file anew, and imports modules anew. If that gives another agent, because the
    file has changed or the caller has set something, the work stays in this process.
    """
    if settings.workers > 1 or settings.scheduler is not None:
        with trusting_runner(roster.specs, roster.agents, roster.options, settings) as runner:
            if (differing := _first_change(roster, suspects, runner)) is None:
                yield runner
                if changed := _first_change(roster, suspects, runner):
                    raise changed
                return
        name = printable(differing.agent.name)
        print(f"Agent {name} plays differently in a worker, so it is played here.", file=sys.stderr)
    yield Runner(roster.agents)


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
