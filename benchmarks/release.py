"""Today's code beside that of an earlier commit: the time of each job, and whether they agree.

Each side runs `release_jobs.py` in a process of its own, and they take turns on one core.
"""

import argparse
import io
import json
import os
import subprocess
import sys
import tarfile
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import median

from benchmarks import machine
from benchmarks.release_jobs import JOBS
from benchmarks.report import Row, show

RELEASE = "cf09ae9"
ROOT = Path(__file__).parents[1]


@contextmanager
def unpacked(commit: str) -> Iterator[Path]:
    """The project's files at that commit, in a folder that goes with the block."""
    archive = subprocess.run(["git", "archive", commit], cwd=ROOT, capture_output=True)
    if archive.returncode:
        sys.exit(archive.stderr.decode(errors="replace").strip())
    with tempfile.TemporaryDirectory() as folder:
        with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
            files.extractall(folder, filter="data")
        yield Path(folder)


def variables_for(tree: Path) -> dict[str, str]:
    """With these, a process imports the packages of that tree."""
    return os.environ | {"PYTHONPATH": os.pathsep.join([str(tree), str(tree / "agents")])}


def start(tree: Path) -> "subprocess.Popen[str]":
    command = [sys.executable, "-P", str(Path(__file__).with_name("release_jobs.py"))]
    pipe = subprocess.PIPE
    return subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True, env=variables_for(tree))


def ask(side: "subprocess.Popen[str]", job: str) -> tuple[float, list[float]]:
    assert side.stdin and side.stdout
    print(job, file=side.stdin, flush=True)
    seconds, figures = json.loads(side.stdout.readline() or sys.exit(f"{job} failed"))
    return seconds, figures


def agreement(ours: list[float], theirs: list[float]) -> str:
    if ours == theirs:
        return "the same figures"
    if len(ours) != len(theirs):
        return f"{len(ours)} figures beside {len(theirs)}"
    return f"figures differ by {max(abs(a - b) for a, b in zip(ours, theirs, strict=True)):.2g}"


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks release", description=__doc__)
    parser.add_argument("commit", nargs="?", default=RELEASE, help=f"default: {RELEASE}")
    parser.add_argument("--turns", type=int, default=5, help="timed runs of a job (default: 5)")
    arguments = parser.parse_args()
    if arguments.turns < 1:
        parser.error("--turns must be at least 1")
    machine.pin(1)
    rows = []
    with unpacked(arguments.commit) as tree, start(ROOT) as ours, start(tree) as theirs:
        for job in JOBS:
            said = agreement(ask(ours, job)[1], ask(theirs, job)[1])  # this turn compiles
            turns = [(ask(ours, job)[0], ask(theirs, job)[0]) for _ in range(arguments.turns)]
            now, then = map(median, zip(*turns, strict=True))
            rows.append(Row(f"{job}: {said}", now, then))
    show(f"Seconds, beside {arguments.commit}; a ratio below 1 is quicker", rows)


if __name__ == "__main__":
    main()
