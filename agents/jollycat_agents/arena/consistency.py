"""The check that a policy is a function of what it is given, which exact values depend on."""

import numpy as np

from jollycat_agents.arena.questions import Batching, Questions, typical_turns
from jollycat_agents.policies.agent import Player
from jollycat_agents.policies.interface import Chances, Masks, Observations, PolicyError
from jollycat_env.arrays import Array
from jollycat_env.options import Options
from jollycat_env.rules import Rules
from jollycat_env.views.decoding import decode

ROUNDING = 1e-4  # a float32 network's answers move a little with the size of the batch
ADVICE = (
    "A policy must keep no state of its own and draw no random numbers: to mix, return a "
    "probability, and to remember, take a `memory`"
)


def require_same_answers(
    agent: Player, rules: Rules, rows: Observations, masks: Masks, answers: Chances
) -> None:
    """Ask again, in another order, and refuse an agent that changes its mind."""
    again = agent.exchange_chances(rows[::-1].copy(), masks[::-1].copy())[::-1]
    _refuse(agent, change_of_mind(rules, rows, answers, again))


def typical_answers(agent: Player, options: Options) -> Chances:
    """The agent's answers in `typical_turns`, checked by asking twice."""
    questions = typical_turns(options)
    answers = questions.put_to(agent)
    _refuse(agent, second_opinion(agent, questions, answers, backwards))
    return answers


def second_opinion(
    agent: Player, questions: Questions, answers: Chances, batching: Batching
) -> str | None:
    """How the agent departs from these answers when it is asked in these batches, if it does."""
    again = questions.put_to(agent, batching)
    return change_of_mind(questions.rules, questions.rows[questions.sample], answers, again)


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


def backwards(rows: Observations, batches: int = 1) -> list[Array]:
    return _in_growing_batches(np.arange(len(rows))[::-1], batches)


def _in_growing_batches(order: Array, most: int) -> list[Array]:
    cuts = np.unique(np.geomspace(1, len(order), most).round().astype(np.intp))[:-1]
    return np.split(order, cuts)


def _refuse(agent: Player, change: str | None) -> None:
    if change:
        raise PolicyError(f"agent {agent.name} {change}. {ADVICE}")
