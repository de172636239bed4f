"""Adjusted boards: how much narrower their intervals are, and how often those hold."""

import tempfile
from collections import defaultdict
from itertools import pairwise, permutations
from typing import Any

import numpy as np

from benchmarks.report import Row, show

OURS = ["ppo", "odds", "careful:3", "careful:4", "threshold:3", "threshold:4", "keep", "random"]
FIELD = ["careful:3", "careful:4", "threshold:2", "keep", "random"]


def narrowing(players: int, games: int) -> list[Row]:
    """The width of each lead's interval, for the pairs that are neighbours on both boards."""
    from jollycat_agents import leaderboard

    names = sorted(OURS + ["equilibrium"] * (players == 4))
    table: dict[str, Any] = {"players": players, "games": games, "gain": False, "seed": 1}

    def widths(adjust: bool) -> dict[str, float]:
        with tempfile.TemporaryDirectory() as folder:
            out = f"{folder}/board"
            board = leaderboard(names, out=out, adjust=adjust, head_to_head=0, **table)
        return {
            " and ".join(sorted([a.name, b.name])): 100 * (a.lead.ci95[1] - a.lead.ci95[0])
            for a, b in pairwise(board.entries)
            if a.lead
        }

    plain, adjusted = widths(False), widths(True)
    return [
        Row(f"{players} players: {pair}", width, plain[pair], 1 / 3, at_most=True)
        for pair, width in adjusted.items()
        if pair in plain
    ]


def coverage(seeds: range, games: int, tokens: int) -> dict[str, float]:
    """The share of the intervals of each kind that hold the exact value."""
    from jollycat_agents import evaluate, leaderboard

    def exact(agent: str, **lineup: Any) -> float:
        return evaluate(agent, exact=True, tokens=tokens, **lineup).results[0].win_rate

    panel = ["random", "keep", "threshold:4", "careful:4", "odds"]
    cells = {(a, b): exact(a, vs=b) for a in FIELD for b in {*FIELD, *panel}}
    mixed = {
        a: np.mean([exact(a, seats=list(seats)) for seats in permutations(set(FIELD) - {a}, 3)])
        for a in FIELD
    }
    # A pool has no exact value, so this is sampled, with a twentieth of a board's error.
    pooled = {
        a: evaluate(a, vs="population", tokens=tokens, games=400 * games).results[0].win_rate
        for a in FIELD
    }
    hits = defaultdict(list)
    table: dict[str, Any] = {"games": games, "tokens": tokens, "gain": False, "workers": 1}
    for seed in seeds:
        with tempfile.TemporaryDirectory() as folder:
            out = f"{folder}/board"
            entries: Any = leaderboard(FIELD, out=out, seed=seed, adjust=True, **table).entries
        for entry, behind in zip(entries, [*entries[1:], None], strict=True):
            name = entry.name
            cases: list[Any] = [("mixed tables", entry, mixed[name])]
            cases += [("population", entry.by_pool["population"], pooled[name])]
            cases += [("panel", entry.panel, np.mean([cells[name, b] for b in panel]))]
            cases += [("head to head", r, cells[name, b]) for b, r in entry.head_to_head.items()]
            cases += [("lead", entry.lead, pooled[name] - pooled[behind.name])] if behind else []
            for kind, figure, truth in cases:
                hits[kind].append(figure.ci95[0] <= truth <= figure.ci95[1])
    return {f"{kind} ({len(held)})": float(np.mean(held)) for kind, held in hits.items()}


def main() -> None:
    show("Leads' intervals in points, beside plain", narrowing(4, 20_000) + narrowing(8, 8000))
    shares = coverage(range(1000, 1060), 4000, tokens=2)
    show("Intervals that hold, %", [Row(name, 100 * share) for name, share in shares.items()])


if __name__ == "__main__":
    main()
