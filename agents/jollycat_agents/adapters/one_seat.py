"""Many tables at which a learner plays `player_0` and fixed opponents play the rest."""

from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from jollycat_agents.adapters.pool import Pool
from jollycat_agents.policies.interface import Masks, Observations
from jollycat_agents.policies.specs import Agent, AgentLike, load_agent
from jollycat_agents.seating import OUTSIDER, Seating
from jollycat_env import checks, layout
from jollycat_env.errors import UsageError
from jollycat_env.kernel import chance
from jollycat_env.kernel import tables as kernel
from jollycat_env.kernel.compiled import compiled
from jollycat_env.kernel.game import TRUNCATED, WON, reward
from jollycat_env.kernel.records import Array
from jollycat_env.options import Options, check_seed
from jollycat_env.snapshot import restore_snapshot

Opponents: TypeAlias = AgentLike | Sequence[AgentLike] | Pool
LEARNER = 0
_OPPONENT_DRAWS = -2  # a counter of a game's key that no round uses


class Lineup:
    """Who sits beside the learner. A game's opponents follow from its key, as its cards do."""

    def __init__(self, options: Options, opponents: Opponents) -> None:
        self._options = options
        rules, players = options.rules, options.players
        if isinstance(opponents, Pool):
            self._opponents: Pool | list[Agent] = opponents
        elif not isinstance(opponents, list | tuple):
            self._opponents = [load_agent(opponents, rules, players)] * (players - 1)  # type: ignore[arg-type]
        elif len(opponents) == players - 1:
            self._opponents = [load_agent(spec, rules, players) for spec in opponents]
        else:
            raise UsageError(
                f"opponents lists {len(opponents)} agents for {players - 1} seats; "
                "give one for each seat, or a Pool to draw from"
            )
        self.check()

    def check(self) -> None:
        """Refuse a pool that is empty, or has a member that cannot be loaded."""
        if isinstance(self._opponents, Pool):
            self._opponents._agents(self._options)

    def draw(self, game_keys: Array) -> tuple[Sequence[Agent], Array]:
        """The agents, and for each game an index into them for each seat from `player_1` on."""
        shape = (len(game_keys), self._options.players - 1)
        if not isinstance(self._opponents, Pool):
            return self._opponents, np.broadcast_to(np.arange(shape[1]), shape)
        agents, weights = zip(*self._opponents._agents(self._options), strict=True)
        draws = np.empty(shape)
        _opponent_draws(game_keys, draws)
        bounds = np.cumsum(np.divide(weights, max(weights)))
        return agents, np.searchsorted(bounds[:-1], draws * bounds[-1], side="right")


