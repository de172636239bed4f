"""The check that a policy is a function of what it is given, which exact values depend on."""

from collections.abc import Callable
from typing import Any

import numpy as np

from jollycat_agents.arena.questions import Batching, Questions
from jollycat_agents.policies.agent import Player
from jollycat_agents.policies.interface import Chances, Masks, Observations, PolicyError
from jollycat_env.arrays import Array
from jollycat_env.rules import Rules
from jollycat_env.views.decoding import decode

ROUNDING = 1e-4  # a float32 network's answers move a little with the size of the batch
_ANSWERS_FOR_A_TIE = 5000
ADVICE = (
    "A policy must keep no state of its own and draw no random numbers. To mix, return the "
    "probability, such as 0.3 in place of random() < 0.3. To remember a game, write "
    "policy(view, memory). Or keep the agent as it is, and make a new one for each seat and game "
    "with Actor(make)"
)


class HiddenStateError(PolicyError):
    def __init__(self, agent: Player, change: str) -> None:
        super().__init__(f"agent {agent.name} {change}. {ADVICE}")
        self.agent = agent

    def __reduce__(self) -> tuple[Any, ...]:
        return PolicyError, self.args  # a worker does not send the agent back


def require_same_answers(
    agent: Player, rules: Rules, rows: Observations, masks: Masks, answers: Chances
) -> None:
    """Ask again, in another order, and refuse an agent that changes its mind."""

    def ask() -> Chances:
        return agent.exchange_chances(rows[::-1].copy(), masks[::-1].copy())[::-1]

    if change := _departure(rules, rows, answers, ask):
        raise HiddenStateError(agent, change)


def second_opinion(
    agent: Player, questions: Questions, answers: Chances, batching: Batching
) -> str | None:
    """How the agent departs from these answers when it is asked in these batches, if it does."""
    rows = questions.rows[questions.sample]
    return _departure(questions.rules, rows, answers, lambda: questions.put_to(agent, batching))


def _departure(
    rules: Rules, rows: Observations, first: Chances, ask: Callable[[], Chances]
) -> str | None:
    """Rounding can tip a network that plays its highest value. That is rare, and it repeats."""
    again = ask()
    if not (differs := abs(again - first) > ROUNDING).any():
        return None
    changed = np.unique(rows[differs], axis=0)
    if len(changed) <= 1 + len(rows) // _ANSWERS_FOR_A_TIE and np.array_equal(ask(), again):
        return None
    return change_of_mind(rules, rows, first, again)


def change_of_mind(rules: Rules, rows: Observations, first: Chances, again: Chances) -> str | None:
    """The largest difference between two sets of answers, in words, unless they agree."""
    worst = np.argmax(abs(again - first))
    if abs(again[worst] - first[worst]) <= ROUNDING:
        return None
    return (
        f"gave two answers to the same observation: it exchanges with probability "
        f"{first[worst]:.4g}, then {again[worst]:.4g}, in {decode(rows[worst], rules)}"
    )


def by_likeness(rows: Observations) -> list[Array]:
    """Like rows come together, in batches that grow from a single row."""
    return _in_growing_batches(np.lexsort(rows.T[::-1]), 12)


def one_by_one(rows: Observations) -> list[Array]:
    return list(np.arange(len(rows))[:, None])


def backwards(rows: Observations, batches: int = 1) -> list[Array]:
    return _in_growing_batches(np.arange(len(rows))[::-1], batches)


def _in_growing_batches(order: Array, most: int) -> list[Array]:
    cuts = np.unique(np.geomspace(1, len(order), most).round().astype(np.intp))[:-1]
    return np.split(order, cuts)
