"""Tianshou's DQN in self-play on the AEC environment: one network plays every seat."""

import argparse
import logging

import numpy as np
import torch
from tianshou.algorithm import DQN
from tianshou.algorithm.modelfree.dqn import DiscreteQLearningPolicy
from tianshou.algorithm.multiagent.marl import MultiAgentOffPolicyAlgorithm
from tianshou.algorithm.optim import AdamOptimizerFactory
from tianshou.data import Collector, VectorReplayBuffer
from tianshou.env import DummyVectorEnv, PettingZooEnv
from tianshou.trainer import OffPolicyTrainerParams
from tianshou.utils.net.common import Net

import jollycat_env
from jollycat_agents import evaluate, exploit, torch_policy

PLAYERS, TABLES, ROLLOUT = 4, 32, 1024


def make() -> PettingZooEnv:
    # Not flat=True: Tianshou looks for the mask only in the observation.
    return PettingZooEnv(jollycat_env.env(PLAYERS, reward="tokens"))


def main(argv: list[str] | None = None) -> float:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=20_480)
    parser.add_argument("--games", type=int, default=10_000, help="games in the evaluation")
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args(argv)
    torch.manual_seed(args.seed)
    np.random.seed(args.seed)  # noqa: NPY002  (Tianshou explores with the global generator)
    # Its summary of each rollout would warn that a game has a return for every seat.
    logging.getLogger("tianshou.data.stats").setLevel(logging.ERROR)

    env, envs = make(), DummyVectorEnv([make] * TABLES)
    shape = env.observation_space["observation"].shape
    network = Net(state_shape=shape, action_shape=3, hidden_sizes=[64])
    policy = DiscreteQLearningPolicy(model=network, action_space=env.action_space, eps_training=0.5)
    # Tianshou counts the table's moves, not the seat's. A return must span a whole round, or only
    # the dealer would see the showdown's reward. The value that ends it is often another seat's,
    # and the low discount makes that count for little.
    dqn = DQN(
        policy=policy, optim=AdamOptimizerFactory(lr=3e-3), gamma=0.7, n_step_return_horizon=PLAYERS
    )
    algorithm = MultiAgentOffPolicyAlgorithm(algorithms=[dqn] * PLAYERS, env=env)
    buffer = VectorReplayBuffer(args.steps, TABLES)
    collector = Collector(
        algorithm, envs, buffer, exploration_noise=True, raise_on_nan_in_buffer=True
    )
    envs.seed(args.seed * TABLES)  # table i gets this seed plus i
    algorithm.run_training(
        OffPolicyTrainerParams(
            training_collector=collector,
            max_epochs=1,
            epoch_num_steps=args.steps,
            collection_step_num_env_steps=ROLLOUT,
            update_step_num_gradient_steps_per_sample=0.01,
            batch_size=1024,
            verbose=False,
            show_progress=False,
        )
    )

    fresh = args.seed + 10**6  # deals that training has not seen
    agent = torch_policy(network, outputs="values", on_illegal="mask")
    result = evaluate(agent, vs="random", games=args.games, seed=fresh)
    low, high = result.ci95
    print(f"Against random: {result.win_rate:.2%} ({low:.2%} to {high:.2%})")
    gain = exploit(agent, method="exact").gain  # exploitability: 0 is perfect play
    print(f"A best response gains {100 * gain:.3f} points")
    return result.win_rate


if __name__ == "__main__":
    main()
