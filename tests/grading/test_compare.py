import pytest

from jollycat_agents import compare, evaluate
from jollycat_env import Rules
from tests.grading.against_exact import plain_coverage


def test_identical_play_has_no_difference():
    result = compare("random", lambda view: 0.5, games=1000)
    assert (result.difference, result.verdict, result.games_needed) == (
        0,
        "indistinguishable",
        None,
    )
    assert result.ci95[0] < 0 < result.ci95[1]


def test_the_verdict_is_about_the_first_agent(jollycat):
    better = jollycat("compare", "odds", "keep", "--vs", "random", "--games", 2000, "--json").json
    worse = compare("keep", "odds", vs="random", games=2000)
    assert (better["verdict"], worse.verdict) == ("better", "worse")
    assert better["difference"] == -worse.difference > 0
    assert "keep is worse than odds" in jollycat("compare", "keep", "odds", "--games", 2000).out


def test_each_side_plays_the_games_of_evaluate():
    result = compare("odds", "keep", games=1000, seed=3)
    rates = [
        evaluate(a, vs="careful:4", games=1000, seed=3).results[0].win_rate for a in result.agents
    ]
    assert list(result.win_rates) == rates


def test_the_default_opponent_suits_the_rules():
    rules = Rules(copies=(4, 4, 4), block_from=2, tokens=1)
    assert compare("keep", "random", rules=rules, games=8).opponent == "careful:1"


def test_like_agents_need_under_a_third_of_the_games():
    assert compare("careful:4", "threshold:4", games=20_000, adjust=False).saving > 3


def test_when_it_cannot_tell_it_says_how_many_games_would():
    few = compare("careful:4", "threshold:4", games=400, adjust=False)
    assert few.verdict == "indistinguishable"
    assert few.games_needed > 400
    assert compare("careful:4", "threshold:4", games=20_000, adjust=False).verdict == "better"


def test_the_intervals_cover_the_true_value_about_95_times_in_100():
    shares = plain_coverage(range(200), 2400, players=3, rules="cuckoo", tokens=1)
    assert shares.pop("board: a copy told from another") <= 0.08
    assert shares == pytest.approx(dict.fromkeys(shares, 0.95), abs=0.04)
