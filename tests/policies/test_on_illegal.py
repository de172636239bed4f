import pickle
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
import torch

from jollycat_agents import UsageError, evaluate, load_policy, save_policy, torch_policy
from jollycat_agents.policies.loading import files
from jollycat_agents.policies.loading.specs import load_agent
from jollycat_env import Rules

SAMPLE = Path(__file__).parents[1] / "samples" / "policy_network_v2.safetensors"
ALWAYS_TRADE = """
import numpy as np

class policy:
    on_illegal = "keep"

    def probabilities(self, observations, action_masks):
        return np.tile([0, 1, 0], (len(observations), 1))
"""


def test_a_class_can_say_that_a_forbidden_action_counts_as_keep(tmp_path, situations):
    (path := tmp_path / "mine.py").write_text(ALWAYS_TRADE)
    rows, masks = situations()
    for policy in (load_policy(path), pickle.loads(pickle.dumps(load_policy(path)))):
        assert (policy.probabilities(rows, masks) == masks[:, [2, 1, 1]] * [1, 1, 0]).all()
    twin = evaluate(lambda view: not view.is_dealer, vs="keep", games=200, adjust=False)
    assert (
        evaluate(path, vs="keep", games=200, adjust=False).results[0].win_rate
        == twin.results[0].win_rate
    )


def test_a_module_can_say_so_and_its_file_does_too(tmp_path, situations):
    module, (rows, masks) = torch.nn.Linear(80, 3), situations()
    exchange = (module(torch.tensor(rows)).softmax(1).detach().numpy() * masks)[:, 1:]
    policy = torch_policy(module, outputs="logits", on_illegal="keep")
    saved = save_policy(policy, tmp_path / "mine.safetensors")
    for spec in (policy, saved):
        assert np.allclose(load_policy(spec).probabilities(rows, masks)[:, 1:], exchange, atol=1e-6)
    assert files.read_tensors(saved)[1]["version"] == 2


@pytest.mark.parametrize("count", [1, 2])
@pytest.mark.parametrize("remembers", [False, True])
def test_weight_on_the_forbidden_action_needs_a_stated_meaning(count, remembers, situations):
    def chance(row, **attributes):
        answer = np.tile(row, (count, 1))
        methods = {"probabilities": lambda rows, masks: answer}
        if remembers:
            methods = {"initial_state": np.zeros, "act": lambda rows, masks, state: (answer, state)}
        agent = load_agent(SimpleNamespace(**methods, **attributes), Rules())
        question = situations()[0][:count], np.int8([[1, 1, 0]] * count)
        if remembers:
            slots = np.arange(count)
            return agent.new_memory().exchange_chances(*question, slots, slots >= 0)[0]
        return agent.exchange_chances(*question)[0]

    for row in ([0.2, 0.2, 0.6], [0.5, 0.499, 0.001]):
        with pytest.raises(UsageError, match=r'on_illegal = "mask".*on_illegal = "keep"'):
            chance(row)
    assert chance([0.2, 0.2, 0.6], on_illegal="mask") == pytest.approx(0.5)
    assert chance([0.2, 0.2, 0.6], on_illegal="keep") == pytest.approx(0.2)
    assert chance([0.5, 0.5, 1e-6]) == pytest.approx(0.5)


def test_a_misspelt_word_is_refused(tmp_path):
    (tmp_path / "mine.py").write_text(ALWAYS_TRADE.replace('"keep"', '"kep"'))
    with pytest.raises(ValueError, match="on_illegal"):
        load_policy(tmp_path / "mine.py")
    with pytest.raises(ValueError, match="on_illegal"):
        torch_policy(torch.nn.Linear(80, 3), on_illegal="raise")


def test_a_version_2_file_still_plays_as_it_did(situations):
    """Its logits are 0, x and 0, where x is the first feature less 0.5, over 0.25, within ±1."""
    rows, masks = situations()
    trade = np.exp(2 * rows[:, 0] - 1)
    expected = np.c_[trade, np.ones(len(rows))] / (2 + trade[:, None]) * masks[:, 1:]
    assert np.allclose(load_policy(SAMPLE).probabilities(rows, masks)[:, 1:], expected)


@pytest.mark.parametrize(
    ("header", "tensors"),
    [
        ({"on_illegal": "drop"}, {}),
        ({"greedy": "no"}, {}),
        ({"version": 1}, {}),
        ({}, {"input.deviation": np.zeros(80)}),
        ({}, {"input.mean": np.zeros(3)}),
    ],
)
def test_a_damaged_version_2_file_is_refused(header, tensors, tmp_path):
    old_tensors, old_header = files.read_tensors(SAMPLE)
    del old_header["crc32"]
    files.write_tensors(tmp_path / "a.safetensors", old_tensors | tensors, old_header | header)
    with pytest.raises(ValueError, match=r"on_illegal|greedy|scaling|lacks the tensor"):
        load_policy(tmp_path / "a.safetensors")
