"""Learning a response to one fixed agent.

Against one of our networks, the response starts as a copy of it. From scratch it would spend its
steps just catching up, and a strong agent's flaws would stay hidden behind the learner's own.
"""

from dataclasses import replace

import torch

from jollycat_agents.policies.network import Network
from jollycat_agents.progress import progress_bar
from jollycat_agents.training.loop import torch_threads
from jollycat_agents.training.model import Learner, dense_layers
from jollycat_agents.training.plan import make_plan
from jollycat_agents.training.ppo import HEAD_SPEED
from jollycat_agents.training.settings import Settings
from jollycat_agents.training.soap import Soap

_GENTLER = 8  # a copy learns, and explores, so many times less
_SOFTER = 2  # and its logits are divided by this, so that it tries other moves
_CRITIC_FIRST = 0.25  # the share of the steps in which only the critic learns


def learn_response(settings: Settings, show: bool) -> Network:
    """Train against the one policy in `settings.vs`, with no folder and no measurements."""
    (target,) = settings.vs
    plain = isinstance(target, Network) and target.is_plain  # a copy of any other plays otherwise
    widths = [len(bias) for _, bias in target.layers[:-1]] if plain else []
    if copies := 0 < len(widths) <= 4 and max(widths) <= 512 and target.activation == "relu":
        settings = replace(settings, hidden=tuple(widths), ent_coef=settings.ent_coef / _GENTLER)
    plan = make_plan(settings)
    with (
        torch_threads(settings.threads),
        progress_bar("Training", plan.steps, "steps", show=show) as report,
    ):
        learner = Learner(plan)
        if copies:
            _copy(target, learner)

        def on_step(*_: object) -> bool:
            report(learner.model.num_timesteps, "")
            if copies:
                _pace(learner, learner.model.num_timesteps / plan.steps)
            return True

        learner.model.learn(plan.steps, on_step, reset_num_timesteps=False)
    return learner.network()


def _copy(target: Network, learner: Learner) -> None:
    layers = dense_layers(learner.model.policy)
    for layer, (matrix, bias) in zip(layers, target.layers, strict=True):
        scale = _SOFTER if layer is layers[-1] else 1
        layer.load_state_dict(
            {"weight": torch.tensor(matrix / scale), "bias": torch.tensor(bias / scale)}
        )


def _pace(learner: Learner, done: float) -> None:
    optimizer, layers = learner.model.policy.optimizer, dense_layers(learner.model.policy)
    assert isinstance(optimizer, Soap)
    for layer in layers:
        speed = (HEAD_SPEED if layer is layers[-1] else 1) / _GENTLER
        optimizer.speed_up(layer.parameters(), speed * (done >= _CRITIC_FIRST))
