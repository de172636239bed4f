"""Exact answers about whole games."""

from collections.abc import Iterable

from jollycat_agents.policies.agent import Player, refuse_looking_back
from jollycat_agents.solver.chain import Chain, EndlessGameError, build_chain
from jollycat_agents.solver.size import require_feasible, size_of
from jollycat_env.options import Options


def chain_for(options: Options, instead: str, agents: Iterable[Player] = ()) -> Chain:
    """The game's chain, for these agents. A refusal gives `instead` as the way out."""
    refuse_looking_back(agents, "exact analysis", instead)
    require_feasible(options.rules, options.players, instead)
    return build_chain(options.rules, options.players)


def has_quick_gain(options: Options) -> bool:
    """Whether the game has exact gains, and one takes only seconds."""
    try:
        return size_of(options.rules, options.players).quick and bool(chain_for(options, ""))
    except EndlessGameError:
        return False
