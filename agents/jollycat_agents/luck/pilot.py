"""A pilot: games that are played only to fit a baseline, and are never scored."""

from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from jollycat_agents.arena.games import Games
from jollycat_agents.luck.rounds import Rounds, RoundWatcher, joined
from jollycat_agents.policies.agent import looks_back
from jollycat_env.arrays import Array
from jollycat_env.kernel import tables as kernel
from jollycat_env.kernel.compiled import compiled
from jollycat_env.options import Options

_MOST_ROUNDS = 600_000
_EXPLORING = 0.5  # the share of games that start from other tokens than the usual ones


class Pilot(NamedTuple):
    rounds: Rounds  # sorted by game
    kinds: Array  # by game and seat: who sat there
    seats: Array  # by game: the seat that is scored, as the table counts it
    wins: Array  # and whether it won


def pilot_batch(options: Options) -> int:
    """So many games at once have a bounded number of rounds, once they are `shortened`."""
    return min(60_000 // (options.rules.tokens * options.players), 4000)


def shortened(options: Options) -> Options:
    """With a limit on the rounds that hardly any game reaches, unless games hardly ever end."""
    limit = 50 + 5 * options.rules.tokens * options.players
    return replace(options, max_rounds=min(options.max_rounds, limit))


def play_pilot(games: Games, scored: Array) -> Pilot:
    """Play games that have been seated. Each player's kind is its index in that seating."""
    seats = games.table_seats(scored)
    _explore(games, seats)
    parts: list[Rounds] = []
    watcher = RoundWatcher(games.arena, parts.append)
    winners = games.play()
    watcher.flush()
    rounds = joined(parts)
    order = rounds.games.argsort(kind="stable")
    return Pilot(rounds.take(order), games.seated, seats, winners == scored)


def merged(parts: Iterable[Pilot]) -> Pilot:
    """As one pilot. It takes no further part once it has very many rounds."""
    pilots = []
    for part in parts:
        pilots.append(part)
        if sum(len(pilot.rounds.games) for pilot in pilots) > _MOST_ROUNDS:
            break
    firsts = np.cumsum([0, *(len(pilot.seats) for pilot in pilots)])
    rounds = [
        pilot.rounds._replace(games=pilot.rounds.games + first)
        for pilot, first in zip(pilots, firsts, strict=False)
    ]
    return Pilot(joined(rounds), *map(np.concatenate, zip(*(p[1:] for p in pilots), strict=True)))


def _explore(games: Games, seats: Array) -> None:
    """Start some games from random tokens, so that rare states that decide much are seen too.

    Not where a player looks back: it would meet lost tokens with no round behind them.
    """
    arena, options = games.arena, games.arena.options
    random, shape = np.random.default_rng(games.keys), (len(seats), options.players)
    tokens = random.integers(1, options.rules.tokens, shape, endpoint=True)
    lots = random.random(shape)
    lots[np.arange(len(seats)), seats] = -1
    living = random.integers(2, options.players, (len(seats), 1), endpoint=True)
    tokens[lots.argsort(1).argsort(1) >= living] = 0
    free = ~np.array(list(map(looks_back, arena.players)))[arena.occupants].any(1)
    chosen = np.flatnonzero((random.random(len(seats)) < _EXPLORING) & free)
    arena.tables["tokens"][chosen, : options.players] = tokens[chosen]
    _deal_again(arena.rules, arena.tables, chosen)


@compiled
def _deal_again(rules: Array, tables: Array, chosen: Array) -> None:
    for index in chosen:
        kernel.deal_scenario(rules, tables[index:], True)
