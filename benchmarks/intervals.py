"""How often the 95% intervals cover the exact value, and how many games pairing saves."""

import tempfile
from collections import Counter
from typing import Any

from benchmarks import machine
from benchmarks.report import Row, show

PAIRS = (
    ("careful:4", "threshold:4"),
    ("equilibrium", "odds"),
    ("odds", "careful:4"),
    ("careful:3", "careful:4"),
    ("odds", "keep"),
    ("odds", "random"),
)


def coverage(seeds: range, games: int, **table: Any) -> dict[str, float]:
    """The share of seeds on which each interval was right, and on which equals were told apart."""
    from jollycat_agents import compare, evaluate, leaderboard

    odd, usual, panel = (
        "threshold:2",
        "careful:4",
        ["random", "keep", "threshold:4", "careful:4", "odds"],
    )
    exact = evaluate(odd, vs=panel, exact=True, **table).results
    players, truth = exact[0].players, exact[3].win_rate
    panel_truth = sum(result.win_rate for result in exact) / len(exact)
    # With one odd entry and a table's worth of copies, the mixed tables have exact values too.
    copy_truth = (1 / players + 1 - truth) / players
    hits: Counter[str] = Counter()

    def count(name: str, interval: Any, value: float) -> None:
        hits[name] += interval[0] <= value <= interval[1]

    for seed in seeds:
        sample: dict[str, Any] = {"games": games, "seed": seed} | table
        count("evaluate", evaluate(odd, vs=usual, adjust=False, **sample).results[0].ci95, truth)
        count(
            "compare",
            compare(odd, usual, vs=usual, adjust=False, **sample).ci95,
            truth - 1 / players,
        )
        with tempfile.TemporaryDirectory() as out:
            board = leaderboard(odd, [usual] * players, out=out, gain=False, workers=1, **sample)
        entries: dict[str, Any] = {entry.name: entry for entry in board.entries}
        count("board: mixed tables", entries[odd].ci95, truth)
        count("board: mixed tables, a copy", entries[usual].ci95, copy_truth)
        count("board: panel", entries[odd].panel.ci95, panel_truth)
        count("board: head to head", entries[odd].head_to_head[usual].ci95, truth)
        best, worst = entries[usual].rank_ci95
        hits["board: a copy told from another"] += worst - best < players - 1
    return {name: hit / len(seeds) for name, hit in hits.items()}


def main() -> None:
    machine.pin(1)
    from jollycat_agents import compare

    shares = coverage(range(1000, 1400), 4000)
    show("Intervals over 400 seeds, %", [Row(name, 100 * share) for name, share in shares.items()])
    savings = {
        pair: compare(*pair, games=200_000, adjust=False, seed=1).saving or 0 for pair in PAIRS
    }
    show("Games that pairing saves, times", [Row(" and ".join(p), s) for p, s in savings.items()])


if __name__ == "__main__":
    main()
