"""Kill `train`, `solve` and `leaderboard` at random moments, and resume them.

After each kill, every visible file must be whole and all finished work still there. Each run that
comes to its end must give the result of an unbroken one.
"""

import argparse
import csv
import hashlib
import json
import random
import shutil
import sqlite3
import subprocess
import sys
import tempfile
import time
from collections import Counter
from contextlib import closing
from pathlib import Path

from PIL import Image

from benchmarks import machine
from benchmarks.report import Row, show
from jollycat_agents import storage
from jollycat_agents.leaderboards import store
from jollycat_agents.policies.loading import files
from jollycat_agents.training.folder import RESUME, SETTINGS, RunFolder

_SOLVED = "solved.safetensors"
COMMANDS = {
    "train": "--steps 196608 --eval-every 16384 --tables 256 --eval-games 200 --no-exact-gain",
    "solve": "--tokens 2 --iterations 400 --target 1e-12",
    "leaderboard": "random keep threshold:3 careful:4 careful:5 --games 60000 --seed 1 --no-gain",
}


def finished_work(folder: Path) -> dict[str, int]:
    """How far each visible file has come. Raises if one is not whole."""
    visible = [path for path in folder.rglob("*") if not storage.is_leftover(path)]
    # SQLite's journal is part of its database, and TensorBoard drops a record that is cut short.
    return {
        path.relative_to(folder).as_posix(): _extent(path)
        for path in visible
        if path.is_file() and not path.name.endswith("-journal") and "tfevents" not in path.name
    }


def _extent(path: Path) -> int:
    if path.name == RESUME:
        saved = RunFolder(path.parent).read_progress()
        assert saved
        return saved[1].steps
    if path.name == store.FILE:
        return _stored_rows(path)
    if path.name.startswith("search-"):
        data = path.read_bytes()
        assert hashlib.sha256(data[:-32]).digest() == data[-32:], path
        return int.from_bytes(data[:8], sys.byteorder)
    if path.suffix == files.SUFFIX:
        files.read_policy(path)
        return int(files.read_tensors(path)[1]["notes"].get("steps", 0))
    if path.suffix == ".png":
        with Image.open(path) as image:
            image.verify()
        return 0
    text = path.read_text()
    if path.suffix == ".json":
        json.loads(text)
    elif path.suffix == ".csv":
        assert len({len(row) for row in csv.reader(text.splitlines())}) == 1, path
    assert text.rstrip().endswith("</html>") if path.suffix == ".html" else text[-1:] == "\n", path
    return text.count("\n")


def _stored_rows(path: Path) -> int:
    # Opening a database repairs it, and that must be left to the run under test.
    with tempfile.TemporaryDirectory() as copy:
        for part in path.parent.glob(f"{path.name}*"):
            shutil.copy(part, copy)
        with closing(sqlite3.connect(Path(copy, path.name))) as games:
            assert games.execute("PRAGMA integrity_check").fetchone() == ("ok",), path
            if not games.execute("SELECT 1 FROM sqlite_master").fetchone():
                return 0
            return int(games.execute("SELECT count(*) FROM results").fetchone()[0])


def check_nothing_lost(before: dict[str, int], now: dict[str, int]) -> None:
    for name, extent in before.items():
        replaced = ".solving/" in name and name.partition(".solving/")[0] in now
        assert replaced or now.get(name, -1) >= extent, f"{name} lost finished work"


def result(folder: Path) -> dict[str, object]:
    """The policies, the metrics without their times, and the published board."""
    paths = [*folder.rglob(f"*{files.SUFFIX}"), *folder.glob("results.*"), *folder.glob("*.html")]
    found: dict[str, object] = {
        path.relative_to(folder).as_posix(): hashlib.sha256(path.read_bytes()).hexdigest()
        for path in paths
        if path.name != RESUME
    }
    for path in folder.glob("metrics.csv"):
        rows = csv.DictReader(path.read_text().splitlines())
        found[path.name] = [row | {"seconds": ""} for row in rows]
    assert found, f"{folder} holds no result"
    return found


def going_on(name: str, folder: Path) -> list[str]:
    """The arguments that make a command start in this folder, or go on with what is there."""
    if name == "solve":
        return ["--out", str(folder / _SOLVED), "--overwrite"]
    return ["--out", str(folder), *(["--resume"] if (folder / SETTINGS).exists() else [])]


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
    return [Row(measure, count) for measure, count in counts.items()]


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.crashes", description=__doc__)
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
