"""The kernel's way back from an observation, on which compiled policies rely."""

import dataclasses
from functools import cache

import numpy as np
import pytest

from jollycat_env import BatchEnv, Rules
from jollycat_env.kernel.observation import read_round, situation_key, tokens_key
from jollycat_env.kernel.records import new_tables, rules_record
from jollycat_env.views.decoding import each_view
from jollycat_env.views.last_round import moves_made

RULES = [Rules(), Rules(copies=[4] * 4, block_from=2, tokens=2), Rules(tokens=100)]


@cache
def sample(rules):
    rng, rows = np.random.default_rng(0), []
    for players in [4, 5, 10]:
        batch = BatchEnv(12, players, rules=rules)
        now = batch.reset(seed=0)
        for _ in range(250):
            rows.append(now.observation)
            now = batch.step(rng.integers(2, size=12) * (1 + now.action_mask[:, 2]))
    rows = np.concatenate(rows)
    return list(zip(rows, each_view(rows, rules), strict=True))


def one_to_one(pairs):
    return len(pairs) == len({left for left, _ in pairs}) == len({right for _, right in pairs})


@pytest.mark.parametrize("rules", RULES)
def test_the_situation_key_is_equal_exactly_when_the_round_reads_the_same(rules):
    table, packed, pairs = new_tables(1, 10)[0], rules_record(rules)[0], set()
    for row, view in sample(rules)[::3]:
        read_round(packed, row, table)
        turn = table["turn"]
        assert (table["living"], turn, moves_made(table)) == (
            view.living,
            view.position,
            view.moves,
        )
        assert (table["cards"][turn], table["dealt"][turn]) == (view.card, view.dealt)
        pairs.add((situation_key(table), dataclasses.replace(view, tokens=())))
    assert one_to_one(pairs)


@pytest.mark.parametrize("rules", RULES)
def test_the_tokens_key_is_equal_exactly_when_tokens_from_the_dealers_right_are(rules):
    packed, pairs = rules_record(rules)[0], set()
    for row, view in sample(rules):
        seats_in = [seat for seat, tokens in enumerate(view.tokens) if tokens]
        first = seats_in[view.living - 1 - view.position] + 1
        pairs.add((tokens_key(packed, row), view.tokens[first:] + view.tokens[:first]))
    assert one_to_one(pairs)


def test_any_row_reads_as_a_round_with_indices_in_range():
    table, packed = new_tables(1, 10)[0], rules_record(Rules())[0]
    values = np.array([0, 1, 0.5, -3, 1e30, np.nan, np.inf], np.float32)
    for row in np.random.default_rng(0).choice(values, (500, 80)):
        read_round(packed, row, table)
        tokens_key(packed, row)
        assert 0 <= table["turn"] < table["living"] <= 10
        assert set(table["dealt"]) | set(table["cards"]) <= set(range(11))
