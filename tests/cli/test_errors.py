import os
import subprocess
import sys

import pytest

import jollycat_agents
import jollycat_env
from jollycat_agents import UsageError, evaluate, train
from jollycat_agents.policies.loading import specs


def test_a_users_mistake_is_one_class_and_still_a_value_error():
    assert jollycat_env.UsageError is UsageError
    assert issubclass(UsageError, ValueError)
    with pytest.raises(UsageError):
        jollycat_env.env(num_players=3)
    with pytest.raises(UsageError):
        evaluate(lambda view: "yes", vs="keep", games=4)


def test_a_fault_of_ours_is_not_reported_as_the_users(jollycat, monkeypatch):
    monkeypatch.setattr(specs, "build", lambda *_: int("ours"))
    with pytest.raises(ValueError, match=r"^invalid literal") as raised:
        jollycat("evaluate", "keep")
    assert not isinstance(raised.value, UsageError)


@pytest.mark.parametrize("workers", [1, 2])
def test_the_traceback_leads_to_the_line_that_raised(jollycat, tmp_path, workers):
    (tmp_path / "mine.py").write_text("def policy(view):\n    return 1 / 0\n")
    words = ("evaluate", tmp_path / "mine.py", "--games", 4, "--workers", workers)
    assert "ZeroDivisionError" in jollycat(*words).mistake
    ran = jollycat(*words, "--traceback")
    assert ran.status == 2
    assert 'mine.py", line 2, in policy' in ran.err


@pytest.mark.parametrize(
    "words",
    [
        "train --out",
        "leaderboard keep --out",
        "solve --out",
        "exploit keep --out",
        "explain keep --out",
        "play --out",
        "evaluate keep --replays",
    ],
)
def test_an_empty_output_path_is_refused(jollycat, tmp_path, monkeypatch, words):
    monkeypatch.chdir(tmp_path)
    assert f"{words.split()[-1]} is empty" in jollycat(*words.split(), "").mistake
    assert not list(tmp_path.iterdir())


def test_a_run_is_played_at_its_own_table_size_unless_told_otherwise(jollycat, tmp_path):
    train(tmp_path, players=8, steps=256, tables=8, eval_games=8, exact_gain=False)
    words = ("evaluate", tmp_path, "--vs", "keep", "--games", 8, "--no-adjust", "--json")
    assert jollycat(*words).json["results"][0]["players"] == 8
    assert jollycat(*words, "--players", 4).json["results"][0]["players"] == 4


def test_results_have_public_types():
    result = evaluate("keep", vs="keep", games=4)
    assert isinstance(result, jollycat_agents.Evaluation)
    assert isinstance(result.results[0], jollycat_agents.MatchResult)


def test_a_terminal_that_lacks_a_letter_still_gets_the_table(tmp_path):
    flags = ["--games", "4", "--no-gain", "--no-adjust", "--workers", "1"]
    command = [sys.executable, "-m", "jollycat_agents", "leaderboard", "keep", *flags]
    ascii_only = os.environ | {"PYTHONIOENCODING": "ascii"}
    said = subprocess.check_output([*command, "--out", tmp_path / "board"], env=ascii_only)
    assert rb"Mixed tables\u2020" in said
