"""The forward pass of `odds`, against a plain enumeration of every deal and every move."""

import itertools
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest

from jollycat_agents.policies.built_in import odds
from jollycat_env import decode
from jollycat_env.kernel.observation import read_round
from jollycat_env.kernel.records import new_tables, rules_record
from jollycat_env.rules import Rules

SMALL = Rules(copies=[4, 3, 2, 3], block_from=2, min_players=2)
VARIANTS = [
    {},
    {"jolly_pair": "off"},
    {"jolly_pair": "next_lowest_pays"},
    {"draw_blocked": True},
    {"ties": "dealer_wins"},
    {"block_from": 4},
    {"block_from": 0},
    {"jolly_pair": "next_lowest_pays", "ties": "dealer_wins", "block_from": 3},
]


def payers(rules, cards):
    pair = cards.count(0) > 1 and rules.jolly_pair != "off"
    if pair and rules.jolly_pair == "nobody_pays":
        return set()
    lowest = min((card for card in cards if card or not pair), default=None)
    losers = {position for position, card in enumerate(cards) if card == lowest}
    return (losers - {len(cards) - 1} or losers) if rules.ties == "dealer_wins" else losers


def deals(rules, view):
    """Seen cards lie where they were dealt; the others are independent draws from the rest."""
    seen = {p + 1: move.shown for p, move in enumerate(view.moves) if move.kind == "blocked"}
    origin = view.position
    while origin and view.moves[origin - 1].kind == "trade":
        origin -= 1
    seen |= {origin: view.card, view.position: view.dealt}
    rest = Counter(dict(enumerate(rules.copies))) - Counter(seen.values())
    unseen = [(card, count / rest.total()) for card, count in rest.items()]
    choices = [[(seen[p], 1)] if p in seen else unseen for p in range(view.living + 1)]
    for deal in itertools.product(*choices):
        yield [card for card, _ in deal], np.prod([chance for _, chance in deal])


def play(rules, view, model, deal, choices):
    """The chance that the others choose so and the moves seen result, and whether I then pay."""
    cards, context, chance = list(deal), odds.QUIET, 1.0
    for position, exchange in enumerate(choices):
        if position != view.position:
            wish = model[position, context, cards[position]]
            chance *= wish if exchange else 1 - wish
        mine, theirs = cards[position : position + 2]
        dealer = position == view.living - 1
        if not exchange:
            kind = "keep"
            context = odds.SWAPPED if context in (odds.HANDED, odds.SAFE) else context
        elif theirs >= rules.block_from and (rules.draw_blocked or not dealer):
            kind, context = "blocked", odds.STUCK
        else:
            kind, context = "trade", odds.SAFE if mine > theirs else odds.HANDED
            cards[position : position + 2] = theirs, mine
        if position < view.position and kind != view.moves[position].kind:
            return 0.0, False
    return chance, view.position in payers(rules, cards[:-1])


def enumerated_relief(rules, view, model):
    weight, lost = [0.0, 0.0], [0.0, 0.0]
    past = [int(move.kind != "keep") for move in view.moves]
    for deal, likelihood in deals(rules, view):
        for future in itertools.product((0, 1), repeat=view.living - view.position):
            chance, pays = play(rules, view, model, deal, [*past, *future])
            weight[future[0]] += likelihood * chance
            lost[future[0]] += likelihood * chance * pays
    return lost[0] / weight[0] - lost[1] / weight[1]


def relief(rules, row, model, floor=-np.inf):
    packed, table = rules_record(rules)[0], new_tables(1, 10)[0]
    read_round(packed, row, table)
    room = odds._new_room(len(rules.copies))
    return odds._relief(packed, table, model, *odds._losing_terms(rules), floor, room)


@pytest.mark.parametrize("players", [2, 3, 4, 5])
@pytest.mark.parametrize("variant", VARIANTS, ids=str)
def test_the_risk_is_that_of_an_enumeration(situations, variant, players):
    rules, rng = replace(SMALL, **variant), np.random.default_rng(players)
    model = rng.uniform(0.05, 0.95, (10, odds.CONTEXTS, 4))
    rows = situations(players, rules, steps=players)[0]
    rows = rows[-24:] if players == 5 else rows  # early seats have too many futures to list
    for row in rng.permutation(np.unique(rows, axis=0))[:10]:
        expected = enumerated_relief(rules, decode(row, rules), model)
        assert relief(rules, row, model) == pytest.approx(expected, abs=1e-5)
        assert max(relief(rules, row, model, 0.0), 0) == pytest.approx(max(expected, 0), abs=1e-5)


def test_a_card_passed_on_is_expected_to_travel(situations):
    """Passing a Jolly on is safe only while it stays in play, and a dealer may discard it."""
    rules = replace(SMALL, block_from=4, jolly_pair="off")
    rows = situations(3, rules, steps=1)[0]
    row = next(row for row in rows if decode(row, rules).card == 0)
    stays, travels = np.zeros((2, 10, odds.CONTEXTS, 4))
    travels[:, odds.HANDED] = 1
    assert relief(rules, row, travels) < relief(rules, row, stays)
