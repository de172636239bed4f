"""Train with several seeds, and plot the learning curves with their spread."""

import argparse
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, PercentFormatter

from jollycat_agents import evaluate, exploit, train


def plot(runs: list[Path], picture: Path) -> None:
    tables = [np.genfromtxt(run / "metrics.csv", delimiter=",", names=True) for run in runs]
    steps, rates = tables[0]["step"], np.array([table["win_rate"] for table in tables])
    figure = Figure(figsize=(7, 4), layout="constrained")
    axes = figure.subplots()
    axes.fill_between(steps, rates.min(0), rates.max(0), alpha=0.25, label="lowest to highest")
    axes.plot(steps, rates.T, color="C0", linewidth=0.5)
    axes.plot(steps, rates.mean(0), color="C0", linewidth=2, label=f"mean of {len(runs)} seeds")
    axes.axhline(0.25, color="grey", linestyle="--", label="an equal's share")
    axes.set(xlabel="Decisions learned from", ylabel="Win rate against three careful:4")
    axes.xaxis.set_major_formatter(EngFormatter())
    axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    axes.legend(loc="lower right")
    figure.savefig(picture, dpi=120)


def main(argv: list[str] | None = None) -> list[float]:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=500_000)
    parser.add_argument("--games", type=int, default=10_000, help="games in the evaluation")
    parser.add_argument("--seeds", type=int, default=4, help="how many runs")
    parser.add_argument("--out", type=Path, default=Path("runs/seed_sweep"), help="a new folder")
    args = parser.parse_args(argv)
    if args.out.exists():
        parser.error(f"{args.out} exists: choose another --out")
    args.out.mkdir(parents=True)

    runs = [args.out / f"seed_{seed}" for seed in range(args.seeds)]
    for seed, run in enumerate(runs):
        train(
            run,
            seed=seed,
            steps=args.steps,
            eval_every=2**15,
            eval_games=4000,
            exact_gain=False,
        )
    plot(runs, args.out / "curves.png")
    print("Wrote", args.out / "curves.png")

    results = [evaluate(run, vs="random", games=args.games).results[0] for run in runs]
    for run, result in zip(runs, results, strict=True):
        low, high = result.ci95
        print(f"{run.name} against random: {result.win_rate:.2%} ({low:.2%} to {high:.2%})")
        gain = exploit(run, method="exact").gain  # exploitability: 0 is perfect play
        print(f"A best response gains {100 * gain:.3f} points")
    return [result.win_rate for result in results]


if __name__ == "__main__":
    main()
