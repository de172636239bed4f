"""Random play in a batch, with every step checked.

The checks state the rules a second time, and call nothing of the game's.
"""

from collections.abc import Iterator
from itertools import cycle, islice, product
from typing import Any, NamedTuple

import numpy as np

from jollycat_env import BatchEnv, layout
from jollycat_env.arrays import Array
from jollycat_env.batch import BatchStep
from jollycat_env.kernel.compiled import compiled
from jollycat_env.kernel.records import Record
from jollycat_env.layout import DRAW, KEEP, TRADE
from jollycat_env.rules import PRESETS

TABLES = 1024
CHECKS = ("cards", "tokens", "turn order", "masks", "rewards")
_CARDS, _TOKENS, _ORDER, _MASKS, _REWARDS = (1 << bit for bit in range(len(CHECKS)))


class Setup(NamedTuple):
    players: int
    copies: Array
    tokens: int
    block_from: int
    draw_blocked: bool
    dealer_wins: bool
    pairs: bool
    next_lowest_pays: bool
    by_tokens: bool
    max_rounds: int
    card_at: int  # in the observation


@compiled
def _move_faults(setup: Setup, old: Record, new: Record, action: int) -> int:
    """A trade swaps two neighbours' cards, a draw takes the top card, and nothing else moves."""
    turn = old.turn
    mine, theirs = old.cards[turn], old.cards[turn + 1]
    free = theirs < setup.block_from
    swaps, draws = (action == TRADE) & free, (action == DRAW) & (free | (not setup.draw_blocked))
    cards = False
    order = (new.turn != turn + 1) | (new.dealer != old.dealer) | (new.living != old.living)
    for place in range(setup.players + 1):
        card = old.cards[place] + (theirs - mine) * ((place == turn) & (swaps | draws))
        card += (mine - theirs) * ((place == turn + 1) & swaps)
        cards |= (new.cards[place] != card) | (new.dealt[place] != old.dealt[place])
        order |= new.order[place] != old.order[place]
    return int(_CARDS * cards | _ORDER * order)


@compiled
def _tokens_due(setup: Setup, old: Record, cards: Array, due: Array) -> int:
    """Each seat's tokens after a showdown of these cards. Gives the number who are then in."""
    jollies = 0
    for place in range(old.living):
        jollies += cards[place] == 0
    pair, lowest, holders = setup.pairs and jollies > 1, len(setup.copies), 0
    if not pair or setup.next_lowest_pays:
        for place in range(old.living):
            if cards[place] or not pair:
                lowest = min(lowest, cards[place])
    for place in range(old.living):
        holders += cards[place] == lowest
    for seat in range(setup.players):
        due[seat] = max(old.tokens[seat], 1 if pair else 0)
    for place in range(old.living):
        excused = setup.dealer_wins & (holders > 1) & (place == old.living - 1)
        due[old.order[place]] -= (cards[place] == lowest) & (not excused)
    living = 0
    for seat in range(setup.players):
        living += due[seat] > 0
    if living:
        return living
    for seat in range(setup.players):
        due[seat] = old.tokens[seat]
    return int(old.living)


@compiled
def _next_in(setup: Setup, tokens: Array, seat: int) -> int:
    for _ in range(setup.players):
        seat = seat + 1 if seat + 1 < setup.players else 0
        if tokens[seat] > 0:
            break
    return seat


@compiled
def _deal_faults(setup: Setup, new: Record, living: int) -> int:
    """Turns go right from the dealer through all who are in, with cards that the deck has."""
    if new.living != living or new.turn != 0 or not 0 <= new.dealer < setup.players:
        return _ORDER
    seat, order, cards = new.dealer, False, False
    for place in range(living):
        seat = _next_in(setup, new.tokens, seat)
        order |= (new.order[place] != seat) | (new.position[seat] != place)
    for place in range(living + 1):
        card, same = new.cards[place], 0
        if not 0 <= card < len(setup.copies):
            return _CARDS
        for other in range(setup.players + 1):
            same += (new.cards[other] == card) & (other <= living)
        cards |= (same > setup.copies[card]) | (new.dealt[place] != card)
    return int(_CARDS * cards | _ORDER * (order | (seat != new.dealer)))


