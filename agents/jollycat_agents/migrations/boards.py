"""Boards of formats 1 (f9317c5) and 2 (cf09ae9). The `games.sqlite` of both says version 1.

Both releases played some entries wrongly, such as bare torch modules, and the first also models
that were trained without masks. Any `agent.py` may load one, and a stored game does not say who
played it. Their gains also ignored the limit on rounds. So no game or gain is carried over. The
seed is, and so an entry that was played rightly gets the same games again.
"""

import warnings
from pathlib import Path
from typing import Any

from jollycat_agents import storage
from jollycat_env import checks

_MAX_RESULTS_BYTES = 2**28
_ABSENT_FROM_FORMAT_1 = {"adjust": False, "sampled_gain": False, "final": False, "pools": []}


def still_holds(key: str) -> bool:
    """Whether a stored row is carried over: the flags, and who was caught by the audit."""
    return key == "flags" or key.startswith("caught ")


def announce_upgrade(folder: Path) -> None:
    warnings.warn(
        f"the board in {folder} is from an earlier release, which played some kinds of entry "
        "wrongly: it keeps its seed and flags, and its games are played again",
        stacklevel=2,
    )


def flags_of_format_1(folder: Path) -> dict[str, Any]:
    """Such a board has them only in its results, which a run that was killed never wrote."""
    path = folder / "results.json"
    try:
        board = storage.parse_json(checks.read_text(path, _MAX_RESULTS_BYTES))
        flags = {key: board[key] for key in ("players", "games", "rank_by")} | board["limits"]
        has_gains = any(entry["gain"] is not None for entry in board["entries"])
        return dict(_ABSENT_FROM_FORMAT_1, **flags, gain=has_gains or min(board["players"]) > 4)
    except (OSError, ValueError, LookupError, TypeError):
        warnings.warn(
            f"{path} does not tell the board's flags, "
            "so those that are left out take their defaults",
            stacklevel=4,
        )
        return {}
