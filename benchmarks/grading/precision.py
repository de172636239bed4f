"""The time to a win rate within 0.02 points, beside plain games; and that memory stays flat.

Plain games would take up to half an hour, so a part of them is timed, before and after.
"""

from time import perf_counter

from benchmarks import machine
from benchmarks.report import Row, show

POINTS = 0.02


def plain_seconds_a_game(players: int, seed: int) -> float:
    from jollycat_agents import evaluate

    games, start = 800_000 // players, perf_counter()
    evaluate("ppo", vs="odds", players=players, games=games, adjust=False, seed=seed)
    return (perf_counter() - start) / games


def race(players: int) -> Row:
    from jollycat_agents import evaluate

    evaluate("ppo", vs="odds", players=players, games=2000, adjust=True)  # compiles
    before, start = plain_seconds_a_game(players, 1), perf_counter()
    (result,) = evaluate("ppo", vs="odds", players=players, precision=POINTS, seed=2).results
    seconds, after = perf_counter() - start, plain_seconds_a_game(players, 3)
    if result.method != "adjusted" or 50 * (result.ci95[1] - result.ci95[0]) > POINTS:
        raise SystemExit(f"the precision was not reached by the adjustment: {result}")
    games = result.win_rate * (1 - result.win_rate) * (196 / POINTS) ** 2
    name = f"{players} players: {games:,.0f} plain games, beside {result.games:,} and the fit"
    return Row(name, games * min(before, after), seconds, 30)


def peak(games: int) -> float:
    from jollycat_agents import evaluate

    evaluate("careful:4", vs="keep", games=games, adjust=True)
    return machine.peak_megabytes()


def main() -> None:
    machine.pin(1)
    rows = [race(5), race(10)]
    few, many = (machine.in_new_process(peak, games) for games in (20_000, 200_000))
    rows.append(Row("peak MB at 200,000 adjusted games, beside 20,000", many, few))
    show(f"Seconds to {POINTS} points for ppo among odds", rows)


if __name__ == "__main__":
    main()
