"""Where an agent loses its gain, situation by situation.

By the performance difference lemma (Kakade and Langford, 2002), with the others playing as it does,

    gain = sum over situations of  visits(agent) x P(agent takes the worse action) x |lead|,

where the lead of one action over the other assumes best play afterwards. So the costs add up to the
gain exactly. Situations that differ only in tokens, or in details of earlier moves, are grouped.
The better action may differ within a group, so each is checked in every situation that it holds.
"""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from jollycat_agents.solver import sweeps
from jollycat_agents.solver.chain import Block, Chain
from jollycat_agents.solver.response import Response
from jollycat_agents.solver.strategy import Strategy
from jollycat_agents.solver.values import match_flow
from jollycat_env.arrays import Array
from jollycat_env.kernel.records import Record
from jollycat_env.layout import BLOCKED, TRADE
from jollycat_env.rules import Rules

NEGLIGIBLE = 1e-12
_POSSIBLE = 1e-18  # a situation that is less likely in its round cannot arise


@dataclass(frozen=True)
class Chart:
    """How often a player exchanges while everyone is in, by position and card.

    A cell is `None` where that never arises.
    """

    untouched: tuple[tuple[float | None, ...], ...]
    traded_with: tuple[tuple[float | None, ...], ...]


class Kind(NamedTuple):
    """What like situations have in common, and the worse action there."""

    living: int
    position: int
    before: str  # quiet, swapped, blocked, or what a trade brought: higher, equal or lower
    card: int | None
    exchanged: bool


class Example(NamedTuple):
    """One situation, in full. A risk is the chance of losing the round after that move."""

    tokens: tuple[int, ...]  # of every seat, from the dealer's right
    moves: tuple[tuple[int, int | None], ...]  # each with the card that blocked it
    card: int
    dealt: int
    risks: tuple[float, float]  # of keeping and of exchanging


@dataclass(frozen=True)
class Loss:
    """What one kind of mistake costs.

    Attributes:
        share: Of the times that such a situation arises, those in which the action is the worse.
        example: A costly one of those.
        risks: If the action is known to be the better in none: the least and the greatest risk of
            keeping, and then of exchanging, over them all.
    """

    kind: Kind
    cost: float
    per_game: float
    share: float
    example: Example
    risks: tuple[tuple[float, float], ...] | None = None


class _Sums(NamedTuple):
    """For each situation of one round size, over some token states. `action` is the one judged."""

    errors: Array  # (action, [cost, times taken when worse, times worse], n)
    play: Array  # ([visits, the agent's exchanges, the response's], n)
    edges: Array  # (action, [its greatest lead, its greatest risk, minus its least risk], n)
    worst: Array  # (action, [cost, state, risk of keeping, of exchanging], n): the costliest state


def find_losses(
    chain: Chain, strategy: Strategy, response: Response
) -> tuple[list[Loss], Chart, Chart]:
    """The losses, costliest first; then the agent's chart and the response's."""
    visits = match_flow(chain, strategy, [strategy]).visits().reshape(-1, chain.players)
    sums = chain.map(partial(_weigh, strategy, response, visits))
    losses: list[Loss] = []
    for living in range(2, chain.players + 1):
        blocks = [block for block in chain.blocks if block.graph.living == living]
        situations = blocks[0].graph.situations
        losses += _group(chain, situations, [sums[block.number] for block in blocks])
    play = np.sum([sums[block.number].play for block in blocks], 0)
    charts = [
        chart_of(*(by_cell(chain.rules, situations, x) for x in (play[0], moved)))
        for moved in play[1:]
    ]
    return sorted(losses, key=lambda loss: -loss.cost), charts[0], charts[1]


