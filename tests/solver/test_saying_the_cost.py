"""A long gain or search says its cost before it starts, which changes no result."""

import pytest

from jollycat_agents import exploit, solve
from jollycat_agents.grading import gain
from jollycat_env import UsageError


@pytest.fixture
def every_wait_is_long(monkeypatch):
    monkeypatch.setattr("jollycat_agents.progress._WORTH_SAYING", 0)


def test_a_precision_out_of_reach_is_refused_before_the_finer_pilot(monkeypatch):
    pilots, fit = [], gain.fit_sampler
    monkeypatch.setattr(gain, "fit_sampler", lambda *given: pilots.append(given) or fit(*given))
    with pytest.raises(UsageError, match="no number of games"):
        exploit("threshold:3", tokens=2, method="sampled", precision=0.01)
    assert len(pilots) == 1


def test_a_sampled_gain_says_a_first_cost_and_then_its_games(every_wait_is_long, capfd):
    asked = {"tokens": 1, "method": "sampled", "precision": 0.5}
    shown = exploit("careful:4", progress=True, **asked)
    first, second, *_ = capfd.readouterr().err.splitlines()
    assert first.startswith("To do: 9,000 games, with about ")
    assert second.startswith("By the games so far, this gain needs a sample of about ")
    assert (exploit("careful:4", **asked), capfd.readouterr().err) == (shown, "")


def test_an_exact_gain_says_its_decisions(every_wait_is_long, capfd):
    exploit("keep", tokens=1, progress=True)
    assert capfd.readouterr().err.startswith("To do: about 3,400 decisions by keep. That takes ")


def test_a_search_says_its_iterations_and_then_its_time(every_wait_is_long, monkeypatch, capfd):
    monkeypatch.setattr("jollycat_agents.solver.cost._LONG_ENOUGH", 0)
    solve(tokens=3, iterations=3, progress=True)
    said = capfd.readouterr().err
    assert said.startswith("To do: about 3 iterations over 193,023 decisions.")
    assert said.count("At the speed of the first iterations, that takes about ") == 1
