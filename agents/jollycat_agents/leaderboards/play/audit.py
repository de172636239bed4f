"""The audit: a fresh process must repeat a sample of the answers that an entry gave in play.

All rotations of a deal reach one process, so an entry is shown every hand. A board is fair only
because an answer may depend on nothing but its own observation, and its own seat's memory.
"""

import itertools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from jollycat_agents.arena.consistency import ADVICE, ROUNDING, backwards, change_of_mind
from jollycat_agents.arena.questions import Batching, Questions, decisions_in_a_game
from jollycat_agents.policies.agent import Memory, Player
from jollycat_agents.policies.interface import Chances, Masks, Observations
from jollycat_agents.workers.limits import AgentFailedError, Failure
from jollycat_agents.workers.loader import AgentLoader
from jollycat_agents.workers.runner import Key, Players
from jollycat_env import layout
from jollycat_env.arrays import Array
from jollycat_env.options import Options
from jollycat_env.rules import Rules

# It gives no example, which would depend on what each worker's process had been asked before.
CAUGHT = Failure(
    "nonsense",
    f"it gave two answers to the same observation: one in play, and another in a fresh process. "
    f"{ADVICE}",
)
REVERSED: Batching = partial(backwards, batches=6)
_TURNS_OF_A_TASK = 256
_TURNS_FOR_A_TIE = 5000
_NOT_NOTED = -1


def turn_type(rules: Rules) -> np.dtype[Any]:
    """One question with its answer. `depth` counts the seat's earlier turns, for its memory."""
    row, mask = layout.size(rules, history=True), len(layout.ACTIONS)
    return np.dtype(
        [("row", "<f4", row), ("mask", "i1", mask), ("depth", "<i4"), ("answer", "<f8")]
    )


def contradiction(questions: Questions, answers: Chances, again: Chances) -> str | None:
    """How two sets of answers differ, if they do in more than a rare seat's game.

    A network that takes its likeliest action can tip either way at a tie, by rounding alone.
    """
    changed = np.unique(questions.slots[questions.sample][abs(again - answers) > ROUNDING])
    if len(changed) <= 1 + len(answers) // _TURNS_FOR_A_TIE:
        return None
    return change_of_mind(questions.rules, questions.rows[questions.sample], answers, again)


class TurnRecorder:
    """Stands in for a player that will be asked about so many `questions`, and notes a few.

    With memory, an answer can be repeated only after the earlier ones, so it notes whole games.
    """

    def __init__(self, player: Player, rules: Rules, questions: float, seed: Sequence[int]) -> None:
        self.name, self.history, self.has_memory = player.name, player.history, player.has_memory
        self.concurrency = player.concurrency
        self._player, self._type = player, turn_type(rules)
        self._share, self._random = _TURNS_OF_A_TASK / questions, np.random.default_rng(seed)
        self._turns: list[Array] = [np.empty(0, self._type)]
        self._games: list[Array] = [np.empty(0, np.int64)]
        self._numbers = itertools.count()

    def exchange_chances(self, observations: Observations, masks: Masks) -> Chances:
        answers = self._player.exchange_chances(observations, masks)
        self.note(self.draw(len(answers)), observations, masks, answers)
        return answers

    def new_memory(self) -> Memory:
        return _RecordedMemory(self, self._player.new_memory())

    def draw(self, count: int) -> Array:
        """For each of so many games: a new number if it is to be noted."""
        games = np.full(count, _NOT_NOTED)
        for index in np.flatnonzero(self._random.random(count) < self._share):
            games[index] = next(self._numbers)
        return games

    def note(self, games: Array, rows: Observations, masks: Masks, answers: Chances) -> None:
        if len(noted := np.flatnonzero(games != _NOT_NOTED)):
            turns = np.zeros(len(noted), self._type)
            turns["row"][:, : rows.shape[1]] = rows[noted]
            turns["mask"], turns["answer"] = masks[noted], answers[noted]
            self._turns.append(turns)
            self._games.append(games[noted])

    def turns(self) -> Array:
        """Those that were noted, game by game."""
        games = np.concatenate(self._games)
        order = games.argsort(kind="stable")
        turns, games = np.concatenate(self._turns)[order], games[order]
        turns["depth"] = np.arange(len(games)) - games.searchsorted(games)
        return np.asarray(turns)


class _RecordedMemory:
    def __init__(self, recorder: TurnRecorder, memory: Memory) -> None:
        self._recorder, self._memory = recorder, memory
        self._games = np.empty(0, np.int64)  # by slot

    def exchange_chances(
        self, observations: Observations, masks: Masks, slots: Array, fresh: Array, *seeds: Array
    ) -> Chances:
        answers = self._memory.exchange_chances(observations, masks, slots, fresh, *seeds)
        if (missing := slots.max(initial=0) + 1 - len(self._games)) > 0:
            self._games = np.pad(self._games, (0, missing), constant_values=_NOT_NOTED)
        self._games[slots[fresh]] = self._recorder.draw(int(fresh.sum()))
        self._recorder.note(self._games[slots], observations, masks, answers)
        return answers


class RecordedPlayers:
    """The players for so many `games`, with a `TurnRecorder` in the place of each audited one.

    `audited` has the digests of those entries, by the keys of the players that play for them.
    """

    def __init__(
        self,
        players: Players,
        audited: Mapping[Key, str],
        setup: Options,
        games: int,
        seed: Sequence[int],
    ) -> None:
        self._players, self._audited, self._rules, self._seed = players, audited, setup.rules, seed
        self._questions = games * decisions_in_a_game(setup)
        self._recorders: dict[Key, TurnRecorder] = {}

    def __getitem__(self, key: Key) -> Player:
        if key not in self._audited:
            return self._players[key]
        if key not in self._recorders:
            player, seed = self._players[key], [*self._seed, len(self._recorders)]
            self._recorders[key] = TurnRecorder(player, self._rules, self._questions, seed)
        return self._recorders[key]

    def turns(self) -> dict[str, Array]:
        """The sample of each entry's turns, by its digest."""
        return {self._audited[key]: each.turns() for key, each in self._recorders.items()}


@dataclass(frozen=True)
class AuditTask:
    """Fails the entry unless it repeats its answers. `turns` has an array for each table size."""

    digest: str
    rules: Rules
    turns: Sequence[Array]

    def __call__(self, loader: AgentLoader) -> None:
        with loader.fresh(self.digest) as agent:
            for turns in filter(len, self.turns):
                rows, masks, depths = turns["row"], turns["mask"], turns["depth"]
                slots, every = np.cumsum(depths == 0), np.arange(len(turns))
                questions = Questions(self.rules, rows, masks, slots, depths, every)
                if contradiction(questions, turns["answer"], questions.put_to(agent, REVERSED)):
                    raise AgentFailedError(self.digest, CAUGHT)
