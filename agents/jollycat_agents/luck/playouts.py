"""Playouts for a learner: rounds played out from copies of its tables, with the luck taken out.

A finished round is worth the learner's chance of winning from the tokens that it leaves, less the
round's luck: the surprise in who paid, times what each payment is worth. A decision's lead is the
worth of exchanging less that of keeping, with both played on the same cards.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from jollycat_agents.arena.hidden_state import is_ours
from jollycat_agents.arena.match_loop import observe_turns
from jollycat_agents.luck.deck import deck_of
from jollycat_agents.luck.forecast import PAIR, WHOLE_SETS, Forecast
from jollycat_agents.luck.rounds import Rounds
from jollycat_agents.luck.surprise import surprises
from jollycat_agents.policies.agent import Player, refuse_looking_back
from jollycat_agents.threads import threaded_map
from jollycat_env import layout
from jollycat_env.arrays import Array
from jollycat_env.checks import MAX_PLAYERS, MAX_TOKENS
from jollycat_env.kernel import bits, chance, game, observation
from jollycat_env.kernel.compiled import compiled, whole
from jollycat_env.kernel.records import Record, new_tables, rules_record
from jollycat_env.layout import KEEP
from jollycat_env.rules import Rules

LEARNER = 0  # its index among the players
_NOBODY, _FIRST_PAYER = 1, 2  # after `PAIR`, the results that a round's luck is priced by
_STRENGTHS = np.exp(2.5 * np.sqrt(np.arange(MAX_TOKENS + 1)))  # a rough race, by tokens
_PUT_OUT = 0.12  # the share of the critic's rounds that the learner sits out
_AT_ONCE = 1024
_REDEALT = -4  # a counter of a game's key that nothing else uses


class TokenStates(NamedTuple):
    """Token states. A seat wins from one with the chance sigmoid(`odds` + the critic's output)."""

    rows: Array  # its observation at the start of the round, without cards
    odds: Array


@dataclass(frozen=True)
class Playouts:
    """Methods take `tables` at which the learner is to act, and who holds each of their seats."""

    rules: Rules
    players: Sequence[Player]
    critic: Callable[[Array], Array]
    habits: Array  # of the learner, and of its opponents
    forecast: Forecast

    def __post_init__(self) -> None:
        refuse_looking_back(self.players, "paired training", "train against it with --no-paired")

    def leads(self, tables: Array, occupants: Array) -> tuple[Array, Array]:
        """Each decision's lead, and what a token is worth there."""
        leads, stakes = np.empty((2, len(tables)))

        def play_both(start: int) -> None:
            part = slice(start, start + _AT_ONCE)
            both, seated = tables[part].repeat(2), occupants[part].repeat(2, 0)
            seats = _seats_to_act(both)
            _move(self._record, both, np.arange(len(both)), np.arange(len(both)) % 2.0)
            self._play(both, seated)
            worths, stakes[part] = self._worths(both, seated, seats, 2)
            leads[part] = worths[:, 1] - worths[:, 0]

        starts = range(0, len(tables), _AT_ONCE)
        in_threads = len(starts) > 1 and all(map(is_ours, self.players))
        list((threaded_map if in_threads else map)(play_both, starts))
        return leads, stakes

    def whole_rounds(self, tables: Array, occupants: Array) -> tuple[TokenStates, Array, Rounds]:
        """New rounds from these tables' tokens: each one's state and worth, and how it went."""
        tables, seats = tables.copy(), _seats_to_act(tables)
        states = self._empty_states(len(tables))
        _deal_anew(self._record, tables, seats, _STRENGTHS, *states)
        rounds = Rounds(tables, self._play(tables, occupants), np.arange(len(tables)))
        return states, self._worths(tables, occupants, seats, 1)[0][:, 0], rounds

    @property
    def _record(self) -> Array:
        return rules_record(self.rules)

    def _empty_states(self, count: int) -> TokenStates:
        return TokenStates(np.zeros((count, layout.size(self.rules)), np.float32), np.empty(count))

    def _play(self, tables: Array, occupants: Array) -> Array:
        """Up to the showdown. Gives each position's chance of exchanging."""
        chances, chosen = np.zeros((len(tables), MAX_PLAYERS)), np.arange(len(tables))
        turns, living, features = tables["turn"], tables["living"], layout.size(self.rules)
        while len(chosen := chosen[turns[chosen] < living[chosen]]):
            movers = occupants[chosen, tables["order"][chosen, turns[chosen]]]
            for number, player in enumerate(self.players):
                if len(theirs := chosen[movers == number]):
                    rows, masks = observe_turns(self._record, tables, theirs, features)
                    answers = chances[theirs, turns[theirs]] = player.exchange_chances(rows, masks)
                    _move(self._record, tables, theirs, answers)
        return chances

    def _worths(
        self, tables: Array, occupants: Array, seats: Array, each: int
    ) -> tuple[Array, Array]:
        """Of finished rounds, of which `each` in a row began alike; and what a token is worth."""
        # The moves count as given, so that the luck is that of the cards alone.
        rounds = Rounds(tables, 1.0 * (tables["moves"] != KEEP), np.arange(len(tables)))
        kinds = (occupants != LEARNER).astype(np.int64)
        found = surprises(deck_of(self.rules), self.forecast, self.habits, rounds, kinds, seats)
        results = tables["living"][::each].astype(np.int64) + _FIRST_PAYER + each
        states, scratch = self._empty_states(int(results.sum())), new_tables(1, 2)
        places = np.empty((len(tables) // each, _FIRST_PAYER + MAX_PLAYERS + each), np.int64)
        count = _list_results(self._record, tables, seats, _STRENGTHS, scratch, places, *states)
        values = expit(states.odds[:count] + self.critic(states.rows[:count]))
        worths, stakes = np.empty((len(places), each)), np.empty(len(places))
        _price(tables, seats, found, places, values, worths, stakes)
        return worths, stakes


def _seats_to_act(tables: Array) -> Array:
    return np.asarray(tables["order"][np.arange(len(tables)), tables["turn"]], np.int64)


@compiled
def _move(rules: Array, tables: Array, chosen: Array, chances: Array) -> None:
    for row, index in enumerate(chosen):
        table = tables[index]
        exchanges = chance.choice_draw(table, table.order[table.turn]) < chances[row]
        game.move(rules[0], table, game.exchange_action(table) * exchanges)


@compiled
def _describe(rules: Record, table: Record, seat: int, strengths: Array, row: Array) -> float:
    """Write the token state of a table that has just been dealt, and give its rough odds."""
    observation.encode(rules, table, seat, row)
    for card in range(rules.ranks):
        row[rules.card_at + card] = row[rules.dealt_at + card] = 0
    own, total = strengths[whole(table.tokens[seat])], 0.0
    for other in range(table.players):
        total += strengths[whole(table.tokens[other])]
    return float(np.log(own / (total - own)))


@compiled
def _deal_anew(
    rules: Array, tables: Array, seats: Array, strengths: Array, rows: Array, odds: Array
) -> None:
    """A learner that is out never acts, but a Jolly pair may bring it back, so some are put out."""
    for index, table in enumerate(tables):
        seat = seats[index]
        key = chance.child_key(chance.child_key(table.game_key, _REDEALT), table.round)
        table.game_key = key = chance.child_key(key, seat)
        if table.living > 2 and chance.below(chance.child_key(key, _REDEALT), 100) < 100 * _PUT_OUT:
            table.tokens[seat] = 0
            if table.dealer == seat:
                game.pass_deal(table)
        game.deal(rules[0], table)
        odds[index] = _describe(rules[0], table, seat, strengths, rows[index])


@compiled
def _list_results(
    rules: Array,
    tables: Array,
    seats: Array,
    strengths: Array,
    scratch: Array,
    places: Array,
    rows: Array,
    odds: Array,
) -> int:
    """Describe the states after a Jolly pair, after no payment, after each position's payment
    alone, and after each real showdown. `places` gets their rows. Gives the number of rows."""
    each, count, after = len(tables) // len(places), 0, scratch[0]
    for group in range(len(places)):
        first, seat = group * each, seats[group * each]
        living = tables[first].living
        for result in range(_FIRST_PAYER + living + each):
            real = result - _FIRST_PAYER - living
            losers, pair = 1 << result >> _FIRST_PAYER, result == PAIR
            if real >= 0:
                losers, pair = game.judge(rules[0], tables[first + real])
                if not pair and losers and not bits.several(losers):
                    payer = 0
                    while not bits.has(losers, payer):
                        payer += 1
                    places[group, result] = places[group, _FIRST_PAYER + payer]
                    continue
            scratch[0], places[group, result] = tables[first], count
            if game.settle(after, losers, pair) == 1:
                odds[count] = np.inf if after.tokens[seat] else -np.inf
            else:
                game.pass_deal(after)
                game.set_turn_order(after)
                after.turn = 0
                odds[count] = _describe(rules[0], after, seat, strengths, rows[count])
            count += 1
    return count


@compiled
def _price(
    tables: Array,
    seats: Array,
    found: Array,
    places: Array,
    values: Array,
    worths: Array,
    stakes: Array,
) -> None:
    """Payments are priced one by one, even where several come together."""
    each = worths.shape[1]
    for index, table in enumerate(tables):
        group, living, lanes = index // each, table.living, found[index].lanes
        usual = values[places[group, _NOBODY]]
        luck = lanes[PAIR] * (values[places[group, PAIR]] - usual)
        for back in range(living):
            surprise = lanes[1 + back]
            if living <= WHOLE_SETS:
                surprise = 0.0
                for payers in range(1, 1 << living):
                    surprise += bits.has(payers, back) * lanes[payers]
            luck += surprise * (values[places[group, _FIRST_PAYER + living - 1 - back]] - usual)
        real = places[group, _FIRST_PAYER + living + index % each]
        worths[group, index % each] = values[real] - luck
        own = max(table.position[seats[index]], 0)
        stakes[group] = usual - values[places[group, _FIRST_PAYER + own]]
