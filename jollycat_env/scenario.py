"""Scenarios: the tokens, the dealer and the decks that `reset` may be given."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from jollycat_env import checks
from jollycat_env.errors import UsageError
from jollycat_env.options import Options
from jollycat_env.rules import Rules

_KEYS = {"token": "tokens", "dealer": "dealer", "deck": "decks"}  # by their usual misspellings


@dataclass(frozen=True)
class Scenario:
    tokens: tuple[int, ...] | None = None
    dealer: int | None = None
    decks: tuple[tuple[int, ...], ...] = ()


def check_scenario(given: Any, options: Options) -> Scenario:
    """The scenario that `reset`'s options ask for. Other keys are ignored, as PettingZoo wants."""
    if not isinstance(given, Mapping):
        raise UsageError(f"options must be a dictionary, not {checks.brief(given)}")
    for key in given:
        meant = _KEYS.get(str(key).lower().removesuffix("s"), key)
        if key != meant:
            raise UsageError(f"unknown option {checks.brief(key)} (did you mean {meant}?)")
    rules, players = options.rules, options.players
    tokens, dealer, decks = given.get("tokens"), given.get("dealer"), given.get("decks")
    living = players
    if tokens is not None:
        tokens = checks.whole_numbers("tokens", tokens, 0, rules.tokens, checks.MAX_CARDS)
        if len(tokens) != players:
            raise UsageError(f"tokens lists {len(tokens)} seats, but the table has {players}")
        living = players - tokens.count(0)
        if living < 2:
            raise UsageError(f"tokens {list(tokens)} leaves fewer than two players in")
    if dealer is not None:
        dealer = checks.whole_number("dealer", dealer, 0, players - 1)
        if tokens is not None and tokens[dealer] == 0:
            raise UsageError(f"the dealer, player_{dealer}, has no tokens and is out")
    if decks is None:
        return Scenario(tokens, dealer)
    if not isinstance(decks, list | tuple | np.ndarray) or not np.iterable(decks):
        raise UsageError(f"decks must be a list with one deck a round, not {checks.brief(decks)}")
    # How many are in is known for the first round only; a later one has at least two.
    checked = [_check_deck(k, deck, 2 if k else living, rules) for k, deck in enumerate(decks)]
    return Scenario(tokens, dealer, tuple(checked))


def _check_deck(number: int, deck: Any, living: int, rules: Rules) -> tuple[int, ...]:
    name = f"decks[{number}]"
    cards = checks.whole_numbers(name, deck, 0, len(rules.copies) - 1, checks.MAX_CARDS)
    if len(cards) <= living:
        raise UsageError(
            f"{name} has {len(cards)} cards, but needs at least {living + 1}: "
            "one for each player who is in, and one to draw"
        )
    for rank, count in Counter(cards).items():
        if count > rules.copies[rank]:
            raise UsageError(
                f"{name} has {count} cards of rank {rank}; the rules have {rules.copies[rank]}"
            )
    return cards
