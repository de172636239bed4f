"""The folder for the replays of an evaluation's first games."""

import re
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from jollycat_agents import storage
from jollycat_agents.arena.recorder import Replay
from jollycat_agents.grading.match import Match
from jollycat_agents.grading.settings import EvaluateSettings
from jollycat_agents.play.replay import check_recordable
from jollycat_agents.play.replay_file import write_replay
from jollycat_env import checks
from jollycat_env.errors import UsageError

MAX_REPLAYS = 10_000


class ReplayFolder:
    """Checks every path at once, and writes nothing until all the figures stand."""

    def __init__(self, settings: EvaluateSettings, matches: Sequence[Match]) -> None:
        self.count, self._paths = 0, list[list[Path]]()
        if settings.replays is None:
            return
        if settings.exact:
            raise UsageError("--exact plays no games, so it has no --replays")
        check_recordable(matches[0].options)
        wanted = checks.whole_number("replay_games", settings.replay_games, 1, MAX_REPLAYS)
        self.count = min(wanted, settings.games or wanted)
        folder = storage.folder_path(settings.replays, "--replays")
        new_file = partial(storage.new_file, overwrite=settings.overwrite, suffix=".json")
        for row, match in enumerate(matches, 1):
            names = (_name(row, match.name, game) for game in range(self.count))
            self._paths.append([new_file(folder / name) for name in names])

    def write(self, by_opponent: Sequence[Sequence[Replay]]) -> None:
        for paths, replays in zip(self._paths, by_opponent, strict=False):
            for path, replay in zip(paths, replays, strict=False):
                write_replay(path, replay)


def _name(row: int, opponent: str, game: int) -> str:
    word = re.sub(r"[^A-Za-z0-9]+", "_", opponent)[-40:].strip("_") or "agent"
    return f"{row}-{word}-{game:04}.json"