class OneSeat:
    """Between calls, every table waits for the learner or has finished its game."""

    def __init__(self, options: Options, count: int, opponents: Opponents) -> None:
        self.options = options
        self.everyone = np.arange(checks.whole_number("num_envs", count, 1, checks.MAX_TABLES))
        self.seating = Seating(options, count)
        self.players: list[Agent] = []
        self.seed: int | None = None
        self.streams = self.everyone
        self.set_opponents(opponents)

    def set_opponents(self, opponents: Opponents) -> None:
        """Who is seated from each table's next game."""
        self._lineup = Lineup(self.options, opponents)

    def reset(self, seed: int | None) -> None:
        if seed is not None or self.seed is None:
            self.seed = check_seed(seed)
            self.seating.tables["game"] = -1
        self.next_game(self.everyone)

    def next_game(self, chosen: Array) -> None:
        assert self.seed is not None
        self._lineup.check()  # first, so that a pool that cannot play leaves the tables as they are
        self.seating.tables["game"][chosen] += 1
        self.seating.start(chosen, self.seed, self.streams[chosen])
        self._seat_opponents(chosen)
        self.seating.play_on(chosen, self.players)

    def restore(self, snapshot: Mapping[str, Array]) -> None:
        tables = self.seating.tables
        restore_snapshot(tables, self.options, snapshot)
        if (tables["order"][self.everyone, tables["turn"]] != LEARNER).any():
            raise UsageError("one of its games is not waiting for the learner")
        self._seat_opponents(self.everyone)

    def play(self, chosen: Array, exchanges: NDArray[np.bool_]) -> NDArray[np.float64]:
        """Make the learner's moves, play on, and give its reward at every table."""
        tokens = self.seating.tables["tokens"][:, LEARNER]
        before = tokens.astype(np.float64)
        self.seating.move(chosen, exchanges.astype(np.float64))
        self.seating.play_on(chosen, self.players)
        if self.options.by_tokens:  # several showdowns may have passed
            return np.asarray(tokens - before)
        rewards = np.zeros(len(tokens))
        _win_rewards(self.seating.tables, self.seating.outcomes, chosen, rewards)
        return rewards

    @property
    def terminated(self) -> NDArray[np.bool_]:
        return np.equal(self.seating.outcomes, WON)

    @property
    def truncated(self) -> NDArray[np.bool_]:
        return np.equal(self.seating.outcomes, TRUNCATED)

    def observe(self) -> tuple[Observations, Masks]:
        """The learner's view of every table. Where the game is over, its mask is zeros."""
        rows, masks = self.seating.observe(self.everyone)
        for table in np.flatnonzero(self.seating.outcomes >= WON).tolist():
            rows[table], masks[table] = 0, 0
            kernel.observe_one(self.seating.rules, self.seating.tables, table, LEARNER, rows[table])
        return rows, masks

    def exchanges(self, actions: Any) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
        """Which actions are the legal exchange, and which are illegal and so count as keep."""
        if self.seed is None:
            raise RuntimeError("no game is running: call reset() before step()")
        given, tables = np.asarray(actions), self.seating.tables
        if given.shape != tables.shape or given.dtype.kind not in "iub":
            raise UsageError(
                f"each table takes one whole number as its action, not {checks.brief(actions)}"
            )
        if (wrong := (given < layout.KEEP) | (given > layout.DRAW)).any():
            raise UsageError(f"{given[wrong][0]} is no action: 0 is keep, 1 trade and 2 draw")
        exchanges = given == np.where(tables["dealer"] == LEARNER, layout.DRAW, layout.TRADE)
        return exchanges, ~exchanges & (given != layout.KEEP)

    def opponents_at(self, table: int) -> tuple[str, ...]:
        return tuple(self.players[player].name for player in self.seating.occupants[table, 1:])

    def _seat_opponents(self, chosen: Array) -> None:
        agents, picks = self._lineup.draw(self.seating.tables["game_key"][chosen])
        self.seating.occupants[chosen, 1:] = self._numbers(agents)[picks]

    def _numbers(self, agents: Sequence[Agent]) -> Array:
        """Each agent's index in `players`, which also keeps those who are still in a game."""
        occupants = self.seating.occupants
        if not {id(agent) for agent in agents} <= {id(player) for player in self.players}:
            seated = np.unique(occupants[occupants != OUTSIDER])
            occupants[occupants != OUTSIDER] = seated.searchsorted(occupants[occupants != OUTSIDER])
            staying = [self.players[number] for number in seated]
            self.players = list({id(agent): agent for agent in [*staying, *agents]}.values())
        numbers = {id(player): number for number, player in enumerate(self.players)}
        return np.array([numbers[id(agent)] for agent in agents])


@compiled
def _opponent_draws(game_keys: Array, draws: Array) -> None:
    for row in range(len(game_keys)):
        key = chance.child_key(game_keys[row], _OPPONENT_DRAWS)
        for seat in range(draws.shape[1]):
            draws[row, seat] = chance.below(chance.child_key(key, seat), 2**31) / 2**31


@compiled
def _win_rewards(tables: Array, outcomes: Array, chosen: Array, rewards: Array) -> None:
    for table in chosen:
        rewards[table] = reward(tables[table], LEARNER, outcomes[table], False)
