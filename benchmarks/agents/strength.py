"""`ppo` and `odds` at every table size, on a seed of its own: their win rates and their gains."""

from typing import Any

from benchmarks import machine
from benchmarks.report import in_points

SEED, GAMES = 271_828, 12_000
RANKED = [f"{word}:{rank}" for word in ("threshold", "careful") for rank in range(12)]
AGENTS = {"ppo": 0.01, "odds": 0.04}  # with the precision of each one's gain


def hardest_for_ppo(players: int) -> str:
    """The heuristic against which `ppo` wins least. It is chosen on another seed."""
    from jollycat_agents import evaluate

    match: dict[str, Any] = {"players": players, "seed": SEED + 1, "games": 2000}
    rough = evaluate("ppo", vs=RANKED, adjust=False, **match).results
    close = [one.opponent for one in rough if one.ci95[0] < min(each.ci95[1] for each in rough)]
    results = evaluate("ppo", vs=close, adjust=True, **match).results
    return min(results, key=lambda result: result.win_rate).opponent


def main() -> None:
    machine.pin(2)
    from jollycat_agents import evaluate, exploit

    print("| Players | Fair share | Hardest | ppo among it | odds among it | ppo among odds |")
    for players in range(4, 11):
        hardest, cells = hardest_for_ppo(players), []
        match: dict[str, Any] = {"players": players, "seed": SEED}
        for agent, vs in (("ppo", hardest), ("odds", hardest), ("ppo", "odds")):
            (result,) = evaluate(agent, vs=vs, games=GAMES, adjust=True, **match).results
            cells.append(in_points(result.win_rate, result.ci95, 2))
        print(
            "", players, f"{100 / players:.2f}", f"`{hardest}`", *cells, "", sep=" | ", flush=True
        )
    print("| Players | The gain on ppo | on odds |")
    for players in range(5, 10):  # `tasks` has four and ten
        match = {"players": players, "seed": SEED, "method": "sampled"}
        gains = [exploit(agent, precision=points, **match) for agent, points in AGENTS.items()]
        print(
            "", players, *(in_points(x.gain, x.ci95, 3) for x in gains), "", sep=" | ", flush=True
        )


if __name__ == "__main__":
    main()
