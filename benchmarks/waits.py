"""How long a user waits, beside an earlier release: whole commands, on two cores.

A cold run has an empty cache of compiled code. Both trees have their byte code, as pip leaves it,
and neither compiles anything else when it is installed. No thread setting is given to either.
"""

import compileall
import csv
import os
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from time import perf_counter

from benchmarks import machine
from benchmarks.environment.startup import FIRST_STEP
from benchmarks.release import RELEASE, ROOT, unpacked, variables_for
from benchmarks.report import Row, show

ADJUSTED = "evaluate ppo --vs odds --adjust --games 4000"
SEVEN = "evaluate ppo --players 7 --precision 0.05"
TEN = "exploit ppo --players 10 --precision 0.01"
FIVE = "exploit ppo --players 5 --method exact"
SEEDS, RUNG = (11, 12, 13), 1.25  # seeds that played no part in choosing any setting


@dataclass(frozen=True)
class Side:
    """One tree, with a folder for its commands, runs and cache.

    Attributes:
        first_steps: Where its ladder of training lengths starts, a rung or two short of the gain.
    """

    tree: Path
    folder: Path
    first_steps: int

    def prepare(self) -> None:
        for package in ("jollycat_env", "agents"):
            compileall.compile_dir(self.tree / package, quiet=1)
        command = self.folder / "jollycat"
        command.write_text(f'#!/bin/sh\nexec {shlex.quote(sys.executable)} -m jollycat_agents "$@"')
        command.chmod(0o755)
        self.jollycat("train --out warm --paired --steps 40000")
        self.jollycat("evaluate ppo --players 7 --adjust --games 2100")
        self.jollycat("exploit ppo --players 6 --games 100")
        self.jollycat("evaluate ppo --exact")

    def seconds(self, *command: object, cold: bool = False) -> float:
        cache = tempfile.mkdtemp(dir=self.folder) if cold else str(self.folder / "cache")
        given = variables_for(self.tree).items()
        variables = {name: value for name, value in given if not name.endswith("_NUM_THREADS")}
        start = perf_counter()
        ran = subprocess.run(
            list(map(str, command)),
            cwd=self.folder,
            env=variables | {"NUMBA_CACHE_DIR": cache},
            capture_output=True,
        )
        if ran.returncode:
            sys.exit(ran.stderr.decode(errors="replace"))
        return perf_counter() - start

    def jollycat(self, arguments: str, *, cold: bool = False) -> float:
        return self.seconds(self.folder / "jollycat", *arguments.split(), cold=cold)

    def gain(self, run: str) -> float:
        """The exact gain in a run's last row, in points."""
        *_, last = csv.DictReader((self.folder / run / "metrics.csv").read_text().splitlines())
        return 100 * float(last["gain"])

    def train_to(self, points: float) -> float:
        """The median run at the first length whose median gain is small enough."""
        steps = self.first_steps
        while True:
            train = f"train --overwrite --paired --steps {steps}"
            seconds = [self.jollycat(f"{train} --seed {seed} --out run-{seed}") for seed in SEEDS]
            gains = [self.gain(f"run-{seed}") for seed in SEEDS]
            print(f"{self.folder.name}: {steps:,} steps, gains", *(f"{x:.3f}" for x in gains))
            if median(gains) <= points:
                return median(seconds)
            steps = round(steps * RUNG)

    def make_run(self, points: float) -> float:
        """With the install, and the compiling that follows it, taken as done."""
        done = ("--old-file=.venv/has-train", "--old-file=.venv/compiled")
        places = (f"BIN={self.folder}", f"QUICKSTART={self.folder / 'quickstart'}")
        seconds = self.seconds("make", "-C", self.tree, *done, *places, "run")
        print(f"{self.folder.name}: make run, gain {self.gain('quickstart'):.3f}")
        if self.gain("quickstart") >= points:
            sys.exit(f"make run did not reach a gain of {points}")
        return seconds


# Each wait: its name, how to time it, how many times, and how many times sooner it should end.
WAITS: list[tuple[str, Callable[[Side], float], int, float]] = [
    (
        "the first step, cold",
        lambda s: s.seconds(sys.executable, "-c", FIRST_STEP, cold=True),
        5,
        2.5,
    ),
    (f"{ADJUSTED}, cold", lambda side: side.jollycat(ADJUSTED, cold=True), 3, 2.5),
    ("train to a gain of 0.05", lambda side: side.train_to(0.05), 1, 2),
    ("make run", lambda side: side.make_run(0.02), 1, 2),
    (SEVEN, lambda side: side.jollycat(SEVEN), 3, 2.5),
    (TEN, lambda side: side.jollycat(TEN), 1, 3),
    (FIVE, lambda side: side.jollycat(FIVE), 1, 2),
]


def main() -> None:
    machine.pin(2)
    os.environ.pop("MAKEFLAGS", None)
    rows = []
    with tempfile.TemporaryDirectory() as folder, unpacked(RELEASE) as release:
        sides = (
            Side(ROOT, Path(folder, "ours"), 256_000),
            Side(release, Path(folder, RELEASE), 800_000),
        )
        for side in sides:
            side.folder.mkdir()
            side.prepare()
        for name, wait, repeats, target in WAITS:
            turns = [[wait(side) for side in sides] for _ in range(repeats)]
            ours, theirs = map(median, zip(*turns, strict=True))
            rows.append(Row(name, ours, theirs, target, is_wait=True))
    show(f"Seconds, beside {RELEASE}; the ratio is how many times sooner", rows)


if __name__ == "__main__":
    main()
