"""`leaderboard`: rank many entries, and say which places are real."""

from collections.abc import Mapping, Sequence
from contextlib import closing
from dataclasses import asdict

import psutil

from jollycat_agents import extras, storage
from jollycat_agents.leaderboards.contest import Contest, Terms
from jollycat_agents.leaderboards.defaults import LOAD_LIMIT, MEMORY_LIMIT, TIME_LIMIT
from jollycat_agents.leaderboards.entries import Entry, gather
from jollycat_agents.leaderboards.folder import open_board, publish
from jollycat_agents.leaderboards.results import Board
from jollycat_agents.leaderboards.standings import standings
from jollycat_agents.policies.loading.specs import AgentLike, heuristics, listed
from jollycat_agents.solver.answers import chain_for, has_quick_gain
from jollycat_agents.table_flags import table_sizes
from jollycat_agents.threads import cores
from jollycat_agents.workers.cast import Cast
from jollycat_agents.workers.limits import Limits
from jollycat_agents.workers.parcel import parcel_of
from jollycat_agents.workers.runner import check_workers, open_runner
from jollycat_env import checks
from jollycat_env.options import Options, check_seed
from jollycat_env.rules import RulesLike

MAX_GAMES = 10**8
_MOST_DEFAULT_WORKERS = 8
_BYTES_A_PROCESS = 100 * 2**20


def leaderboard(
    *entries: AgentLike | Sequence[AgentLike] | Mapping[str, AgentLike],
    out: storage.PathLike,
    games: int = 100_000,
    rank_by: str = "field",
    gain: bool = True,
    players: int | str | Sequence[int | str] | None = None,
    rules: RulesLike = "jolly_cat",
    tokens: int | None = None,
    max_rounds: int = 1000,
    seed: int | None = None,
    time_limit: float = TIME_LIMIT,
    load_limit: float = LOAD_LIMIT,
    memory_limit: int = MEMORY_LIMIT,
    workers: int | None = None,
    scheduler: str | None = None,
    overwrite: bool = False,
    progress: bool = False,
) -> Board:
    """Rank entries (specs, policies, or folders of entries), and publish the board in `out`.

    Games already in `out` that still hold are not played again. A dictionary gives its entries
    their names. See docs/leaderboard.md.
    """
    setups = table_sizes(players, rules, tokens, max_rounds)
    rules, sizes = setups[0].rules, tuple(setup.players for setup in setups)
    games = checks.whole_number("games", games, 1, MAX_GAMES)
    seed = None if seed is None else check_seed(seed)
    checks.one_of("rank_by", rank_by, ("field", "panel", "gain"))
    limits = Limits(time_limit, load_limit, memory_limit)
    folder = storage.folder_path(out)
    field = gather([spec for given in entries for spec in listed(given)], rules, folder)
    workers = _default_workers(field) if workers is None else workers
    check_workers(workers, scheduler)
    gain_setups = _gain_setups(setups, rank_by) if gain or rank_by == "gain" else []
    panel = [parcel_of(spec, spec) for spec in heuristics(rules)]

    with open_board(folder, setups[0], seed, overwrite=overwrite) as (store, seed):
        contest = Contest(
            field, Terms(setups, gain_setups, seed, games, panel, rank_by == "gain"), store
        )
        with (
            closing(Cast([*contest.running, *panel], rules, sizes, limits)) as cast,
            open_runner(cast, workers, scheduler) as runner,
        ):
            contest.play(runner, show=progress)
        board = Board(
            seed=seed,
            rules=asdict(rules),
            players=sizes,
            games=games,
            max_rounds=setups[0].max_rounds,
            fair_share=sum(1 / size for size in sizes) / len(sizes),
            rank_by=rank_by,
            panel=tuple(parcel.name for parcel in panel),
            limits=asdict(limits),
            versions=extras.versions() | {"environment": "JollyCat-v0"},
            entries=standings(contest, rank_by),
        )
        publish(folder, board)
    return board


def _default_workers(field: Sequence[Entry]) -> int:
    """One for each core, if memory allows: each keeps a process for every entry that is code."""
    processes = 1 + sum(bool(entry.parcel and entry.parcel.is_code) for entry in field)
    affordable = psutil.virtual_memory().available // (processes * _BYTES_A_PROCESS)
    return max(min(cores(), _MOST_DEFAULT_WORKERS, affordable), 1)


def _gain_setups(setups: Sequence[Options], rank_by: str) -> list[Options]:
    """To rank by gain, every size must have one. Otherwise, those where it is quick."""
    if rank_by != "gain":
        return list(filter(has_quick_gain, setups))
    for setup in reversed(setups):
        chain_for(setup, "use --rank-by field or panel")
    return list(setups)
