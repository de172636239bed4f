"""`BatchEnv` on two threads beside one, with a check that the games are the same."""

from concurrent.futures import ThreadPoolExecutor
from operator import call

from benchmarks import machine
from benchmarks.report import Row, show
from benchmarks.timing import rates


def main() -> None:
    machine.pin(2)
    import numpy as np

    from benchmarks.random_play import RandomPlay

    rows = []
    for tables in (4096, 65_536):
        one, two = (RandomPlay(tables, threads=threads).spread() for threads in (1, 2))
        ends = [(*vars(play.latest).values(), play.env.state()) for play in (one, two)]
        if not all(map(np.array_equal, *ends)):
            raise SystemExit(f"two threads played other games than one, at {tables:,} tables")
        speed = rates({"one": one, "two": two}, repeats=15)
        rows.append(Row(f"{tables:,} tables", speed["two"], speed["one"], 1.6))
    # The machine's own ceiling: two batches that share nothing, each on a thread of its own.
    apart = [one, RandomPlay(tables).spread()]
    with ThreadPoolExecutor(2) as pool:
        speed = rates({"one": one, "apart": lambda: sum(pool.map(call, apart))}, repeats=15)
    rows.append(Row("two separate batches of that size", speed["apart"], speed["one"]))
    show("Batch steps a second on two threads, beside one; the results are equal", rows)


if __name__ == "__main__":
    main()
