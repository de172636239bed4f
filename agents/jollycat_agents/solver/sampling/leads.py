"""The lead of exchanging over keeping: both are played to the showdown on the same cards.

The others answer with their real policies, which are asked once about each distinct situation. A
showdown is scored by the seat's value after it. Each half of the deals has its own value function.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from jollycat_agents.arena.match_loop import observe_turns
from jollycat_agents.luck.value_function import ValueFunction, value_after
from jollycat_agents.policies.agent import Player
from jollycat_agents.solver.sampling.decisions import Decisions
from jollycat_agents.solver.sampling.redeals import HALVES, likelihoods, redeal
from jollycat_agents.threads import stop_if_unwanted
from jollycat_env import layout
from jollycat_env.arrays import Array
from jollycat_env.kernel import bits, chance, game
from jollycat_env.kernel.compiled import compiled, compiled_allocating
from jollycat_env.kernel.records import rules_record
from jollycat_env.rules import Rules

# Weighted sums over deals. A risk is that of losing the round.
WEIGHT, LEAD, LEAD_SQUARED, RISK_OF_KEEPING, RISK_OF_EXCHANGING = range(5)
SUMS = 5
_DEALS_AT_ONCE, _CELLS_AT_ONCE = 4096, 16384


@dataclass(frozen=True)
class Lookahead:
    rules: Rules
    others: Sequence[Player]  # by kind
    value_function: Sequence[ValueFunction]  # by half

    def sums(self, decisions: Decisions, deals: range) -> Array:
        """By decision, half and kind of sum, over these deals of each half."""
        sums = np.zeros((len(decisions.keys), HALVES, SUMS))
        most = min(_DEALS_AT_ONCE // len(deals), 2 * _CELLS_AT_ONCE // len(self.rules.copies) ** 2)
        together, record = max(most, 1), rules_record(self.rules)
        for start in range(0, len(sums), together):
            stop_if_unwanted()
            part = slice(start, start + together)
            some = Decisions(*(column[part] for column in decisions))
            likely = likelihoods(self.rules, some, partial(self._ask, some.kinds))
            tables, weights = redeal(self.rules, some, likely, deals)
            self._play(some.kinds, tables.reshape(-1))
            for half, value_function in enumerate(self.value_function):
                _score(
                    record,
                    value_function,
                    some.tables,
                    some.kinds,
                    tables,
                    weights,
                    half,
                    sums[part],
                )
        return sums

    def _play(self, kinds: Array, tables: Array) -> None:
        each = len(tables) // len(kinds)
        paths = (np.arange(len(tables)) // each).astype(np.uint64)
        while True:
            firsts, answers = _distinct(tables, paths)
            if not len(firsts):
                return
            chances = self._ask(kinds, tables.take(firsts), firsts // each)
            _move(rules_record(self.rules), tables, answers, chances)

    def _ask(self, kinds: Array, tables: Array, decisions: Array) -> Array:
        movers = kinds[decisions, tables["order"][np.arange(len(tables)), tables["turn"]]]
        chances = np.empty(len(tables))
        record, features = rules_record(self.rules), layout.size(self.rules)
        for kind, player in enumerate(self.others):
            if len(chosen := np.flatnonzero(movers == kind)):
                rows, masks = observe_turns(record, tables, chosen, features)
                chances[chosen] = player.exchange_chances(rows, masks)
        return chances


@compiled_allocating
def _distinct(tables: Array, paths: Array) -> tuple[Array, Array]:
    """The first table in each distinct situation, and for each table its number among those.

    `paths` are digests of the decision and the moves since, and take in the latest move here.
    """
    size = 2 << int(np.log2(len(tables)) + 0.999)
    keys, numbers = np.zeros(size, np.uint64), np.empty(size, np.int32)
    firsts, answers, count = np.empty(len(tables), np.int64), np.empty(len(tables), np.int32), 0
    for index, table in enumerate(tables):
        turn = table.turn
        if turn == table.living:
            continue
        move = table.moves[turn - 1]
        shown = game.shown_card(table, turn - 1) * (move == layout.BLOCKED)
        paths[index] = chance.child_key(paths[index], move + shown)
        key = chance.child_key(paths[index], table.cards[turn] << 8 | table.dealt[turn])
        slot = chance.below(key, size)
        while keys[slot] != key and keys[slot] != 0:
            slot = (slot + 1) & (size - 1)
        if keys[slot] == 0:
            keys[slot], numbers[slot], firsts[count] = key, count, index
            count += 1
        answers[index] = numbers[slot]
    return firsts[:count], answers


@compiled
def _move(rules: Array, tables: Array, answers: Array, chances: Array) -> None:
    for index, table in enumerate(tables):
        if table.turn < table.living:
            exchanges = chance.choice_draw(table, table.order[table.turn]) < chances[answers[index]]
            game.move(rules[0], table, game.exchange_action(table) * exchanges)


@compiled_allocating
def _score(
    rules: Array,
    value_function: ValueFunction,
    origins: Array,
    kinds: Array,
    tables: Array,
    weights: Array,
    half: int,
    sums: Array,
) -> None:
    scratch, worth = origins[:1].copy(), np.empty(2 << origins[0].players)  # by losers and pair
    for row, origin in enumerate(origins):
        scratch[0], seat, lineup = origin, origin.order[origin.turn], kinds[row]
        worth[: 2 << origin.living] = -1
        for deal in range(tables.shape[2]):
            lead, weight = 0.0, weights[row, half, deal]
            for action in range(2):
                losers, pair = game.judge(rules[0], tables[row, half, deal, action])
                result = 2 * losers + pair
                if worth[result] < 0:
                    worth[result] = value_after(
                        value_function, origin, scratch[0], losers, pair, seat, lineup
                    )
                lead = worth[result] - lead
                sums[row, half, RISK_OF_KEEPING + action] += weight * bits.has(losers, origin.turn)
            sums[row, half, WEIGHT] += weight
            sums[row, half, LEAD] += weight * lead
            sums[row, half, LEAD_SQUARED] += weight * lead * lead
