"""Exact analysis on two cores, each in a new process, with the building of the game included."""

from time import perf_counter

from benchmarks import machine
from benchmarks.report import Row, show


def respond(players: int, tokens: int = 5) -> tuple[float, float]:
    from jollycat_agents import exploit

    start = perf_counter()
    exploit("careful:4", method="exact", players=players, tokens=tokens)
    return perf_counter() - start, machine.peak_megabytes()


def search(tokens: int = 5) -> tuple[float, float]:
    from jollycat_agents import solve

    start = perf_counter()
    gain = solve(tokens=tokens, target=1e-6).gain
    return perf_counter() - start, gain


def main() -> None:
    machine.pin(2)
    machine.in_new_process(search, 1)  # fills the cache of compiled code
    four, _ = machine.in_new_process(respond, 4)
    five, memory = machine.in_new_process(respond, 5)
    solving, gain = machine.in_new_process(search)
    rows = [
        Row("best response, 4 players: seconds", four, None, 5, at_most=True),
        Row("best response, 5 players: seconds", five, None, 600, at_most=True),
        Row("best response, 5 players: peak MB", memory, None, 8000, at_most=True),
        Row("solve, 4 players: seconds", solving, None, 60, at_most=True),
        Row("solve, 4 players: certified gain", gain, None, 1e-6, at_most=True),
    ]
    show("Exact analysis", rows)


if __name__ == "__main__":
    main()
