"""What is scored is the object that was passed, whatever has happened around it since."""

import copy

import pytest
import torch

from jollycat_agents import compare, evaluate, exploit, load_policy, torch_policy
from jollycat_agents.policies.loading import files
from jollycat_env import Rules

RULES = Rules(tokens=1)
PLAIN = {"vs": "keep", "rules": RULES, "games": 400, "adjust": False}


def plays_as(agent, spec, **more):
    result = evaluate(agent, **PLAIN, **more)
    return not result.hidden_state and result.results == evaluate(spec, **PLAIN).results


class BelowFour(torch.nn.Module):
    sharpness = 100.0

    def forward(self, rows):
        low = self.sharpness * (2 * rows[:, :4].sum(1) - 1)
        return torch.stack([0 * low, low, low], 1)


@pytest.fixture
def edited(tmp_path):
    """An agent that was loaded as threshold:4, and its file, which now plays threshold:2."""
    path = tmp_path / "mine.py"
    path.write_text("def policy(view): return view.card < 4")
    old = load_policy(path, RULES)
    path.write_text("def policy(view): return view.card < 2")
    return old, path


def test_a_loaded_file_is_scored_as_it_was_loaded(edited):
    old, path = edited
    assert plays_as(old, "threshold:4")
    assert plays_as(copy.deepcopy(old), "threshold:4")
    ours = compare("threshold:4", "threshold:2", rules=RULES)
    assert compare(old, path, rules=RULES).difference == ours.difference != 0


def test_workers_that_would_load_another_agent_are_not_used(edited):
    assert plays_as(edited[0], "threshold:4", workers=2)
    sampled = {"rules": RULES, "method": "sampled", "games": 200}
    assert exploit(edited[0], **sampled, workers=2).gain == exploit("threshold:4", **sampled).gain


def test_unscored_questions_use_up_no_counter_on_a_class():
    class Tiring:
        calls = 0

        def __call__(self, view):
            Tiring.calls += 1
            return view.card < (4 if Tiring.calls < 3000 else 0)

    result = evaluate(Tiring(), vs="keep", rules=RULES)
    assert result.hidden_state
    assert result.results == evaluate("threshold:4", vs="keep", rules=RULES, games=200).results


def test_a_modules_own_train_method_sets_its_mode():
    class Tempered(BelowFour):
        sharpness = 0.1

        def train(self, mode=True):
            self.sharpness = 0.1 if mode else 100.0
            return super().train(mode)

    module = Tempered()
    assert plays_as(torch_policy(module, RULES, outputs="logits", on_illegal="mask"), "threshold:4")
    assert (module.training, module.sharpness) == (True, 0.1)


def test_a_critics_value_may_be_squeezed():
    class ActorCritic(BelowFour):
        def forward(self, rows):
            return super().forward(rows), rows[:, :1].squeeze()

    told = torch_policy(ActorCritic(), RULES, outputs="logits", on_illegal="mask")
    assert plays_as(told, "threshold:4")


def test_a_linked_file_imports_the_modules_beside_its_target(tmp_path):
    (tmp_path / "real").mkdir()
    (tmp_path / "real/limits.py").write_text("BELOW = 4")
    (tmp_path / "real/a.py").write_text(
        "from limits import BELOW\npolicy = lambda v: v.card < BELOW"
    )
    (tmp_path / "link.py").symlink_to(tmp_path / "real/a.py")
    assert plays_as(tmp_path / "link.py", "threshold:4")


def test_a_loaded_run_is_judged_at_its_own_table_size(tmp_path):
    files.write_policy(path := tmp_path / "six.safetensors", load_policy("ppo"), players="6")
    assert evaluate(load_policy(path), vs="keep", games=6, adjust=False).results[0].players == 6
