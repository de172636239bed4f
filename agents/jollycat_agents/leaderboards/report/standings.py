"""The standings: a function of what a board's store holds, and of nothing else."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from jollycat_agents.leaderboards.plan import ScheduleInputs
from jollycat_agents.leaderboards.play.fixtures import stored_wins
from jollycat_agents.leaderboards.play.schedule import Grid, Schedule
from jollycat_agents.leaderboards.report.estimates import Estimates, GainEstimates, Tally, average
from jollycat_agents.leaderboards.results import Board, Standing
from jollycat_agents.leaderboards.store import Store
from jollycat_agents.table_flags import table_sizes
from jollycat_env.arrays import Array
from jollycat_env.rules import from_mapping


@dataclass(frozen=True)
class _Counts:
    """The scores at one table size. The lists have an item for each entry."""

    field: Estimates
    plain_field: Estimates
    panel: Estimates
    pools: dict[str, Estimates]
    by_panel: list[Estimates]
    head_to_head: list[Estimates]  # empty if no such games are played


def stored_board(store: Store) -> Board:
    """The board of the latest run that finished: its outline, with the figures of its games."""
    board, inputs = store.outline()
    ranked = _with_figures(board, store, inputs) if inputs.names else []
    ranked.sort(key=lambda entry: (entry.rank, entry.name))
    failed = [entry for entry in board.entries if entry.status != "ok"]
    return replace(board, entries=(*ranked, *sorted(failed, key=lambda entry: entry.name)))


def _with_figures(board: Board, store: Store, inputs: ScheduleInputs) -> list[Standing]:
    """The entries that did not fail, in the order of the schedule."""
    by_name = {entry.name: entry for entry in board.entries}
    setups = table_sizes(board.players, from_mapping(board.rules), None, board.max_rounds)
    by_size = {
        str(setup.players): _count(store, Schedule(setup, board.seed, inputs), board)
        for setup in setups
    }
    sizes = list(by_size.values())
    field, panel = average([c.field for c in sizes]), average([c.panel for c in sizes])
    plain = average([counts.plain_field for counts in sizes])
    pools = {name: average([c.pools[name] for c in sizes]) for name in board.pools}
    gains = [
        None
        if by_name[name].looks_back
        else store.mean_gain(digest, board.exact_gains, board.sampled_gains)
        for name, digest in zip(inputs.names, inputs.digests, strict=False)
    ]
    if board.rank_by == "gain":
        deciding: Estimates = GainEstimates([gain for gain in gains if gain])
    else:
        deciding = ({"field": field, "panel": panel} | pools)[board.rank_by]
    ranks, leads = deciding.ranks(), deciding.leads()
    ranked = []
    for index, (name, gain) in enumerate(zip(inputs.names, gains, strict=True)):
        cut_short = bool(gain and gain.cut_short)
        gain = None if cut_short else gain
        by_panel = average([counts.by_panel[index] for counts in sizes])
        head_to_head = {}
        if board.head_to_head:
            duels = average([counts.head_to_head[index] for counts in sizes])
            head_to_head = {n: duels.rate(k) for k, n in enumerate(inputs.names) if k != index}
        ranked.append(
            replace(
                by_name[name],
                rank=ranks[index][0],
                rank_ci95=ranks[index][1],
                lead=leads[index],
                **vars(field.rate(index)),
                plain_win_rate=plain.rate(index).win_rate,
                plain_ci95=plain.rate(index).ci95,
                by_players={size: counts.field.rate(index) for size, counts in by_size.items()},
                panel=panel.rate(index),
                by_panel={member: by_panel.rate(k) for k, member in enumerate(board.panel)},
                by_pool={pool: each.rate(index) for pool, each in pools.items()},
                head_to_head=head_to_head,
                gain=gain.gain if gain else None,
                gain_ci95=gain.ci95 if gain else None,
                gain_too_low=bool(gain and gain.too_low),
                gain_cut_short=cut_short,
            )
        )
    return ranked


def _count(store: Store, schedule: Schedule, board: Board) -> _Counts:
    entries, players, adjust = (
        schedule.entries,
        schedule.options.players,
        board.method == "adjusted",
    )
    members, wins_of = len(board.panel), partial(stored_wins, store, schedule, adjust=adjust)

    def cells(runs: Iterable[Iterable[Grid]], tallies: list[Tally]) -> Iterator[Array]:
        """Fill each entry's tally, and give each run's wins by deal and entry."""
        for run in runs:
            totals = []
            for tally, grid in zip(tallies, run, strict=True):
                tally.add(wins := wins_of(grid)[0])
                totals.append(wins.sum(1))
            yield np.transpose(totals)

    field, plain = Tally(entries, players, adjusted=adjust), Tally(entries, players)
    for grid in schedule.field_grids():
        for tally, wins in zip((field, plain), wins_of(grid), strict=True):
            tally.add(wins)
    pools = {name: Tally(entries, players, adjusted=adjust) for name in schedule.pools}
    for name, tally in pools.items():
        for grid in schedule.pool_grids(name):
            tally.add(wins_of(grid)[0])
    panel = Tally(entries, players * members, adjusted=adjust)
    by_panel, duels = (
        [Tally(columns, players, adjusted=adjust, compared=False) for _ in range(entries)]
        for columns in (members, entries)
    )
    for wins in cells(schedule.panel_grids(), by_panel):
        panel.add(wins)
    played = sum(map(len, cells(schedule.head_to_head_grids(), duels)))
    return _Counts(
        field.estimates(),
        plain.estimates(),
        panel.estimates(),
        {name: tally.estimates() for name, tally in pools.items()},
        [tally.estimates() for tally in by_panel],
        [tally.estimates() for tally in duels if played],
    )
