import random
import subprocess
import sys
import tracemalloc
from pathlib import Path

import pytest

from jollycat_agents import Pool, evaluate, explain, exploit, solve
from jollycat_env import Rules
from tests.waiting import wait_until

ANALYSES = {
    "evaluate": lambda agent, **table: evaluate(agent, vs="keep", exact=True, **table),
    "exploit": lambda agent, **table: exploit(agent, method="exact", **table),
    "explain": lambda agent, **table: explain(agent, method="exact", **table),
    "solve": lambda agent, **table: solve(**table),
}


@pytest.mark.parametrize("command", ANALYSES)
@pytest.mark.parametrize("table", [{"players": 6}, {"players": 10}, {"tokens": 100}], ids=str)
def test_too_large_a_game_is_refused_before_memory_is_taken(command, table):
    ANALYSES[command]("keep", rules="le_her")  # so that imports are not counted
    tracemalloc.start()
    try:
        with pytest.raises(
            ValueError, match=r"too large.*[\d,]{9} information sets.*; (use|leave)"
        ):
            ANALYSES[command]("keep", **table)
        assert tracemalloc.get_traced_memory()[1] < 10**6
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("command", ANALYSES)
@pytest.mark.parametrize(
    "rules",
    [
        Rules(copies=(0, 20), block_from=2, tokens=2),
        Rules(copies=(20,), block_from=1, tokens=2),
        Rules(copies=(20, 1), block_from=1, tokens=1),
    ],
    ids=["all tie", "all Jollies", "always a pair"],
)
def test_rules_under_which_a_game_may_never_end_are_refused(command, rules):
    with pytest.raises(ValueError, match="may never end"):
        ANALYSES[command]("keep", rules=rules)


def test_a_very_long_game_still_has_an_exact_value():
    rules = Rules(copies=(0, 1000, 2), block_from=0, draw_blocked=True, tokens=1, min_players=2)
    table = {"rules": rules, "players": 2, "max_rounds": 20_000}
    (result,) = evaluate("keep", vs="keep", exact=True, **table).results
    assert result.win_rate == pytest.approx(0.5)
    assert result.mean_rounds == pytest.approx(1002 * 1001 / (2 * 1000 * 2))


@pytest.mark.parametrize("command", ["evaluate", "exploit", "explain", "learned"])
def test_a_policy_that_gives_two_answers_is_refused(command):
    coin = random.Random(0)
    analyse = ANALYSES.get(
        command, lambda agent, **table: exploit(agent, method="learned", **table)
    )
    with pytest.raises(ValueError, match="two answers to the same observation"):
        analyse(lambda view: view.card == 3 and coin.random() < 0.5, tokens=1)


def test_the_costs_of_the_mistakes_add_up_to_the_gain(tmp_path):
    result = explain("threshold:4", top=20, out=tmp_path / "chart.png")
    costs = [mistake.cost for mistake in result.mistakes]
    assert costs == sorted(costs, reverse=True)
    assert sum(costs) + result.other_cost == pytest.approx(0.030252, abs=1e-6)
    texts = [mistake.description for mistake in result.mistakes]
    assert any(
        text.startswith("Second to act with 4 in, you were traded a higher card")
        and "it cannot lose the round, while trading" in text
        for text in texts
    )
    assert result.chart.untouched[0] == pytest.approx([1] * 4 + [0] * 7)
    assert result.chart.traded_with[0] == (None,) * 11
    assert (tmp_path / "chart.png").read_bytes().startswith(b"\x89PNG")


def test_one_planted_mistake_is_the_one_that_is_named():
    perfect = solve(rules="le_her").policy

    class KeepsAnAce:
        def probabilities(self, observations, action_masks):
            answers = perfect.probabilities(observations, action_masks)
            answers[(observations[:, 0] == 1) & (action_masks[:, 1] == 1)] = [1, 0, 0]
            return answers

    worst = explain(KeepsAnAce(), rules="le_her").mistakes[0]
    assert worst.description.startswith("First to act with 2 in, you held a 0 and kept it; trading")
    assert worst.per_game == pytest.approx(1 / 26)


def test_a_response_to_a_large_game_is_learned_and_its_gain_is_a_lower_bound(jollycat, tmp_path):
    out = tmp_path / "response.safetensors"
    arguments = ["--players", 10, "--tokens", 1, "--steps", 300_000, "--games", 4000, "--out", out]
    result = jollycat("exploit", "random", *arguments, "--json").json
    assert (result["method"], result["exact"], result["games"]) == ("learned", False, 4000)
    assert 0 < result["gain"] < result["win_rate"] - 0.1
    assert (result["too_low"], result["ci95"]) == (True, [result["gain"], 0.9])
    again = evaluate(out, vs="random", players=10, tokens=1, games=4000, adjust=True).results[0]
    assert again.win_rate == result["win_rate"]


