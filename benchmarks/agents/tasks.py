"""Our agents in the three benchmark tasks, and how much there is to win."""

from typing import Any

from benchmarks.report import in_points

AGENTS = ("adaptive", "ppo", "equilibrium", "population:sound", "odds", "careful:4", "random")


def tasks() -> None:
    from jollycat_agents import benchmark

    def cell(score: Any, places: int) -> str:
        if score is None or score.method == "exact":
            return f"{100 * score.value:.{places}f}" if score else ""
        if score.at_least:
            return f"at least {100 * score.value:.1f}"
        return in_points(score.value, score.ci95, places)

    print("| Agent | Gain at four | Gain at ten | Win rate against population:test |")
    for agent in AGENTS:
        found = benchmark(agent)
        cells = cell(found.gain, 3), cell(found.large_gain, 3), cell(found.win_rate, 2)
        print("", f"`{agent}`", *cells, "", sep=" | ", flush=True)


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
