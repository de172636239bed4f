import pytest

from jollycat_agents import Pool, UsageError, compare, evaluate
from tests.arena.remembering import Hashing


@pytest.mark.parametrize(
    ("request_", "method"),
    [
        ({"precision": 3, "players": 6}, "plain"),
        ({"precision": 0.01}, "exact"),
        ({"precision": 0.1, "players": 6}, "adjusted"),
        ({"precision": 0.1, "adjust": True}, "adjusted"),
        ({"precision": 0.1, "max_rounds": 4}, "exact"),
        ({"precision": 0.1, "vs": Pool(["keep", "careful:2"])}, "adjusted"),
        ({"precision": 0.2, "vs": Hashing()}, "adjusted"),
    ],
    ids=lambda case: case if isinstance(case, str) else ",".join(case),
)
def test_the_cheapest_sound_method_reaches_the_precision(request_, method):
    (result,) = evaluate("careful:3", **{"vs": "random", "tokens": 1} | request_).results
    assert result.method == method
    assert 50 * (result.ci95[1] - result.ci95[0]) <= request_["precision"]


def test_the_games_are_not_many_more_than_the_precision_needs():
    (result,) = evaluate("careful:3", vs="random", players=6, tokens=1, precision=0.05).results
    assert 0.03 < 50 * (result.ci95[1] - result.ci95[0]) <= 0.05


def test_a_comparison_reaches_the_precision_in_its_difference():
    result = compare("careful:3", "careful:2", players=6, tokens=1, precision=0.1)
    assert result.method == "adjusted"
    assert 50 * (result.ci95[1] - result.ci95[0]) <= 0.1


def test_a_request_that_would_take_days_is_refused_with_the_estimate(jollycat):
    flags = ["--vs", "random", "--players", 6, "--tokens", 1, "--precision", 0.00001]
    refusal = jollycat("evaluate", "keep", *flags).err.splitlines()[-1]
    assert "000 games, which is about" in refusal
    assert "days on 1 worker" in refusal


@pytest.mark.parametrize(
    ("request_", "cause"),
    [
        ({"precision": 0.1, "games": 100_000}, "one of --games and --precision"),
        ({"precision": 0.1, "exact": True}, "takes no --adjust or --precision"),
        ({"adjust": True, "exact": True}, "takes no --adjust or --precision"),
        ({"adjust": "no"}, "True or False"),
        *(({"precision": bad}, "in points") for bad in (0, -1, 60, float("nan"), "0.1", True)),
    ],
)
def test_a_muddled_request_is_refused(request_, cause):
    with pytest.raises(UsageError, match=cause):
        evaluate("keep", **request_)
