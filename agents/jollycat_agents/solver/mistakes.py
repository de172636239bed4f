"""Where an agent loses its gain, situation by situation.

By the performance difference lemma (Kakade and Langford, 2002), with the others playing as it does,

    gain = sum over situations of  visits(agent) x P(agent takes the worse action) x |lead|,

where the lead of one action over the other assumes best play afterwards. So the costs add up to the
gain exactly. Situations that differ only in tokens, or in details of earlier moves, are grouped.
"""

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
from jollycat_env.rules import Rules, is_jolly

_ORDINALS = "First Second Third Fourth Fifth Sixth Seventh Eighth Ninth".split()  # noqa: SIM905
_NEGLIGIBLE = 1e-12


@dataclass(frozen=True)
class Mistake:
    """Like situations in which the agent takes the worse action.

    Attributes:
        cost: The win rate that it loses there, as a fraction.
        per_game: How often it makes this mistake in a game.
    """

    description: str
    cost: float
    per_game: float


@dataclass(frozen=True)
class Chart:
    """How often a player exchanges while everyone is in, by position and card.

    A cell is `None` where that never arises.
    """

    untouched: tuple[tuple[float | None, ...], ...]
    traded_with: tuple[tuple[float | None, ...], ...]


class _Kind(NamedTuple):
    living: int
    position: int
    before: str  # quiet, swapped, blocked, or what a trade brought this player: higher or lower
    card: int | None
    exchanged: bool


class _Sums(NamedTuple):
    """For each situation of one round size, summed over token states."""

    errors: Array  # (kept or exchanged, [cost, visits, visits x risk of keeping, of exchanging], n)
    play: Array  # ([visits, the agent's exchanges, the response's], n)


def find_mistakes(
    chain: Chain, strategy: Strategy, response: Response
) -> tuple[list[Mistake], Chart, Chart]:
    """The mistakes, costliest first; then the agent's chart and the response's."""
    visits = self_play_flow(chain, strategy).visits().reshape(-1, chain.players)
    sums = chain.map(partial(_weigh, strategy, response, visits))
    mistakes = []
    for living in range(2, chain.players + 1):
        blocks = [block for block in chain.blocks if block.graph.living == living]
        situations = blocks[0].graph.situations
        mistakes += _group(
            chain.rules, situations, np.sum([sums[block.number].errors for block in blocks], 0)
        )
    play = np.sum([sums[block.number].play for block in blocks], 0)
    charts = [_chart(chain, situations, play[0], exchanges) for exchanges in play[1:]]
    return sorted(mistakes, key=lambda mistake: -mistake.cost), charts[0], charts[1]


def _weigh(strategy: Strategy, response: Response, visits: Array, block: Block) -> _Sums:
    graph, plan, reach = block.graph, strategy[block.number], sweeps.start()
    sums = _Sums(np.zeros((2, 4, len(plan))), np.zeros((3, len(plan))))
    is_real = np.arange(sweeps.LANES) < block.count
    for position, span in enumerate(graph.spans):
        at = (graph, position, plan, reach)
        seen, lead = sweeps.choices(*at, block.stakes(position, response.values))
        seen = seen * visits[block.states, block.seats[position]] * is_real
        loses = np.outer(graph.losers >> position & 1, np.ones(sweeps.LANES))
        keeping = sweeps.value_of_keeping(*at, loses)
        exchanging = keeping + sweeps.choices(*at, loses)[1]
        for exchanged, chance, loss in ((0, 1 - plan[span], lead), (1, plan[span], -lead)):
            wrong = seen * chance * (loss > _NEGLIGIBLE)
            sums.errors[exchanged, :, span] = [
                (wrong * x).sum(1) for x in (loss, 1, keeping, exchanging)
            ]
        best = response.strategy[block.number][span]
        sums.play[:, span] = [(seen * chance).sum(1) for chance in (1, plan[span], best)]
        reach = sweeps.forward(*at)
    return sums


def _kind(table: Record, exchanged: bool) -> _Kind:
    position = int(table["turn"])
    moves, card = table["moves"][:position].tolist(), int(table["cards"][position])
    if moves[-1:] == [TRADE]:
        before = "higher" if card > table["dealt"][position] else "lower"
    else:
        before = "blocked" if BLOCKED in moves else "swapped" if TRADE in moves else "quiet"
    return _Kind(
        int(table["living"]), position, before, None if before == "higher" else card, exchanged
    )


def _group(rules: Rules, situations: Array, errors: Array) -> list[Mistake]:
    groups: dict[_Kind, list[int]] = {}
    for exchanged, number in np.argwhere(errors[:, 0] > _NEGLIGIBLE).tolist():
        groups.setdefault(_kind(situations[number], bool(exchanged)), []).append(number)
    mistakes = []
    for kind, numbers in groups.items():
        own = errors[int(kind.exchanged)][:, numbers]
        cost, times, keeping, exchanging = own.sum(1).tolist()
        example = situations[numbers[own[0].argmax()]]
        setting = _describe_setting(rules, kind, example, alone=len(numbers) == 1)
        text = f"{setting} {_describe_choice(kind, keeping / times, exchanging / times)}."
        mistakes.append(Mistake(text, cost, times))
    return mistakes


def _name(rules: Rules, card: int) -> str:
    return "Jolly" if is_jolly(rules, card) else str(card)


def _describe_setting(rules: Rules, kind: _Kind, example: Record, *, alone: bool) -> str:
    deals = kind.position == kind.living - 1
    who = "Dealing" if deals else f"{_ORDINALS[kind.position]} to act"
    card, dealt = (_name(rules, example[held][kind.position]) for held in ("cards", "dealt"))
    card = f"an {card}" if card in ("8", "11", "18") else f"a {card}"
    what = {
        "quiet": f"held {card}" + (" after only keeps" if kind.position else ""),
        "swapped": f"held {card} after others had traded",
        "blocked": f"held {card} after a trade was blocked",
        "lower": f"were traded {card} for one at least as high",
        "higher": f"were traded {card} for your {dealt}"
        + ("" if alone else " (or another card higher than yours)"),
    }[kind.before]
    return f"{who} with {kind.living} in, you {what}"


def _describe_choice(kind: _Kind, keeping: float, exchanging: float) -> str:
    deals, passed = kind.position == kind.living - 1, kind.before in ("higher", "lower")
    did, doing = ("drew", "drawing") if deals else ("traded on" if passed else "traded", "trading")
    better, risk, taken = (
        ("keeping", keeping, exchanging) if kind.exchanged else (doing, exchanging, keeping)
    )
    choice = f"and {did if kind.exchanged else 'kept it'}; {better}"
    if risk < _NEGLIGIBLE < taken:
        return f"{choice} cannot lose"
    if risk < taken - 0.005:
        return f"{choice} loses the round {risk:.0%} of the time, not {taken:.0%}"
    return f"{choice} is no safer ({risk:.0%} against {taken:.0%}), but moves the right tokens"


def _chart(chain: Chain, situations: Array, visits: Array, exchanges: Array) -> Chart:
    rows, position = np.arange(len(situations)), situations["turn"]
    traded_with = (position > 0) & (situations["moves"][rows, position - 1] == TRADE)
    cells = (traded_with.astype(np.intp), position, situations["cards"][rows, position])
    seen, moved = np.zeros((2, 2, chain.players, len(chain.rules.copies)))
    np.add.at(seen, cells, visits)
    np.add.at(moved, cells, exchanges)
    rates = np.where(seen > 1e-6, moved / np.maximum(seen, 1e-6), None)  # type: ignore[call-overload]
    return Chart(*(tuple(map(tuple, half)) for half in rates.tolist()))
