"""The check that a policy is a function of its observation, which exact values depend on."""

from dataclasses import replace

import numpy as np

from jollycat_agents.arena.games import Games
from jollycat_agents.arena.match_loop import Arena
from jollycat_agents.policies.agent import Player
from jollycat_agents.policies.interface import Chances, Masks, Observations, PolicyError
from jollycat_env.options import Options
from jollycat_env.rules import Rules
from jollycat_env.views.view import decode

_ROUNDING = 1e-4  # a float32 network's answers move a little with the size of the batch


class _Listener:
    """A player that notes what it is asked."""

    name = "listener"

    def __init__(self) -> None:
        self.turns: list[tuple[Observations, Masks]] = []

    def exchange_chances(self, observations: Observations, masks: Masks) -> Chances:
        self.turns.append((observations, masks))
        return np.full(len(masks), 0.4)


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
    listener, streams = _Listener(), np.arange(count // 20)
    games = Games(replace(options, max_rounds=min(options.max_rounds, 250)), 0, streams)
    games.seat([listener], np.zeros((len(streams), options.players), np.int64))
    games.play()
    rows, masks = (np.concatenate(part) for part in zip(*listener.turns, strict=True))
    chosen = np.linspace(0, len(rows) - 1, min(count, len(rows))).astype(np.intp)
    return rows[chosen], masks[chosen]


def opening_turns(options: Options) -> tuple[Observations, Masks]:
    """Each position with each card, in a first round in which everyone before it kept."""
    ranks = len(options.rules.copies)
    arena = Arena(options, options.players * ranks)
    arena.start(arena.everyone, 0, arena.everyone)
    arena.tables["cards"] = arena.tables["dealt"] = (arena.everyone % ranks)[:, None]
    for position in range(1, options.players):
        waiting = arena.everyone[position * ranks :]
        arena.play_on(waiting, np.zeros(len(waiting)))
    return arena.observe(arena.everyone)


def typical_answers(agent: Player, options: Options) -> Chances:
    """The agent's answers in `typical_turns`, checked by asking twice."""
    rows, masks = typical_turns(options)
    answers = agent.exchange_chances(rows.copy(), masks.copy())
    require_same_answers(agent, options.rules, rows, masks, answers)
    return answers
