"""A plain board of 20 built-in entries on two cores, gains aside, and with ten times the games."""

import subprocess
import sys
import tempfile
import time
from contextlib import suppress

import psutil

from benchmarks import machine
from benchmarks.report import Row, show

RANKED = [f"{word}:{rank}" for word in ("threshold", "careful") for rank in range(1, 9)]
ENTRIES = ["random", "keep", "odds", "equilibrium", *RANKED]
GAMES = 100_000
FLAGS = "--seed 0 --no-adjust --no-gain --workers 2"


def run(games: int) -> tuple[float, float]:
    """The seconds that the command takes, and the peak megabytes of all its processes."""
    with tempfile.TemporaryDirectory() as folder:
        flags = ["--out", f"{folder}/board", "--games", str(games), *FLAGS.split()]
        command = [sys.executable, "-m", "jollycat_agents", "leaderboard", *ENTRIES, *flags]
        start, peak = time.perf_counter(), 0
        process = psutil.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        while process.poll() is None:
            with suppress(psutil.Error):
                family = [process, *process.children(recursive=True)]
                peak = max(peak, sum(member.memory_info().rss for member in family))
            time.sleep(0.2)
        if process.returncode:
            raise subprocess.CalledProcessError(process.returncode, command)
        return time.perf_counter() - start, peak / 1e6


def main() -> None:
    machine.pin(2)
    run(100)  # fills the cache of compiled code
    (seconds, memory), (longer, more) = run(GAMES), run(10 * GAMES)
    rows = [
        Row(f"seconds for {GAMES:,} games each", seconds, None, 120, at_most=True),
        Row("seconds for ten times the games", longer, seconds),
        Row("peak MB for ten times the games", more, memory),
    ]
    show(f"A plain leaderboard of {len(ENTRIES)}", rows)


if __name__ == "__main__":
    main()
