import subprocess
import sys

import numpy as np
import pytest
import torch
from torch import nn

from jollycat_agents import evaluate, load_policy, save_policy, torch_policy
from jollycat_agents.policies.loading.specs import load_agent
from jollycat_env import Rules, layout

SIZE = layout.size(Rules())


def mlp(*middle):
    torch.manual_seed(0)
    return nn.Sequential(nn.Linear(SIZE, 8), *middle, nn.Linear(8, 3))


class Handwritten(nn.Module):
    """Its layers are declared out of order, beside a critic's."""

    def __init__(self, scale=1):
        super().__init__()
        torch.manual_seed(0)
        self.head, self.critic = nn.Linear(8, 3, bias=False), nn.Linear(8, 1)
        self.body, self.scale = nn.Linear(SIZE, 8), scale

    def forward(self, rows):
        return self.head(torch.tanh(self.body(rows * self.scale)))


@pytest.mark.parametrize("wrap", [torch_policy, load_policy])
def test_a_module_plays_the_softmax_of_its_legal_logits(wrap, situations):
    (rows, masks), module = situations(), mlp(nn.GELU()).double()
    logits = module(torch.tensor(rows).double()).masked_fill(torch.tensor(masks == 0), -torch.inf)
    assert np.allclose(wrap(module).probabilities(rows, masks), logits.softmax(1).detach())


def test_a_module_plays_in_eval_mode_and_gets_its_modes_back(situations):
    module = mlp(nn.BatchNorm1d(8), nn.Dropout(0.5), nn.Dropout(0.5).eval())
    policy, modes = torch_policy(module), [part.training for part in module.modules()]
    assert (policy.probabilities(*situations()) == policy.probabilities(*situations())).all()
    assert [part.training for part in module.modules()] == modes
    assert module[1].num_batches_tracked == 0


def test_the_policy_follows_its_modules_training(situations):
    module = mlp()
    policy = torch_policy(module)
    module[-1].bias.data[0] = 100
    assert np.allclose(policy.probabilities(*situations())[:, 0], 1)


def test_what_gives_no_three_logits_is_named():
    with pytest.raises(ValueError, match=r"returned shape \(\d+, 2\), not logits"):
        evaluate(nn.Linear(SIZE, 2), vs=["keep"], games=8)
    with pytest.raises(ValueError, match="no torch module"):
        torch_policy(len)


def test_loading_a_policy_imports_neither_torch_nor_numba():
    code = (
        "import sys, jollycat_agents as a; a.load_policy(lambda view: 0); a.torch_policy; "
        "assert not {'torch', 'numba'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.parametrize(
    "source", [mlp(nn.ReLU()), mlp(nn.Tanh(), nn.Dropout()), Handwritten(), "equilibrium"]
)
def test_a_saved_policy_plays_as_its_source_does(source, situations, tmp_path):
    saved = load_policy(save_policy(source, tmp_path / "mine.safetensors"))
    expected = load_policy(source).probabilities(*situations())
    assert np.allclose(saved.probabilities(*situations()), expected, atol=1e-6)


@pytest.mark.parametrize(
    "source",
    [
        mlp(nn.GELU()),
        mlp(nn.LeakyReLU()),
        mlp(nn.ReLU(), nn.LayerNorm(8)),
        mlp(nn.ReLU(), nn.Linear(8, 8), nn.Tanh()),
        nn.Sequential(mlp(nn.ReLU()), nn.Sigmoid()),
        nn.Linear(SIZE + 1, 3),
        Handwritten(scale=2),
        "careful:4",
    ],
)
def test_what_is_no_plain_mlp_is_not_saved(source, tmp_path):
    with pytest.raises(ValueError, match=r"cannot be saved: .* agent\.py"):
        save_policy(source, tmp_path / "mine.safetensors")
    assert not list(tmp_path.iterdir())


def test_a_file_is_replaced_only_on_request(tmp_path):
    path = save_policy(mlp(nn.ReLU()), tmp_path / "mine.safetensors")
    with pytest.raises(ValueError, match="overwrite=True"):
        save_policy(mlp(nn.Tanh()), path)
    assert load_policy(save_policy(mlp(nn.Tanh()), path, overwrite=True)).activation == "tanh"


class Ending(nn.Module):
    def __init__(self, finish):
        super().__init__()
        self.body, self.finish = mlp(nn.ReLU()), finish

    def forward(self, rows):
        return self.finish(self.body(rows))


@pytest.mark.parametrize(
    "finish",
    [
        lambda logits: logits.softmax(1),
        lambda logits: logits.log_softmax(1),
        lambda logits: (logits, logits[:, :1]),
        lambda logits: (logits, None),
        lambda logits: {"value": logits[:, 0], "logits": logits},
        lambda logits: (torch.distributions.Categorical(logits=logits), logits[:, 0]),
    ],
)
def test_a_module_may_end_in_any_usual_way(finish, situations, tmp_path):
    expected = load_policy(mlp(nn.ReLU())).probabilities(*situations())
    for spec in (Ending(finish), save_policy(Ending(finish), tmp_path / "mine.safetensors")):
        assert np.allclose(load_policy(spec).probabilities(*situations()), expected, atol=1e-6)


def test_a_module_that_returns_a_state_is_refused():
    with pytest.raises(ValueError, match="returned tuple"):
        evaluate(Ending(lambda logits: (logits, logits.repeat(1, 2))), vs="keep", games=8)


@pytest.mark.parametrize(
    "finish",
    [
        lambda logits: logits.softmax(1),
        lambda logits: logits.bfloat16().softmax(1),
        lambda logits: list(logits.softmax(1)),
        lambda logits: torch.distributions.Categorical(logits=logits),
    ],
)
def test_a_class_may_answer_with_tensors(finish, situations):
    class Mine:
        def probabilities(self, observations, action_masks):
            return finish(mlp()(torch.as_tensor(observations)))

    mine, module = (load_agent(spec, Rules()) for spec in (Mine, mlp()))
    expected = module.exchange_chances(*situations())
    assert np.allclose(mine.exchange_chances(*situations()), expected, atol=5e-3)


@pytest.mark.parametrize(
    "answer", [torch.ones(1, 1, requires_grad=True), torch.tensor(True), np.ones(1)]
)
def test_a_function_may_answer_with_a_tensor_of_one_number(answer, situations):
    assert not load_policy(lambda view: answer).probabilities(*situations())[:, 0].any()
