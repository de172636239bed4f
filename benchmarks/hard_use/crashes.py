"""Kill `train`, `solve` and `leaderboard` at random moments, and resume them.

After each kill, every visible file must be whole and all finished work still there. Each run that
comes to its end must give the result of an unbroken one.
"""

import argparse
import random
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from benchmarks import machine
from benchmarks.report import Row, show
from tests.hard_use.stored_work import check_nothing_lost, finished_work, going_on, result

COMMANDS = {
    "train": "--steps 196608 --eval-every 16384 --tables 256 --eval-games 200 --no-exact-gain",
    "solve": "--tokens 4 --iterations 150 --target 1e-12",
    "leaderboard": "random keep threshold:3 careful:4 careful:5 --games 60000 --seed 1 --no-gain",
}


def _finishes(name: str, folder: Path, seconds: float | None = None) -> bool:
    arguments = [name, *COMMANDS[name].split(), *going_on(name, folder)]
    with tempfile.TemporaryFile("w+") as said:
        command = [sys.executable, "-m", "jollycat_agents", *arguments]
        with subprocess.Popen(command, stdout=said, stderr=said) as process:
            try:
                process.wait(seconds)
            except subprocess.TimeoutExpired:
                return False
            finally:
                process.kill()
        said.seek(0)
        assert process.returncode == 0, said.read()
    return True


def _crash(name: str, root: Path, kills: int, chance: random.Random) -> list[Row]:
    started = time.monotonic()
    _finishes(name, root / "unbroken")
    seconds, expected = time.monotonic() - started, result(root / "unbroken")
    counts: Counter[str] = Counter()
    while counts["kills"] < kills:
        folder, broken = Path(tempfile.mkdtemp(dir=root)), False
        before: dict[str, int] = {}
        while not _finishes(
            name, folder, chance.uniform(0, seconds) if counts["kills"] < kills else None
        ):
            now = finished_work(folder)
            check_nothing_lost(before, now)
            counts["kills"] += 1
            counts["kills after new work was stored"] += now != before
            counts["files found whole"] += len(now)
            before, broken = now, True
        assert result(folder) == expected, f"{name} ended otherwise than an unbroken run"
        counts["killed runs that ended as an unbroken one"] += broken
    assert counts["kills after new work was stored"], f"{name} ended before it stored anything"
    return [Row(measure, count) for measure, count in counts.items()]


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks crashes", description=__doc__)
    parser.add_argument("--kills", type=int, default=30, help="for each command (default: 30)")
    parser.add_argument("--seed", type=int, default=0, help="of the moments (default: 0)")
    arguments = parser.parse_args()
    machine.pin(2)
    chance = random.Random(arguments.seed)
    for name in COMMANDS:
        with tempfile.TemporaryDirectory() as root:
            rows = _crash(name, Path(root), arguments.kills, chance)
        show(f"Crashes of {name}: SIGKILL at random moments", rows)


if __name__ == "__main__":
    main()
