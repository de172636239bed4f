"""The match loop: tables with fixed agents in their seats, played on the kernel.

The cards and the choices of mixed policies both follow from (seed, stream, game), so a game's
result does not depend on which games are played beside it. The loop holds what each seat remembers,
and a seat starts each game with nothing.
"""

from collections.abc import Callable, Container, Sequence
from hashlib import blake2b
from typing import TypeAlias

import numpy as np

from jollycat_agents.policies.agent import Memory, Player, is_actor
from jollycat_agents.policies.interface import Chances, Masks, Observations
from jollycat_agents.threads import stop_if_unwanted
from jollycat_env import layout
from jollycat_env.arrays import Array
from jollycat_env.kernel import chance, game, observation
from jollycat_env.kernel import tables as kernel
from jollycat_env.kernel.compiled import compiled
from jollycat_env.kernel.records import TABLE, new_tables, rules_record
from jollycat_env.options import Options

OUTSIDER = -1  # in a seat that no fixed agent plays: the table waits for it
Observer: TypeAlias = Callable[["Arena", Array, Chances], None]
_NO_MOVES = np.empty(0)


class Arena:
    """Tables that never restart by themselves. Methods take `chosen`, an array of table numbers.

    Attributes:
        records: The kernel's tables, and then a copy of each as it stood at its latest showdown.
        occupants: For each table and seat, an index into `players`, or `OUTSIDER`.
        outcomes: What each table's latest move led to, as the kernel counts it.
        observers: Each is called after every move, with the tables that moved and the chance of
            exchanging that each mover had.
    """

    def __init__(self, options: Options, count: int, records: Array | None = None) -> None:
        self.options, self.everyone = options, np.arange(count)
        self.rules = rules_record(options.rules)
        self.records = new_tables(2 * count, options.players) if records is None else records
        self.occupants = np.full((count, options.players), OUTSIDER)
        self.outcomes = np.zeros(count, np.int8)
        self.players: list[Player] = []
        self.observers: list[Observer] = []
        self._memories: list[Memory | None] = []  # of each player
        self._fresh = np.ones(count * options.players, np.bool_)  # by slot: nothing decided yet
        self._features = [layout.size(options.rules, history) for history in (False, True)]

    @property
    def tables(self) -> Array:
        return self.records[: len(self.everyone)]

    @property
    def showdowns(self) -> Array:
        return self.records[len(self.everyone) :]

    def start(self, chosen: Array, seed: int, streams: Array, games: Array | int = 0) -> Array:
        """Deal these games of these streams, and give their keys."""
        fresh = self.records.take(chosen)
        fresh["game"] = games
        kernel.start(self.rules, fresh, np.uint64(seed), streams.astype(np.uint64))
        self.records.put(chosen, fresh)
        return fresh["game_key"].copy()

    def seat(self, chosen: Array, players: Sequence[Player], picks: Array) -> None:
        """Seat new games. `picks[table, seat]` is an index into `players`, or `OUTSIDER`."""
        self.occupants[chosen] = np.array([*self.numbers(players), OUTSIDER])[picks]
        self.outcomes[chosen] = game.MOVED
        self._fresh.reshape(self.occupants.shape)[chosen] = True

    def numbers(self, players: Sequence[Player]) -> list[int]:
        """The index of each in `self.players`, which takes in those that it lacks."""
        numbers = {id(player): number for number, player in enumerate(self.players)}
        if all(id(player) in numbers for player in players):
            return [numbers[id(player)] for player in players]
        # A pool may change for ever, so those go who sit nowhere.
        taken = self.occupants != OUTSIDER
        seated, renumbered = np.unique(self.occupants[taken], return_inverse=True)
        staying = {id(self.players[k]): (self.players[k], self._memories[k]) for k in seated}
        for player in players:
            if id(player) not in staying:
                staying[id(player)] = player, player.new_memory() if player.has_memory else None
        self.occupants[taken] = renumbered
        self.players, self._memories = map(list, zip(*staying.values(), strict=True))
        return self.numbers(players)

    def play_on(
        self, chosen: Array, chances: Chances = _NO_MOVES, pausing: Container[int] = ()
    ) -> None:
        """Play until each chosen table's game has ended or waits for an outsider.

        With `chances`, the outsiders there move first, and exchange with those probabilities.
        A table also waits where one of the players numbered in `pausing` is to act.
        """
        state = (self.rules, self.records, self.occupants, self.outcomes, self.options.max_rounds)
        while True:
            stop_if_unwanted()
            waiting = np.empty(2 * len(chosen), np.int64)
            ends = np.zeros(len(self.players) + 1, np.int64)
            _move_and_group(*state, chosen, chances, waiting, ends)
            for observer in self.observers if len(chances) else ():
                observer(self, chosen, chances)
            start, asked, answers = 0, [], []
            for number, stop in enumerate(ends.tolist()):
                if start < stop and number not in pausing:
                    asked.append(waiting[start:stop])
                    answers.append(self.ask(number, asked[-1]))
                start = stop
            if not answers:
                return
            chosen = np.concatenate(asked) if pausing else waiting[:start]
            chances = answers[0] if len(answers) == 1 else np.concatenate(answers)

    def ask(self, number: int, chosen: Array) -> Chances:
        """How likely a player is to exchange, as the seat to act at each chosen table."""
        player, memory = self.players[number], self._memories[number]
        rows, masks = self.observe(chosen, player.history)
        if memory is None:
            return player.exchange_chances(rows, masks)
        seats = self.seats_to_act(chosen)
        slots = chosen * self.options.players + seats
        seeds = [_actor_seeds(self.records["game_key"][chosen], seats)] if is_actor(player) else []
        chances = memory.exchange_chances(rows, masks, slots, self._fresh[slots], *seeds)
        self._fresh[slots] = False
        return chances

    def seats_to_act(self, chosen: Array) -> Array:
        return np.asarray(self.records["order"][chosen, self.records["turn"][chosen]])

    def observe(self, chosen: Array, history: bool) -> tuple[Observations, Masks]:
        """What the seat to act sees at each chosen table, in arrays that hold nothing else."""
        features, showdowns_at = self._features[history], len(self.everyone) * history
        return observe_turns(self.rules, self.records, chosen, features, showdowns_at)


