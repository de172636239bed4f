"""What `adaptive` wins by adapting: beside `ppo`, `equilibrium` and networks without memory.

Each such network starts from `ppo`, and trains against `population` at its one table size.
"""

import tempfile
from pathlib import Path
from typing import Any

from benchmarks.agents.strength import SEED
from benchmarks.report import in_points

GAMES = {4: 30_000, 7: 20_000, 10: 20_000}
STEPS = 12_000_000


def memoryless(players: int, folder: Path) -> str:
    from jollycat_agents import train

    settings: dict[str, Any] = {"tables": 8192, "rollout_steps": 2, "critic_hidden": (64, 64)}
    settings |= {"eval_every": STEPS, "eval_games": 400, "exact_gain": False}
    run = train(folder, init="ppo", vs="population", players=players, steps=STEPS, **settings)
    return run.policy


def row(players: int, rival: str) -> list[str]:
    """In points: its lead over each, and then its own rate among `ppo` less the fair share."""
    from jollycat_agents import compare, evaluate

    match: dict[str, Any] = {"players": players, "games": GAMES[players], "seed": SEED}
    pairs = [("equilibrium", "population"), (rival, "population"), ("ppo", "population:test")]
    leads = [compare("adaptive", b, vs=vs, adjust=True, **match) for b, vs in pairs[players > 4 :]]
    (among,) = evaluate("adaptive", vs="ppo", adjust=True, **match).results
    low, high = (end - 1 / players for end in among.ci95)
    cells = [in_points(lead.difference, lead.ci95, 2) for lead in leads]
    return [*[""] * (players > 4), *cells, in_points(among.win_rate - 1 / players, (low, high), 2)]


def main() -> None:
    print("| Players | Over equilibrium | Over memoryless | Over ppo, held out | Among ppo |")
    for players in GAMES:
        with tempfile.TemporaryDirectory() as folder:
            cells = row(players, memoryless(players, Path(folder)))
        print("", players, *cells, "", sep=" | ", flush=True)


if __name__ == "__main__":
    main()
