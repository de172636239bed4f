import copy
import pickle
import subprocess
import sys

import gymnasium
import numpy as np
import pytest
import torch
from torch import nn

from jollycat_agents import Pool, UsageError, evaluate, load_policy, save_policy, torch_policy
from jollycat_agents.policies.loading.live import pickle_live
from jollycat_agents.policies.loading.specs import load_agent
from jollycat_env import Rules, layout

SIZE = layout.size(Rules())


def mlp(*middle):
    torch.manual_seed(0)
    return nn.Sequential(nn.Linear(SIZE, 8), *middle, nn.Linear(8, 3))


def told(module, outputs="logits", on_illegal="mask"):
    return torch_policy(module, outputs=outputs, on_illegal=on_illegal)


def agent(source):
    return source if isinstance(source, str) else told(source)


class Handwritten(nn.Module):
    """Its layers are declared out of order, beside a critic's."""

    def __init__(self, scale=1):
        super().__init__()
        torch.manual_seed(0)
        self.head, self.critic = nn.Linear(8, 3, bias=False), nn.Linear(8, 1)
        self.body, self.scale = nn.Linear(SIZE, 8), scale

    def forward(self, rows):
        return self.head(torch.tanh(self.body(rows * self.scale)))


def test_a_module_plays_the_softmax_of_its_legal_logits(situations):
    (rows, masks), module = situations(), mlp(nn.GELU()).double()
    logits = module(torch.tensor(rows).double()).masked_fill(torch.tensor(masks == 0), -torch.inf)
    assert np.allclose(told(module).probabilities(rows, masks), logits.softmax(1).detach())


def test_a_module_plays_in_eval_mode_and_gets_its_modes_back(situations):
    module = mlp(nn.BatchNorm1d(8), nn.Dropout(0.5), nn.Dropout(0.5).eval())
    policy, modes = told(module), [part.training for part in module.modules()]
    assert (policy.probabilities(*situations()) == policy.probabilities(*situations())).all()
    assert [part.training for part in module.modules()] == modes
    assert module[1].num_batches_tracked == 0


def test_the_policy_follows_its_modules_training(situations):
    module = mlp()
    policy = told(module)
    module[-1].bias.data[0] = 100
    assert np.allclose(policy.probabilities(*situations())[:, 0], 1)


def test_what_gives_no_three_logits_is_named():
    with pytest.raises(ValueError, match=r"returned shape \(\d+, 2\), not a tensor"):
        evaluate(told(nn.Linear(SIZE, 2)), vs=["keep"], games=8)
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
    saved = load_policy(save_policy(agent(source), tmp_path / "mine.safetensors"))
    expected = load_policy(agent(source)).probabilities(*situations())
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
        save_policy(agent(source), tmp_path / "mine.safetensors")
    assert not list(tmp_path.iterdir())


def test_a_file_is_replaced_only_on_request(tmp_path):
    path = save_policy(told(mlp(nn.ReLU())), tmp_path / "mine.safetensors")
    with pytest.raises(ValueError, match="overwrite=True"):
        save_policy(told(mlp(nn.Tanh())), path)
    assert load_policy(save_policy(told(mlp(nn.Tanh())), path, overwrite=True)).activation == "tanh"


class Ending(nn.Module):
    def __init__(self, finish):
        super().__init__()
        self.body, self.finish = mlp(nn.ReLU()), finish

    def forward(self, rows):
        return self.finish(self.body(rows))


@pytest.mark.parametrize(
    ("finish", "outputs"),
    [
        (lambda logits: logits.softmax(1), "probabilities"),
        (lambda logits: logits.log_softmax(1), "logits"),
        (lambda logits: (logits, logits[:, :1]), "logits"),
        (lambda logits: (logits, None), "logits"),
        (lambda logits: {"value": logits[:, 0], "logits": logits}, "logits"),
        (lambda logits: (torch.distributions.Categorical(logits=logits), logits[:, 0]), None),
    ],
)
def test_a_module_may_end_in_any_usual_way(finish, outputs, situations, tmp_path):
    expected = told(mlp(nn.ReLU())).probabilities(*situations())
    policy = told(Ending(finish), outputs)
    for spec in (policy, save_policy(policy, tmp_path / "mine.safetensors")):
        assert np.allclose(load_policy(spec).probabilities(*situations()), expected, atol=1e-6)