def _actor_seeds(game_keys: Array, seats: Array) -> Array:
    """A one-way hash, since a game's key fixes its cards."""
    texts = (f"{key} {seat}".encode() for key, seat in zip(game_keys, seats, strict=True))
    return np.array([int.from_bytes(blake2b(text, digest_size=4).digest()) for text in texts])


def observe_turns(
    rules: Array, records: Array, chosen: Array, features: int, showdowns_at: int = 0
) -> tuple[Observations, Masks]:
    """For a history, `showdowns_at` says where among the records the latest showdowns begin."""
    rows = np.zeros((len(chosen), features), np.float32)
    masks = np.empty((len(chosen), len(layout.ACTIONS)), np.int8)
    _observe(rules, records, showdowns_at, chosen, rows, masks)
    return rows, masks


def joined_tables(parts: Sequence[Array]) -> Array:
    """A copy of these tables, in one array. NumPy itself would copy them field by field."""
    return np.concatenate([part.view(np.uint8) for part in parts]).view(TABLE)


@compiled
def _observe(
    rules: Array, records: Array, showdowns_at: int, chosen: Array, rows: Array, masks: Array
) -> None:
    for row in range(len(chosen)):
        table = records[chosen[row]]
        seat = observation.encode_turn(rules[0], table, rows[row], masks[row])
        if showdowns_at:
            showdown = records[showdowns_at + chosen[row]]
            observation.encode_history(rules[0], table, showdown, seat, rows[row])


@compiled
def _move_and_group(
    rules: Array,
    records: Array,
    occupants: Array,
    outcomes: Array,
    max_rounds: int,
    chosen: Array,
    chances: Array,
    waiting: Array,
    ends: Array,
) -> None:
    """Make a move for each chance. Then sort the tables that can go on into the first half of
    `waiting`, by who is to act there, so that those of player k end at `ends[k]`."""
    showdowns, movers = records[len(outcomes) :], waiting[len(chosen) :]
    for row, index in enumerate(chosen):
        table = records[index]
        if len(chances):
            exchanges = chance.choice_draw(table, table.order[table.turn]) < chances[row]
            action = game.exchange_action(table) * exchanges
            outcomes[index] = kernel.play(rules[0], records, showdowns, index, action, max_rounds)
        mover = occupants[index, table.order[table.turn]]
        movers[row] = mover if outcomes[index] < game.WON else OUTSIDER
    for mover in movers:
        ends[mover + 1] += mover != OUTSIDER
    for player in range(1, len(ends)):
        ends[player] += ends[player - 1]
    for row, mover in enumerate(movers):
        if mover != OUTSIDER:
            waiting[ends[mover]] = chosen[row]
            ends[mover] += 1
