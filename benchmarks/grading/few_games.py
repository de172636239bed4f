"""Actors among `odds`: how precise 200 games are, and how often their intervals are right."""

import statistics
from importlib import import_module

from benchmarks.report import Row, show

ACTORS = {"odds": 0.0, "careful:4": 0.0, "careful:3": 0.05, "random": 0.0}  # with its coin's share
COVERED = {"careful:3": 0.05, "ppo": 0.004}
WIDTH_SEEDS, SEEDS = range(1000, 1010), range(1000, 1200)


def main() -> None:
    from jollycat_agents import evaluate

    actors = import_module("tests.grading.actors")
    print("| Actor | Players | Median half-width | Widest | Widest beside plain |")
    for players in (4, 7, 10):
        for spec, coin in ACTORS.items():
            actor = actors.playing_as(spec, coin, concurrency=200)
            found = [evaluate(actor, vs="odds", players=players, seed=seed) for seed in WIDTH_SEEDS]
            results = [each.results[0] for each in found]
            widths = [50 * (each.ci95[1] - each.ci95[0]) for each in results]
            plain = [50 * (high - low) for low, high in (r.plain_ci95 or (0, 1) for r in results)]
            ratio = max(ours / theirs for ours, theirs in zip(widths, plain, strict=True))
            figures = (f"{x:.2f}" for x in (statistics.median(widths), max(widths), ratio))
            print("", spec, players, *figures, "", sep=" | ", flush=True)
    for games in (200, 1000):
        rows = [
            Row(
                f"{spec}, a coin for {coin:.1%}",
                actors.coverage(spec, coin, SEEDS, games),
                None,
                0.93,
            )
            for spec, coin in COVERED.items()
        ]
        show(
            f"Intervals of {games:,} games that hold the exact rate, over {len(SEEDS)} seeds", rows
        )


if __name__ == "__main__":
    main()
