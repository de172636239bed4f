"""Fixed sets of decisions to put to a player, outside any match."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from jollycat_agents.arena.games import Games
from jollycat_agents.arena.match_loop import Arena
from jollycat_agents.policies.agent import Agent, Player
from jollycat_agents.policies.built_in.heuristics import Constant
from jollycat_agents.policies.interface import Chances, Masks, Observations
from jollycat_env import layout
from jollycat_env.arrays import Array
from jollycat_env.options import Options
from jollycat_env.rules import Rules

Batching = Callable[[Observations], list[Array]]  # from rows to the indices of each batch


def in_one_batch(rows: Observations) -> list[Array]:
    return [np.arange(len(rows))]


@dataclass(frozen=True)
class Questions:
    """Decisions with their history. A player with memory must be led through them all.

    Attributes:
        slots: The seat and game of each decision, as one number.
        depths: How many decisions its seat had made before in that game.
        sample: The decisions whose answers count.
    """

    rules: Rules
    rows: Observations
    masks: Masks
    slots: Array
    depths: Array
    sample: Array

    def put_to(self, player: Player, batching: Batching = in_one_batch) -> Chances:
        """The player's answers in the sample."""
        rows = self.rows[:, : layout.size(self.rules, player.history)]
        answers, waves = np.empty(len(rows)), [self.sample]
        if memory := player.has_memory and player.new_memory():
            waves = [np.flatnonzero(self.depths == depth) for depth in np.unique(self.depths)]
        for wave in waves:
            for part in (wave[batch] for batch in batching(rows[wave])):
                asked = (np.ascontiguousarray(rows[part]), self.masks[part])
                if memory:
                    fresh = self.depths[part] == 0
                    answers[part] = memory.exchange_chances(*asked, self.slots[part], fresh)
                else:
                    answers[part] = player.exchange_chances(*asked)
        return answers[self.sample]


class Listener:
    """Plays as another player does in one set of games, and notes each question and answer."""

    has_memory = True  # so that it is told the slots
    concurrency = 0

    def __init__(self, player: Player, *, history: bool = False) -> None:
        self.name, self.history = player.name, history or player.history
        self._player, self._memory = player, player.new_memory() if player.has_memory else None
        self._heard: list[tuple[Array, ...]] = []
        self._depths: Counter[int] = Counter()

    def new_memory(self) -> "Listener":
        return self

    def exchange_chances(self, observations: Observations, masks: Masks, *seats: Array) -> Chances:
        asked, slots = (observations.copy(), masks.copy()), seats[0].tolist()
        if self._memory:
            answers = self._memory.exchange_chances(observations, masks, *seats)
        else:
            answers = self._player.exchange_chances(observations, masks)
        depths = np.array([self._depths[slot] for slot in slots])
        self._depths.update(slots)
        self._heard.append((*asked, seats[0], depths, answers))
        return answers

    def heard(self) -> list[Array]:
        """The rows, masks, slots, depths and answers, in the order of the calls."""
        return list(map(np.concatenate, zip(*self._heard, strict=True)))

    def game_by_game(self, rules: Rules, most: int) -> tuple[Questions, Chances]:
        """The first questions and answers, as a loop over one seat's games would meet them."""
        *asked, slots, depths, answers = self.heard()
        order = np.lexsort((depths, slots))[:most]
        parts = [part[order] for part in (*asked, slots, depths)] + [np.arange(len(order))]
        return Questions(rules, *parts), answers[order]


@lru_cache(maxsize=8)
def typical_turns(options: Options, count: int = 2000) -> Questions:
    """A sample of decisions from whole games, in which everyone moves at random."""
    streams, listener = np.arange(count // 20), Listener(Agent("", Constant(0.4)), history=True)
    games = Games(replace(options, max_rounds=min(options.max_rounds, 250)), 0, streams)
    games.seat([listener], np.zeros((len(streams), options.players), np.int64))
    games.play()
    rows, masks, slots, depths, _ = listener.heard()
    sample = np.linspace(0, len(rows) - 1, min(count, len(rows))).astype(np.intp)
    return Questions(options.rules, rows, masks, slots, depths, sample)


@lru_cache(maxsize=8)
def decisions_in_a_game(options: Options) -> float:
    turns = typical_turns(options)
    return len(turns.rows) * options.players / len(np.unique(turns.slots))


def opening_turns(options: Options) -> Questions:
    """Each position with each card, in a first round in which everyone before it kept."""
    ranks = len(options.rules.copies)
    arena = Arena(options, options.players * ranks)
    every = arena.everyone
    arena.start(every, 0, every)
    arena.tables["cards"] = arena.tables["dealt"] = (every % ranks)[:, None]
    for position in range(1, options.players):
        waiting = every[position * ranks :]
        arena.play_on(waiting, np.zeros(len(waiting)))
    return Questions(options.rules, *arena.observe(every, history=True), every, 0 * every, every)
