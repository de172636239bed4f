"""An agent's mistakes and charts at any table size, from sampled decisions."""

import itertools
from collections import defaultdict
from dataclasses import dataclass, field
from functools import partial

import numpy as np

from jollycat_agents.grading import gain
from jollycat_agents.grading.gain import SampledGain, Sampler
from jollycat_agents.grading.intervals import Interval
from jollycat_agents.luck.rounds import Rounds, RoundWatcher
from jollycat_agents.progress import Report
from jollycat_agents.solver.mistakes import (
    Chart,
    Example,
    Kind,
    Loss,
    by_cell,
    cells_of,
    chart_of,
    example_of,
    kind_of,
)
from jollycat_agents.solver.sampling import leads
from jollycat_agents.solver.sampling.decisions import Decisions, Picker, joined
from jollycat_agents.solver.sampling.regret import LEVELS, means
from jollycat_agents.workers.runner import Players, Runner
from jollycat_env.arrays import Array

_CHART_GAMES, _IN_A_CELL, _CHART_DEALS = 2000, 24, 512
_CHECK_DEALS = range(LEVELS[-1], 2 * LEVELS[-1])  # none of which has served to pick an example
_SURE = 3.0  # standard errors
_UNSEEN_RISK = 1e-6  # sampling never shows that a loss is certain or impossible


@dataclass
class _Group:
    """The sampled decisions of one kind, with one of the two actions to be judged."""

    tally: Array = field(default_factory=lambda: np.zeros((3, 2)))  # of a game's low and high cost
    times: Array = field(default_factory=lambda: np.zeros(3))  # met, worse, and taken when worse
    regret: float = 0.0  # the greatest
    example: Decisions | None = None  # which has it

    def add(self, other: "_Group") -> None:
        self.tally += other.tally
        self.times += other.times
        if other.regret > self.regret:
            self.regret, self.example = other.regret, other.example


class SampledLosses:
    """Gathers the costs of each kind of mistake from the games that it weighs."""

    def __init__(self) -> None:
        self._groups: defaultdict[Kind, _Group] = defaultdict(_Group)

    def weigh(
        self, runner: Runner[Players], sampler: Sampler, numbers: range, report: Report
    ) -> Array:
        if numbers.start == 0:
            self._groups.clear()
        total, parts = np.zeros((3, 3)), list(gain.parts(numbers))
        weighed = runner.map(partial(_losses, sampler, part) for part in parts)
        for part, (tally, groups) in zip(parts, weighed, strict=True):
            total += tally
            for kind, group in groups.items():
                self._groups[kind].add(group)
            report(part.stop - numbers.start, "")
        return total

    def costliest(
        self, runner: Runner[Players], sampler: Sampler, found: SampledGain, top: int
    ) -> list[tuple[Loss, Interval]]:
        """Up to `top` losses with their intervals: those whose examples hold on fresh deals."""
        groups, losses = self._groups, list[tuple[Loss, Interval]]()
        costs = {kind: gain.bracket(group.tally, found.games) for kind, group in groups.items()}
        kinds = sorted((kind for kind in costs if costs[kind][0]), key=costs.__getitem__)
        examples = {kind: each for kind in kinds[::-1] if (each := groups[kind].example)}
        checked = runner.map(partial(_checked, sampler, *pair) for pair in examples.items())
        for kind, example in zip(examples, checked, strict=True):
            if example is None:
                continue
            cost, low, high = costs[kind]
            cost *= found.gain / found.regret if found.regret else 1.0
            met, worse, taken = groups[kind].times.tolist()
            loss = Loss(kind, cost, taken / found.games, worse / met, example)
            losses.append((loss, (min(low, cost), high)))
            if len(losses) == top:
                break
        return losses


def sample_charts(runner: Runner[Players], sampler: Sampler) -> tuple[Chart, Chart]:
    """The agent's chart, and that of the better action in each of its decisions."""
    (charts,) = runner.map([partial(_charts, sampler)])
    return charts


def _losses(sampler: Sampler, numbers: range, players: Players) -> tuple[Array, dict[Kind, _Group]]:
    tally, decisions, found = gain.weigh_games(sampler, players, numbers)
    costs = found.costs * decisions.weights[:, None, None]
    groups: defaultdict[Kind, _Group] = defaultdict(_Group)
    rows_of: defaultdict[Kind, list[int]] = defaultdict(list)
    for row, table in enumerate(decisions.tables):
        rows_of[kind_of(table, False)].append(row)
    for (kind, rows), exchanged in itertools.product(rows_of.items(), (False, True)):
        some, by_game = decisions.take(np.array(rows)), np.zeros((len(numbers), 2))
        np.add.at(by_game, some.games, costs[rows, int(exchanged)])
        chances = some.chances if exchanged else 1 - some.chances
        behind = found.sums[rows, leads.LEAD] * (-1 if exchanged else 1)
        worse = some.weights * (behind > 0)
        times = np.array([some.weights.sum(), worse.sum(), worse @ chances])
        regret = behind * chances
        worst = some.take(regret.argmax(keepdims=True))
        group = _Group(gain.powers(by_game), times, regret.max(), worst)
        groups[kind._replace(exchanged=exchanged)].add(group)
    return tally, dict(groups)


def _checked(sampler: Sampler, kind: Kind, decision: Decisions, players: Players) -> Example | None:
    """The decision as an example, if both baselines find the action clearly worse there."""
    (sums,) = sampler.lookahead(players).sums(decision, _CHECK_DEALS)
    pooled, sign = means(sums.sum(0)), -1 if kind.exchanged else 1
    variance = max(pooled[leads.LEAD_SQUARED] - pooled[leads.LEAD] ** 2, 0)
    error = np.sqrt(variance / (len(sums) * len(_CHECK_DEALS)))
    if min(sign * means(sums)[:, leads.LEAD]) <= _SURE * error:
        return None
    (table,) = decision.tables
    tokens = np.roll(table["tokens"][: table["players"]], -1 - int(table["dealer"]))
    risks = pooled[[leads.RISK_OF_KEEPING, leads.RISK_OF_EXCHANGING]]
    return example_of(table, tokens, risks.clip(_UNSEEN_RISK, 1 - _UNSEEN_RISK))


def _charts(sampler: Sampler, players: Players) -> tuple[Chart, Chart]:
    options, games = sampler.match.options, sampler.seat(players, range(_CHART_GAMES))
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
    lead = means(sampler.lookahead(players).sums(some, range(_CHART_DEALS)).sum(1))[:, leads.LEAD]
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
