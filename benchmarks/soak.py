"""A billion random steps over every preset, table size and reward, each of them checked.

The checks state the rules a second time, and call nothing of the game's.
"""

import argparse
import time
from collections.abc import Iterator
from itertools import cycle, islice, product
from typing import Any, NamedTuple

import numpy as np
import psutil

from benchmarks import machine
from benchmarks.report import Row, show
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


class Terms(NamedTuple):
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
def _move_faults(terms: Terms, old: Record, new: Record, action: int) -> int:
    """A trade swaps two neighbours' cards, a draw takes the top card, and nothing else moves."""
    turn = old.turn
    mine, theirs = old.cards[turn], old.cards[turn + 1]
    free = theirs < terms.block_from
    swaps, draws = (action == TRADE) & free, (action == DRAW) & (free | (not terms.draw_blocked))
    cards = False
    order = (new.turn != turn + 1) | (new.dealer != old.dealer) | (new.living != old.living)
    for place in range(terms.players + 1):
        card = old.cards[place] + (theirs - mine) * ((place == turn) & (swaps | draws))
        card += (mine - theirs) * ((place == turn + 1) & swaps)
        cards |= (new.cards[place] != card) | (new.dealt[place] != old.dealt[place])
        order |= new.order[place] != old.order[place]
    return int(_CARDS * cards | _ORDER * order)


@compiled
def _tokens_due(terms: Terms, old: Record, cards: Array, due: Array) -> int:
    """Each seat's tokens after a showdown of these cards. Gives the number who are then in."""
    jollies = 0
    for place in range(old.living):
        jollies += cards[place] == 0
    pair, lowest, holders = terms.pairs and jollies > 1, len(terms.copies), 0
    if not pair or terms.next_lowest_pays:
        for place in range(old.living):
            if cards[place] or not pair:
                lowest = min(lowest, cards[place])
    for place in range(old.living):
        holders += cards[place] == lowest
    for seat in range(terms.players):
        due[seat] = max(old.tokens[seat], 1 if pair else 0)
    for place in range(old.living):
        excused = terms.dealer_wins & (holders > 1) & (place == old.living - 1)
        due[old.order[place]] -= (cards[place] == lowest) & (not excused)
    living = 0
    for seat in range(terms.players):
        living += due[seat] > 0
    if living:
        return living
    for seat in range(terms.players):
        due[seat] = old.tokens[seat]
    return int(old.living)


@compiled
def _next_in(terms: Terms, tokens: Array, seat: int) -> int:
    for _ in range(terms.players):
        seat = seat + 1 if seat + 1 < terms.players else 0
        if tokens[seat] > 0:
            break
    return seat


@compiled
def _deal_faults(terms: Terms, new: Record, living: int) -> int:
    """Turns go right from the dealer through all who are in, with cards that the deck has."""
    if new.living != living or new.turn != 0 or not 0 <= new.dealer < terms.players:
        return _ORDER
    seat, order, cards = new.dealer, False, False
    for place in range(living):
        seat = _next_in(terms, new.tokens, seat)
        order |= (new.order[place] != seat) | (new.position[seat] != place)
    for place in range(living + 1):
        card, same = new.cards[place], 0
        if not 0 <= card < len(terms.copies):
            return _CARDS
        for other in range(terms.players + 1):
            same += (new.cards[other] == card) & (other <= living)
        cards |= (same > terms.copies[card]) | (new.dealt[place] != card)
    return int(_CARDS * cards | _ORDER * (order | (seat != new.dealer)))


@compiled
def _faults(
    terms: Terms, old: Record, showdown: Record, new: Record, action: int, said: Any, due: Array
) -> int:
    row, mask, acting, rewards, terminated, truncated, illegal = said
    won = cut = tokens = paid = False
    if old.turn < old.living - 1:
        faults = _move_faults(terms, old, new, action) | _ORDER * (new.round != old.round)
        for seat in range(terms.players):
            tokens |= new.tokens[seat] != old.tokens[seat]
            paid |= rewards[seat] != 0
    else:
        living = _tokens_due(terms, old, showdown.cards, due)
        won, cut = living == 1, living > 1 and old.round + 1 == terms.max_rounds
        for seat in range(terms.players):
            tokens |= showdown.tokens[seat] != due[seat]
            tokens |= new.tokens[seat] != (terms.tokens if won or cut else due[seat])
            reward = (1.0 if due[seat] else -1 / (terms.players - 1)) if won else 0.0
            reward = due[seat] - old.tokens[seat] if terms.by_tokens else reward
            paid |= rewards[seat] != np.float32(reward)
        faults = _move_faults(terms, old, showdown, action)
        faults |= _deal_faults(terms, new, terms.players if won or cut else living)
        if won or cut:
            faults |= _ORDER * (new.round != 0 or new.game != old.game + 1)
        else:
            dealer = _next_in(terms, due, old.dealer)
            faults |= _ORDER * (new.round != old.round + 1 or new.dealer != dealer)
    faults |= _TOKENS * tokens | _REWARDS * (paid | (terminated != won) | (truncated != cut))
    if faults:  # what follows would index with values that are wrong
        return int(faults)
    deals = acting == new.dealer
    masks = (mask[KEEP] != 1) | (mask[TRADE] != 1 - deals) | (mask[DRAW] != deals) | illegal
    unseen = row[terms.card_at + new.cards[new.turn]] != 1
    return int(_ORDER * (acting != new.order[new.turn]) | _MASKS * masks | _CARDS * unseen)


@compiled
def _first_fault(
    terms: Terms,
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
        faults = _faults(terms, before[at], showdown[at], after[at], actions[at], said, due)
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
        self.terms = Terms(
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
        table, faults = _first_fault(self.terms, *tables, actions, said, self._due)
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


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.soak", description=__doc__)
    parser.add_argument("--steps", type=int, default=10**9, help="in all (default: a billion)")
    each = max(-(-parser.parse_args().steps // (len(settings()) * TABLES)), 1)
    machine.pin(1)
    warm_up = CheckedPlay(*settings()[0])
    for move in warm_up.moves(10):
        warm_up.check(*move)
    at_start, started, won, cut = psutil.Process().memory_info().rss, time.process_time(), 0, 0
    for setting in settings():
        play = CheckedPlay(*setting)
        for actions, step in play.moves(each):
            play.check(actions, step)
            won += int(np.count_nonzero(step.terminated))
            cut += int(np.count_nonzero(step.truncated))
    seconds, at_end = time.process_time() - started, psutil.Process().memory_info().rss
    steps = each * TABLES * len(settings())
    rows = [
        Row("steps that passed every check", steps),
        Row("games won", won),
        Row("games truncated", cut),
        Row("CPU nanoseconds for a step and its checks", seconds / steps * 1e9),
        Row("memory at the start, MB", at_start / 1e6),
        Row("memory at the end, MB", at_end / 1e6, None, at_start // 10**6 + 10, at_most=True),
    ]
    show(f"Soak: {len(settings())} settings; checks of {', '.join(CHECKS)}", rows)


if __name__ == "__main__":
    main()