@compiled
def _faults(
    setup: Setup, old: Record, showdown: Record, new: Record, action: int, said: Any, due: Array
) -> int:
    row, mask, acting, rewards, terminated, truncated, illegal = said
    won = cut = tokens = paid = False
    if old.turn < old.living - 1:
        faults = _move_faults(setup, old, new, action) | _ORDER * (new.round != old.round)
        for seat in range(setup.players):
            tokens |= new.tokens[seat] != old.tokens[seat]
            paid |= rewards[seat] != 0
    else:
        living = _tokens_due(setup, old, showdown.cards, due)
        won, cut = living == 1, living > 1 and old.round + 1 == setup.max_rounds
        for seat in range(setup.players):
            tokens |= showdown.tokens[seat] != due[seat]
            tokens |= new.tokens[seat] != (setup.tokens if won or cut else due[seat])
            reward = (1.0 if due[seat] else -1 / (setup.players - 1)) if won else 0.0
            reward = due[seat] - old.tokens[seat] if setup.by_tokens else reward
            paid |= rewards[seat] != np.float32(reward)
        faults = _move_faults(setup, old, showdown, action)
        faults |= _deal_faults(setup, new, setup.players if won or cut else living)
        if won or cut:
            faults |= _ORDER * (new.round != 0 or new.game != old.game + 1)
        else:
            dealer = _next_in(setup, due, old.dealer)
            faults |= _ORDER * (new.round != old.round + 1 or new.dealer != dealer)
    faults |= _TOKENS * tokens | _REWARDS * (paid | (terminated != won) | (truncated != cut))
    if faults:  # what follows would index with values that are wrong
        return int(faults)
    deals = acting == new.dealer
    masks = (mask[KEEP] != 1) | (mask[TRADE] != 1 - deals) | (mask[DRAW] != deals) | illegal
    unseen = row[setup.card_at + new.cards[new.turn]] != 1
    return int(_ORDER * (acting != new.order[new.turn]) | _MASKS * masks | _CARDS * unseen)


@compiled
def _first_fault(
    setup: Setup,
    before: Array,
    showdown: Array,
    after: Array,
    actions: Array,
    step: Any,
    due: Array,
) -> tuple[int, int]:
    """The first table that broke a rule, and a bit for each check that it failed."""
    rows, masks, seats, rewards, terminated, truncated, illegal = step
    for at in range(len(after)):
        said = (
            rows[at],
            masks[at],
            seats[at],
            rewards[at],
            terminated[at],
            truncated[at],
            illegal[at],
        )
        faults = _faults(setup, before[at], showdown[at], after[at], actions[at], said, due)
        if faults:
            return at, faults
        before[at] = after[at]
    return 0, 0


class CheckedPlay:
    def __init__(
        self, preset: str, players: int, reward: str, max_rounds: int, tables: int = TABLES
    ) -> None:
        rules = PRESETS[preset]
        self.name = f"{preset}, {players} players, reward {reward}, max_rounds {max_rounds}"
        self.env = BatchEnv(tables, players, rules=rules, reward=reward, max_rounds=max_rounds)
        self.setup = Setup(
            players=players,
            copies=np.array(rules.copies),
            tokens=rules.tokens,
            block_from=rules.block_from,
            draw_blocked=rules.draw_blocked,
            dealer_wins=rules.ties == "dealer_wins",
            pairs=rules.jolly_pair != "off",
            next_lowest_pays=rules.jolly_pair == "next_lowest_pays",
            by_tokens=reward == "tokens",
            max_rounds=max_rounds,
            card_at=layout.slices(rules)["card"].start,
        )
        seed = sum(self.name.encode())
        self.latest = self.env.reset(seed=seed)
        self._before, self._due = self.env._tables.copy(), np.zeros(players, np.int64)
        # Each table exchanges at a rate of its own, from never to always.
        draws = np.random.default_rng(seed).random((127, tables))
        self._picks = cycle((draws < np.linspace(0, 1, tables)).astype(np.int8))

    def moves(self, count: int) -> Iterator[tuple[Array, BatchStep]]:
        for exchange in islice(self._picks, count):
            actions = exchange + (exchange & self.latest.action_mask[:, DRAW])
            self.latest = self.env.step(actions)
            yield actions, self.latest

    def check(self, actions: Array, step: BatchStep) -> None:
        tables, said = (
            (self._before, self.env._showdowns, self.env._tables),
            tuple(vars(step).values()),
        )
        table, faults = _first_fault(self.setup, *tables, actions, said, self._due)
        if faults:
            failed = ", ".join(name for bit, name in enumerate(CHECKS) if faults >> bit & 1)
            raise AssertionError(f"wrong {failed} at table {table} of {self.name}")


def settings() -> list[tuple[str, int, str, int]]:
    """With 12 rounds at most, games of nearly every size are both won and truncated."""
    return [
        (preset, players, reward, max_rounds)
        for preset, rules in PRESETS.items()
        for players in range(rules.min_players, rules.max_players + 1)
        for reward, max_rounds in product(("win", "tokens"), (1000, 12))
    ]
