"""Folders and zip archives, seen alike. An archive is read in memory, and never written out."""

import io
import stat
import zipfile
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path, PureWindowsPath
from typing import TypeAlias

from jollycat_agents.workers.packing import MAX_BYTES, MAX_FILES, NO_PART
from jollycat_env import checks
from jollycat_env.errors import UsageError

MAX_ARCHIVE_BYTES = 2**30
MAX_ARCHIVE_FILES = 200_000
MAX_NESTING = 3  # archives within archives, in one hand-in
_MAX_NAME_BYTES, _MAX_PATH_BYTES = 255, 800
_UTF8, _ENCRYPTED = 0x800, 0x1
_MODEL_PARTS = {"data", "policy.pth"}
_NEVER_READ = (*NO_PART, "__MACOSX", "node_modules")


@dataclass(frozen=True)
class File:
    size: int
    read: Callable[[], bytes]


@dataclass(frozen=True)
class Unusable:
    """A link in an archive, a path that leads out of it, a pipe or the like."""


Tree: TypeAlias = "File | Unusable | Path | dict[str, Tree]"  # a `Path` is a folder on the disk


def on_disk(path: Path, most: int = MAX_BYTES) -> Tree:
    with suppress(OSError):
        if path.is_dir():
            return path
        if path.is_file():
            return File(path.stat().st_size, partial(checks.read_bytes, path, most))
    return Unusable()


def members(folder: Path | dict[str, Tree]) -> dict[str, Tree]:
    if isinstance(folder, dict):
        return dict(sorted(folder.items()))
    try:
        return {path.name: on_disk(path) for path in sorted(folder.iterdir())}
    except OSError as error:
        raise UsageError(f"the folder {folder.name} cannot be read: {error.strerror}") from None


def is_zip(name: str) -> bool:
    return name.lower().endswith(".zip")


def unzip(file: File) -> dict[str, Tree] | None:
    """What an archive holds, or `None` if it is a Stable-Baselines3 model."""
    content = file.read()
    if content.count(b"PK\x01\x02") > MAX_ARCHIVE_FILES:  # before zipfile makes a record of each
        raise UsageError(f"an archive may hold {MAX_ARCHIVE_FILES:,} files")
    try:
        archive = zipfile.ZipFile(io.BytesIO(content))
    except Exception:  # damage can raise almost anything
        raise UsageError("it is damaged, or is no zip archive") from None
    if set(archive.namelist()) >= _MODEL_PARTS:
        return None
    root: dict[str, Tree] = {}
    for part in archive.infolist():
        path = _path_of(part)
        leaf: Tree = File(part.file_size, partial(_unpack, archive, part))
        if stat.S_ISLNK(part.external_attr >> 16):
            leaf = Unusable()
        if not _place(root, path, {} if path.endswith("/") else leaf):
            root[path] = Unusable()
    return root


def _path_of(part: zipfile.ZipInfo) -> str:
    path = part.filename
    if not part.flag_bits & _UTF8:
        with suppress(UnicodeError):  # macOS writes UTF-8 without saying so
            path = path.encode("cp437").decode()
    return path.replace("\\", "/")


def _place(root: dict[str, Tree], path: str, leaf: Tree) -> bool:
    """Put it in the tree, if it could be written inside a folder under that path."""
    names = [name for name in path.split("/") if name not in ("", ".")]
    if len(path.encode()) > _MAX_PATH_BYTES or any(
        name == ".." or PureWindowsPath(name).drive or len(name.encode()) > _MAX_NAME_BYTES
        for name in names
    ):
        return False
    for depth, name in enumerate(names, 1):
        found = root.setdefault(name, leaf if depth == len(names) else {})
        if not isinstance(found, dict):
            return depth == len(names)
        root = found
    return True


def _unpack(archive: zipfile.ZipFile, part: zipfile.ZipInfo) -> bytes:
    if part.flag_bits & _ENCRYPTED:
        raise UsageError("its archive has a password: zip it again without one")
    # zipfile unpacks the other methods whole, whatever size the archive declares.
    if part.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise UsageError("its archive is compressed by another method than deflate: zip it again")
    if part.file_size > MAX_ARCHIVE_BYTES:
        raise UsageError(f"{part.filename} unpacks to {part.file_size:,} bytes")
    try:
        with archive.open(part) as file:
            return file.read(part.file_size)
    except Exception:
        raise UsageError(f"its archive is damaged at {part.filename}") from None


@dataclass
class Listing:
    """The files of one hand-in by their paths, with those in its archives, as in `a.zip/b.py`."""

    files: dict[str, File] = field(default_factory=dict)
    archive_of: dict[str, str] = field(default_factory=dict)  # such as `a.zip/`, or else empty
    models: set[str] = field(default_factory=set)
    unopened: dict[str, str] = field(default_factory=dict)  # archives, with the reason
    skipped: list[str] = field(default_factory=list)
    _size: int = 0
    _seen: int = 0

    def add(self, folder: Path | dict[str, Tree], archive: str = "") -> None:
        waiting = [(archive, members(folder))]
        while waiting:
            prefix, found = waiting.pop()
            for name, member in found.items():
                path = prefix + name
                self._count(member.size if isinstance(member, File) else 0)
                if isinstance(member, File):
                    self.files[path], self.archive_of[path] = member, archive
                elif isinstance(member, Unusable):
                    self.skipped.append(path)
                elif name in _NEVER_READ or "pyvenv.cfg" in (inside := members(member)):
                    self.skipped.append(f"{path}/")
                else:
                    waiting.append((f"{path}/", inside))

    def open_archives(self) -> None:
        tried: set[str] = set()
        for depth in range(MAX_NESTING + 1):
            for path in [p for p in self.files if is_zip(p) and p not in tried]:
                tried.add(path)
                try:
                    inside = unzip(self.files[path])
                except UsageError as error:
                    self.unopened[path] = str(error)
                    continue
                if inside is None:
                    self.models.add(path)
                elif depth == MAX_NESTING:
                    self.unopened[path] = f"it lies in {MAX_NESTING} other archives"
                else:
                    self.add(inside, f"{path}/")

    def _count(self, size: int) -> None:
        self._size, self._seen = self._size + size, self._seen + 1
        if self._size > MAX_BYTES or self._seen > MAX_FILES:
            raise UsageError(
                f"a hand-in may hold {MAX_BYTES // 2**20} MB in {MAX_FILES:,} files, unpacked"
            )
