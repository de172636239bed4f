"""`odds`: the card counter, which takes the action that is less likely to lose the showdown.

A round is a chain: each player's move depends on the card in hand and a little public context, and
passes at most one card to the right. So one forward pass over the positions, as in a hidden Markov
model, gives

    P(the moves so far, I end with card f, and nobody else ends with a card that saves me).

Moves before mine are evidence; moves after mine are averaged over, which lets a low card travel.
Cards that I have seen are pinned to the position they were dealt to. The rest are taken as
independent draws from the unseen cards.

The others are modelled as counters too: `model[position, context, card]` is how likely one is to
exchange, fitted for each number of players by fictitious play of this same calculation.
"""

from functools import lru_cache

import numpy as np

from jollycat_agents.policies.interface import Chances, Masks, Observations, from_exchange
from jollycat_env import layout
from jollycat_env.checks import MAX_PLAYERS
from jollycat_env.kernel import game, observation
from jollycat_env.kernel.compiled import compiled, compiled_allocating
from jollycat_env.kernel.records import Array, Record, new_tables, pack
from jollycat_env.layout import BLOCKED, KEEP, TRADE
from jollycat_env.rules import Rules

# What a player about to act has seen: only keeps, an earlier trade, an earlier block, or a trade
# with itself that brought a card no higher than its own, or a higher one.
QUIET, SWAPPED, STUCK, HANDED, SAFE = range(5)
CONTEXTS = 5
# The other player does not deal and nor do I; the other deals; I deal.
NEITHER, THEY_DEAL, I_DEAL = range(3)

_FITTING_ROUNDS = 16
_DOUBT = 0.01  # no move of another player is ever taken as impossible
_SOFTNESS = 0.06  # the difference in risk over which a modelled player changes its mind
_MEMORY = 2**20  # decisions remembered, in 8 MB


@compiled
def _count_cards(rules: Record, table: Record, priors: Array) -> None:
    """`priors[position]`: the distribution of the card dealt there. The last is the deck's top."""
    me, unseen = table.turn + 0, priors[table.living]
    priors[:] = 0
    origin = me
    while origin > 0 and table.moves[origin - 1] == TRADE:
        origin -= 1
    for mover in range(me):
        if table.moves[mover] == BLOCKED and mover + 1 != origin:
            priors[mover + 1, game.shown_card(table, mover)] = 1
    priors[me, table.dealt[me]] = 1
    if origin != me:
        priors[origin, table.cards[me]] = 1
    for index in range(rules.cards):
        unseen[rules.deck[index]] += 1
    for rank in range(rules.ranks):
        unseen[rank] = max(unseen[rank] - priors[: table.living, rank].sum(), 0.0)
    total = max(unseen.sum(), 1.0)
    for rank in range(rules.ranks):
        unseen[rank] /= total
    for position in range(table.living):
        if priors[position].sum() == 0:
            for rank in range(rules.ranks):
                priors[position, rank] = unseen[rank]


@compiled
def _pass_on(
    rules: Record, keeps: Array, trades: Array, made: int, prior: Array, ends: Array, hand: Array
) -> None:
    """One player's move. `hand[context, card]` becomes the weights of the next player's hand.

    `made` is the move if it is known, and otherwise -1. `ends[card]` weighs the mover's final card.
    """
    hand[:] = 0
    stuck = 0.0
    for context in range(CONTEXTS):
        kept = 0.0
        for card in range(rules.ranks):
            kept += keeps[context, card] * ends[card]
            stuck += trades[context, card] * ends[card]
        for card in range(rules.ranks):
            hand[context if context < HANDED else SWAPPED, card] += kept * prior[card]
    swapped = 0.0
    for card in range(rules.ranks):
        if not game.blocks(rules, card):
            swapped += prior[card] * ends[card]
        elif made != TRADE:
            hand[STUCK, card] += stuck * prior[card]
    if made != BLOCKED:
        lower = 0.0  # the weight of the neighbour having been dealt less than it now receives
        for card in range(rules.ranks):
            passed = trades[:, card].sum()
            hand[SAFE, card] = passed * lower
            hand[HANDED, card] = passed * max(swapped - lower, 0.0)
            if not game.blocks(rules, card):
                lower += prior[card] * ends[card]


