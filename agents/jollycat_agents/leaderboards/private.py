"""A board's private folder, which holds all that may not be published."""

import os
import shutil
from collections.abc import Iterable
from pathlib import Path

from jollycat_agents import storage
from jollycat_env.errors import UsageError

MARK = "DO-NOT-PUBLISH.txt"  # intake passes over any folder that holds this file
PAGE = "index.html"
_OWNER = "board.txt"  # the way from a private folder to its board, unless that lies beside it
_NOTICE = "This folder has a Jolly Cat board's secret seed, its real names and its stored games.\n"


def private_folder(out: storage.PathLike, given: storage.PathLike | None = None) -> Path:
    """That of the board in `out`: the one that is given, or else the one beside it."""
    if given is not None:
        return storage.folder_path(given, "--private")
    folder = storage.folder_path(out)
    if folder.name in ("", ".."):
        folder = Path(os.path.abspath(folder))
    return folder.parent / f"{folder.name}.private"


def owner_of(private: Path) -> Path | None:
    """The published board whose private folder this is, if there still is one."""
    real, beside = private.resolve(), private.parent / private.name.removesuffix(".private")
    if not (real / _OWNER).is_file():
        return None
    way = os.fsdecode((real / _OWNER).read_bytes()).removesuffix("\n")
    board = (real / way if way else beside).resolve()
    return board if (board / PAGE).exists() else None


def refuse_if_published(path: Path, out: Path) -> None:
    if path.resolve().is_relative_to(out.resolve()):
        raise UsageError(f"{path} would be published with all of --out {out}: keep them apart")


def check_private(private: Path, out: Path) -> None:
    own, public, usual = private.resolve(), out.resolve(), private_folder(out).resolve()
    if (out / MARK).exists():
        raise UsageError(f"--out {out} is a board's private folder: give the board's own")
    if own.is_relative_to(public) or public.is_relative_to(own):
        raise UsageError(f"--private {private} and --out {out} must not lie inside one another")
    for parent in own.parents:
        is_a_board = (parent / PAGE).exists() and (parent / "results.json").exists()
        if is_a_board or (parent == usual and (parent / MARK).exists()):
            raise UsageError(f"{private} would lie in a board's folder: choose another --private")
    if (owner := owner_of(private)) not in (None, public):
        raise UsageError(f"{private} belongs to the board in {owner}: choose another --private")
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


def note_owner(private: Path, out: Path) -> None:
    """So that no other board takes it. Two folders side by side may be renamed or copied."""
    is_beside = private.resolve() == private_folder(out).resolve()
    way = "" if is_beside else os.path.relpath(out.resolve(), private.resolve())
    storage.write_atomically(private / _OWNER, os.fsencode(f"{way}\n"))


def move_private(old: Path, new: Path, last: str) -> None:
    """The file called `last` goes last, so that the next run finishes a move that was cut short."""
    files = sorted(old.rglob("*"), key=lambda path: path.name == last)
    kept = (path for path in files if path.name != MARK and not storage.is_leftover(path))
    move((path, new / path.relative_to(old)) for path in kept)
    shutil.rmtree(old.resolve())
    old.unlink(missing_ok=True)  # a link to it


def move(files: Iterable[tuple[Path, Path]]) -> None:
    """Each that exists, to its new path, on any disk. None goes before all have arrived."""
    files = [(old, new) for old, new in files if old.is_file()]
    for old, new in files:
        with old.open("rb") as source, storage.replacing(new) as target:
            shutil.copyfileobj(source, target)
    for old, _ in files:
        old.unlink()
