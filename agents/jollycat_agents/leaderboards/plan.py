"""What a board's settings come to, once they are checked: its tables, games and gains."""

import os
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, fields, replace
from typing import Any, Literal, get_args, get_origin

from jollycat_agents.arena.lineup import Lineup
from jollycat_agents.grading.gain import cuts_games_short
from jollycat_agents.grading.match import Match
from jollycat_agents.grading.pilot import FULL_PILOT
from jollycat_agents.grading.trial import too_long
from jollycat_agents.leaderboards.settings import (
    DEFAULTS,
    KEPT,
    BoardSettings,
    EntrySettings,
    as_flag,
    as_text,
)
from jollycat_agents.policies.agent import Agent
from jollycat_agents.policies.built_in.heuristics import Constant
from jollycat_agents.policies.built_in.population import POOLS
from jollycat_agents.policies.loading.specs import listed
from jollycat_agents.solver.answers import chain_for, has_quick_gain
from jollycat_agents.table_flags import table_sizes
from jollycat_agents.workers.limits import Limits
from jollycat_agents.workers.runner import check_workers
from jollycat_env import checks
from jollycat_env.errors import UsageError
from jollycat_env.options import Options, check_flag, check_seed
from jollycat_env.rules import Rules

MAX_GAMES = 10**8
CELL_SHARE = 20  # a match against one opponent gets a twentieth of the games
_SMALLEST_PILOT = 400


@dataclass(frozen=True)
class BoardPlan:
    settings: BoardSettings  # checked, and in the form in which they are stored
    setups: tuple[Options, ...]  # one for each table size
    exact_gains: tuple[int, ...]  # the table sizes at which an exact gain is wanted
    sampled_gains: tuple[int, ...]

    @property
    def rules(self) -> Rules:
        return self.setups[0].rules

    @property
    def max_rounds(self) -> int:
        return self.setups[0].max_rounds

    @property
    def sizes(self) -> tuple[int, ...]:
        return tuple(setup.players for setup in self.setups)

    @property
    def panel_games(self) -> int:
        """Against each member."""
        return -(-self.settings.games // CELL_SHARE)

    @property
    def head_to_head(self) -> int:
        """The games for each cell of that map."""
        chosen = self.settings.head_to_head
        return self.panel_games if chosen is None else chosen

    @property
    def pilot_games(self) -> int:
        """For each entry's baseline. A plain board has none."""
        games = min(max(2 * self.settings.games, _SMALLEST_PILOT), FULL_PILOT)
        return games if self.settings.adjust else 0

    @property
    def flags(self) -> dict[str, Any]:
        """What a later run keeps."""
        return {name: getattr(self.settings, name) for name in KEPT}


@dataclass(frozen=True)
class ScheduleInputs:
    """Who takes part in a board, and how many games each entry plays at each table size."""

    names: Sequence[str]  # of the entries
    identities: Sequence[str]  # under which all that is stored of each is filed
    pools: Sequence[str]
    panel: Sequence[str]
    games: int  # at the mixed tables, and against each pool
    panel_games: int  # against each member of the panel
    head_to_head: int  # against each other entry
    pilot_games: int  # a plain board has none


def setups_of(settings: EntrySettings) -> tuple[Options, ...]:
    """Nobody wins a game that is cut short, so rules that outlast the usual limit are refused."""
    setups = table_sizes(settings.players, settings.rules, settings.tokens, settings.max_rounds)
    match = Match(setups[-1], 0, (0,), Lineup((0,)))
    if settings.max_rounds is None and cuts_games_short(match, {0: Agent("keep", Constant(0))}):
        raise too_long(setups[-1])
    return tuple(setups)


def limits_of(settings: EntrySettings) -> Limits:
    return Limits(settings.time_limit, settings.load_limit, settings.memory_limit)


def plan_board(settings: BoardSettings) -> BoardPlan:
    setups = setups_of(settings)
    settings = _checked(settings, setups)
    return BoardPlan(settings, setups, *_gain_sizes(settings, setups))


def announce_changes(plan: BoardPlan, kept: Mapping[str, Any]) -> None:
    before = DEFAULTS | dict(kept) if "games" in kept else plan.flags
    changes = [
        f"{as_flag(name)} from {as_text(before[name])} to {as_text(value)}"
        for name, value in plan.flags.items()
        if value != before[name] and name != "tokens"  # other tokens are refused
    ]
    if changes:
        warnings.warn(f"this run changes the board's {', and '.join(changes)}", stacklevel=3)


def _checked(given: BoardSettings, setups: Sequence[Options]) -> BoardSettings:
    """A switch or a choice is checked by its type alone."""
    found: dict[str, Any] = asdict(limits_of(given))
    for each in fields(given):
        if each.type is bool:
            found[each.name] = check_flag(each.name, getattr(given, each.name))
        elif get_origin(each.type) is Literal:
            checks.one_of(each.name, getattr(given, each.name), get_args(each.type))
    if given.head_to_head is not None:
        found["head_to_head"] = checks.whole_number(
            "head_to_head", given.head_to_head, 0, MAX_GAMES
        )
    check_workers(given.workers, given.scheduler)
    asked = [checks.one_of("pools", name, POOLS) for name in listed(given.pools)]
    return replace(
        given,
        **found,
        games=checks.whole_number("games", given.games, 1, MAX_GAMES),
        players=[setup.players for setup in setups],
        tokens=None if given.tokens is None else setups[0].rules.tokens,
        pools=[name for name in POOLS if name in (*asked, given.rank_by)],
        names=False if given.names is False else _whole_path(given.names),
        seed=None if given.seed is None else check_seed(given.seed),
    )


def _whole_path(names: object) -> str:
    """So that a later run finds the file from any folder."""
    if not isinstance(names, str | os.PathLike) or not os.fspath(names):
        raise UsageError(f"names must be the path of a CSV file, not {checks.brief(names)}")
    return os.path.abspath(os.path.expanduser(names))


def _gain_sizes(
    settings: BoardSettings, setups: Sequence[Options]
) -> tuple[tuple[int, ...], tuple[int, ...]]:
    """Those with an exact gain, and those with a sampled one. To rank by gain, each needs one."""
    sizes, sampled = tuple(setup.players for setup in setups), settings.sampled_gain
    if settings.rank_by == "gain" and not sampled:
        for setup in reversed(setups):
            chain_for(setup, "add --sampled-gain, or use --rank-by population")
        return sizes, ()
    exact = settings.gain or settings.rank_by == "gain"
    quick = tuple(setup.players for setup in setups if (exact or sampled) and has_quick_gain(setup))
    return quick if exact else (), tuple(size for size in sizes if sampled and size not in quick)
