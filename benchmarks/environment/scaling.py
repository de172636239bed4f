"""`BatchEnv` from one table to a million: its speed, and the memory of the whole process."""

from benchmarks import machine
from benchmarks.report import Row, show
from benchmarks.timing import rates

SIZES = (1, 16, 256, 4096, 65_536, 1_000_000)


def measure(tables: int) -> tuple[float, float]:
    from benchmarks.environment.random_play import RandomPlay

    play = RandomPlay(tables)

    def whole_round() -> int:  # so that every sample holds its share of showdowns
        return sum(play() for _ in range(play.env.num_players))

    return rates({"play": whole_round}, repeats=3)["play"], machine.peak_megabytes()


def main() -> None:
    machine.pin(1)
    machine.in_new_process(measure, 1)  # compiling would add to the first peak
    results = {tables: machine.in_new_process(measure, tables) for tables in SIZES}
    rows = [
        Row(f"{unit}, batch of {tables:,}", figures[column])
        for column, unit in enumerate(("steps a second", "peak MB"))
        for tables, figures in results.items()
    ]
    show("Batch size, four players, a process each", rows)


if __name__ == "__main__":
    main()
