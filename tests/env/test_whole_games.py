import pytest
from hypothesis import given
from hypothesis import strategies as st

from jollycat_env import Rules
from tests.env.playing import TABLES, AecTable, BatchTable, play, quick, referee


@pytest.mark.parametrize("kind", TABLES)
@pytest.mark.parametrize("players", range(4, 11))
@pytest.mark.parametrize("reward", ["win", "tokens"])
def test_whole_games_agree_with_the_model(kind, players, reward):
    table = kind(players, seed=players + len(reward), reward=reward)
    assert referee(table, by_tokens=reward == "tokens").winner is not None


@pytest.mark.parametrize("players", range(4, 11))
def test_decode_agrees_with_the_model_for_every_seat(players):
    referee(AecTable(players, rules=Rules(tokens=2), max_rounds=12), max_rounds=12, every_seat=True)


@pytest.mark.parametrize("kind", TABLES)
@pytest.mark.parametrize(("rules", "players"), [("cuckoo", 2), ("cuckoo", 7), ("le_her", 2)])
def test_presets_agree_with_the_model(kind, rules, players):
    referee(kind(players, rules=rules))


@pytest.mark.parametrize("kind", TABLES)
def test_the_largest_rules_agree_with_the_model(kind):
    rules = Rules(copies=[16] * 64, tokens=100, block_from=30)
    referee(kind(10, rules=rules, max_rounds=5), max_rounds=5)


@st.composite
def tables(draw):
    copies = draw(st.lists(st.integers(0, 6), min_size=1, max_size=9).filter(lambda c: sum(c) > 2))
    rules = Rules(
        copies=copies,
        tokens=draw(st.integers(1, 3)),
        block_from=draw(st.integers(0, len(copies))),
        draw_blocked=draw(st.booleans()),
        ties=draw(st.sampled_from(["all_pay", "dealer_wins"])),
        jolly_pair=draw(st.sampled_from(["nobody_pays", "next_lowest_pays", "off"])),
        min_players=2,
    )
    return rules, draw(st.integers(2, min(10, sum(copies) - 1)))


@pytest.mark.parametrize("kind", TABLES)
@quick(60)
@given(tables(), st.integers(0, 2**64 - 1), st.sampled_from(["win", "tokens"]))
def test_games_under_any_rules_agree_with_the_model(kind, table, seed, reward):
    rules, players = table
    table = kind(players, seed, rules=rules, reward=reward, max_rounds=10)
    referee(table, by_tokens=reward == "tokens", max_rounds=10, seed=seed)


@pytest.mark.parametrize("kind", TABLES)
def test_a_truncated_game_has_no_winner_and_no_reward(kind):
    log = play(kind(max_rounds=2))
    assert len(log) == 8
    assert log[-1][3] == ([0, 0, 0, 0], False, True)


@pytest.mark.parametrize("kind", TABLES)
def test_a_win_in_the_last_round_is_no_truncation(kind):
    table = kind(2, rules="le_her", max_rounds=1)
    assert play(table)[-1][3][1:] == (True, False)


def test_the_aec_environment_plays_stream_zero_game_after_game():
    aec, batch = AecTable(5, seed=3), BatchTable(5, seed=3)
    for _ in range(3):
        assert play(aec) == play(batch)
        aec.reset()
