import itertools
import math

import pytest

from jollycat_agents import Pool, UsageError, compare, evaluate
from jollycat_agents.play.replay_file import read_replay


def rate(agent, **match):
    return evaluate(agent, **match).results[0]


def test_a_pools_rate_is_the_weighted_mean_of_its_seatings_exact_ones():
    weights = {"random": 0.25, "careful:3": 0.75}
    expected = sum(
        math.prod(map(weights.get, seats))
        * rate("odds", seats=seats, tokens=2, exact=True).win_rate
        for seats in itertools.product(weights, repeat=3)
    )
    low, high = rate("odds", vs=Pool(weights), tokens=2, games=100_000).ci95
    assert low < expected < high


def test_seats_are_filled_from_the_agents_right(tmp_path):
    seats = ["keep", "random", "threshold:2", "keep"]
    result = rate("odds", seats=seats, games=10, replays=tmp_path)
    assert (result.players, result.opponent) == (5, ", ".join(seats))
    for path in tmp_path.iterdir():
        names = read_replay(path).names
        assert list((2 * names)[names.index("odds") :][1:5]) == seats


def test_copies_a_seating_of_copies_and_a_pool_of_one_play_the_same_games():
    forms = [{"vs": "random"}, {"seats": ["random"] * 3}, {"vs": Pool(["random"])}]
    assert (
        len({rate("odds", games=400, adjust=False, **form).seat_win_rates for form in forms}) == 1
    )


def test_a_dictionary_names_the_matches():
    results = evaluate("keep", vs={"bold": "threshold:8", "mix": Pool(["keep"])}, games=8).results
    assert [result.opponent for result in results] == ["bold", "mix"]


def test_the_flags_are_the_keywords_on_any_number_of_workers(jollycat):
    pool, seats = ["random", "keep", "odds"], ["keep", "random", "odds"]
    typed = jollycat("evaluate", "odds", "--pool", *pool, "--games", 400, "--workers", 2, "--json")
    assert typed.json["results"][0]["win_rate"] == rate("odds", vs=Pool(pool), games=400).win_rate
    typed = jollycat("compare", "odds", "keep", "--seats", *seats, "--games", 400, "--json")
    assert typed.json["win_rates"][0] == rate("odds", seats=seats, games=400).win_rate


def test_both_sides_of_a_comparison_meet_the_same_draws():
    pool = Pool(["random", "odds"])
    result = compare("careful:3", "keep", vs=pool, games=400)
    assert list(result.win_rates) == [rate(a, vs=pool, games=400).win_rate for a in result.agents]


@pytest.mark.parametrize(
    ("match", "cause"),
    [
        ({"seats": ["keep"] * 3, "players": 5}, "seats lists 3 agents"),
        ({"seats": ["keep"] * 3, "vs": "keep"}, "choose one"),
        ({"vs": {"keep": 2}}, "for weights, pass Pool"),
        ({"vs": Pool()}, "no opponent"),
        ({"vs": Pool(["keep", "odds"]), "exact": True}, "--seats"),
    ],
)
def test_a_line_up_that_makes_no_sense_is_refused(match, cause):
    with pytest.raises(UsageError, match=cause):
        evaluate("keep", **match)
