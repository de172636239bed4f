"""Boards of formats 1 (f9317c5) and 2 (cf09ae9). The `games.sqlite` of both says version 1.

Both releases played some entries wrongly, such as bare torch modules, and showed an entry every
hand of a deal. So no game or gain is carried over. The seed and the flags are.

They also kept the games in the published folder, with the seed and the real names in its reports.
"""

import warnings
from pathlib import Path
from typing import TYPE_CHECKING, Any

from jollycat_agents import storage
from jollycat_env import checks

if TYPE_CHECKING:
    from jollycat_agents.leaderboards.store import Store

_GAMES, _REPORTS = "games.sqlite", ("results.json", "results.csv", "results.md")
_MAX_RESULTS_BYTES = 2**28
_EARLIER = "earlier"
_DEFAULTS_OF_FORMAT_1 = {"games": 100_000, "rank_by": "field", "adjust": False}


def files_to_move(out: Path, private: Path) -> list[tuple[Path, Path]]:
    """Its standings go where no run replaces them, and its games go last."""
    reports = [(out / name, private / _EARLIER / name) for name in _REPORTS]
    return [*reports, (out / _GAMES, private / _GAMES)]


def upgrade(store: "Store", header: dict[str, Any], out: Path, private: Path) -> None:
    warnings.warn(
        f"the board in {out} is from an earlier release, whose games could favour some entries: "
        "it keeps its seed, flags and names, and its games are played again. "
        f"Its old standings are in {private / _EARLIER}",
        stacklevel=2,
    )
    store.begin_again(header)


def flags_of_format_1(folder: Path) -> dict[str, Any]:
    """Such a board has them only in its results, which a run that was killed never wrote."""
    path = folder / "results.json"
    try:
        board = storage.parse_json(checks.read_text(path, _MAX_RESULTS_BYTES))
        flags = {key: board[key] for key in ("players", "games", "rank_by")} | board["limits"]
        has_gains = any(entry["gain"] is not None for entry in board["entries"])
        return {**_DEFAULTS_OF_FORMAT_1, **flags, "gain": has_gains or min(board["players"]) > 4}
    except (OSError, ValueError, LookupError, TypeError):
        warnings.warn(
            f"{path} does not tell the board's flags, "
            "so those that are left out take the defaults of its release",
            stacklevel=4,
        )
        return dict(_DEFAULTS_OF_FORMAT_1)
