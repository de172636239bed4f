"""Training runs of formats 1 and 2, as format 3.

The first release wrote format 1. The second wrote format 2 for a run that needed it and format 1
for any other, and marked both with the key `ppo`.
"""

import os
from typing import Any

_ADDED_IN_2: dict[str, Any] = {"seats": [], "init": None, "vs_weights": [], "paired": False}
_ADDED_AGENTS = ("adaptive", "population")  # by the second release, which let a path come first


def upgraded_settings(content: dict[str, Any]) -> dict[str, Any]:
    """The content of a `settings.json`. These formats have no fingerprints."""
    settings = {**(_ADDED_IN_2 if content["version"] == 1 else {}), **content["settings"]}
    settings = with_first_names(settings) if _is_first_release(content) else settings
    for key in ("vs", "seats"):
        settings[key] = [_path_first(name) for name in settings[key]]
    settings["eval_vs"] = _path_first(settings["eval_vs"])
    return content | {"settings": settings, "fingerprints": None}


def upgraded_keywords(stored: dict[str, Any], given: dict[str, Any]) -> dict[str, Any]:
    """Settings that are given again to resume a run, whose `ppo` may be the first release's."""
    return with_first_names(given) if "ppo:1" in (*stored["vs"], stored["eval_vs"]) else given


def with_first_names(settings: dict[str, Any]) -> dict[str, Any]:
    """In a run of the first release, `ppo` is the network that was shipped then."""

    def renamed(spec: Any) -> Any:
        if isinstance(spec, list | tuple):
            return [renamed(each) for each in spec]
        return "ppo:1" if isinstance(spec, str) and spec.strip().lower() == "ppo" else spec

    return settings | {key: renamed(settings[key]) for key in ("vs", "eval_vs") if key in settings}


def upgraded_progress(progress: dict[str, Any], players: int, cut_short: bool) -> dict[str, Any]:
    """The progress in a `resume.safetensors`.

    Args:
        progress: As stored. The second release kept its metrics in `rows`.
        players: The smallest table size of the run.
        cut_short: Whether its limit on rounds matters, which the stored gains ignored.
    """
    rows = progress.get("rows") or [_with_all_columns(row, players) for row in progress["metrics"]]
    return {
        "steps": progress["steps"],
        "seconds": progress["seconds"],
        "metrics": [_with_true_gain(row, cut_short) for row in rows],
        "by_size": [_with_true_gain(row, cut_short) for row in progress.get("by_size", ())],
    }


def _is_first_release(content: dict[str, Any]) -> bool:
    return content["version"] == 1 and "ppo" not in content


def _path_first(name: Any) -> Any:
    return f"./{name}" if name in _ADDED_AGENTS and os.path.exists(name) else name


def _with_all_columns(row: dict[str, Any], players: int) -> dict[str, Any]:
    """The first release measured plain win rates and exact gains."""
    row = row | {"players": players, "method": "plain"}
    if row["gain"] is None:
        return row
    interval = {"gain_ci95_low": row["gain"], "gain_ci95_high": row["gain"]}
    return row | interval | {"gain_method": "exact", "gain_too_low": False}


def _with_true_gain(row: dict[str, Any], cut_short: bool) -> dict[str, Any]:
    if cut_short:
        return row | {name: None for name in row if name.startswith("gain")}
    if row.get("gain_too_low"):  # only a lower bound, though it was stored with an upper end
        return row | {"gain": row["gain_ci95_low"], "gain_ci95_high": 1 - 1 / row["players"]}
    return row