@pytest.mark.parametrize(
    ("finish", "outputs", "cause"),
    [
        (lambda logits: (logits, logits.repeat(1, 2)), "logits", "tuple with 2 parts"),
        (lambda logits: {"q": logits, "logits": -logits}, "logits", "dict with 2 parts"),
        (lambda logits: torch.distributions.Bernoulli(logits=logits), None, "Bernoulli"),
        (lambda logits: logits, "probabilities", "no probabilities"),
        (lambda logits: logits.sigmoid(), "probabilities", "no probabilities"),
        (lambda logits: 0 * logits + torch.eye(3)[1], "probabilities", "the mask forbids"),
    ],
)
def test_outputs_that_leave_the_play_in_doubt_are_refused(finish, outputs, cause, situations):
    with pytest.raises(UsageError, match=cause):
        told(Ending(finish), outputs).probabilities(*situations())


def test_a_module_that_does_not_say_how_it_plays_is_refused_everywhere(tmp_path):
    (tmp_path / "agent.py").write_text(f"import torch\npolicy = torch.nn.Linear({SIZE}, 3)")
    for use in (
        lambda: evaluate(mlp()),
        lambda: evaluate("keep", vs=Pool([mlp()]), games=8),
        lambda: gymnasium.make("JollyCat-v1", opponents=mlp()),
        lambda: save_policy(mlp(), tmp_path / "mine.safetensors"),
        lambda: load_policy(tmp_path),
        lambda: torch_policy(mlp(), outputs="logits"),
        lambda: torch_policy(mlp(), on_illegal="mask"),
    ):
        with pytest.raises(UsageError, match=r'"probabilities" or "values".*"keep"'):
            use()


@pytest.mark.parametrize(
    ("values", "on_illegal", "exchanges"),
    [
        ([0, 0.01, 0.02], "mask", [1, 1]),
        ([0, 0.01, 0.02], "keep", [0, 1]),
        ([1, 1, 1], "mask", [0, 0]),
        ([0, 1, 1], "keep", [1, 0]),
    ],
)
def test_the_first_highest_value_is_played(values, on_illegal, exchanges, situations, tmp_path):
    layer = nn.Linear(SIZE, 3)
    layer.weight.data[:], layer.bias.data[:] = 0, torch.tensor(values)
    policy, masks = told(layer, "values", on_illegal), np.int8([[1, 1, 0], [1, 0, 1]])
    for spec in (policy, save_policy(policy, tmp_path / "q.safetensors")):
        keeps = load_policy(spec).probabilities(situations()[0][:2], masks)[:, 0]
        assert (1 - keeps).tolist() == exchanges


def test_probabilities_with_a_floor_are_rescaled(situations):
    module = Ending(lambda logits: (50 * logits).softmax(1).clamp(min=0.01))
    rows, masks = situations()
    legal = module(torch.tensor(rows)).detach().numpy() * masks
    played = told(module, "probabilities").probabilities(rows, masks)
    assert np.allclose(played, legal / legal.sum(1, keepdims=True), atol=1e-6)


@pytest.mark.filterwarnings("ignore:.*torch.jit")
def test_a_frozen_torchscript_module_plays_here_and_in_another_process(situations):
    frozen = told(torch.jit.freeze(torch.jit.trace(mlp().eval(), torch.zeros(2, SIZE))))
    expected = told(mlp()).probabilities(*situations())
    for policy in (frozen, copy.deepcopy(frozen), pickle.loads(pickle_live(frozen))):
        assert np.allclose(policy.probabilities(*situations()), expected, atol=1e-6)


def test_a_class_that_is_a_module_plays_in_eval_mode(situations):
    class Mine(nn.Dropout):
        def probabilities(self, observations, action_masks):
            return self(torch.tensor(action_masks / 2))

    mine, (rows, masks) = Mine(), situations()
    assert (load_policy(mine).probabilities(rows, masks) == masks / 2).all()
    assert mine.training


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
        on_illegal = "mask"

        def probabilities(self, observations, action_masks):
            return finish(mlp()(torch.as_tensor(observations)))

    mine, module = (load_agent(spec, Rules()) for spec in (Mine, told(mlp())))
    expected = module.exchange_chances(*situations())
    assert np.allclose(mine.exchange_chances(*situations()), expected, atol=5e-3)


@pytest.mark.parametrize(
    "answer", [torch.ones(1, 1, requires_grad=True), torch.tensor(True), np.ones(1)]
)
def test_a_function_may_answer_with_a_tensor_of_one_number(answer, situations):
    assert not load_policy(lambda view: answer).probabilities(*situations())[:, 0].any()
