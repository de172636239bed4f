"""Our agents in the three benchmark tasks, and how much there is to win."""

from typing import Any

from benchmarks.report import in_points

# With the precision of each one's gain at ten players.
AGENTS = {
    "ppo": 0.01,
    "equilibrium": None,
    "population:sound": 0.04,
    "odds": 0.04,
    "careful:4": 0.2,
}
SEED, GAMES = 271_828, 40_000


def tasks() -> None:
    from jollycat_agents import evaluate, exploit

    print("| Agent | Gain at four | Gain at ten | Win rate against population:test |")
    for agent in ("adaptive", *AGENTS):
        four = f"{100 * exploit(agent, method='exact').gain:.3f}" if agent in AGENTS else ""
        ten = ""
        if points := AGENTS.get(agent):
            found = exploit(agent, method="sampled", players=10, precision=points, seed=SEED)
            ten = in_points(found.gain, found.ci95, 3)
        (won,) = evaluate(agent, vs="population:test", games=GAMES, adjust=True, seed=SEED).results
        print(
            "",
            f"`{agent}`",
            four,
            ten,
            in_points(won.win_rate, won.ci95, 2),
            "",
            sep=" | ",
            flush=True,
        )


def room() -> None:
    """A best response to copies of each style, less what `equilibrium` wins against them."""
    import tempfile
    from pathlib import Path

    from jollycat_agents import evaluate, exploit, solve
    from jollycat_agents.policies.built_in.population import POOLS
    from jollycat_env import Rules

    variants = [Rules(tokens=2), Rules(tokens=2, block_from=3)]
    with tempfile.TemporaryDirectory() as folder:
        games: list[tuple[Any, Rules]] = [("equilibrium", Rules())]
        for number, rules in enumerate(variants):
            games.append((path := Path(folder, f"{number}.safetensors"), rules))
            solve(out=path, rules=rules)
        print("| Style | Standard | Two tokens | And blocks from 3 |")
        for style in (member for pool in POOLS.values() for member in pool):
            cells = []
            for perfect, rules in games:
                (safe,) = evaluate(perfect, vs=style, exact=True, rules=rules).results
                best = exploit(style, method="exact", rules=rules)
                cells.append(f"{100 * (best.win_rate - safe.win_rate):.2f}")
            print("", f"`{style.removeprefix('population:')}`", *cells, "", sep=" | ", flush=True)


def main() -> None:
    tasks()
    room()


if __name__ == "__main__":
    main()
