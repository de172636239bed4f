"""Plain evaluation at four players on one core: its speed, and that its memory stays flat."""

from benchmarks import machine
from benchmarks.report import Row, show
from benchmarks.timing import Work, rates

GAMES = 2**16
TARGETS = {"careful:4": 50_000, "odds": 10_000}


def match(spec: str, games: int) -> Work:
    """The agent in every seat, on new deals each time."""
    from jollycat_agents import evaluate

    seeds = iter(range(2**32))

    def work() -> int:
        evaluate(spec, vs=spec, games=games, adjust=False, seed=next(seeds))
        return games

    return work


def peak(games: int) -> float:
    match("careful:4", games)()
    return machine.peak_megabytes()


def main() -> None:
    machine.pin(1)
    speed = rates({spec: match(spec, GAMES) for spec in TARGETS}, repeats=5)
    rows = [Row(f"games a second, {spec}", speed[spec], None, TARGETS[spec]) for spec in TARGETS]
    few, many = (machine.in_new_process(peak, games) for games in (GAMES, 10 * GAMES))
    rows.append(Row(f"peak MB at {10 * GAMES:,} games, beside {GAMES:,}", many, few))
    show("Plain evaluation, four players", rows)


if __name__ == "__main__":
    main()
