"""The folder for the replays of an evaluation's first games."""

import re
from collections.abc import Sequence

from jollycat_agents import storage
from jollycat_agents.arena.recorder import Replay
from jollycat_agents.play.replay import check_recordable
from jollycat_agents.play.replay_file import write_replay
from jollycat_env import checks
from jollycat_env.options import Options

MAX_REPLAYS = 10_000


class ReplayFolder:
    """Checks every path at once, and writes nothing until all the figures stand."""

    def __init__(
        self,
        folder: storage.PathLike,
        options: Options,
        opponents: Sequence[str],
        wanted: int,
        games: int | None,
        overwrite: bool,
    ) -> None:
        check_recordable(options)
        wanted = checks.whole_number("replay_games", wanted, 1, MAX_REPLAYS)
        self.count, root = min(wanted, games or wanted), storage.folder_path(folder, "--replays")
        self._paths = [
            [
                storage.new_file(root / _name(row, name, game), overwrite=overwrite, suffix=".json")
                for game in range(self.count)
            ]
            for row, name in enumerate(opponents, 1)
        ]

    def write(self, by_opponent: Sequence[Sequence[Replay]]) -> None:
        for paths, replays in zip(self._paths, by_opponent, strict=True):
            for path, replay in zip(paths, replays, strict=False):
                write_replay(path, replay)


def _name(row: int, opponent: str, game: int) -> str:
    word = re.sub(r"[^A-Za-z0-9]+", "_", opponent)[-40:].strip("_") or "agent"
    return f"{row}-{word}-{game:04}.json"
