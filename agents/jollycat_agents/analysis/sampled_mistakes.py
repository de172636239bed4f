"""An agent's mistakes and charts at any table size, from sampled decisions."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from jollycat_agents.evaluation import gain
from jollycat_agents.evaluation.gain import SampledGain, Sampler
from jollycat_agents.evaluation.intervals import Interval
from jollycat_agents.luck.rounds import Rounds, RoundWatcher
from jollycat_agents.progress import progress_bar
from jollycat_agents.solver.mistakes import Chart, Kind, Loss, by_cell, cells_of, chart_of, kind_of
from jollycat_agents.solver.sampling import leads
from jollycat_agents.solver.sampling.decisions import Decisions, Picker, joined
from jollycat_agents.solver.sampling.regret import means
from jollycat_agents.workers.runner import Runner
from jollycat_env.arrays import Array

_CHART_GAMES, _IN_A_CELL, _CHART_DEALS = 2000, 24, 512


@dataclass
class _Group:
    """The sampled decisions in which one kind of mistake may have been made."""

    tally: Array  # the sum and the sum of squares of each game's low and high cost
    times: Array  # how often, and that times the risk of keeping and of exchanging
    cards: dict[tuple[int, int], float]  # the cost by the card held and the card dealt

    def add(self, other: "_Group") -> None:
        self.tally += other.tally
        self.times += other.times
        for cards, cost in other.cards.items():
            self.cards[cards] = self.cards.get(cards, 0) + cost


def sample_losses(
    runner: Runner, sampler: Sampler, games: int, show: bool
) -> tuple[SampledGain, list[tuple[Loss, Interval]]]:
    """The gain, and the losses with their intervals, costliest first."""
    total, groups = np.zeros((2, 3)), dict[Kind, _Group]()
    with progress_bar("Sampling", games, "games", show=show) as report:
        for task, (tally, some) in runner.map(
            _LossTask(sampler, x) for x in gain.parts(range(games))
        ):
            total += tally
            for kind, group in some.items():
                groups.setdefault(kind, _no_group()).add(group)
            report(task.streams.stop, "")
    found, losses = gain.summarise(total, games), []
    scale = found.gain / found.first_order if found.first_order else 1.0
    for kind, group in groups.items():
        cost, low, high = (scale * end for end in gain.bracket(group.tally, games))
        times, keeping, exchanging = group.times.tolist()
        if cost > 0 and times > 0:
            card, dealt = max(group.cards, key=group.cards.__getitem__)
            figures = (cost, times / games, keeping / times, exchanging / times)
            losses.append((Loss(kind, *figures, card, dealt, len(group.cards)), (low, high)))
    return found, sorted(losses, key=lambda pair: -pair[0].cost)


def sample_charts(runner: Runner, sampler: Sampler) -> tuple[Chart, Chart]:
    """The agent's chart, and that of the better action in each of its decisions."""
    ((_, charts),) = runner.map([_ChartTask(sampler)])
    return charts[0], charts[1]


def _no_group() -> _Group:
    return _Group(np.zeros((2, 2)), np.zeros(3), {})


@dataclass(frozen=True)
class _LossTask:
    sampler: Sampler
    streams: range

    def __call__(self, cast: Any) -> tuple[Array, dict[Kind, _Group]]:
        tally, decisions, found = gain.weigh_games(self.sampler, cast, self.streams)
        costs = found.costs * decisions.weights[:, None, None]
        groups, by_game = dict[Kind, _Group](), dict[tuple[Kind, int], Array]()
        for row, exchanged in np.argwhere(costs.any(2)).tolist():
            table, sums, chance = decisions.tables[row], found.sums[row], decisions.chances[row]
            kind, cost = kind_of(table, bool(exchanged)), costs[row, exchanged]
            is_worse = (sums[leads.LEAD] < 0) == exchanged
            times = decisions.weights[row] * (chance if exchanged else 1 - chance) * is_worse
            risks = sums[[leads.WEIGHT, leads.RISK_OF_KEEPING, leads.RISK_OF_EXCHANGING]]
            cards = int(table["cards"][kind.position]), int(table["dealt"][kind.position])
            one = _Group(np.zeros((2, 2)), times * risks, {cards: cost.mean()})
            groups.setdefault(kind, _no_group()).add(one)
            key = (kind, decisions.games[row])
            by_game[key] = by_game.get(key, 0) + cost
        for (kind, _), cost in by_game.items():
            groups[kind].tally += [cost, cost**2]
        return tally, groups


@dataclass(frozen=True)
class _ChartTask:
    sampler: Sampler

    def __call__(self, cast: Any) -> tuple[Chart, Chart]:
        sampler, options = self.sampler, self.sampler.options
        games = sampler.games(cast, range(_CHART_GAMES))
        picker, rules = Picker(sampler.baselines[0], games, sampler.copies), options.rules
        seen, moved = play = np.zeros((2, 2, options.players, len(rules.copies)))
        kept: list[Decisions] = []

        def note(rounds: Rounds) -> None:
            new = picker.openings(rounds)
            if len(new.keys):
                play[:] += [by_cell(rules, new.tables, x) for x in (new.weights, new.chances)]
                kept[:] = [_few_of_each(joined([*kept, new]), seen.shape)]

        watcher = RoundWatcher(games.arena, note)
        games.play()
        watcher.flush()
        (some,) = kept
        lead = means(sampler.lookahead(cast).sums(some, range(_CHART_DEALS)).sum(1))[:, leads.LEAD]
        tried, change = (
            by_cell(rules, some.tables, x) for x in (some.weights, (lead > 0) - some.chances)
        )
        better = np.clip(moved + seen * change / np.maximum(tried, 1), 0, seen)
        return chart_of(seen, moved), chart_of(seen, better)


def _few_of_each(decisions: Decisions, shape: tuple[int, ...]) -> Decisions:
    """Those with the lowest keys in each cell of the chart, which is a fair sample of it."""
    cells = np.ravel_multi_index(cells_of(decisions.tables), shape)
    order = np.lexsort((decisions.keys, cells))
    places = np.arange(len(order)) - np.searchsorted(cells[order], cells[order])
    return decisions.take(order[places < _IN_A_CELL])
