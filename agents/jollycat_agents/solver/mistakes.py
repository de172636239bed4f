"""Where an agent loses its gain, situation by situation.

By the performance difference lemma (Kakade and Langford, 2002), with the others playing as it does,

    gain = sum over situations of  visits(agent) x P(agent takes the worse action) x |lead|,

where the lead of one action over the other assumes best play afterwards. So the costs add up to the
gain exactly. Situations that differ only in tokens, or in details of earlier moves, are grouped.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from jollycat_agents.solver import sweeps
from jollycat_agents.solver.chain import Block, Chain
from jollycat_agents.solver.response import Response
from jollycat_agents.solver.strategy import Strategy
from jollycat_agents.solver.values import self_play_flow
from jollycat_env.arrays import Array
from jollycat_env.kernel.records import Record
from jollycat_env.layout import BLOCKED, TRADE
from jollycat_env.rules import Rules

NEGLIGIBLE = 1e-12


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
    before: str  # quiet, swapped, blocked, or what a trade brought this player: higher or lower
    card: int | None
    exchanged: bool


@dataclass(frozen=True)
class Loss:
    """What one kind of mistake costs. A risk is the chance of losing the round after that move."""

    kind: Kind
    cost: float
    per_game: float
    risk_of_keeping: float
    risk_of_exchanging: float
    card: int  # held in the costliest situation of this kind
    dealt: int  # and dealt there
    situations: int


class _Sums(NamedTuple):
    """For each situation of one round size, summed over token states."""

    errors: Array  # (kept or exchanged, [cost, visits, visits x risk of keeping, of exchanging], n)
    play: Array  # ([visits, the agent's exchanges, the response's], n)


def find_losses(
    chain: Chain, strategy: Strategy, response: Response
) -> tuple[list[Loss], Chart, Chart]:
    """The losses, costliest first; then the agent's chart and the response's."""
    visits = self_play_flow(chain, strategy).visits().reshape(-1, chain.players)
    sums = chain.map(partial(_weigh, strategy, response, visits))
    losses: list[Loss] = []
    for living in range(2, chain.players + 1):
        blocks = [block for block in chain.blocks if block.graph.living == living]
        situations = blocks[0].graph.situations
        losses += _group(situations, np.sum([sums[block.number].errors for block in blocks], 0))
    play = np.sum([sums[block.number].play for block in blocks], 0)
    charts = [
        chart_of(*(by_cell(chain.rules, situations, x) for x in (play[0], moved)))
        for moved in play[1:]
    ]
    return sorted(losses, key=lambda loss: -loss.cost), charts[0], charts[1]


def _weigh(strategy: Strategy, response: Response, visits: Array, block: Block) -> _Sums:
    graph, own, reach = block.graph, strategy[block.number], sweeps.start()
    sums = _Sums(np.zeros((2, 4, len(own))), np.zeros((3, len(own))))
    is_real = np.arange(sweeps.LANES) < block.count
    for position, span in enumerate(graph.spans):
        at = (graph, position, own, reach)
        seen, lead = sweeps.choices(*at, block.stakes(position, response.values))
        seen = seen * visits[block.states, block.seats[position]] * is_real
        loses = np.outer(graph.losers >> position & 1, np.ones(sweeps.LANES))
        keeping = sweeps.value_of_keeping(*at, loses)
        exchanging = keeping + sweeps.choices(*at, loses)[1]
        for exchanged, chance, loss in ((0, 1 - own[span], lead), (1, own[span], -lead)):
            wrong = seen * chance * (loss > NEGLIGIBLE)
            sums.errors[exchanged, :, span] = [
                (wrong * x).sum(1) for x in (loss, 1, keeping, exchanging)
            ]
        best = response.strategy[block.number][span]
        sums.play[:, span] = [(seen * chance).sum(1) for chance in (1, own[span], best)]
        reach = sweeps.forward(*at)
    return sums


def kind_of(table: Record, exchanged: bool) -> Kind:
    position = int(table["turn"])
    moves, card = table["moves"][:position].tolist(), int(table["cards"][position])
    if moves[-1:] == [TRADE]:
        before = "higher" if card > table["dealt"][position] else "lower"
    else:
        before = "blocked" if BLOCKED in moves else "swapped" if TRADE in moves else "quiet"
    return Kind(
        int(table["living"]), position, before, None if before == "higher" else card, exchanged
    )


def _group(situations: Array, errors: Array) -> Iterator[Loss]:
    groups: dict[Kind, list[int]] = {}
    for exchanged, number in np.argwhere(errors[:, 0] > NEGLIGIBLE).tolist():
        groups.setdefault(kind_of(situations[number], bool(exchanged)), []).append(number)
    for kind, numbers in groups.items():
        own = errors[int(kind.exchanged)][:, numbers]
        cost, times, keep, exchange = own.sum(1).tolist()
        worst = situations[numbers[own[0].argmax()]]
        card, dealt = (int(worst[held][kind.position]) for held in ("cards", "dealt"))
        yield Loss(kind, cost, times, keep / times, exchange / times, card, dealt, len(numbers))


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