@compiled
def _weigh(
    rules: Record,
    table: Record,
    model: Array,
    priors: Array,
    exchange: bool,
    mine: Array,
    others: Array,
    work: Array,
) -> float:
    """The probability of the moves so far, times the weights of everyone's final cards."""
    me, dealer = table.turn + 0, table.living - 1
    hand, keeps, trades = work[0], work[1], work[2]
    hand[:] = 0
    for card in range(rules.ranks):
        hand[QUIET, card] = priors[0, card]
    total = 0.0
    for position in range(dealer + 1):
        made = table.moves[position] if position < me else -1
        for context in range(CONTEXTS):
            for card in range(rules.ranks):
                chance = 1.0 * exchange if position == me else model[position, context, card]
                keeps[context, card] = hand[context, card] * (1 - chance) * (made <= KEEP)
                trades[context, card] = hand[context, card] * chance * (made != KEEP)
        role = I_DEAL if me == dealer else (THEY_DEAL if position == dealer else NEITHER)
        ends, prior = mine if position == me else others[role], priors[position + 1]
        if position < dealer:
            _pass_on(rules, keeps, trades, made, prior, ends, hand)
            continue
        refused, drawn = 0.0, 0.0
        for top in range(rules.ranks):
            if rules.draw_blocked and game.blocks(rules, top):
                refused += prior[top]
            else:
                drawn += prior[top] * ends[top]
        for card in range(rules.ranks):
            total += keeps[:, card].sum() * ends[card]
            total += trades[:, card].sum() * (refused * ends[card] + drawn)
    return total


@compiled_allocating
def _relief(rules: Record, table: Record, model: Array, losing: Array, shares: Array) -> float:
    """How much less likely the seat to act is to lose the showdown if it exchanges."""
    priors = np.empty((table.living + 1, rules.ranks))
    work = np.empty((3, CONTEXTS, rules.ranks))
    _count_cards(rules, table, priors)
    anything = np.ones((3, rules.ranks))
    evidence = _weigh(rules, table, model, priors, False, anything[0], anything, work)
    mine = np.zeros(rules.ranks)
    relief = 0.0
    for card in range(rules.ranks):
        mine[card] = 1
        for term in range(len(shares)):
            others = losing[term, card]
            risk = -_weigh(rules, table, model, priors, True, mine, others, work)
            if card == table.cards[table.turn]:
                risk += _weigh(rules, table, model, priors, False, mine, others, work)
            relief += shares[term] * risk
        mine[card] = 0
    return relief / evidence if evidence > 0 else 0.0


@compiled
def _stage(rules: Record, table: Record, position: int, context: int, card: int) -> None:
    """The plainest history that puts this card, in this context, at this position."""
    table.turn = position
    table.moves[:] = KEEP
    table.dealt[1] = rules.ranks - 1
    table.cards[position] = table.dealt[position] = card
    if context == SWAPPED and position > 1:
        table.moves[0] = TRADE
    elif context == STUCK:
        table.moves[0] = BLOCKED
    elif context == HANDED and position > 0:
        table.moves[position - 1] = TRADE
        table.dealt[position] = max(rules.block_from - 1, 0)


