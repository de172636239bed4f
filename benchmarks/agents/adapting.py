"""What `adaptive` owes to its memory: its lead over networks without one.

Each such network starts from `ppo`, and trains against `population` at its one table size. What it
wins beyond `ppo` is owed to that training. No seed of these games chose any setting.
"""

import tempfile
from pathlib import Path
from typing import Any

from benchmarks.agents.strength import SEED
from benchmarks.report import in_points
from jollycat_agents import compare, evaluate, train

GAMES = {4: 30_000, 7: 20_000, 10: 20_000}
STEPS = 12_000_000


def memoryless(players: int, folder: Path) -> str:
    settings: dict[str, Any] = {"tables": 8192, "rollout_steps": 2, "critic_hidden": (64, 64)}
    settings |= {"eval_every": STEPS, "eval_games": 4, "exact_gain": False}
    run = train(folder, init="ppo", vs="population", players=players, steps=STEPS, **settings)
    print(f"At {players} players, the network without memory learned for {run.seconds:.0f} s")
    return run.out


def show_lead(players: int, rival: str, vs: str) -> None:
    found = compare("adaptive", rival, vs=vs, players=players, games=GAMES[players], seed=SEED)
    rate = in_points(found.win_rates[1], found.win_rates_ci95[1], 2)
    lead = in_points(found.difference, found.ci95, 2)
    print("", players, vs, Path(rival).name, rate, lead, "", sep=" | ", flush=True)


def show_among_ppo(players: int) -> None:
    games, fair = GAMES[players], 1 / players
    (among,) = evaluate("adaptive", vs="ppo", players=players, games=games, seed=SEED).results
    lead = in_points(among.win_rate - fair, (among.ci95[0] - fair, among.ci95[1] - fair), 2)
    print("", players, "ppo", "ppo", f"{100 * fair:.2f}", lead, "", sep=" | ", flush=True)


def main() -> None:
    print("| Players | Against | Rival | Its win rate | Lead of adaptive |")
    for players in GAMES:
        with tempfile.TemporaryDirectory() as folder:
            network = memoryless(players, Path(folder, "memoryless"))
            for vs in ("population", "population:test"):
                show_lead(players, network, vs)
    for players in GAMES:
        show_lead(players, "ppo", "population:test")
    show_lead(4, "equilibrium", "population")
    for players in GAMES:
        show_among_ppo(players)


if __name__ == "__main__":
    main()