def _weigh(strategy: Strategy, response: Response, visits: Array, block: Block) -> _Sums:
    graph, own, reach = block.graph, strategy[block.number], sweeps.start()
    shapes = (2, 3), (3,), (2, 3), (2, 4)
    sums = _Sums(*(np.zeros((*shape, len(own))) for shape in shapes))
    is_real = np.arange(sweeps.LANES) < block.count
    for position, span in enumerate(graph.spans):
        at = (graph, position, own, reach)
        seen, lead = sweeps.choices(*at, block.stakes(position, response.values))
        possible = (seen > _POSSIBLE) & is_real
        seen = seen * visits[block.states, block.seats[position]] * is_real
        loses = np.outer(graph.losers >> position & 1, np.ones(sweeps.LANES))
        keeping = sweeps.value_of_keeping(*at, loses)
        risks = keeping, keeping + sweeps.choices(*at, loses)[1]
        for action, chance, loss in ((0, 1 - own[span], lead), (1, own[span], -lead)):
            worse = seen * (loss > NEGLIGIBLE)
            costs = worse * chance * loss
            sums.errors[action, :, span] = [x.sum(1) for x in (costs, worse * chance, worse)]
            edges = np.array([-loss, risks[action], -risks[action]])
            sums.edges[action, :, span] = edges.max(2, where=possible, initial=-np.inf)
            details = np.array(np.broadcast_arrays(costs, block.states, *risks))
            sums.worst[action, :, span] = details[:, np.arange(len(costs)), costs.argmax(1)]
        best = response.strategy[block.number][span]
        sums.play[:, span] = [(seen * chance).sum(1) for chance in (1, own[span], best)]
        reach = sweeps.forward(*at)
    return sums


def kind_of(table: Record, exchanged: bool) -> Kind:
    position = int(table["turn"])
    moves, card = table["moves"][:position].tolist(), int(table["cards"][position])
    if moves[-1:] == [TRADE]:
        dealt = table["dealt"][position]
        before = "higher" if card > dealt else "equal" if card == dealt else "lower"
    else:
        before = "blocked" if BLOCKED in moves else "swapped" if TRADE in moves else "quiet"
    return Kind(
        int(table["living"]), position, before, None if before == "higher" else card, exchanged
    )


def example_of(table: Record, tokens: Array, risks: Array) -> Example:
    turn = int(table["turn"])
    moves = tuple(
        (move, int(table["dealt"][mover + 1]) if move == BLOCKED else None)
        for mover, move in enumerate(table["moves"][:turn].tolist())
    )
    card, dealt = int(table["cards"][turn]), int(table["dealt"][turn])
    return Example(tuple(tokens.tolist()), moves, card, dealt, (float(risks[0]), float(risks[1])))


def _group(chain: Chain, situations: Array, sums: list[_Sums]) -> Iterator[Loss]:
    errors, play, edges, worst = map(np.array, zip(*sums, strict=True))
    errors, visits, edges = errors.sum(0), play.sum(0)[0], edges.max(0)
    groups: dict[Kind, list[int]] = {}
    for number, situation in enumerate(situations):
        groups.setdefault(kind_of(situation, False), []).append(number)
    for (kind, numbers), action in itertools.product(groups.items(), (0, 1)):
        cost, times, worse = errors[action][:, numbers].sum(1).tolist()
        if cost <= NEGLIGIBLE:
            continue
        details = worst[:, action][..., numbers]
        block, place = divmod(int(details[:, 0].argmax()), len(numbers))
        found = details[block, :, place]
        example = example_of(situations[numbers[place]], chain.tokens[int(found[1])], found[2:])
        extremes = edges[..., numbers].max(2).tolist()
        ranges = tuple((-least, most) for _, most, least in extremes)
        risks = ranges if extremes[action][0] <= NEGLIGIBLE else None
        share = worse / float(visits[numbers].sum())
        yield Loss(kind._replace(exchanged=bool(action)), cost, times, share, example, risks)


def cells_of(situations: Array) -> tuple[Array, Array, Array]:
    """Where each lies in a chart: whether just traded with, the position and the card."""
    rows, position = np.arange(len(situations)), situations["turn"]
    traded_with = (position > 0) & (situations["moves"][rows, position - 1] == TRADE)
    return traded_with.astype(np.intp), position, situations["cards"][rows, position]


def by_cell(rules: Rules, situations: Array, amounts: Array) -> Array:
    """Sums over situations in which everyone is in."""
    sums = np.zeros((2, situations["living"][0], len(rules.copies)))
    np.add.at(sums, cells_of(situations), amounts)
    return sums


def chart_of(seen: Array, moved: Array) -> Chart:
    rates = np.where(seen > 1e-6, moved / np.maximum(seen, 1e-6), None)  # type: ignore[call-overload]
    return Chart(*(tuple(map(tuple, half)) for half in rates.tolist()))
