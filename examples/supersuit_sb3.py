"""Stable-Baselines3's plain PPO in self-play, through SuperSuit and the Parallel environment."""

import argparse

import supersuit
from stable_baselines3 import PPO
from stable_baselines3.common.utils import set_random_seed
from stable_baselines3.common.vec_env import VecCheckNan
from torch import nn

import jollycat_env
from jollycat_agents import evaluate, exploit

TABLES = 16


def main(argv: list[str] | None = None) -> float:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=160_000, help="one for each seat and move")
    parser.add_argument("--games", type=int, default=10_000, help="games in the evaluation")
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args(argv)

    # PPO reads no masks. In this form of the game an illegal action counts as keep.
    table = jollycat_env.parallel_env(flat=True, reward="tokens")
    seats = supersuit.pettingzoo_env_to_vec_env_v1(table)
    env = supersuit.concat_vec_envs_v1(seats, TABLES, base_class="stable_baselines3")
    # PPO(seed=...) calls a method that SuperSuit lacks. Table i gets this seed plus i.
    env.venv.reset(seed=args.seed * TABLES)
    set_random_seed(args.seed)

    # Each seat has a row, which steps at every move of the table, so it gets the rewards that come
    # while it waits. Its actions are ignored until its turn, and add only noise to the update.
    model = PPO(
        "MlpPolicy",
        VecCheckNan(env, raise_exception=True),
        n_steps=64,
        batch_size=1024,
        n_epochs=4,
        learning_rate=1e-2,
        gamma=0.7,
        policy_kwargs={"net_arch": [64], "activation_fn": nn.ReLU},
        device="cpu",
    )
    model.learn(args.steps)

    fresh = args.seed + 10**6  # deals that training has not seen
    result = evaluate(model, vs="random", games=args.games, seed=fresh)
    low, high = result.ci95
    print(f"Against random: {result.win_rate:.2%} ({low:.2%} to {high:.2%})")
    gain = exploit(model, method="exact").gain  # exploitability: 0 is perfect play
    print(f"A best response gains {100 * gain:.3f} points")
    return result.win_rate


if __name__ == "__main__":
    main()
