"""Workers whose copies of a user's agents are known to play as the originals do."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from jollycat_agents.arena.consistency import HiddenStateError
from jollycat_agents.arena.hidden_state import FirstAnswers, Suspect
from jollycat_agents.grading.roster import Roster
from jollycat_agents.progress import remark
from jollycat_agents.workers.runner import Runner, match_runner


@contextmanager
def checked_runner(
    roster: Roster, suspects: Sequence[Suspect], workers: int, scheduler: str | None
) -> Iterator[tuple[Runner, list[Any]]]:
    """A runner and each agent's key. A worker's copies are questioned before and after the block.

    A worker loads a file anew, and imports modules anew. If that gives another agent, because the
    file has changed or the caller has set something, the work stays in this process.
    """
    agents = roster.specs, roster.agents, roster.options
    if workers > 1 or scheduler is not None:
        with match_runner(*agents, workers, scheduler) as (runner, keys):
            key_of = dict(zip(map(id, roster.agents), keys, strict=True))
            if (differing := _first_change(suspects, runner, key_of)) is None:
                yield runner, keys
                if changed := _first_change(suspects, runner, key_of):
                    raise changed
                return
        remark(f"Agent {differing.agent.name} plays differently in a worker, so it is played here.")
    with match_runner(*agents, 1, None) as here:
        yield here


def _first_change(
    suspects: Sequence[Suspect], runner: Runner, key_of: dict[int, Any]
) -> HiddenStateError | None:
    for suspect in suspects:
        tasks = (_AskAgain(key_of[id(suspect.agent)], first) for first in suspect.first_answers)
        for _, change in runner.map(tasks):
            if change:
                return HiddenStateError(suspect.agent, change)
    return None


@dataclass(frozen=True)
class _AskAgain:
    agent: Any
    first: FirstAnswers

    def __call__(self, cast: Any) -> str | None:
        return self.first.change_in(cast[self.agent])
