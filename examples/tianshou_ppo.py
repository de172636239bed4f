"""Tianshou's PPO on the Gymnasium environment. An illegal action counts as keep."""

import argparse
from typing import Any

import gymnasium
import numpy as np
import torch
from tianshou.algorithm import PPO
from tianshou.algorithm.modelfree.reinforce import DiscreteActorPolicy
from tianshou.algorithm.optim import AdamOptimizerFactory
from tianshou.data import Collector, VectorReplayBuffer
from tianshou.env import DummyVectorEnv
from tianshou.trainer import OnPolicyTrainerParams
from tianshou.utils.net.common import Net
from tianshou.utils.net.discrete import DiscreteCritic
from torch import nn

import jollycat_env  # noqa: F401  (registers JollyCat-v1)
from jollycat_agents import evaluate, exploit, torch_policy

TABLES, ROLLOUT = 32, 2048


class Actor(nn.Module):
    """Plain layers behind the signature that Tianshou calls."""

    def __init__(self, layers: nn.Module) -> None:
        super().__init__()
        self.layers = layers

    def forward(self, obs: Any, state: Any = None, info: Any = None) -> tuple[torch.Tensor, Any]:
        return self.layers(torch.as_tensor(obs)), state


def main(argv: list[str] | None = None) -> float:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=30_000)
    parser.add_argument("--games", type=int, default=10_000, help="games in the evaluation")
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args(argv)
    torch.manual_seed(args.seed)
    np.random.seed(args.seed)  # noqa: NPY002  (Tianshou shuffles with the global generator)

    def make() -> gymnasium.Env[Any, Any]:
        return gymnasium.make("JollyCat-v1", opponents="random", reward="tokens")

    envs = DummyVectorEnv([make] * TABLES)
    features = envs.observation_space[0].shape[0]
    layers = nn.Sequential(nn.Linear(features, 64), nn.ReLU(), nn.Linear(64, 3))
    algorithm = PPO(
        policy=DiscreteActorPolicy(actor=Actor(layers), action_space=envs.action_space[0]),
        critic=DiscreteCritic(preprocess_net=Net(state_shape=features, hidden_sizes=[64])),
        optim=AdamOptimizerFactory(lr=3e-3),
        gamma=0.5,  # a token lost is felt in the same round
    )
    collector = Collector(algorithm, envs, VectorReplayBuffer(ROLLOUT, TABLES))
    envs.seed(args.seed)
    algorithm.run_training(
        OnPolicyTrainerParams(
            training_collector=collector,
            max_epochs=1,
            epoch_num_steps=args.steps,
            collection_step_num_env_steps=ROLLOUT,
            update_step_num_repetitions=4,
            batch_size=256,
            verbose=False,
            show_progress=False,
        )
    )

    fresh = args.seed + 10**6  # deals that training has not seen
    policy = torch_policy(layers, outputs="logits", on_illegal="keep")  # trained without masks
    result = evaluate(policy, vs="random", games=args.games, seed=fresh)
    low, high = result.ci95
    print(f"Against random: {result.win_rate:.2%} ({low:.2%} to {high:.2%})")
    gain = exploit(policy, method="exact").gain  # exploitability: 0 is perfect play
    print(f"A best response gains {100 * gain:.3f} points")
    return result.win_rate


if __name__ == "__main__":
    main()
