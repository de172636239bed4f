"""A policy plays the same wherever it runs, whatever the caller has imported or changed."""

import importlib
import sys

import pytest

from jollycat_agents import evaluate, leaderboard, load_policy

MATCH = {"vs": "random", "games": 400, "tokens": 1}


@pytest.fixture
def tmp_path(tmp_path):
    """A user's own folder, though its name ends as that of the installed packages does."""
    (folder := tmp_path / "my-packages").mkdir()
    return folder


@pytest.fixture
def model(tmp_path, monkeypatch):
    (tmp_path / "model.py").write_text("LIMIT = 4\ndef mine(view): return view.card < LIMIT\n")
    monkeypatch.syspath_prepend(tmp_path)
    yield importlib.import_module("model")
    del sys.modules["model"]


def test_workers_play_a_live_policy_as_it_is_now(model):
    model.LIMIT = 9
    assert (
        evaluate(model.mine, workers=2, **MATCH).results == evaluate("threshold:9", **MATCH).results
    )


def test_a_changed_live_entry_is_played_anew(model, tmp_path):
    def board():
        policies = model.mine, load_policy(tmp_path / "model.py:mine")
        ranked = leaderboard(
            policies, out=tmp_path / "out", games=4, tokens=1, gain=False, workers=1
        )
        return {entry.name: entry.hash for entry in ranked.entries if entry.status == "ok"}

    before = board()
    model.LIMIT = 9
    (tmp_path / "model.py").write_text("def mine(view): return 0\n")
    after = board()
    assert set(before) == set(after) == {"mine", "model.py:mine"}
    assert not set(before.values()) & set(after.values())


def test_an_agents_module_wins_over_the_callers_of_the_same_name(model, tmp_path):
    (tmp_path / "bob").mkdir()
    (tmp_path / "bob" / "model.py").write_text("LIMIT = 9\n")
    (tmp_path / "bob" / "agent.py").write_text(
        "import model\ndef policy(view): return view.card < model.LIMIT\n"
    )
    assert evaluate(tmp_path / "bob", **MATCH).results == evaluate("threshold:9", **MATCH).results
    assert sys.modules["model"] is model
