"""Stable-Baselines3's plain PPO on the Gymnasium environment. An illegal action counts as keep."""

import argparse

import gymnasium
from stable_baselines3 import PPO
from stable_baselines3.common.env_util import make_vec_env

import jollycat_env  # noqa: F401  (registers JollyCat-v1)
from jollycat_agents import evaluate, exploit


def main(argv: list[str] | None = None) -> float:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=40_000)
    parser.add_argument("--games", type=int, default=10_000, help="games in the evaluation")
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args(argv)

    # A token lost is felt in the same round, so a short horizon learns from few steps.
    env = make_vec_env(
        lambda: gymnasium.make("JollyCat-v1", opponents="random", reward="tokens"), n_envs=16
    )
    model = PPO(
        "MlpPolicy",
        env,
        n_steps=128,
        batch_size=256,
        n_epochs=4,
        learning_rate=2e-3,
        gamma=0.5,
        seed=args.seed,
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
