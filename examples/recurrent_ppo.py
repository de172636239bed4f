"""sb3-contrib's RecurrentPPO, trained against a pool and then scored as an agent with memory."""

import argparse

import gymnasium
from sb3_contrib import RecurrentPPO
from stable_baselines3.common.env_util import make_vec_env

import jollycat_env  # noqa: F401  (registers JollyCat-v1)
from jollycat_agents import Pool, evaluate


def main(argv: list[str] | None = None) -> float:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=30_000)
    parser.add_argument("--games", type=int, default=10_000, help="games in each evaluation")
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args(argv)

    # Each seat gets a member for a whole game, and the history shows how it played the last round.
    pool = Pool({"random": 2, "keep": 1, "careful:4": 1})
    env = make_vec_env(
        lambda: gymnasium.make("JollyCat-v1", opponents=pool, history=True, reward="tokens"),
        n_envs=32,
    )
    model = RecurrentPPO(
        "MlpLstmPolicy",
        env,
        n_steps=32,
        batch_size=256,
        n_epochs=6,
        learning_rate=1e-2,
        gamma=0.5,
        policy_kwargs={"lstm_hidden_size": 32, "net_arch": [32], "enable_critic_lstm": False},
        seed=args.seed,
        device="cpu",
    )
    model.learn(args.steps)

    fresh = args.seed + 10**6  # deals that training has not seen
    for name, opponents in (("the pool", pool), ("random", "random")):
        result = evaluate(model, vs=opponents, games=args.games, seed=fresh)
        low, high = result.ci95
        print(f"Against {name}: {result.win_rate:.2%} ({low:.2%} to {high:.2%})")
    return result.win_rate


if __name__ == "__main__":
    main()
