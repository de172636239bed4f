"""MaskablePPO self-play: one network in every seat, with a save and a load halfway."""

import argparse
from pathlib import Path

from jollycat_agents import evaluate, exploit, save_policy
from jollycat_agents.sb3 import SelfPlayPPO, SelfPlayVecEnv


def main(argv: list[str] | None = None) -> float:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=1_000_000)
    parser.add_argument("--games", type=int, default=10_000, help="games in the evaluation")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--out", type=Path, default=Path("runs/sb3_self_play"), help="a new folder")
    args = parser.parse_args(argv)
    if args.out.exists():
        parser.error(f"{args.out} exists: choose another --out")
    args.out.mkdir(parents=True)

    # SelfPlayPPO is a MaskablePPO that credits each decision to the seat that made it.
    env = SelfPlayVecEnv(num_tables=1024, num_players=4)
    model = SelfPlayPPO("MlpPolicy", env, policy_kwargs={"net_arch": [64, 64]}, seed=args.seed)
    model.learn(args.steps // 2)
    model.save(args.out / "halfway.zip")

    model = SelfPlayPPO.load(args.out / "halfway.zip", env=env)  # it unpickles: own files only
    model.learn(args.steps // 2, reset_num_timesteps=False)
    saved = save_policy(model, args.out / "policy.safetensors")  # plays without torch

    result = evaluate(saved, vs="random", games=args.games)
    low, high = result.ci95
    print(f"Against random: {result.win_rate:.2%} ({low:.2%} to {high:.2%})")
    gain = exploit(saved, method="exact").gain  # exploitability: 0 is perfect play
    print(f"A best response gains {100 * gain:.3f} points")
    return result.win_rate


if __name__ == "__main__":
    main()
