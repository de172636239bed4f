"""The audit: a fresh process must repeat a sample of the answers that an entry gave in play.

All rotations of a deal reach one process, so an entry is shown every hand. A board is fair only
because an answer may depend on nothing but its own observation, and its own seat's memory.
"""

import itertools
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from jollycat_agents.arena.consistency import ADVICE, ROUNDING, backwards, change_of_mind
from jollycat_agents.arena.questions import Batching, Questions, decisions_in_a_game
from jollycat_agents.policies.agent import Memory, Player
from jollycat_agents.policies.interface import Chances, Masks, Observations
from jollycat_agents.workers.limits import AgentFailedError, Failure, Result, trying_again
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
_UNHEARD = -1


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


class Witness:
    """Stands in for a player that will be asked about so many `questions`, and notes a few.

    With memory, an answer can be repeated only after the earlier ones, so it notes whole games.
    """

    def __init__(self, player: Player, rules: Rules, questions: float, seed: Sequence[int]) -> None:
        self.name, self.history, self.has_memory = player.name, player.history, player.has_memory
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
        return _WitnessedMemory(self, self._player.new_memory())

    def draw(self, count: int) -> Array:
        """For each of so many games: a new number if it is to be noted."""
        games = np.full(count, _UNHEARD)
        for index in np.flatnonzero(self._random.random(count) < self._share):
            games[index] = next(self._numbers)
        return games

    def note(self, games: Array, rows: Observations, masks: Masks, answers: Chances) -> None:
        if len(heard := np.flatnonzero(games != _UNHEARD)):
            turns = np.zeros(len(heard), self._type)
            turns["row"][:, : rows.shape[1]] = rows[heard]
            turns["mask"], turns["answer"] = masks[heard], answers[heard]
            self._turns.append(turns)
            self._games.append(games[heard])

    def turns(self) -> Array:
        """Those that were noted, game by game."""
        games = np.concatenate(self._games)
        order = games.argsort(kind="stable")
        turns, games = np.concatenate(self._turns)[order], games[order]
        turns["depth"] = np.arange(len(games)) - games.searchsorted(games)
        return np.asarray(turns)


class _WitnessedMemory:
    def __init__(self, witness: Witness, memory: Memory) -> None:
        self._witness, self._memory = witness, memory
        self._games = np.empty(0, np.int64)  # by slot

    def exchange_chances(
        self, observations: Observations, masks: Masks, slots: Array, fresh: Array
    ) -> Chances:
        answers = self._memory.exchange_chances(observations, masks, slots, fresh)
        if (missing := slots.max(initial=0) + 1 - len(self._games)) > 0:
            self._games = np.pad(self._games, (0, missing), constant_values=_UNHEARD)
        self._games[slots[fresh]] = self._witness.draw(int(fresh.sum()))
        self._witness.note(self._games[slots], observations, masks, answers)
        return answers


@dataclass(frozen=True)
class WitnessedTask:
    """Gives the result of a task that plays so many games, and a sample of each entry's turns.

    `digests` maps the cast's keys to the entries that they play for. Only those are sampled.
    """

    task: Any
    setup: Options
    games: int
    digests: Mapping[str, str]
    seed: Sequence[int]

    def __call__(self, cast: Any) -> tuple[Any, dict[str, Array]]:
        witnessed = _WitnessedCast(self, cast)
        result = self.task(witnessed)
        return result, {self.digests[k]: each.turns() for k, each in witnessed.witnesses.items()}


class _WitnessedCast:
    def __init__(self, task: WitnessedTask, cast: Any) -> None:
        self._task, self._cast = task, cast
        self.witnesses: dict[str, Witness] = {}

    def __getitem__(self, key: str) -> Any:
        task = self._task
        if key not in task.digests:
            return self._cast[key]
        if key not in self.witnesses:
            questions = task.games * decisions_in_a_game(task.setup)
            seed = [*task.seed, len(self.witnesses)]
            self.witnesses[key] = Witness(self._cast[key], task.setup.rules, questions, seed)
        return self.witnesses[key]


@dataclass(frozen=True)
class AuditTask:
    """Fails the entry unless it repeats its answers. `turns` has an array for each table size."""

    digest: str
    rules: Rules
    turns: Sequence[Array]

    def __call__(self, cast: Any) -> None:
        with cast.fresh(self.digest) as agent:
            for turns in filter(len, self.turns):
                rows, masks, depths = turns["row"], turns["mask"], turns["depth"]
                slots, every = np.cumsum(depths == 0), np.arange(len(turns))
                questions = Questions(self.rules, rows, masks, slots, depths, every)
                if contradiction(questions, turns["answer"], questions.put_to(agent, REVERSED)):
                    raise AgentFailedError(self.digest, CAUGHT)


def audited(
    play: Callable[[Any], Result], cast: Any, digest: str, setup: Options, games: int
) -> Result:
    """What `play(cast)` gives, once the entry has passed the audit of those games."""
    result: Result
    result, heard = trying_again(WitnessedTask(play, setup, games, {digest: digest}, [0]), cast)
    trying_again(AuditTask(digest, setup.rules, list(heard.values())), cast)
    return result
