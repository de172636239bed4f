"""The files of a folder or an archive, as one kind of tree. No file is read until it is needed."""

import itertools
import os
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from enum import Enum, auto
from pathlib import Path
from typing import TypeAlias

from jollycat_agents.leaderboards import private
from jollycat_agents.workers.packing import NO_PART
from jollycat_env import checks
from jollycat_env.errors import UsageError

MAX_CLASS_BYTES = 2**30
MAX_CLASS_FILES = 200_000
MAX_DEPTH = 64
_TOOLS_FOLDERS = (*NO_PART, "__MACOSX", "node_modules")
_CLUTTER = ("__pycache__", "__macosx", "thumbs.db", "desktop.ini")
_SIGNS_OF_A_BOARD = (
    {private.MARK},
    {"index.html", "results.json", "results.csv", "results.md"},
    {"games.sqlite", "results.json"},
)


@dataclass(frozen=True)
class File:
    size: int
    read: Callable[[], bytes]


class Unread(Enum):
    FILE = auto()  # a link, a path that leads out of its archive, a pipe or the like
    FOLDER = auto()  # such as .git, or a virtual environment
    BOARD = auto()


Folder: TypeAlias = dict[str, "Member"]
Member: TypeAlias = File | Unread | Folder


def file_on_disk(path: Path) -> File:
    def read() -> bytes:
        try:
            return checks.read_bytes(path, MAX_CLASS_BYTES)
        except UsageError as error:
            raise UsageError(f"{path.name}: {error}") from None

    return File(path.stat().st_size, read)


def folder_on_disk(top: Path, out: Path | None) -> Folder:
    """`out` is the folder of the board that is being made, which may not look like one yet."""
    board, seen = out and Path(os.path.realpath(out)), itertools.count()

    def member(path: Path, depth: int) -> Member:
        if next(seen) > MAX_CLASS_FILES:
            raise UsageError(f"a folder may hold {MAX_CLASS_FILES:,} files")
        if path.is_symlink() or depth > MAX_DEPTH or not (path.is_dir() or path.is_file()):
            return Unread.FILE
        if path.is_file():
            return file_on_disk(path)
        if path == board:
            return Unread.BOARD
        return sifted(path.name, os.listdir(path), lambda name: member(path / name, depth + 1))

    found = member(Path(os.path.realpath(top)), 0)
    if not isinstance(found, dict):
        raise UsageError(f"it is a {'board' if found is Unread.BOARD else 'tool'}'s own folder")
    return found


def sifted(name: str, names: Collection[str], member: Callable[[str], Member]) -> Member:
    """The folder with these members, unless it is a tool's or holds nothing but boards."""
    if any(signs.issubset(names) for signs in _SIGNS_OF_A_BOARD):
        return Unread.BOARD
    if name in _TOOLS_FOLDERS or "pyvenv.cfg" in names:
        return Unread.FOLDER
    folder = {name: member(name) for name in sorted(names)}
    only_boards = folder and all(each is Unread.BOARD for each in folder.values())
    return Unread.BOARD if only_boards else folder


def is_clutter(name: str) -> bool:
    """Whether a system or a tool left it there."""
    return name.startswith(".") or name.lower() in _CLUTTER


def walk(folder: Folder, prefix: str = "") -> Iterator[tuple[str, File | Unread]]:
    for name, member in folder.items():
        if isinstance(member, dict):
            yield from walk(member, f"{prefix}{name}/")
        else:
            yield prefix + shown(name, member), member


def shown(name: str, member: Member) -> str:
    """A folder's name ends in a slash."""
    return name if isinstance(member, File) or member is Unread.FILE else f"{name}/"
