"""`odds`: the card counter, which takes the action that is less likely to lose the showdown.

A round is a chain: each player's move depends on the card in hand and a little public context, and
passes at most one card to the right. So one forward pass over the positions, as in a hidden Markov
model, gives

    P(the moves so far, I end with card f, and nobody else ends with a card that saves me).

Moves before mine are evidence; moves after mine are averaged over, which lets a low card travel.
Cards that I have seen are pinned to the position they were dealt to. The rest are taken as
independent draws from the unseen cards.

The others are modelled as counters too: `model[position, context, card]` is how likely one is to
exchange, fitted for each number of players by fictitious play of this same calculation. At a small
table it is mixed with a careful threshold player, so as not to read too much into a middling card.
"""

import threading
from functools import lru_cache
from typing import TypeAlias

import numpy as np

from jollycat_agents.policies.interface import Chances, Masks, Observations, OwnPolicy
from jollycat_env import layout
from jollycat_env.arrays import Array
from jollycat_env.checks import MAX_PLAYERS
from jollycat_env.kernel import chance, game, observation
from jollycat_env.kernel.compiled import compiled, compiled_apart, whole
from jollycat_env.kernel.records import Record, new_tables, rules_record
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
_SMALL_TABLE, _CAREFUL_SHARE = 4, 0.35  # up to so many in, so much of the model is a rule of thumb
_TIE = 1e-9  # a smaller gain is rounding error, and no reason to exchange
_MEMORY_BITS = 20  # a million decisions are remembered, in 8 MB
_SLOT_SHIFT, _ONE = np.uint64(64 - _MEMORY_BITS), np.uint64(1)
_READ = ("card", "dealt", "living", "dealer", "traded", "shown")  # the fields that decide
_fitting = threading.Lock()
_Room: TypeAlias = tuple[Array, Array, Array, Array, Array]


def _new_room(ranks: int) -> _Room:
    """For `_relief`: the priors, my final card, working space, and never and always exchanging."""
    priors, scratch = np.zeros((MAX_PLAYERS + 1, ranks)), np.zeros((CONTEXTS + 2, ranks + CONTEXTS))
    return priors, np.zeros(ranks), scratch, np.zeros((CONTEXTS, ranks)), np.ones((CONTEXTS, ranks))


@compiled
def _count_cards(rules: Record, table: Record, priors: Array) -> None:
    """The distribution of the card dealt to each position, and then that of the deck's top."""
    for position in range(table.living + 1):
        for rank in range(rules.ranks):
            priors[position, rank] = 0
    me, unseen = table.turn, priors[table.living]
    origin = me
    while origin > 0 and table.moves[origin - 1] == TRADE:
        origin -= 1
    for index in range(rules.cards):
        unseen[rules.deck[index]] += 1
    pinned = 0
    for position in range(me + 1):
        if position == me:
            card = table.dealt[me]
        elif position == origin:
            card = table.cards[me]
        elif position > 0 and table.moves[position - 1] == BLOCKED:
            card = game.shown_card(table, position - 1)
        else:
            continue
        priors[position, card] = 1
        unseen[card] = max(unseen[card] - 1, 0.0)
        pinned |= 1 << position
    total = 0.0
    for rank in range(rules.ranks):
        total += unseen[rank]
    for rank in range(rules.ranks):
        unseen[rank] /= max(total, 1.0)
        for position in range(table.living):
            if not pinned >> position & 1:
                priors[position, rank] = unseen[rank]


@compiled
def _choose(
    ranks: int, made: int, live: int, chances: Array, ends: Array, hand: Array, work: Array
) -> None:
    """Split a hand's weight into `work[0, context]`, which keeps, and `work[1, card]`, which is
    offered in exchange.

    `made` is the move if it is known, and otherwise -1. `ends[card]` weighs the mover's final card.
    `live` has a bit for each context with any weight: known moves leave only one or two.
    """
    kept, passed = work[0], work[1]
    if made != KEEP:
        for card in range(ranks):
            passed[card] = 0
    for context in range(CONTEXTS):
        keeps, is_live = 0.0, live >> context & 1
        if is_live and made <= KEEP:
            for card in range(ranks):
                held = hand[context, card]
                keeps += (held - held * chances[context, card]) * ends[card]
        if is_live and made != KEEP:
            for card in range(ranks):
                passed[card] += hand[context, card] * chances[context, card]
        kept[context] = keeps


@compiled
def _pass_on(
    rules: Record, ranks: int, made: int, prior: Array, ends: Array, hand: Array, work: Array
) -> int:
    """`hand[context, card]` becomes the weights of the next player's hand. Gives its `live`."""
    kept, passed = work[0], work[1]
    live, stuck = 0, 0.0
    kept[SWAPPED] = kept[SWAPPED] + kept[HANDED] + kept[SAFE]
    if made in (-1, BLOCKED):
        for card in range(ranks):
            stuck += passed[card] * ends[card]
    for context in range(HANDED):  # those in which the next player still has the card it was dealt
        keeps, refused = kept[context], stuck if context == STUCK else 0.0
        if keeps or refused:
            live |= 1 << context
            for card in range(ranks):
                hand[context, card] = (keeps + refused * game.blocks(rules, card)) * prior[card]
    if made in (-1, TRADE):
        live |= 1 << HANDED | 1 << SAFE
        lower = 0.0  # the weight of the neighbour having been dealt less than it now receives
        for card in range(ranks):
            hand[SAFE, card] = lower
            if not game.blocks(rules, card):
                lower += prior[card] * ends[card]
        for card in range(ranks):
            hand[HANDED, card] = passed[card] * max(lower - hand[SAFE, card], 0.0)
            hand[SAFE, card] *= passed[card]
    return live


