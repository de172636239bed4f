"""The standings, from the stored games of a finished contest."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace

import numpy as np

from jollycat_agents.leaderboards import adjusted
from jollycat_agents.leaderboards.admission import shipped_answers
from jollycat_agents.leaderboards.contest import Contest
from jollycat_agents.leaderboards.gains import GainScores
from jollycat_agents.leaderboards.reasons import nameless_reason, own_reason
from jollycat_agents.leaderboards.results import Standing
from jollycat_agents.leaderboards.schedule import Schedule, Sheet, plain_row
from jollycat_agents.leaderboards.scores import Scores, Tally, average
from jollycat_env.arrays import Array


@dataclass(frozen=True)
class _Counts:
    """The scores at one table size. The lists have an item for each entry."""

    field: Scores
    plain_field: Scores
    panel: Scores
    pools: dict[str, Scores]
    by_panel: list[Scores]
    head_to_head: list[Scores]  # empty if no such games are played


def _results(contest: Contest, schedule: Schedule, sheet: Sheet) -> tuple[Array, Array]:
    """The wins in each of a sheet's fixtures: as they are scored, and as they fell."""
    if contest.terms.adjust:
        rows = contest.store.rows(adjusted.stored_key(schedule, sheet), adjusted.ROW)
        rows = rows[rows["id"].searchsorted(adjusted.fixture_ids(sheet))]
        return rows["wins"] - rows["luck"].astype(np.float64), rows["wins"]
    rows = contest.store.rows(sheet.key, plain_row(schedule.options.players))
    wins = rows["wins"][rows["id"].searchsorted(sheet.ids), sheet.scorers]
    return wins, wins


def _count(contest: Contest, schedule: Schedule) -> _Counts:
    entries, players, adjust = schedule.entries, schedule.options.players, contest.terms.adjust
    members = len(contest.panel)

    def cells(runs: Iterable[Iterable[Sheet]], tallies: list[Tally]) -> Iterator[Array]:
        """Fill each entry's tally, and give each run's wins by deal and entry."""
        for run in runs:
            totals = []
            for tally, sheet in zip(tallies, run, strict=True):
                tally.add(wins := _results(contest, schedule, sheet)[0])
                totals.append(wins.sum(1))
            yield np.transpose(totals)

    field, plain = Tally(entries, players, adjusted=adjust), Tally(entries, players)
    for sheet in schedule.field_sheets():
        for tally, wins in zip((field, plain), _results(contest, schedule, sheet), strict=True):
            tally.add(wins)
    pools = {name: Tally(entries, players, adjusted=adjust) for name in schedule.pools}
    for name, tally in pools.items():
        for sheet in schedule.pool_sheets(name):
            tally.add(_results(contest, schedule, sheet)[0])
    panel = Tally(entries, players * members, adjusted=adjust)
    by_panel, duels = (
        [Tally(columns, players, adjusted=adjust, paired=False) for _ in range(entries)]
        for columns in (members, entries)
    )
    for wins in cells(schedule.panel_sheets(), by_panel):
        panel.add(wins)
    played = sum(map(len, cells(schedule.head_to_head_sheets(), duels)))
    return _Counts(
        field.scores(),
        plain.scores(),
        panel.scores(),
        {name: tally.scores() for name, tally in pools.items()},
        [tally.scores() for tally in by_panel],
        [tally.scores() for tally in duels if played],
    )


def standings(contest: Contest, labels: Mapping[str, str]) -> tuple[Standing, ...]:
    entries, pseudonymous = contest.entries, contest.terms.names is not None
    ranked = _flag_lookalikes(contest, _rank(contest)) if contest.running else []
    found = {standing.name: standing for standing in ranked}
    for entry in entries:
        digest = entry.packed.digest if entry.packed else None
        if failure := entry.failure or contest.failures.get(digest or ""):
            reason = own_reason(entry, failure, entries)
            found[entry.name] = Standing(
                name=entry.name,
                hash=digest,
                status=failure.status,
                reason=reason,
                public_reason=nameless_reason(failure.status, reason) if pseudonymous else reason,
            )
        found[entry.name] = replace(
            found[entry.name],
            label=labels[entry.name],
            built_in=entry.built_in,
            sha256=entry.sha256,
        )
    return tuple(sorted(found.values(), key=lambda s: (s.rank or len(found) + 1, s.name)))


def _rank(contest: Contest) -> list[Standing]:
    running, rank_by = contest.running, contest.terms.rank_by
    by_size = {str(s.options.players): _count(contest, s) for s in contest.schedules()}
    sizes = list(by_size.values())
    field, panel = average([c.field for c in sizes]), average([c.panel for c in sizes])
    plain = average([counts.plain_field for counts in sizes])
    gains = [contest.gain(packed.digest) for packed in running]
    pools = {name: average([c.pools[name] for c in sizes]) for name in contest.terms.pools}
    scores = {"field": field, "panel": panel} | pools
    score = GainScores([gain for gain in gains if gain]) if rank_by == "gain" else scores[rank_by]
    ranks, leads = score.ranks(), score.leads()
    ranked = []
    for index, (packed, gain) in enumerate(zip(running, gains, strict=True)):
        cut_short = bool(gain and gain.cut_short)
        gain = None if cut_short else gain
        by_panel = average([counts.by_panel[index] for counts in sizes])
        head_to_head = {}
        if contest.terms.head_to_head:
            duels = average([counts.head_to_head[index] for counts in sizes])
            head_to_head = {p.name: duels.rate(k) for k, p in enumerate(running) if k != index}
        ranked.append(
            Standing(
                name=packed.name,
                hash=packed.digest,
                status="ok",
                rank=ranks[index][0],
                rank_ci95=ranks[index][1],
                lead=leads[index],
                **vars(field.rate(index)),
                plain_win_rate=plain.rate(index).win_rate,
                plain_ci95=plain.rate(index).ci95,
                by_players={size: counts.field.rate(index) for size, counts in by_size.items()},
                panel=panel.rate(index),
                by_panel={p.name: by_panel.rate(k) for k, p in enumerate(contest.panel)},
                by_pool={name: pool.rate(index) for name, pool in pools.items()},
                head_to_head=head_to_head,
                gain=gain.gain if gain else None,
                gain_ci95=gain.ci95 if gain else None,
                gain_too_low=bool(gain and gain.too_low),
                gain_cut_short=cut_short,
                looks_back=contest.profiles[packed.digest].looks_back,
                chart=tuple(map(tuple, contest.profiles[packed.digest].chart.round(3).tolist())),
            )
        )
    return ranked


def _flag_lookalikes(contest: Contest, ranked: list[Standing]) -> list[Standing]:
    shipped = shipped_answers(contest.terms.setups)
    answers = {packed.name: contest.profiles[packed.digest].answers for packed in contest.running}
    flagged = []
    for standing, packed in zip(ranked, contest.running, strict=True):
        alike = contest.profiles[packed.digest].is_like
        others = tuple(name for name in answers if name != packed.name and alike(answers[name]))
        copied = () if packed.is_built_in else tuple(s for s in shipped if alike(shipped[s]))
        flagged.append(replace(standing, plays_like=others, plays_like_shipped=copied))
    return flagged
