import re

import pytest

from tests.made_up_benchmarks import awkward, difference, learning, method, result, scores


def row(shown, start):
    line = next(line for line in str(shown).splitlines() if line.startswith(start))
    return re.split(r"\s{2,}", line.strip())


def test_a_method_shows_its_seeds_last_step_and_intervals():
    shown = result(method("ppo", {10: 0.3, 1000: 0.02}))
    assert row(shown, "ppo") == [
        "ppo",
        "3",
        "1,000",
        "2.00 (1.50 to 2.50)",
        "29.00 (28.60 to 29.40)",
    ]
    assert "one seed" not in str(shown)


@pytest.mark.parametrize(
    ("gain", "cell"),
    [(0.48, "48.00"), (0.00052, "0.052"), (0.0000071, "0.00071"), (0, "0.00"), (-1e-17, "0.00")],
)
def test_a_small_gain_keeps_two_digits(gain, cell):
    assert row(result(method("ppo", {10: gain}, seeds=1)), "ppo")[3] == cell


def test_one_seed_says_that_it_has_no_interval_or_verdict():
    shown = result(learning("lone", seeds=1), baselines=[])
    assert "no interval or verdict can be given: lone." in str(shown)
    assert "95%" not in str(shown)


def test_a_lower_bound_says_at_least():
    pair = difference("x", "y", bound="at most")
    shown = result(method("ppo", {10: 0.02}, at_least=True), differences=[pair])
    assert row(shown, "ppo")[3] == "at least 2.00 (1.50 or more)"
    assert row(shown, "x")[3] == "at most -1.20 (-0.40 or less)"
    assert shown.to_frame()["gain_at_least"][0]


def test_a_failure_is_told_from_a_score_that_does_not_apply():
    methods = method("ppo", {10: 0.3, 20: None}), learning("lstm", memory=True)
    shown = result(*methods, notes=["run 2 failed: it raised"])
    assert row(shown, "ppo")[3:] == ["failed", "failed"]
    assert row(shown, "lstm")[3] == "-"
    assert "has no gain: lstm.\n" in str(shown)
    assert str(shown).endswith("run 2 failed: it raised")
    assert list(shown.to_frame()["failed"][:2]) == [True, False]


def test_a_baseline_has_a_row_for_each_budget_and_its_note_has_a_mark():
    lines = str(result(learning("ppo"))).splitlines()
    assert sum(line.startswith("Paired trainer† ") for line in lines) == 2
    assert "† It reads hidden cards." in lines
    assert sum("†" in line for line in lines) == 3


def test_names_stay_text_in_a_terminal_and_in_html():
    assert "\x1b" not in str(awkward())
    assert "<b>" not in awkward()._repr_html_()
    assert "&lt;b&gt;" in awkward()._repr_html_()


def test_an_agents_scores_say_how_each_was_found():
    assert row(scores(), "Gain (") == ["Gain (points)", "4", "0.052", "-", "exact"]
    assert row(scores(), "Gain at")[1:] == [
        "10",
        "at least 1.10 (0.90 or more)",
        "20,000",
        "sampled",
    ]
    assert list(scores().to_frame()["value"]) == [0.00052, 0.011, 0.29]


def test_an_agent_without_a_gain_says_why():
    shown = scores(gain=None, large_gain=None, notes=("It has memory.",))
    assert str(shown).endswith("It has memory.")
    assert list(shown.to_frame()["score"]) == ["win_rate"]