@compiled
def _end_round(rules: Record, top: Array, ends: Array, work: Array) -> float:
    """The dealer's move: the total weight of keeping and of drawing a card from `top`."""
    total, refused, drawn = 0.0, 0.0, 0.0
    for context in range(CONTEXTS):
        total += work[0, context]
    for card in range(rules.ranks):
        if rules.draw_blocked and game.blocks(rules, card):
            refused += top[card]
        else:
            drawn += top[card] * ends[card]
    for card in range(rules.ranks):
        total += work[1, card] * (refused * ends[card] + drawn)
    return total


@compiled_apart
def _weigh(
    rules: Record,
    table: Record,
    model: Array,
    priors: Array,
    choice: Array,
    mine: Array,
    others: Array,
    scratch: Array,
) -> float:
    """The probability of the moves so far, times the weights of everyone's final cards.

    `choice` is my own chance of exchanging, in the form of one position of the model.
    """
    me, dealer = table.turn, table.living - 1
    hand, work = scratch[:CONTEXTS], scratch[CONTEXTS:]
    ranks, live = whole(rules.ranks), 1 << QUIET
    for card in range(ranks):
        hand[QUIET, card] = priors[0, card]
    for position in range(dealer + 1):
        made = table.moves[position] if position < me else -1
        role = I_DEAL if me == dealer else (THEY_DEAL if position == dealer else NEITHER)
        ends = mine if position == me else others[role]
        chances = choice if position == me else model[position]
        _choose(ranks, made, live, chances, ends, hand, work)
        if position < dealer:
            live = _pass_on(rules, ranks, made, priors[position + 1], ends, hand, work)
    return _end_round(rules, priors[dealer + 1], ends, work)


@compiled
def _relief(
    rules: Record,
    table: Record,
    model: Array,
    losing: Array,
    shares: Array,
    floor: float,
    room: _Room,
) -> float:
    """How much less likely the seat to act is to lose the showdown if it exchanges.

    Once the result is sure to lie below `floor`, any such value may come back.
    """
    held, (priors, mine, scratch, never, always) = table.cards[table.turn], room
    _count_cards(rules, table, priors)
    evidence = _weigh(rules, table, model, priors, never, always[0], always, scratch)
    if evidence <= 0:
        return 0.0
    relief = 0.0
    for outcome in range(-1, rules.ranks):  # first keeping, then each card that an exchange gives
        card, choice, sign = (held, never, 1) if outcome < 0 else (outcome, always, -1)
        if card != held and game.blocks(rules, card) and table.turn < table.living - 1:
            continue
        mine[card] = 1
        for term in range(len(shares)):
            risk = _weigh(rules, table, model, priors, choice, mine, losing[term, card], scratch)
            relief += sign * shares[term] * risk / evidence
        mine[card] = 0
        if relief < floor:
            break
    return relief


@compiled
def _reliefs(
    rules: Array,
    tables: Array,
    models: Array,
    losing: Array,
    shares: Array,
    floor: float,
    room: _Room,
    found: Array,
) -> None:
    for row, table in enumerate(tables):
        found[row] = _relief(rules[0], table, models[table.living], losing, shares, floor, room)


def _staged(rules: Rules, living: int, position: int, context: int) -> Array:
    """For each card, the plainest history that puts it in this context, at this position."""
    ranks = len(rules.copies)
    tables = new_tables(ranks, MAX_PLAYERS)
    tables["living"], tables["turn"], tables["dealt"][:, 1] = living, position, ranks - 1
    tables["cards"][:, position] = tables["dealt"][:, position] = np.arange(ranks)
    if context == SWAPPED and position > 1:
        tables["moves"][:, 0] = TRADE
    elif context == STUCK:
        tables["moves"][:, 0] = BLOCKED
    elif context == HANDED and position > 0:
        tables["moves"][:, position - 1] = TRADE
        tables["dealt"][:, position] = max(rules.block_from - 1, 0)
    return tables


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


@compiled
def _digest(bits: Array, columns: Array, factors: Array, keys: Array) -> None:
    """An odd 64-bit key for each row, from the bits of these columns and with no branch."""
    for index in range(len(bits)):
        total = np.uint64(0)
        for number in range(len(columns)):
            value = np.uint64(bits[index, columns[number]])
            total += (value ^ value >> np.uint64(23)) * factors[number]  # floats end in zeros
        keys[index] = chance.child_key(total, 0) | np.uint64(1)


