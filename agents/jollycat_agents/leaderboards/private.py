"""A board's private folder, which holds all that may not be published."""

import os
import shutil
from collections.abc import Iterable
from pathlib import Path

from jollycat_agents import storage
from jollycat_env.errors import UsageError

MARK = "DO-NOT-PUBLISH.txt"  # intake passes over any folder that holds this file
_NOTICE = "This folder has a Jolly Cat board's secret seed, its real names and its stored games.\n"


def private_folder(out: storage.PathLike, given: storage.PathLike | None = None) -> Path:
    """That of the board in `out`: the one that is given, or else the one beside it."""
    if given is not None:
        return storage.folder_path(given, "--private")
    folder = storage.folder_path(out)
    if folder.name in ("", ".."):
        folder = Path(os.path.abspath(folder))
    return folder.parent / f"{folder.name}.private"


def check_private(private: Path, out: Path) -> None:
    inner, outer = (Path(os.path.realpath(folder)) for folder in (private, out))
    if inner.is_relative_to(outer) or outer.is_relative_to(inner):
        raise UsageError(f"--private {private} and --out {out} must not lie inside one another")
    if private.is_file():
        raise UsageError(f"{private} is a file, not a folder")
    taken = private.is_dir() and not all(map(storage.is_leftover, private.iterdir()))
    if taken and not (private / MARK).exists():
        raise UsageError(f"{private} is not empty, and is no board's: choose another --private")


def make_private(folder: Path) -> None:
    """Only its owner can read it, and git ignores it."""
    folder.mkdir(0o700, parents=True, exist_ok=True)
    folder.chmod(0o700)
    for name, text in ((MARK, _NOTICE), (".gitignore", "*\n")):
        if not (folder / name).exists():
            storage.write_atomically(folder / name, text)


def move(files: Iterable[tuple[Path, Path]]) -> None:
    """Each that exists, to its new path, on any disk. None goes before all have arrived."""
    files = [(old, new) for old, new in files if old.is_file()]
    for old, new in files:
        with old.open("rb") as source, storage.replacing(new) as target:
            shutil.copyfileobj(source, target)
    for old, _ in files:
        old.unlink()
