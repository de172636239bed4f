"""The terms of a board. A flag that is left out keeps the value that the board has."""

import os
import warnings
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from jollycat_agents.leaderboards import defaults
from jollycat_agents.leaderboards.entries import FOLDERS
from jollycat_agents.policies.built_in.population import POOLS
from jollycat_agents.policies.loading.specs import listed
from jollycat_agents.solver.answers import chain_for, has_quick_gain
from jollycat_agents.table_flags import table_sizes
from jollycat_agents.workers.limits import Limits
from jollycat_env import checks
from jollycat_env.errors import UsageError
from jollycat_env.options import Options, check_flag
from jollycat_env.rules import DEFAULT_RULES

MAX_GAMES = 10**8
CELL_SHARE = 20  # a match against one opponent gets a twentieth of the games
_SWITCHES = {"gain": True, "sampled_gain": False, "adjust": False, "final": False}
_DEFAULTS: dict[str, Any] = _SWITCHES | {
    "games": defaults.GAMES,
    "head_to_head": None,
    "rank_by": "field",
    "pools": [],
    "folders": "auto",
    "names": False,
    "players": None,
    "rules": DEFAULT_RULES,
    "tokens": None,
    "max_rounds": None,
    "time_limit": defaults.TIME_LIMIT,
    "load_limit": defaults.LOAD_LIMIT,
    "memory_limit": defaults.MEMORY_LIMIT,
}


@dataclass(frozen=True)
class Terms:
    """`flags` is what a later run keeps. The rules and `max_rounds` are stored with the games."""

    setups: tuple[Options, ...]  # one for each table size
    exact_gains: tuple[Options, ...]  # the setups at which an exact gain is wanted
    sampled_gains: tuple[Options, ...]
    games: int
    panel_games: int  # against each member
    head_to_head: int  # games for each cell
    rank_by: str
    pools: tuple[str, ...]
    adjust: bool
    final: bool
    folders: str
    names: Path | None
    limits: Limits
    flags: dict[str, Any]

    @property
    def sizes(self) -> tuple[int, ...]:
        return tuple(setup.players for setup in self.setups)


def settle_terms(given: Mapping[str, Any], kept: Mapping[str, Any]) -> Terms:
    """Check the flags. One that is `None` in `given` comes from `kept`, or else is the default."""
    flags = _DEFAULTS | dict(kept) | {k: value for k, value in given.items() if value is not None}
    setups = tuple(table_sizes(*(flags[k] for k in ("players", "rules", "tokens", "max_rounds"))))
    games = checks.whole_number("games", flags["games"], 1, MAX_GAMES)
    cell, chosen = -(-games // CELL_SHARE), flags["head_to_head"]
    if chosen is not None:
        chosen = checks.whole_number("head_to_head", chosen, 0, MAX_GAMES)
    rank_by = checks.one_of("rank_by", flags["rank_by"], ("field", "panel", "gain", *POOLS))
    asked = [checks.one_of("pools", name, POOLS) for name in listed(flags["pools"])]
    pools = [name for name in POOLS if name in (*asked, rank_by)]
    switches = {name: check_flag(name, flags[name]) for name in _SWITCHES}
    limits = Limits(flags["time_limit"], flags["load_limit"], flags["memory_limit"])
    exact, sampled = _gain_setups(setups, rank_by, switches["gain"], switches["sampled_gain"])
    folders, names = checks.one_of("folders", flags["folders"], FOLDERS), _names(flags["names"])
    return Terms(
        setups=setups,
        exact_gains=exact,
        sampled_gains=sampled,
        games=games,
        panel_games=cell,
        head_to_head=cell if chosen is None else chosen,
        rank_by=rank_by,
        pools=tuple(pools),
        adjust=switches["adjust"],
        final=switches["final"],
        folders=folders,
        names=names,
        limits=limits,
        flags={
            "players": [setup.players for setup in setups],
            "tokens": None if flags["tokens"] is None else setups[0].rules.tokens,
            "games": games,
            "head_to_head": chosen,
            "rank_by": rank_by,
            "pools": pools,
            "folders": folders,
            "names": str(names) if names else False,
            **switches,
            **asdict(limits),
        },
    )


def _names(names: Any) -> Path | None:
    """The whole path is kept, so that a later run finds the file from any folder."""
    if names is False:
        return None
    if not isinstance(names, str | os.PathLike) or not os.fspath(names):
        raise UsageError(f"names must be the path of a CSV file, not {checks.brief(names)}")
    return Path(os.path.abspath(os.path.expanduser(names)))


def announce_changes(terms: Terms, kept: Mapping[str, Any]) -> None:
    before = _DEFAULTS | dict(kept) if "games" in kept else terms.flags
    changes = [
        f"--{name.replace('_', '-')} from {_typed(before[name])} to {_typed(value)}"
        for name, value in terms.flags.items()
        if value != before[name] and name != "tokens"  # other tokens are refused
    ]
    if changes:
        warnings.warn(f"this run changes the board's {', and '.join(changes)}", stacklevel=3)


def _typed(value: Any) -> str:
    if isinstance(value, bool):
        return "on" if value else "off"
    if isinstance(value, list):
        return ",".join(map(str, value)) or "none"
    return "the default" if value is None else str(value).removesuffix(".0")


def _gain_setups(
    setups: tuple[Options, ...], rank_by: str, gain: bool, sampled: bool
) -> tuple[tuple[Options, ...], tuple[Options, ...]]:
    """Those with an exact gain, and those with a sampled one. To rank by gain, each needs one."""
    if rank_by == "gain" and not sampled:
        for setup in reversed(setups):
            chain_for(setup, "add --sampled-gain, or use --rank-by field or panel")
        return setups, ()
    wanted = gain or rank_by == "gain"
    quick = tuple(filter(has_quick_gain, setups)) if wanted or sampled else ()
    return quick * wanted, tuple(setup for setup in setups if sampled and setup not in quick)
