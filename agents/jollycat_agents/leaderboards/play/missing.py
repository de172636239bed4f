"""The tasks for all that a schedule has and the store lacks."""

from collections.abc import Container, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from jollycat_agents.arena.games import GAMES_AT_ONCE
from jollycat_agents.leaderboards.play import baselines
from jollycat_agents.leaderboards.play.admission import Admitted
from jollycat_agents.leaderboards.play.games import AloneTask, MeetingTask
from jollycat_agents.leaderboards.play.identities import ReplayTask
from jollycat_agents.leaderboards.play.schedule import Block, Schedule
from jollycat_agents.leaderboards.store import Store

_GAMES_OF_A_TASK = 2 * GAMES_AT_ONCE
_WITH_AN_ACTOR = 512  # games in a task, so that stopping loses little of a slow one's work
_REPLAYED = 16  # games that tell whether an actor has changed


@dataclass(frozen=True)
class Missing:
    """At one table size. Entries with the same identity share their games, and a pilot.

    Attributes:
        admitted: By each entry's place in the schedule, as are `actors`.
    """

    schedule: Schedule
    store: Store
    admitted: Mapping[int, Admitted]
    actors: Container[int]

    @cached_property
    def distinct(self) -> list[int]:
        return list({self.schedule.inputs.identities[k]: k for k in self.admitted}.values())

    def pilots(self) -> list[int]:
        """The entries that lack a baseline."""
        adjusted = self.schedule.inputs.pilot_games > 0
        return [entry for entry in self.distinct if adjusted and not self._baseline(entry)]

    def alone(self, entry: int) -> Iterator[Block]:
        return self._unplayed(self.schedule.alone(entry))

    def meetings(self, entry: int) -> Iterator[Block]:
        yield from self._unplayed(self.schedule.mixed(entry))
        for rival in self.distinct if entry in self.distinct else ():
            if rival != entry or self._has_a_twin(entry):
                yield from self._unplayed(self.schedule.duel(rival, entry))

    def blocks(self) -> Iterator[Block]:
        for entry in self.admitted:
            yield from self.alone(entry) if entry in self.distinct else ()
            yield from self.meetings(entry)

    def alone_tasks(self, entry: int, most: int | None = None) -> Iterator[AloneTask]:
        setup, seed = self.schedule.options, self.schedule.seed
        most = most or (_WITH_AN_ACTOR if entry in self.actors else _GAMES_OF_A_TASK)
        for blocks in _in_parts(self.alone(entry), most):
            yield AloneTask(self.admitted[entry], setup, seed, blocks, self._baseline(entry))

    def meeting_tasks(self, entry: int) -> Iterator[MeetingTask]:
        setup, seed = self.schedule.options, self.schedule.seed
        has_actors = any(each in self.actors for each in self.admitted)
        most = _WITH_AN_ACTOR if has_actors else _GAMES_OF_A_TASK
        for blocks in _in_parts(self.meetings(entry), most):
            present = np.unique(np.concatenate([block.rivals for block in blocks])).tolist()
            keys = {each: self.admitted[each].key for each in (entry, *present)}
            baseline = self._baseline(entry)
            rivals = {each: self._rivals[each] for each in present} if baseline else {}
            yield MeetingTask(setup, seed, blocks, keys, baseline, rivals)

    def replay_task(self, actor: int) -> ReplayTask | None:
        """Of its first games, if they are stored."""
        first = next(self.schedule.alone(actor))[:_REPLAYED]
        first = first[np.isin(first.ids, self.store.rows(first.key)["id"])]
        if not len(first):
            return None
        setup, seed = self.schedule.options, self.schedule.seed
        games = AloneTask(self.admitted[actor], setup, seed, [first], None)
        return ReplayTask(games, self.store.find(first.key, first.ids))

    @cached_property
    def _rivals(self) -> list[baselines.Rival]:
        return baselines.rivals_in(self.store, self.schedule)

    def _baseline(self, entry: int) -> bytes | None:
        return self.store.baseline(self.schedule.pilot_key(entry))

    def _has_a_twin(self, entry: int) -> bool:
        identities = self.schedule.inputs.identities
        return identities.count(identities[entry]) > 1

    def _unplayed(self, blocks: Iterable[Block]) -> Iterator[Block]:
        for block in blocks:
            if len(left := block[~np.isin(block.ids, self.store.rows(block.key)["id"])]):
                yield left


def _in_parts(blocks: Iterable[Block], most: int) -> Iterator[list[Block]]:
    """With at most so many games in each."""
    part: list[Block] = []
    for block in blocks:
        for first in range(0, len(block), most):
            piece = block[first : first + most]
            if sum(map(len, part)) + len(piece) > most:
                yield part
                part = []
            part.append(piece)
    if part:
        yield part
