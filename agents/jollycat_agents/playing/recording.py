"""Replays of an evaluation's games. A game follows from its seed and stream, so it is replayed."""

import re
from collections.abc import Sequence

from jollycat_agents import storage
from jollycat_agents.evaluation.matches import play_match
from jollycat_agents.playing.replay import Replay, Round, check_recordable, result_at, round_at
from jollycat_agents.playing.replay_file import write_replay
from jollycat_agents.policies.interface import Chances
from jollycat_agents.policies.specs import Agent
from jollycat_agents.seating import Seating
from jollycat_env import checks
from jollycat_env.kernel.game import MOVED
from jollycat_env.kernel.records import Array
from jollycat_env.options import Options

MAX_REPLAYS = 10_000
_AT_ONCE = 256


class _RecordingSeating(Seating):
    def __init__(self, options: Options, count: int) -> None:
        super().__init__(options, count)
        self.rounds: list[list[Round]] = [[] for _ in range(count)]

    def start(self, chosen: Array, seed: int, streams: Array) -> None:
        super().start(chosen, seed, streams)
        self.first_dealers: list[int] = self.tables["dealer"].tolist()

    def move(self, chosen: Array, chances: Chances) -> None:
        super().move(chosen, chances)
        for table in chosen[self.outcomes[chosen] != MOVED]:
            self.rounds[table].append(round_at(self.shown[table]))


def record_match(
    options: Options, seed: int, streams: range, agent: Agent, opponent: Agent
) -> list[Replay]:
    """The games that `play_match` plays with these arguments."""
    seating, players = _RecordingSeating(options, len(streams)), (agent, opponent)
    play_match(options, seed, streams, *players, seating)
    return [
        Replay(
            options,
            tuple(players[occupant].name for occupant in seating.occupants[game]),
            seating.first_dealers[game],
            tuple(seating.rounds[game]),
            result_at(seating.tables[game], int(seating.outcomes[game])),
        )
        for game in range(len(streams))
    ]


def save_matches(
    folder: storage.PathLike,
    options: Options,
    seed: int,
    agent: Agent,
    opponents: Sequence[Agent],
    *,
    games: int,
    wanted: int,
    overwrite: bool,
) -> None:
    """Write the first `wanted` of the `games` against each opponent. Checks every path first."""
    count = min(games, checks.whole_number("replay_games", wanted, 1, MAX_REPLAYS))
    check_recordable(options)
    paths = [
        [
            storage.new_file(
                storage.folder_path(folder, "--replays") / _file_name(row, opponent.name, game),
                overwrite=overwrite,
                suffix=".json",
            )
            for game in range(count)
        ]
        for row, opponent in enumerate(opponents, 1)
    ]
    for opponent, files in zip(opponents, paths, strict=True):
        for first in range(0, count, _AT_ONCE):
            streams = range(first, min(first + _AT_ONCE, count))
            for game, replay in enumerate(record_match(options, seed, streams, agent, opponent)):
                write_replay(files[first + game], replay)


def _file_name(row: int, opponent: str, game: int) -> str:
    word = re.sub(r"[^A-Za-z0-9]+", "_", opponent)[-40:].strip("_") or "agent"
    return f"{row}-{word}-{game:04}.json"