@compiled_allocating
def _fit(rules: Array, tables: Array, living: int, losing: Array, shares: Array) -> Array:
    table = tables[0]
    table.living = living
    model = np.full((MAX_PLAYERS, CONTEXTS, rules[0].ranks), _DOUBT)
    model[:, :SAFE, : rules[0].ranks // 3] = 1 - _DOUBT
    for iteration in range(_FITTING_ROUNDS):
        for position in range(living):
            for context in range(SAFE):
                for card in range(rules[0].ranks):
                    _stage(rules[0], table, position, context, card)
                    reply = 0.5 + _relief(rules[0], table, model, losing, shares) / _SOFTNESS
                    if game.blocks(rules[0], card) and reply <= 0.75:
                        reply = 0.0  # with next to no risk either way, people keep a good card
                    change = min(max(reply, _DOUBT), 1 - _DOUBT) - model[position, context, card]
                    model[position, context, card] += change * 2 / (iteration + 2)
    return model


@compiled
def _fill_losing(rules: Array, tables: Array, losing: Array) -> None:
    """`losing[mine, role, theirs]`: whether the kernel makes me pay beside that one other card."""
    table = tables[0]
    for role in range(3):
        table.living = 3 if role == NEITHER else 2
        table.cards[2] = rules[0].ranks
        me = 1 if role == I_DEAL else 0
        for mine in range(rules[0].ranks):
            for theirs in range(rules[0].ranks):
                table.cards[me], table.cards[1 - me] = mine, theirs
                losing[mine, role, theirs] = game.judge(rules[0], table)[0] >> me & 1


@compiled_allocating
def _decide(
    rules: Array,
    tables: Array,
    rows: Array,
    models: Array,
    losing: Array,
    shares: Array,
    memory: Array,
) -> Array:
    exchange = np.empty(len(rows), np.bool_)
    table, one = tables[0], np.uint64(1)
    for index in range(len(rows)):
        observation.read_round(rules[0], rows[index], table)
        key = observation.situation_key(table) | one
        slot = (key >> one) % np.uint64(len(memory))
        known = memory[slot]  # the key with the answer in its last bit: threads may share it
        if known | one != key:
            relief = _relief(rules[0], table, models[table.living], losing, shares)
            known = memory[slot] = key if relief > 1e-9 else key ^ one
        exchange[index] = known & one
    return exchange


def _losing_terms(rules: Rules) -> tuple[Array, Array]:
    """The chance of losing, as a weighted sum of products over the other players' cards."""
    ranks = len(rules.copies)
    losing = np.empty((ranks, 3, ranks))
    _fill_losing(pack(rules), new_tables(1, MAX_PLAYERS), losing)
    if rules.jolly_pair != "next_lowest_pays":
        return losing[None], np.ones(1)
    # One Jolly elsewhere saves me, but two do not. With A(z) weighing each Jolly by z, the chance
    # is A(1) - A'(0), and a small difference gives that derivative.
    terms, small = np.stack([losing] * 3), 1e-6
    terms[:, 1:, :, game.JOLLY] = np.array([1, small, 0])[:, None, None]
    return terms, np.array([1, -1 / small, 1 / small])


class Odds:
    def __init__(self, rules: Rules) -> None:
        self.rules = rules
        self._losing, self._shares = _losing_terms(rules)
        self._models = np.zeros((MAX_PLAYERS + 1, MAX_PLAYERS, CONTEXTS, len(rules.copies)))
        self._fitted = 1  # models are fitted up to this many players
        self._memory = np.zeros(_MEMORY, np.uint64)

    def probabilities(self, observations: Observations, action_masks: Masks) -> Chances:
        rows = layout.as_rows(observations, self.rules)
        rules, scratch = pack(self.rules), new_tables(1, MAX_PLAYERS)
        largest = np.nanmax(rows[:, layout.slices(self.rules)["living"]], initial=0.2)
        for living in range(self._fitted + 1, int(min(largest, 1) * MAX_PLAYERS + 0.5) + 1):
            self._models[living] = _fit(rules, scratch, living, self._losing, self._shares)
            self._fitted = living
        known = (self._models, self._losing, self._shares, self._memory)
        return from_exchange(_decide(rules, scratch, rows, *known), action_masks)

    def __reduce__(self) -> tuple[object, ...]:
        return shared_odds, (self.rules,)


@lru_cache(maxsize=4)
def shared_odds(rules: Rules) -> Odds:
    """One counter for each set of rules, so that its models are fitted once."""
    return Odds(rules)
