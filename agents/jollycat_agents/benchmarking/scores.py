"""An agent's scores. Each plays a fixed number of games, so its time is bounded however weak the
agent is."""

from dataclasses import asdict
from typing import Any

from jollycat_agents import extras
from jollycat_agents.analysis.exploit import exploit
from jollycat_agents.arena.consistency import HiddenStateError
from jollycat_agents.arena.hidden_state import FEW_QUESTIONS, refuse_hidden_state
from jollycat_agents.benchmarking.results import AgentScores, Score
from jollycat_agents.grading.evaluate import evaluate
from jollycat_agents.policies.agent import Agent, is_actor, looks_back
from jollycat_agents.policies.built_in.population import HELD_OUT
from jollycat_agents.policies.interface import check_fit
from jollycat_agents.policies.loading.specs import AgentLike, load_agent
from jollycat_agents.solver.answers import has_quick_gain
from jollycat_agents.table_flags import table_options
from jollycat_env.errors import UsageError
from jollycat_env.options import Options

GAIN_GAMES, WIN_RATE_GAMES = 2000, 40_000


def three_scores(spec: AgentLike, setup: Options, seed: int, **work: Any) -> AgentScores:
    """`work` is `workers`, `scheduler` and `progress`."""
    rules, agent = setup.rules, load_agent(spec, setup.rules, setup.players)
    largest = table_options(min(rules.max_players, sum(rules.copies) - 1), rules, None)
    gain = large_gain = None
    if (dear := why_dear(agent, setup)) or looks_back(agent):
        notes = [f"It has no gain, since it {dear or 'has memory or reads the history'}."]
    else:
        large_gain = gain = gain_of(spec, setup, seed, GAIN_GAMES, **work)
        notes = []
        try:
            check_fit(agent.policy, rules, largest.players)
        except UsageError as error:
            large_gain, notes = None, [f"It has no gain at {largest.players} players: {error}."]
        if large_gain and largest.players != setup.players:
            large_gain = gain_of(spec, largest, seed, GAIN_GAMES, **work)
    return AgentScores(
        agent=agent.name,
        gain=gain,
        large_gain=large_gain,
        win_rate=win_rate_of(spec, setup, seed, None if dear else WIN_RATE_GAMES, **work),
        notes=tuple(notes),
        seed=seed,
        rules=asdict(rules),
        versions=extras.versions(),
    )


def why_dear(agent: Agent, setup: Options) -> str | None:
    """Why its calls may be dear, if they may. It then gets few games, and no gain."""
    try:
        refuse_hidden_state([agent], setup, FEW_QUESTIONS)
    except HiddenStateError:
        return "has hidden state, or dice of its own"
    return "is an actor" if is_actor(agent) else None


def gain_of(spec: AgentLike, setup: Options, seed: int, games: int, **work: Any) -> Score:
    """Exact where that is quick, and otherwise from so many games."""
    how: dict[str, Any] = {"method": "sampled", "games": games}
    if has_quick_gain(setup):
        how = {"method": "exact", "workers": 1, "scheduler": None}
    found = exploit(spec, players=setup.players, rules=setup.rules, seed=seed, **work | how)
    return Score(found.gain, found.ci95, setup.players, found.method, found.games, found.too_low)


def win_rate_of(
    spec: AgentLike, setup: Options, seed: int, games: int | None, **work: Any
) -> Score:
    """Without `games`, it plays as many as `evaluate` gives an agent whose calls are dear."""
    work |= {"games": games} if games else {"workers": 1}
    table: dict[str, Any] = {"players": setup.players, "rules": setup.rules, "seed": seed}
    found = evaluate(spec, vs=HELD_OUT, **table, **work)
    return Score(found.win_rate, found.ci95, setup.players, found.method, found.games)
