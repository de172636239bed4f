"""Over every way in which a round can be dealt and played, the surprise has a mean of exactly 0."""

import itertools

import numpy as np
import pytest

from jollycat_agents.luck.deck import deck_of
from jollycat_agents.luck.forecast import build_forecast
from jollycat_agents.luck.habits import fit_habits
from jollycat_agents.luck.rounds import Rounds
from jollycat_agents.luck.surprise import surprises
from jollycat_env import Rules
from jollycat_env.kernel.records import new_tables


def every_round(rules, players):
    """With the chance of each. A mover's chance depends on all the cards up to its own."""
    deck = np.repeat(np.arange(len(rules.copies)), rules.copies)
    deals, ways = np.unique(
        list(itertools.permutations(deck, players + 1)), axis=0, return_counts=True
    )
    plays = np.array(list(itertools.product((0, 1), repeat=players)))
    dealt, moves = np.repeat(deals, len(plays), 0), np.tile(plays, (len(deals), 1))
    chances = (dealt[:, :-1].cumsum(1) + moves.cumsum(1) - moves) % 5 / 4
    weights = np.repeat(ways / ways.sum(), len(plays)) * np.where(moves, chances, 1 - chances).prod(
        1
    )
    tables = new_tables(len(dealt), players)
    tables["living"], tables["dealer"], tables["tokens"] = players, players - 1, 1
    tables["order"][:, :players] = tables["position"][:, :players] = np.arange(players)
    tables["dealt"][:, : players + 1], tables["moves"][:, :players] = dealt, moves
    return Rounds(tables, chances, np.zeros(len(dealt), int)), weights


@pytest.mark.parametrize("players", [2, 4, 5])
@pytest.mark.parametrize("changes", [{}, {"draw_blocked": True, "ties": "dealer_wins"}])
def test_any_forecast_at_all_gives_a_mean_surprise_of_zero(players, changes):
    rules = Rules(copies=(2, 3, 1, 2), block_from=2, min_players=2, max_players=5, **changes)
    (rounds, weights), deck = every_round(rules, players), deck_of(rules)
    who, random = (np.zeros((1, players), int), np.array([1])), np.random.default_rng(0)
    habits = fit_habits(deck, rounds, who[0], 1)
    forecast = build_forecast(deck, habits[0], habits[0])
    habits[:], forecast.ahead[:] = random.random(habits.shape), random.random(forecast.ahead.shape)
    found = surprises(deck, forecast, habits, rounds, *who)
    assert weights.sum() == pytest.approx(1)
    assert (weights @ found["lanes"] ** 2).max() > 0.01
    assert np.abs(weights @ found["lanes"]).max() < 1e-6
    # What a tie is worth depends on the set, so each set's surprise has a mean of 0 too.
    ties = np.bincount(found["tied"].ravel(), (weights[:, None] * found["ties"]).ravel())
    assert np.abs(ties).max() < 1e-6


def test_a_deck_of_many_ranks_is_graded_without_blurring_jollies_or_blocks():
    deck = deck_of(Rules(copies=(2,) * 64, block_from=37))
    assert len(deck.copies) <= 16
    assert (deck.copies[0], deck.copies.sum()) == (2, 128)
    assert deck.trades[deck.grade].tolist() == [rank < 37 for rank in range(64)]
