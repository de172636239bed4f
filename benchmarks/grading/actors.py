"""A slow actor: its 200 games beside the sum of its calls, which a plain loop would wait for."""

import time
from collections.abc import Callable
from typing import Any

from benchmarks import machine
from benchmarks.report import Row, show

SLEEP, CONCURRENCY = 0.05, 32


def make(seed: int) -> Callable[[Any, Any], int]:
    def act(observation: Any, action_mask: Any) -> int:
        time.sleep(SLEEP)
        return int(observation[:4].any()) * (2 if action_mask[2] else 1)

    return act


def main() -> None:
    machine.pin(2)
    from jollycat_agents import Actor, evaluate

    evaluate("careful:4", vs="odds", games=4, tokens=2)  # compiles, and fits another baseline
    start = time.perf_counter()
    (result,) = evaluate(Actor(make, concurrency=CONCURRENCY), vs="odds", games=200).results
    seconds, calls = time.perf_counter() - start, SLEEP * (result.decisions or 0)
    rows = [Row("seconds of calls, beside those of the whole evaluation", calls, seconds, 20)]
    show(f"An actor that sleeps {1000 * SLEEP:.0f} ms, with concurrency={CONCURRENCY}", rows)


if __name__ == "__main__":
    main()
