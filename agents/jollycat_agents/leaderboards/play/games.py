"""The two tasks that play a board's games. Each gives a `ROW` for every game of its blocks."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from jollycat_agents.arena.games import Games
from jollycat_agents.grading.batch import play_batch
from jollycat_agents.grading.match import Match
from jollycat_agents.leaderboards.play import baselines
from jollycat_agents.leaderboards.play.actors import paced
from jollycat_agents.leaderboards.play.admission import Admitted
from jollycat_agents.leaderboards.play.opponents import among_fixed_opponents, lineup_of
from jollycat_agents.leaderboards.play.schedule import HEAD_TO_HEAD, Block
from jollycat_agents.leaderboards.store import ROW
from jollycat_agents.luck.baseline import Baseline
from jollycat_agents.luck.meter import Meter
from jollycat_agents.workers.loader import AgentLoader
from jollycat_agents.workers.runner import Key, Players
from jollycat_env.arrays import Array
from jollycat_env.options import Options

_OTHER_DRAWS = 128  # to compare with each draw from a pool. This score decides, so they are many.


class Results(NamedTuple):
    rows: list[Array]  # for each block
    actors_pace: tuple[int, float] = (0, 0.0)  # of one that played alone: its answers, and seconds


@dataclass(frozen=True)
class AloneTask:
    """An entry against fixed opponents, in a process that has seen no other games.

    `baseline` is packed. Without one, the luck stays in.
    """

    entry: Admitted
    setup: Options
    seed: int
    blocks: Sequence[Block]
    baseline: bytes | None

    @property
    def digest(self) -> str:
        return self.entry.digest

    def __call__(self, loader: AgentLoader) -> Results:
        fitted = [baselines.unpack(self.baseline, self.setup)] if self.baseline else []
        with self.entry.fresh(loader, self.setup) as player:
            players = among_fixed_opponents(self.entry.key, player, loader, self.setup.rules)
            rows, paces = zip(*(self._play(players, fitted, b) for b in self.blocks), strict=True)
        answers, seconds = np.sum(paces, 0)
        return Results(list(rows), (int(answers), seconds))

    def _play(
        self, players: Players, fitted: Sequence[Baseline], block: Block
    ) -> tuple[Array, tuple[int, float]]:
        lineup = lineup_of(block.opponents, self.setup.rules)
        weights = np.array(lineup.weights, np.float32)
        fitted = [replace(b, others=np.average(b.habits[:-1], 0, weights)) for b in fitted]
        match = Match(self.setup, self.seed, (self.entry.key,), lineup, 0, other_draws=_OTHER_DRAWS)
        numbers = range(block.streams[0], block.streams[-1] + 1)
        played = play_batch(match, fitted, numbers, 0, None, players)
        own = block.streams - numbers.start
        luck = played.luck[0, 0, own] if fitted else 0
        return _rows(block, played.won[0, own], played.rounds[0, own], luck), played.actors_pace


@dataclass(frozen=True)
class MeetingTask:
    """An entry against other entries, in processes that the worker keeps for them.

    Attributes:
        keys: The player of each entry that sits in these blocks.
        rivals: What each of them is to a baseline, if there is one.
    """

    setup: Options
    seed: int
    blocks: Sequence[Block]
    keys: Mapping[int, Key]
    baseline: bytes | None
    rivals: Mapping[int, baselines.Rival]

    def __call__(self, loader: AgentLoader) -> Results:
        baseline = baselines.unpack(self.baseline, self.setup) if self.baseline else None
        return Results([self._play(loader, baseline, block) for block in self.blocks])

    def _play(self, players: Players, baseline: Baseline | None, block: Block) -> Array:
        present, places = np.unique(block.rivals, return_inverse=True)
        games, seats = Games(self.setup, self.seed, block.streams), seats_of(block, self.setup)
        seated = [paced(players[self.keys[entry]]) for entry in (block.entry, *present)]
        games.seat(seated, np.insert(1 + places.reshape(block.rivals.shape), 0, 0, 1), seats)
        meter = None
        if baseline:
            rivals = [self.rivals[entry] for entry in present]
            kinds = np.array([len(baseline.habits) - 1, *(rival.kind for rival in rivals)])
            habits = np.stack([baseline.own, *(rival.habits for rival in rivals)])
            others = habits[1] if block.opponents == HEAD_TO_HEAD else baseline.others
            meter = Meter(replace(baseline, habits=habits, others=others), games, seats, kinds)
        won = games.play() == seats
        return _rows(block, won, games.arena.tables["round"], meter.luck() if meter else 0)


def seats_of(block: Block, setup: Options) -> Array:
    """The entry's seat in each game."""
    return block.streams % setup.players


def _rows(block: Block, won: Array, rounds: Array, luck: Array | int) -> Array:
    rows = np.empty(len(block), ROW)
    rows["id"], rows["won"], rows["rounds"], rows["luck"] = block.ids, won, rounds, luck
    return rows
