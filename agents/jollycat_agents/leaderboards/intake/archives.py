"""Zip and tar archives. They are read in memory, and never written out."""

import bz2
import gzip
import io
import lzma
import re
import stat
import tarfile
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import PureWindowsPath
from typing import Any

from jollycat_agents.leaderboards.intake.file_trees import (
    MAX_CLASS_BYTES,
    MAX_CLASS_FILES,
    MAX_DEPTH,
    File,
    Folder,
    Member,
    Unread,
    sifted,
)
from jollycat_env.errors import UsageError

_SUFFIX = re.compile(  # torch's examples call a checkpoint .pth.tar
    r"(?<!\.pth)\.((?P<zip>zip)|(?P<tar>tar(\.(gz|bz2|xz))?|tgz|tbz2?|txz)|rar|7z)$", re.I
)
_COMPRESSIONS: dict[bytes, Callable[[io.BytesIO], Any]] = {
    b"\x1f\x8b": gzip.open,
    b"BZh": bz2.open,
    b"\xfd7zXZ": lzma.open,
}
_MAX_NAME_BYTES, _MAX_PATH_BYTES = 255, 800
_UTF8, _ENCRYPTED = 0x800, 0x1
_UNIX_AND_MACOS = (3, 19)
_MODEL_PARTS = {"data", "policy.pth"}
_UNKNOWN_BYTE = re.compile("[\udc80-\udcff]")

Parts = list[tuple[str, Member]]


def suffix_of(name: str) -> str:
    """Such as `.tar.gz`. It is empty if the name is no archive's."""
    return found[0] if (found := _SUFFIX.search(name)) else ""


def escaped(name: str) -> str:
    """With `%E9` and the like for the bytes whose encoding is not known."""
    return _UNKNOWN_BYTE.sub(lambda found: f"%{ord(found[0]) - 0xDC00:X}", name)


def open_archive(
    name: str, file: File, error: type[UsageError] = UsageError, most: int = MAX_CLASS_BYTES
) -> Folder | None:
    """What it holds, or `None` for a Stable-Baselines3 model. Damage raises `error`, also later."""
    kind = _SUFFIX.search(name)
    if not (kind and (kind["zip"] or kind["tar"])):
        raise error("only zip and tar archives can be opened")
    parts = _zip_parts(file.read(), error) if kind["zip"] else _tar_parts(file.read(), error, most)
    if {path for path, _ in parts} >= _MODEL_PARTS:
        return None
    root: Folder = {}
    for path, member in parts:
        if not _place(root, path, member):
            root[path] = Unread.FILE
    found = _sifted("", root)
    return found if isinstance(found, dict) else {".": found}


@contextmanager
def _reading(error: type[UsageError], message: str) -> Iterator[None]:
    try:
        yield
    except UsageError:
        raise
    except Exception:  # damage can raise almost anything
        raise error(message) from None


def _zip_parts(content: bytes, error: type[UsageError]) -> Parts:
    if content.count(b"PK\x01\x02") > MAX_CLASS_FILES:  # before zipfile makes a record of each
        raise error(f"an archive may hold {MAX_CLASS_FILES:,} files")
    with _reading(error, "it is damaged, or is no zip archive"):
        archive = zipfile.ZipFile(io.BytesIO(content))

    def read(part: zipfile.ZipInfo) -> bytes:
        if part.flag_bits & _ENCRYPTED:
            raise error("its archive has a password: zip it again without one")
        # zipfile unpacks the other methods whole, whatever size the archive declares.
        if part.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise error("its archive is compressed by another method than deflate: zip it again")
        if part.file_size > MAX_CLASS_BYTES:
            raise error(f"{escaped(_zip_path(part))} unpacks to {part.file_size:,} bytes")
        with _reading(error, f"its archive is damaged at {escaped(_zip_path(part))}"):
            return archive.open(part).read(part.file_size)

    def member(part: zipfile.ZipInfo) -> Member:
        if stat.S_ISLNK(part.external_attr >> 16):
            return Unread.FILE
        return {} if _zip_path(part).endswith("/") else File(part.file_size, partial(read, part))

    return [(_zip_path(part), member(part)) for part in archive.infolist()]


def _zip_path(part: zipfile.ZipInfo) -> str:
    """Without the flag, Unix and macOS write UTF-8, and Windows a code page that it does not state.

    Such a name can be valid UTF-8 by chance, so its bytes are kept as they are.
    """
    path = part.orig_filename
    if not part.flag_bits & _UTF8:
        encoding = "utf-8" if part.create_system in _UNIX_AND_MACOS else "ascii"
        path = path.encode("cp437").decode(encoding, "surrogateescape")
    return path.replace("\\", "/")


def _tar_parts(content: bytes, error: type[UsageError], most: int) -> Parts:
    damaged = "it is damaged, or is no tar archive"

    def read(part: tarfile.TarInfo) -> bytes:
        with _reading(error, damaged):
            file = archive.extractfile(part)
            assert file is not None
            return file.read(MAX_CLASS_BYTES)

    parts: Parts = []
    with _reading(error, damaged):
        # tarfile would unpack a header of any size, and check no checksum.
        for start, unpacking in _COMPRESSIONS.items():
            if content.startswith(start):
                content = unpacking(io.BytesIO(content)).read(most + 1)
                break
        if len(content) > most:
            raise error(f"it unpacks to more than {most / 2**20:,.0f} MB")
        archive = tarfile.TarFile(fileobj=io.BytesIO(content), encoding="utf-8")
        for part in archive:
            if len(parts) == MAX_CLASS_FILES:
                raise error(f"an archive may hold {MAX_CLASS_FILES:,} files")
            file = File(part.size, partial(read, part)) if part.isfile() else Unread.FILE
            parts.append((part.name.replace("\\", "/"), {} if part.isdir() else file))
    if not content.startswith(bytes(tarfile.BLOCKSIZE), archive.offset):
        raise error(damaged)  # tarfile takes a header that is cut off or broken for the end
    return parts


def _place(folder: Folder, path: str, member: Member) -> bool:
    """Put it where unpacking would, if that is inside the folder. The last of one name stays."""
    names = [name for name in path.split("/") if name not in ("", ".")]
    if len(names) > MAX_DEPTH or len(escaped(path).encode()) > _MAX_PATH_BYTES or "\0" in path:
        return False
    if any(
        name == ".." or PureWindowsPath(name).drive or len(escaped(name).encode()) > _MAX_NAME_BYTES
        for name in names
    ):
        return False
    is_folder = isinstance(member, dict)
    for name in names if is_folder else names[:-1]:
        if not isinstance(inner := folder.setdefault(name, {}), dict):
            return False
        folder = inner
    if is_folder:
        return True
    if not names or isinstance(folder.get(names[-1]), dict):
        return False
    if names[-1] in folder:
        folder[f"{names[-1]} (an earlier file of that name)"] = Unread.FILE
    folder[names[-1]] = member
    return True


def _sifted(name: str, member: Member) -> Member:
    if not isinstance(member, dict):
        return member
    return sifted(name, member, lambda inner: _sifted(inner, member[inner]))
