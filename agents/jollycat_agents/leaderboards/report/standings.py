"""The standings: a function of what a board's store holds, and of nothing else."""

from dataclasses import replace

from jollycat_agents.leaderboards.plan import ScheduleInputs
from jollycat_agents.leaderboards.play.schedule import MIXED, Schedule
from jollycat_agents.leaderboards.report.counting import count
from jollycat_agents.leaderboards.report.estimates import Estimates, GainEstimates, average
from jollycat_agents.leaderboards.results import Board, Standing
from jollycat_agents.leaderboards.store import Store
from jollycat_agents.table_flags import table_sizes
from jollycat_env.rules import from_mapping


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
    by_size = {str(s.players): count(store, Schedule(s, board.seed, inputs)) for s in setups}
    sizes = list(by_size.values())
    scores = {name: average([each.scores[name] for each in sizes]) for name in sizes[0].scores}
    plain = average([counts.plain_field for counts in sizes])
    members = {name: average([each.by_panel[name] for each in sizes]) for name in board.panel}
    gains = [
        None
        if by_name[name].looks_back
        else store.mean_gain(identity, board.exact_gains, board.sampled_gains)
        for name, identity in zip(inputs.names, inputs.identities, strict=True)
    ]
    deciding: Estimates = scores.get(board.rank_by) or GainEstimates(list(filter(None, gains)))
    ranks, leads = deciding.ranks(), deciding.leads()
    ranked = []
    for index, (name, gain) in enumerate(zip(inputs.names, gains, strict=True)):
        cut_short = bool(gain and gain.cut_short)
        gain = None if cut_short else gain
        rivals = [other for other in inputs.names if other != name and board.head_to_head]
        duels = average([counts.head_to_head[index] for counts in sizes]) if rivals else None
        entry = replace(
            by_name[name],
            rank=ranks[index][0],
            rank_ci95=ranks[index][1],
            lead=leads[index],
            **vars(scores[MIXED].rate(index)),
            plain_win_rate=plain.rate(index).win_rate,
            plain_ci95=plain.rate(index).ci95,
            by_players={size: each.scores[MIXED].rate(index) for size, each in by_size.items()},
            panel=scores["panel"].rate(index),
            by_panel={member: each.rate(index) for member, each in members.items()},
            by_pool={pool: scores[pool].rate(index) for pool in board.pools},
            head_to_head={rival: duels.rate(k) for k, rival in enumerate(rivals)} if duels else {},
            gain=gain.gain if gain else None,
            gain_ci95=gain.ci95 if gain else None,
            gain_too_low=bool(gain and gain.too_low),
            gain_cut_short=cut_short,
        )
        if board.rank_by == "gain":
            ranked.append(replace(entry, score=entry.gain, score_ci95=entry.gain_ci95))
            continue
        rate = deciding.rate(index)
        rates = {size: each.scores[board.rank_by].rate(index) for size, each in by_size.items()}
        ranked.append(
            replace(entry, score=rate.win_rate, score_ci95=rate.ci95, score_by_players=rates)
        )
    return ranked
