"""What `train`, `solve` and `leaderboard` have stored, read as a check after a failure."""

import csv
import hashlib
import json
import os
import shutil
import sqlite3
import sys
import tempfile
from contextlib import closing
from pathlib import Path

from PIL import Image

from jollycat_agents import storage
from jollycat_agents.leaderboards.private import private_folder
from jollycat_agents.policies.loading import files
from jollycat_agents.training.run_folder import RESUME, SETTINGS, RunFolder


def finished_work(folder: Path) -> dict[str, int]:
    """How far each visible file has come. Raises if one is not whole."""
    paths = [*folder.rglob("*"), *private_folder(folder).glob("*")]
    visible = [path for path in paths if not storage.is_leftover(path)]
    # SQLite's journal is part of its database, and TensorBoard drops a record that is cut short.
    return {
        Path(os.path.relpath(path, folder)).as_posix(): _extent(path)
        for path in visible
        if path.is_file() and not path.name.endswith("-journal") and "tfevents" not in path.name
    }


def _extent(path: Path) -> int:
    if path.name == RESUME:
        saved = RunFolder(path.parent).read_progress()
        assert saved
        return saved[1].steps
    if path.name == "games.sqlite":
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
        return ["--out", str(folder / "solved.safetensors"), "--overwrite"]
    return ["--out", str(folder), *(["--resume"] if (folder / SETTINGS).exists() else [])]
