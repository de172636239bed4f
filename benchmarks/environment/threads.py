"""`BatchEnv` on two threads beside one, with a check that the games are the same.

A virtual machine's two cores are not always worth two, so the bare kernel is timed in the same way.
"""

from benchmarks import machine
from benchmarks.report import Row, show
from benchmarks.timing import rates


def measure(tables: int) -> list[Row]:
    import numpy as np

    from benchmarks.environment.bare_kernel import bare_play
    from benchmarks.environment.random_play import RandomPlay

    one, two = (RandomPlay(tables, threads=threads).spread() for threads in (1, 2))
    ends = [(*vars(play.latest).values(), play.env.state()) for play in (one, two)]
    if not all(map(np.array_equal, *ends)):
        raise SystemExit(f"two threads played other games than one, at {tables:,} tables")
    bare = {"bare two": bare_play(tables, 2), "bare one": bare_play(tables, 1)}
    speed = rates({"one": one, "two": two, **bare}, repeats=100, seconds=0.05)
    return [
        Row(f"{tables:,} tables", speed["two"], speed["one"], 1.6),
        Row("  the bare kernel, with no Python", speed["bare two"], speed["bare one"]),
    ]


def main() -> None:
    machine.pin(2)
    rows = measure(65_536)
    show("Batch steps a second on two threads, beside one; the results are equal", rows)


if __name__ == "__main__":
    main()
