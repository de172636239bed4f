"""The check that a policy is a function of its observation, which exact values depend on."""

import numpy as np

from jollycat_agents.policies.interface import Chances, Masks, Observations, PolicyError
from jollycat_agents.seating import Player, Seating
from jollycat_env.kernel.game import WON
from jollycat_env.options import Options
from jollycat_env.rules import Rules
from jollycat_env.view import decode

_ROUNDING = 1e-4  # a float32 network's answers move a little with the size of the batch


def require_same_answers(
    agent: Player, rules: Rules, rows: Observations, masks: Masks, answers: Chances
) -> None:
    """Ask again, in another order, and refuse an agent that changes its mind."""
    again = agent.exchange_chances(rows[::-1].copy(), masks[::-1].copy())[::-1]
    if change := change_of_mind(rules, rows, answers, again):
        raise PolicyError(
            f"agent {agent.name} {change}. A policy must have no memory and no randomness; "
            "to mix, return a probability"
        )


def change_of_mind(rules: Rules, rows: Observations, first: Chances, again: Chances) -> str | None:
    """The largest difference between two sets of answers, in words, unless they agree."""
    worst = np.argmax(abs(again - first))
    if abs(again[worst] - first[worst]) <= _ROUNDING:
        return None
    return (
        f"gave two answers to the same observation: it exchanges with probability "
        f"{first[worst]:.4g}, then {again[worst]:.4g}, in {decode(rows[worst], rules)}"
    )


def ask_regrouped(agent: Player, rows: Observations, masks: Masks) -> Chances:
    """The answers when like rows come together, in batches that grow from a single row."""
    order = np.lexsort(rows.T[::-1])
    cuts = np.unique(np.geomspace(1, len(rows), 24).astype(np.intp))[:-1]
    answers = np.empty(len(rows))
    for part in np.split(order, cuts):
        answers[part] = agent.exchange_chances(rows[part], masks[part])
    return answers


def typical_turns(options: Options, count: int = 2000) -> tuple[Observations, Masks]:
    """A fixed sample of decisions, from whole games between players who move at random."""
    seating, running = Seating(options, count // 20), np.arange(count // 20)
    seating.start(running, 0, running)
    turns: list[tuple[Observations, Masks]] = []
    while len(running) and len(turns) < 1000:
        turns.append(seating.observe(running))
        seating.move(running, np.full(len(running), 0.4))
        running = running[seating.outcomes[running] < WON]
    rows, masks = (np.concatenate(part) for part in zip(*turns, strict=True))
    chosen = np.linspace(0, len(rows) - 1, min(count, len(rows))).astype(np.intp)
    return rows[chosen], masks[chosen]


def typical_answers(agent: Player, options: Options) -> Chances:
    """The agent's answers in `typical_turns`, checked by asking twice."""
    rows, masks = typical_turns(options)
    answers = agent.exchange_chances(rows.copy(), masks.copy())
    require_same_answers(agent, options.rules, rows, masks, answers)
    return answers
