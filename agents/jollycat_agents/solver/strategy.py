"""Strategies: a policy's answer in every situation of every token state, and the way back."""

from collections.abc import Sequence
from functools import partial
from typing import TypeAlias

import numpy as np

from jollycat_agents.arena.consistency import require_same_answers
from jollycat_agents.arena.hidden_state import is_ours
from jollycat_agents.arena.match_loop import joined_tables
from jollycat_agents.policies.agent import Player
from jollycat_agents.policies.built_in.lookup import Lookup, LookupPage
from jollycat_agents.solver.chain import Block, Chain
from jollycat_agents.solver.sweeps import LANES
from jollycat_env import layout
from jollycat_env.arrays import Array
from jollycat_env.kernel import observation
from jollycat_env.kernel.compiled import compiled
from jollycat_env.kernel.records import rules_record

Strategy: TypeAlias = list[Array]  # for each block: the chance of exchanging, (situations, lanes)

_ROWS_AT_ONCE = 16384


@compiled
def _observe(
    rules: Array, tables: Array, situations: Array, rows: Array, masks: Array, scratch: Array
) -> None:
    """One row for each situation at each table."""
    table = scratch[0]
    for lane in range(len(tables)):
        scratch[0] = tables[lane]
        for number in range(len(situations)):
            seen, row = situations[number], lane * len(situations) + number
            table.turn = seen.turn
            for position in range(seen.turn + 1):
                table.cards[position] = seen.cards[position]
                table.dealt[position] = seen.dealt[position]
                table.moves[position] = seen.moves[position]
            observation.encode_turn(rules[0], table, rows[row], masks[row])


def observations(chain: Chain, tables: Array, situations: Array) -> tuple[Array, Array]:
    count = len(tables) * len(situations)
    rows = np.zeros((count, layout.size(chain.rules)), np.float32)
    masks = np.empty((count, len(layout.ACTIONS)), np.int8)
    _observe(rules_record(chain.rules), tables, situations, rows, masks, tables[:1].copy())
    return rows, masks


def strategy_of(agent: Player, chain: Chain) -> Strategy:
    """A user's code is asked in the caller's thread only."""
    ask = partial(_ask, agent, chain)
    return chain.map(ask) if is_ours(agent) else list(map(ask, chain.blocks))


def strategies_of(agents: Sequence[Player], chain: Chain) -> list[Strategy]:
    """For the seats beside a hero. An agent that holds several is asked only once."""
    distinct = {id(agent): agent for agent in agents}
    asked = {key: strategy_of(agent, chain) for key, agent in distinct.items()}
    return [asked[id(agent)] for agent in (agents if len(asked) > 1 else agents[:1])]


def _ask(agent: Player, chain: Chain, block: Block) -> Array:
    situations = block.graph.situations
    strategy = np.zeros((len(situations), LANES))
    together = max(_ROWS_AT_ONCE // len(situations), 1)
    for first in range(0, block.count, together):
        lanes = slice(first, min(first + together, block.count))
        answers = agent.exchange_chances(*observations(chain, block.tables[lanes], situations))
        strategy[:, lanes] = answers.reshape(-1, len(situations)).T
    if is_ours(agent):
        return strategy
    # Ask again: every situation, in a few states of each block.
    for lane in range(block.number % min(block.count, 8), block.count, 8):
        asked = observations(chain, block.tables[lane : lane + 1], situations)
        require_same_answers(agent, chain.rules, *asked, strategy[:, lane])
    return strategy


def as_lookup(chain: Chain, strategy: Strategy) -> Lookup:
    pages = {}
    for living in range(2, chain.players + 1):
        blocks = [block for block in chain.blocks if block.graph.living == living]
        graph = blocks[0].graph
        tables = joined_tables([block.tables[: block.count] for block in blocks])
        rows, _ = observations(chain, tables, graph.situations[:1])
        chances = np.concatenate([strategy[block.number].T[: block.count] for block in blocks])
        pages[living] = LookupPage.build(chain.rules, rows, graph.keys, chances)
    return Lookup(chain.rules, chain.players, pages)
