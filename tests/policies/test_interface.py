from types import SimpleNamespace

import numpy as np
import pytest

from jollycat_agents import evaluate, load_policy
from jollycat_agents.policies.interface import PolicyError
from jollycat_agents.policies.loading.specs import load_agent
from jollycat_env.rules import Rules

MASKS = np.int8([[1, 1, 0], [1, 0, 1]])


def answering(answer, **attributes):
    return SimpleNamespace(probabilities=lambda observations, masks: answer, **attributes)


def ask(policy, situations):
    return load_agent(policy, Rules()).exchange_chances(situations()[0][:2], MASKS)


def test_a_mask_drops_the_forbidden_probability_and_rescales_the_rest(situations):
    masked = answering([[0.2, 0.2, 0.6]] * 2, on_illegal="mask")
    assert ask(masked, situations) == pytest.approx([0.5, 0.75])
    with pytest.raises(PolicyError, match="all its probability"):
        ask(answering([[0, 1, 0]] * 2, on_illegal="mask"), situations)


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        (None, "None, not an array"),
        ("keep", "'keep', not an array"),
        ([[1, 0, 0], [1]], "not an array"),
        (np.ones((2, 3), complex) / 3, "not an array"),
        ([0, 1], r"shape \(2,\), not \(2, 3\)"),
        ([[1, 0, 0]], r"shape \(1, 3\)"),
        ([[1, 0, 0], [np.nan, 0, 0]], r"\[nan, 0.0, 0.0\].*finite"),
        ([[np.inf, -np.inf, 0]] * 2, "inf.*finite"),
        ([[1, 0, 0], [2, 0, -1]], "-1.0.*not negative"),
        ([[0, 0, 0]] * 2, "sum to 1"),
        (MASKS, "sum to 1"),
        ([[0, 1, 0]] * 2, "the mask forbids"),
    ],
)
def test_a_nonsense_array_names_its_cause(situations, answer, cause):
    with pytest.raises(PolicyError, match=f"(?s)^agent SimpleNamespace: .*{cause}"):
        ask(answering(answer), situations)


@pytest.mark.parametrize(
    "answer", [None, "1", 2, -0.1, np.nan, 1j, [1], np.ones(2), pytest.param(10**400, id="huge")]
)
def test_a_function_must_return_a_probability(situations, answer):
    with pytest.raises(PolicyError, match="not a probability from 0 to 1"):
        ask(lambda view: answer, situations)


def test_an_exception_is_reported_with_its_place(situations):
    with pytest.raises(PolicyError, match=r"ZeroDivisionError.*\(test_interface.py, line \d+\)"):
        ask(lambda view: 1 / 0, situations)


def test_a_policy_for_other_rules_names_the_difference():
    with pytest.raises(ValueError, match="made for other rules: tokens = 5, not 3"):
        load_policy(load_policy("odds"), rules=Rules(tokens=3))


@pytest.mark.parametrize(
    ("rules", "flags"),
    [
        ("le_her", "le_her --tokens 1"),
        (Rules(tokens=3), "jolly_cat --tokens 3"),
        (Rules(block_from=2), "FILE --tokens 5"),
    ],
)
def test_a_policy_for_other_rules_is_refused_with_the_flags_that_it_needs(rules, flags):
    with pytest.raises(ValueError, match=f"other rules: .* --rules {flags}$"):
        load_policy(answering(None, rules=rules))


def test_a_callable_of_a_view_gets_the_history_that_it_asks_for():
    class Watching:
        history = True

        def __call__(self, view):
            return view.card < 4 and view.last_round is not None

    def remembering(view, memory):
        return Watching()(view)

    match = {"vs": "keep", "games": 40, "adjust": False}
    assert evaluate(Watching, **match).win_rate == evaluate(remembering, **match).win_rate > 0.4


def test_the_range_of_table_sizes_is_no_difference():
    assert load_policy(load_policy("careful:4"), rules=Rules(min_players=2))


def test_a_policy_for_one_table_size_is_refused_at_another():
    with pytest.raises(ValueError, match="made for 4 players, not 5"):
        load_agent(answering(None, only_for_players=4), Rules(), 5)
