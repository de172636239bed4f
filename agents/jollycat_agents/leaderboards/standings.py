"""The standings, from the stored games of a finished contest."""

from dataclasses import dataclass, replace

import numpy as np

from jollycat_agents.leaderboards.admission import shipped_answers
from jollycat_agents.leaderboards.contest import Contest
from jollycat_agents.leaderboards.results import Standing
from jollycat_agents.leaderboards.schedule import Schedule, Sheet
from jollycat_agents.leaderboards.scores import Scores, Tally, average
from jollycat_agents.leaderboards.store import Store
from jollycat_env.arrays import Array


@dataclass(frozen=True)
class _Counts:
    """The scores at one table size."""

    field: Scores
    panel: Scores
    cells: list[Scores]  # for each entry: among copies of each entry, then of each panel member


def _wins(store: Store, sheet: Sheet) -> Array:
    ids, wins = store.fixtures(sheet.key, sheet.lineups.shape[2])
    return np.asarray(wins[ids.searchsorted(sheet.ids), sheet.scorers])


def _count(store: Store, schedule: Schedule) -> _Counts:
    entries, players, columns = schedule.entries, schedule.options.players, len(schedule.digests)
    field, panel = Tally(entries, players), Tally(entries, players * (columns - entries))
    cells = [Tally(columns, players, paired=False) for _ in range(entries)]
    for sheet in schedule.field_sheets():
        field.add(_wins(store, sheet))
    for run in schedule.cell_sheets():
        against_panel = []
        for tally, sheet in zip(cells, run, strict=True):
            tally.add(wins := _wins(store, sheet))
            against_panel.append(wins[:, entries:].sum(1))
        panel.add(np.transpose(against_panel))
    return _Counts(field.scores(), panel.scores(), [tally.scores() for tally in cells])


def standings(contest: Contest, rank_by: str) -> tuple[Standing, ...]:
    failed = []
    for entry in sorted(contest.entries, key=lambda entry: entry.name):
        digest = entry.parcel.digest if entry.parcel else None
        if failure := entry.failure or contest.failures.get(digest or ""):
            failed.append(Standing(name=entry.name, hash=digest, **vars(failure)))
    ranked = _flag_lookalikes(contest, _rank(contest, rank_by)) if contest.running else []
    return (*sorted(ranked, key=lambda standing: standing.rank or 0), *failed)


def _rank(contest: Contest, rank_by: str) -> list[Standing]:
    running, terms = contest.running, contest.terms
    by_size = {str(s.options.players): _count(contest.store, s) for s in contest.schedules()}
    field = average([counts.field for counts in by_size.values()])
    panel = average([counts.panel for counts in by_size.values()])
    gains = [_gain(contest, parcel.digest) for parcel in running]
    if rank_by == "gain":
        ranks = Scores(-np.array(gains), np.zeros(len(gains)), 0).ranks()
    else:
        ranks = (field if rank_by == "field" else panel).ranks()
    ranked = []
    for index, parcel in enumerate(running):
        cells = average([counts.cells[index] for counts in by_size.values()])
        ranked.append(
            Standing(
                name=parcel.name,
                hash=parcel.digest,
                status="ok",
                rank=ranks[index][0],
                rank_ci95=ranks[index][1],
                **vars(field.rate(index)),
                by_players={size: counts.field.rate(index) for size, counts in by_size.items()},
                panel=panel.rate(index),
                by_panel={p.name: cells.rate(k) for k, p in enumerate(terms.panel, len(running))},
                head_to_head={p.name: cells.rate(k) for k, p in enumerate(running) if k != index},
                gain=gains[index],
                chart=tuple(map(tuple, contest.profiles[parcel.digest].chart.round(3).tolist())),
            )
        )
    return ranked


def _gain(contest: Contest, digest: str) -> float | None:
    if contest.profiles[digest].looks_back:
        return None
    key = contest.stored_as(digest)
    gains = [contest.store.gain(key, setup.players) or 0.0 for setup in contest.terms.gain_setups]
    return round(sum(gains) / len(gains), 10) if gains else None


def _flag_lookalikes(contest: Contest, ranked: list[Standing]) -> list[Standing]:
    shipped = shipped_answers(contest.terms.setups)
    answers = {parcel.name: contest.profiles[parcel.digest].answers for parcel in contest.running}
    flagged = []
    for standing, parcel in zip(ranked, contest.running, strict=True):
        alike = contest.profiles[parcel.digest].is_like
        others = tuple(name for name in answers if name != parcel.name and alike(answers[name]))
        copied = () if parcel.is_built_in else tuple(s for s in shipped if alike(shipped[s]))
        flagged.append(replace(standing, plays_like=others, plays_like_shipped=copied))
    return flagged
