"""Train one seat against a Pool that gains a checkpoint of the learner after each generation."""

import argparse
from pathlib import Path

from jollycat_agents import Pool, evaluate, exploit, save_policy
from jollycat_agents.sb3 import SelfPlayPPO, SelfPlayVecEnv

GENERATIONS = 5


def main(argv: list[str] | None = None) -> float:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=1_000_000)
    parser.add_argument("--games", type=int, default=10_000, help="games in the evaluation")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--out", type=Path, default=Path("runs/past_selves"), help="a new folder")
    args = parser.parse_args(argv)
    if args.out.exists():
        parser.error(f"{args.out} exists: choose another --out")
    args.out.mkdir(parents=True)

    pool = Pool(["random"])
    env = SelfPlayVecEnv(num_tables=1024, opponents=pool)
    model = SelfPlayPPO("MlpPolicy", env, learning_rate=3e-3, ent_coef=0.01, seed=args.seed)
    for generation in range(1, GENERATIONS + 1):
        model.learn(args.steps // GENERATIONS, reset_num_timesteps=False)
        checkpoint = save_policy(model, args.out / f"generation_{generation}.safetensors")
        # Later selves are met more often. Each table sees the change from its next game.
        pool.add(checkpoint, weight=2**generation, name=checkpoint.stem)
    print("The pool's weights:", pool.weights)

    result = evaluate(checkpoint, vs="random", games=args.games)
    low, high = result.ci95
    print(f"Against random: {result.win_rate:.2%} ({low:.2%} to {high:.2%})")
    gain = exploit(checkpoint, method="exact").gain  # exploitability: 0 is perfect play
    print(f"A best response gains {100 * gain:.3f} points")
    return result.win_rate


if __name__ == "__main__":
    main()