def test_a_response_to_a_network_starts_as_a_copy_of_it():
    result = exploit("ppo", method="learned", steps=1, games=4000)
    assert abs(result.win_rate - 0.25) < 0.03  # an untrained network would lose 22 points


@pytest.mark.parametrize("analyse", [exploit, explain])
@pytest.mark.parametrize("pool", ["population", "population:test", Pool(["keep", "odds"])], ids=str)
def test_a_pool_has_no_gain(analyse, pool):
    with pytest.raises(ValueError, match="not a pool"):
        analyse(pool, tokens=1)


@pytest.mark.parametrize("method", [None, "exact", "sampled", "learned"])
def test_no_gain_ignores_a_limit_that_cuts_games_short(method):
    with pytest.raises(ValueError, match="higher --max-rounds"):
        exploit("careful:4", method=method, tokens=2, max_rounds=8)


def test_a_limit_that_no_game_reaches_changes_no_gain():
    assert exploit("careful:4", tokens=1, max_rounds=60) == exploit("careful:4", tokens=1)


@pytest.mark.parametrize("analyse", [exploit, explain])
@pytest.mark.parametrize("method", ["exact", "sampled"])
def test_hidden_state_gets_no_gain(analyse, method):
    class Tiring:
        calls = 0

        def probabilities(self, rows, masks):
            self.calls += 1
            return masks / 2 if self.calls <= 10 else masks * [1.0, 0, 0]

    with pytest.raises(ValueError, match="memory"):
        analyse(Tiring(), method=method, tokens=1)


def test_the_commands_print_for_people(jollycat):
    for command in ("exploit", "explain"):
        said = jollycat(command, "keep", "--rules", "le_her").out
        assert "(method: exact)" in said
        assert "beyond its fair share" in said
        assert "Lower is better" in said
    assert "51.2534%" in jollycat("solve", "--rules", "le_her").out
    assert "misses the target" in jollycat("solve", "--rules", "le_her", "--iterations", 2).out
    assert len(jollycat("solve", "--rules", "le_her", "--json").json["seat_values"]) == 2
    assert "the best response" in jollycat("explain", "keep", "--rules", "le_her").out
    assert "exact" in jollycat("evaluate", "keep", "--rules", "le_her", "--exact").out


@pytest.mark.parametrize("command", [["solve"], ["exploit", "keep"]])
def test_a_file_is_not_overwritten_unasked(jollycat, tmp_path, command):
    out = tmp_path / "mine.safetensors"
    out.write_text("mine")
    assert "--overwrite" in jollycat(*command, "--out", out).mistake
    assert out.read_text() == "mine"


STOPS_AT_A_CHECKPOINT = """
import time
from jollycat_agents.cli.main import program
from jollycat_agents.solver import checkpoint
checkpoint._SECONDS_BETWEEN, save = 0, checkpoint.Checkpoint.save_if_due
checkpoint.Checkpoint.save_if_due = lambda self, search: (
    search.iterations == 20 and (save(self, search), time.sleep(600))
)
program()
"""


def test_a_killed_search_resumes_to_the_same_policy(tmp_path, jollycat):
    arguments = ["solve", "--tokens", "2", "--iterations", "60", "--target", "1e-12", "--out"]
    out = tmp_path / "a.safetensors"
    with subprocess.Popen(
        [sys.executable, "-c", STOPS_AT_A_CHECKPOINT, *arguments, out]
    ) as process:
        try:
            wait_until(lambda: list(tmp_path.glob("*.solving/search-*")))
            assert "another run is writing" in jollycat(*arguments, out).mistake
        finally:
            process.kill()
    assert not out.exists()
    assert "resumed at iteration" in jollycat(*arguments, out).err
    jollycat(*arguments, tmp_path / "b.safetensors")
    assert out.read_bytes() == (tmp_path / "b.safetensors").read_bytes()


def test_a_stored_table_still_plays_as_it_did():
    sample = Path(__file__).parents[1] / "samples" / "policy_table_v1.safetensors"
    (result,) = evaluate(sample, vs=[sample], exact=True, rules="le_her").results
    assert result.seat_win_rates[0] == pytest.approx(11327 / 22100, abs=1e-9)