@compiled
def _recall(memory: Array, keys: Array, chances: Array) -> int:
    """Write each answer, or -1 where there is none, and count those. `memory` holds keys with the
    answer in the last bit, so that threads may share it."""
    missing = 0
    for index, key in enumerate(keys):
        known = memory[key >> _SLOT_SHIFT]
        is_new = known | _ONE != key
        chances[index] = -1.0 if is_new else 1.0 * (known & _ONE)
        missing += is_new
    return missing


@compiled
def _read_rounds(rules: Array, rows: Array, tables: Array) -> None:
    for index, table in enumerate(tables):
        observation.read_round(rules[0], rows[index], table)


def _losing_terms(rules: Rules) -> tuple[Array, Array]:
    """The chance of losing, as a weighted sum of products over the other players' cards."""
    ranks = len(rules.copies)
    losing = np.empty((ranks, 3, ranks))
    _fill_losing(rules_record(rules), new_tables(1, MAX_PLAYERS), losing)
    if rules.jolly_pair != "next_lowest_pays":
        return losing[None], np.ones(1)
    # One Jolly elsewhere saves me, but two do not. With A(z) weighing each Jolly by z, the chance
    # is A(1) - A'(0), and a small difference gives that derivative.
    terms, small = np.stack([losing] * 3), 1e-6
    terms[:, 1:, :, game.JOLLY] = np.array([1, small, 0])[:, None, None]
    return terms, np.array([1, -1 / small, 1 / small])


def _careful_model(ranks: int, below: int) -> Array:
    model = np.full((MAX_PLAYERS, CONTEXTS, ranks), _DOUBT)
    model[:, :SAFE, :below] = 1 - _DOUBT
    return model


class Odds(OwnPolicy):
    def __init__(self, rules: Rules) -> None:
        self.rules = rules
        self._losing, self._shares = _losing_terms(rules)
        self._models = np.zeros((MAX_PLAYERS + 1, MAX_PLAYERS, CONTEXTS, len(rules.copies)))
        self._fitted = 1  # models are fitted up to this many players
        self._memory = np.zeros(2**_MEMORY_BITS, np.uint64)
        features = np.arange(layout.size(rules), dtype=np.uint32)
        self._columns = np.concatenate([features[layout.slices(rules)[name]] for name in _READ])
        self._factors = np.random.default_rng(0).integers(0, 2**64, len(features), np.uint64)

    def exchange(self, observations: Observations, masks: Masks) -> Chances:
        rows = layout.as_rows(observations, self.rules)
        keys, chances = np.empty(len(rows), np.uint64), np.empty(len(rows))
        _digest(rows.view(np.uint32), self._columns, self._factors, keys)
        if _recall(self._memory, keys, chances):
            missing = np.flatnonzero(chances < 0)
            new, firsts, numbers = np.unique(keys[missing], return_index=True, return_inverse=True)
            exchanges = self._decide(rows[missing[firsts]])
            self._memory[new >> _SLOT_SHIFT] = new ^ ~exchanges
            chances[missing] = exchanges[numbers]
        return chances

    def _decide(self, rows: Observations) -> Array:
        rules, tables = rules_record(self.rules), new_tables(len(rows), MAX_PLAYERS)
        _read_rounds(rules, rows, tables)
        with _fitting:  # of several threads that need a model, one fits it
            for living in range(self._fitted + 1, tables["living"].max() + 1):
                self._fit(living)
                self._fitted = living
        found, known = np.empty(len(rows)), (self._models, self._losing, self._shares)
        _reliefs(rules, tables, *known, _TIE, _new_room(len(self.rules.copies)), found)
        return found > _TIE

    def _fit(self, living: int) -> None:
        """The model for so many players, by fictitious play."""
        rules, ranks = rules_record(self.rules), len(self.rules.copies)
        model, found = self._models[living], np.empty(1)
        model[:] = _careful_model(ranks, ranks // 3)
        known = (self._models, self._losing, self._shares, -_SOFTNESS / 2, _new_room(ranks))
        blocks = [game.blocks(rules[0], card) for card in range(ranks)]
        cells = [
            ((position, context, card), table)
            for position, context in np.ndindex(living, SAFE)
            for card, table in enumerate(_staged(self.rules, living, position, context)[:, None])
        ]
        for iteration in range(_FITTING_ROUNDS):
            for cell, table in cells:
                _reliefs(rules, table, *known, found)
                reply = 0.5 + found.item() / _SOFTNESS
                if blocks[cell[-1]] and reply <= 0.75:
                    reply = 0.0  # with next to no risk either way, people keep a good card
                change = min(max(reply, _DOUBT), 1 - _DOUBT) - model.item(cell)
                model[cell] += change * 2 / (iteration + 2)
        if living <= _SMALL_TABLE:
            model += _CAREFUL_SHARE * (_careful_model(ranks, round(ranks / 3)) - model)

    def __reduce__(self) -> tuple[object, ...]:
        return shared_odds, (self.rules,)


@lru_cache(maxsize=4)
def shared_odds(rules: Rules) -> Odds:
    """One counter for each set of rules, so that its models are fitted once."""
    return Odds(rules)
