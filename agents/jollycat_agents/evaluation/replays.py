"""Replays of an evaluation's games. A game follows from its seed and stream, so it is replayed."""

import re
from collections.abc import Sequence

from jollycat_agents import storage
from jollycat_agents.arena.games import MatchGames
from jollycat_agents.arena.lineup import Lineup
from jollycat_agents.arena.recorder import Recorder, Replay
from jollycat_agents.play.replay import check_recordable
from jollycat_agents.play.replay_file import write_replay
from jollycat_agents.policies.agent import Agent
from jollycat_env import checks
from jollycat_env.options import Options

MAX_REPLAYS = 10_000
_AT_ONCE = 256


def record_match(
    options: Options, seed: int, streams: range, agent: Agent, lineup: Lineup[Agent]
) -> list[Replay]:
    games = MatchGames(options, seed, streams, agent, lineup)
    recorder = Recorder(games.arena)
    games.play()
    return [recorder.replay(table) for table in range(len(streams))]


def save_matches(
    folder: storage.PathLike,
    options: Options,
    seed: int,
    agent: Agent,
    opponents: Sequence[tuple[str, Lineup[Agent]]],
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
                storage.folder_path(folder, "--replays") / _file_name(row, name, game),
                overwrite=overwrite,
                suffix=".json",
            )
            for game in range(count)
        ]
        for row, (name, _) in enumerate(opponents, 1)
    ]
    for (_, lineup), files in zip(opponents, paths, strict=True):
        for first in range(0, count, _AT_ONCE):
            streams = range(first, min(first + _AT_ONCE, count))
            for game, replay in enumerate(record_match(options, seed, streams, agent, lineup)):
                write_replay(files[first + game], replay)


def _file_name(row: int, opponent: str, game: int) -> str:
    word = re.sub(r"[^A-Za-z0-9]+", "_", opponent)[-40:].strip("_") or "agent"
    return f"{row}-{word}-{game:04}.json"
