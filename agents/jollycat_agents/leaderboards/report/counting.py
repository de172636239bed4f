"""From a table size's stored games to its estimates."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np

from jollycat_agents.leaderboards.play.draws import luck_of_the_rivals
from jollycat_agents.leaderboards.play.schedule import MIXED, Block, Schedule
from jollycat_agents.leaderboards.report.estimates import Estimates, Tally, average
from jollycat_agents.leaderboards.store import Store
from jollycat_env.arrays import Array


@dataclass(frozen=True)
class Counts:
    """`scores` are by the names that `rank_by` knows. Each has a figure for each entry."""

    scores: dict[str, Estimates]
    plain_field: Estimates
    by_panel: dict[str, Estimates]
    head_to_head: list[Estimates]  # for each entry, with a figure for each other; or none at all


def count(store: Store, schedule: Schedule) -> Counts:
    inputs, entries = schedule.inputs, schedule.entries
    adjusted = inputs.pilot_games > 0

    def won(block: Block) -> Array:
        return store.find(block.key, block.ids)["won"]

    def scored(block: Block) -> Array:
        rows = store.find(block.key, block.ids)
        return np.asarray(rows["won"] - rows["luck"].astype(np.float64))

    def estimates(
        columns: Iterable[Iterator[Block]],
        wins_of: Callable[[Block], Array] = scored,
        **options: bool,
    ) -> Estimates:
        columns, players = list(columns), schedule.options.players
        tally = Tally(len(columns), players, **{"adjusted": adjusted} | options)
        for blocks in zip(*columns, strict=True):
            tally.add(np.transpose([wins_of(b).reshape(-1, players).sum(1) for b in blocks]))
        return tally.estimates()

    def against(opponents: str) -> Estimates:
        return estimates(map(partial(schedule.against, opponents), entries))

    by_panel = {member: against(member) for member in inputs.panel}
    scores = {pool: against(pool) for pool in inputs.pools}
    scores["panel"] = average(list(by_panel.values()))
    scores[MIXED] = plain = estimates(map(schedule.mixed, entries), won, adjusted=False)
    if adjusted:
        draw = luck_of_the_rivals(store, schedule)
        scores[MIXED] = estimates(map(schedule.mixed, entries), lambda b: scored(b) - draw(b))
    duels = [
        estimates((schedule.duel(k, entry) for k in entries if k != entry), compared=False)
        for entry in (entries if inputs.head_to_head and len(entries) > 1 else ())
    ]
    return Counts(scores, plain, by_panel, duels)
