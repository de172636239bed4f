import numpy as np
import pytest

from jollycat_agents import Pool, UsageError, compare, evaluate, load_policy
from jollycat_agents.policies.loading import files
from jollycat_agents.policies.network import Network
from jollycat_env import Rules, layout


def one(agent, **request):
    return evaluate(agent, **request).results[0]


def half_width(result):
    return 50 * (result.ci95[1] - result.ci95[0])


@pytest.mark.parametrize("agent", ["odds", "random"])
def test_with_no_flag_a_small_game_is_computed_exactly(agent):
    assert one(agent, vs="careful:4", tokens=2).method == "exact"
    assert compare(agent, "keep", tokens=2).method == "exact"


def test_with_no_flag_a_large_game_is_adjusted_to_a_twentieth_of_a_point():
    game = {"vs": "careful:4", "players": 6, "tokens": 1}
    for result in one("careful:3", **game), compare("careful:3", "careful:2", **game):
        assert result.method == "adjusted"
        assert half_width(result) <= 0.05


def test_a_number_of_games_is_adjusted_unless_that_is_turned_off(jollycat):
    flags = ["evaluate", "odds", "--vs", "keep", "--tokens", 1, "--games", 400, "--json"]
    (adjusted,), (plain,) = (jollycat(*flags, *f).json["results"] for f in ([], ["--no-adjust"]))
    assert (adjusted["method"], plain["method"]) == ("adjusted", "plain")
    assert adjusted["plain_win_rate"] == plain["win_rate"]


def test_a_comparison_can_be_exact(jollycat):
    result = jollycat("compare", "careful:4", "keep", "--vs", "threshold:4", "--exact", "--json")
    assert result.json["difference"] == pytest.approx(0.2604965928 - 0.079093, abs=1e-6)


def test_an_agent_that_is_asked_for_few_games_plays_no_pilot():
    class Noting:
        decisions, careful = 0, load_policy("careful:4")

        def probabilities(self, observations, masks):
            self.decisions += len(masks)
            return self.careful.probabilities(observations, masks)

    agent = Noting()
    result = one(agent, vs="threshold:4", games=400)
    assert agent.decisions < 400 * result.mean_rounds + 1000
    assert result.ci95[0] < 0.2604965928 < result.ci95[1] < result.ci95[0] + 0.02


@pytest.mark.parametrize("limit", [1, 6, 9])
def test_an_exact_rate_stops_at_the_limit_on_rounds(limit):
    match = {"vs": "careful:4", "tokens": 2, "max_rounds": limit}
    exact, plain = one("odds", **match, exact=True), one("odds", **match, adjust=False)
    assert exact.win_rate == pytest.approx(plain.win_rate, abs=0.004)
    assert exact.truncated_share == pytest.approx(plain.truncated_share, abs=0.005)
    assert exact.mean_rounds == pytest.approx(plain.mean_rounds, abs=0.02)
    assert exact.truncated is None


def test_long_games_are_played_out():
    result = one("careful:4", vs="careful:4", tokens=100, players=10, games=100, adjust=False)
    assert (result.truncated, result.mean_rounds > 1000) == (0, True)


def test_games_that_outlast_the_usual_limit_need_one_of_their_own():
    match = {"vs": "keep", "rules": Rules(copies=(40, 1), block_from=2, tokens=3), "games": 8}
    with pytest.raises(UsageError, match="--max-rounds"):
        one("keep", **match, adjust=False)
    assert one("keep", **match, adjust=False, max_rounds=50).truncated == 8


def test_seats_and_cut_games_are_shown_only_if_asked_for_or_they_matter(jollycat):
    flags = ["evaluate", "odds", "--vs", "keep", "--tokens", 2]
    assert not {"seat", "Cut"} & set(jollycat(*flags).out.split())
    assert "By seat" in jollycat(*flags, "--details").out
    assert "Cut short" in jollycat(*flags, "--max-rounds", 6).out


def test_a_run_is_judged_at_the_smallest_size_that_it_was_trained_at(tmp_path):
    five, many, four = (tmp_path / f"{name}.safetensors" for name in ("five", "many", "four"))
    for path, sizes in ((five, "5"), (many, "5,6,7"), (four, "4")):
        files.write_policy(path, load_policy("ppo"), players=sizes)
    few = {"games": 10, "adjust": False}
    assert one(many, vs="keep", **few).players == compare(many, five, **few).players == 5
    assert one(five, vs=iter(["keep"]), players=4, **few).players == 4
    for request in (lambda: compare(four, five), lambda: evaluate(four, vs=Pool([five]))):
        with pytest.raises(UsageError, match=r"four.safetensors at 4; .* at 5\).*--players"):
            request()


@pytest.mark.parametrize(
    ("rules", "cause"),
    [("le_her", "other rules: .*--rules le_her"), (Rules(min_players=2), r"at 2\).*--rules")],
)
def test_a_run_under_other_rules_is_refused_for_its_rules(tmp_path, rules, cause):
    rules = Rules.load(rules)
    layer = np.zeros((3, layout.size(rules)), np.float32), np.zeros(3, np.float32)
    files.write_policy(tmp_path / "policy.safetensors", Network(rules, [layer], "relu"), players=2)
    assert one(tmp_path, vs="keep", rules=rules, games=10, adjust=False).players == 2
    with pytest.raises(UsageError, match=cause):
        evaluate(tmp_path)


@pytest.mark.parametrize(
    "request_", [{"precision": 1e-6}, {"vs": ["keep", lambda view: 2], "games": 8}]
)
def test_a_request_that_is_refused_leaves_no_replays(tmp_path, request_):
    with pytest.raises(UsageError):
        evaluate("keep", **{"vs": "random", "tokens": 1} | request_, replays=tmp_path / "replays")
    assert not list(tmp_path.iterdir())
