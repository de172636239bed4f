from dataclasses import replace

import pytest

from jollycat_agents import evaluate, exploit, load_policy, solve
from jollycat_env import Rules
from tests.figures import agrees

SMALL = Rules(copies=(4, 2, 3, 0, 3, 2), tokens=2, block_from=4, min_players=2)


def assert_agreement(agent, opponent, games=30_000, **table):
    exact, sampled = (
        evaluate(agent, vs=[opponent], games=games, exact=exact, **table).results[0]
        for exact in (True, False)
    )
    assert agrees(sampled.win_rate, exact.win_rate, games)
    for rates in zip(sampled.seat_win_rates, exact.seat_win_rates, strict=True):
        assert agrees(*rates, games / exact.players)
    assert sampled.mean_rounds == pytest.approx(exact.mean_rounds, rel=0.02)
    return exact.win_rate


@pytest.mark.parametrize(
    "change",
    [
        {},
        {"copies": (6, 1, 1, 5)},
        {"tokens": 1},
        {"tokens": 3},
        {"block_from": 0},
        {"block_from": 6},
        {"draw_blocked": True},
        {"ties": "dealer_wins"},
        {"jolly_pair": "next_lowest_pays"},
        {"jolly_pair": "off"},
        {"max_players": 2},
        {"max_players": 3},
        {"min_players": 5},
    ],
    ids=str,
)
def test_exact_and_sampled_agree_under_each_rule(change):
    assert_agreement("careful:2", "random", rules=replace(SMALL, **change))


def watches_tokens(view):
    richer_right = next(tokens for tokens in view.tokens[1:] if tokens) > view.tokens[0]
    return view.card < 2 if richer_right or view.tokens[-1] == 0 else 0.8


def watches_moves(view):
    if any(move.shown == 5 for move in view.moves):
        return 0.9
    return view.card < 1 + sum(move.kind == "keep" for move in view.moves) and view.dealt != 1


@pytest.mark.parametrize("pair", [(watches_tokens, watches_moves), (watches_moves, watches_tokens)])
def test_they_agree_for_policies_that_watch_tokens_and_moves(pair):
    assert_agreement(*pair, games=12_000, rules=SMALL)


def test_a_saved_best_response_wins_what_was_computed(tmp_path):
    path = tmp_path / "response.safetensors"
    result = exploit("threshold:4", out=path)
    assert assert_agreement(path, "threshold:4", 100_000) == pytest.approx(
        result.win_rate, abs=1e-12
    )


def test_a_saved_equilibrium_keeps_its_certificate(tmp_path):
    table = {"rules": SMALL, "players": 3}
    solution = solve(out=tmp_path / "solved.safetensors", target=1e-5, **table)
    saved = load_policy(tmp_path / "solved.safetensors", SMALL)
    assert solution.gain <= 1e-5
    assert exploit(saved, **table).gain == pytest.approx(solution.gain, abs=1e-12)
    assert sum(solution.seat_values) == pytest.approx(1)
    assert assert_agreement(saved, saved, **table) == pytest.approx(1 / 3)
    assert [path.name for path in tmp_path.iterdir()] == ["solved.safetensors"]
