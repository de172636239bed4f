"""The fixed opponents of every board: the members of the pools, and the panel."""

from functools import cache

from jollycat_agents.arena.lineup import Lineup
from jollycat_agents.policies.agent import Player
from jollycat_agents.policies.built_in.population import POOLS, TRAINING
from jollycat_agents.policies.loading.specs import heuristics
from jollycat_agents.workers.packing import PackedAgent, pack_agent
from jollycat_agents.workers.runner import Key, Players
from jollycat_env.rules import Rules

_BESIDE_THE_POPULATION = 0.25  # how often any other is drawn in a pilot, beside one of its members


@cache
def fixed_opponents(rules: Rules) -> tuple[PackedAgent, ...]:
    """To a baseline, each is the *kind* of player that has its place here."""
    specs = (*(spec for pool in POOLS.values() for spec in pool), *heuristics(rules))
    return tuple(pack_agent(spec, spec) for spec in dict.fromkeys(specs))


def among_fixed_opponents(key: Key, player: Player, others: Players, rules: Rules) -> Players:
    """These, and one player. No other entry can be reached."""
    fixed: dict[Key, Player] = {each.digest: others[each.digest] for each in fixed_opponents(rules)}
    return fixed | {key: player}


def lineup_of(opponents: str, rules: Rules) -> Lineup[Key]:
    """For a pool, or a member of the panel."""
    return _lineup(POOLS.get(opponents, (opponents,)), 0.0, rules)


def pilot_lineup(rules: Rules) -> Lineup[Key]:
    return _lineup(POOLS[TRAINING], _BESIDE_THE_POPULATION, rules)


def _lineup(members: tuple[str, ...], others: float, rules: Rules) -> Lineup[Key]:
    """Every line-up lists them all, so that they keep their kinds."""
    fixed = fixed_opponents(rules)
    weights = tuple(1.0 if packed.name in members else others for packed in fixed)
    return Lineup(tuple(packed.digest for packed in fixed), weights)
