"""Writing files so that nothing is lost: whole or not at all, and one writer to a folder."""

import errno
import json
import os
import re
import secrets
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, BinaryIO, TypeAlias

from jollycat_env import checks
from jollycat_env.errors import UsageError

PathLike: TypeAlias = str | os.PathLike[str]
LOCK = ".lock"
_PARTIAL = ".partial"
_IN_USE = (5, 32)  # Windows: access denied, and a sharing violation
_NO_LOCKS = (errno.ENOLCK, errno.ENOSYS, errno.ENOTSUP, errno.EOPNOTSUPP)
_PAUSE_SECONDS, _QUIET_TRIES, _TRIES = 0.1, 10, 3000


def write_atomically(path: Path, content: bytes | str) -> None:
    with replacing(path) as file:
        file.write(content.encode() if isinstance(content, str) else content)


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """After a crash or a full disk, `path` holds all of the old content or all of the new."""
    partial = path.with_name(f".{secrets.token_hex(8)}{_PARTIAL}")
    try:
        with _writing(path):
            with partial.open("xb") as file:
                yield file
                file.flush()
                os.fsync(file.fileno())
            _rename(partial, path)
        _sync_folder(path.parent)
    finally:
        with suppress(OSError):
            partial.unlink()


def _rename(partial: Path, path: Path) -> None:
    """Windows replaces no file that is open: a virus scanner's for a moment, a spreadsheet's until
    someone closes it. Waiting spares the run that a look at its results would end."""
    for attempt in range(_TRIES):
        try:
            partial.replace(path)
            return
        except PermissionError as error:
            writable = path.is_file() and os.access(path, os.W_OK)
            if getattr(error, "winerror", None) not in _IN_USE or not writable:
                raise
        if attempt == _QUIET_TRIES:
            print(f"{path.name!a} is open in another program: close it to go on", file=sys.stderr)
        time.sleep(_PAUSE_SECONDS)
    raise PermissionError(errno.EACCES, "The file is open in another program")


def append(path: Path, content: bytes) -> None:
    """Add to a log. A full disk may cut the addition short, so its reader must notice that."""
    with _writing(path), path.open("ab") as file:
        file.write(content)


@contextmanager
def _writing(path: Path) -> Iterator[None]:
    """Make the file's folder, and name the file in errors: that of a failed write names none."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        yield
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None


def _sync_folder(folder: Path) -> None:
    """Make a rename outlast a power cut. Some systems cannot, Windows among them."""
    with suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def write_json(path: Path, content: object) -> None:
    write_atomically(path, json.dumps(content, indent=2) + "\n")


def parse_json(text: str) -> dict[str, Any]:
    try:
        content = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise UsageError(f"it is not valid JSON ({error})") from None
    if not isinstance(content, dict):
        raise UsageError("it does not hold a JSON object")
    return content


def check_format(content: dict[str, Any], name: str, newest: int) -> int:
    """The version of a stored file, which must be of this format and not from a later release."""
    if content.get("format") != name:
        raise UsageError(f"it is not a {name} file")
    version = checks.whole_number("its version", content.get("version"), 1, 10**6)
    if version > newest:
        raise UsageError(f"it has format version {version}; upgrade jollycat, which reads {newest}")
    return version


def folder_path(out: PathLike, flag: str = "--out") -> Path:
    """The folder that `--out` names. An unset shell variable must not mean the current one."""
    return _named(out, "folder", flag)


def _named(out: PathLike, kind: str, flag: str = "--out") -> Path:
    if not os.fspath(out).strip():
        raise UsageError(f"{flag} is empty: give the name of a {kind}")
    return Path(os.path.expanduser(out))


def new_file(path: PathLike, *, overwrite: bool, suffix: str) -> Path:
    """A path that may be written. Checked before the work, so that none is wasted."""
    target = _named(path, "file")
    if target.suffix.lower() != suffix:
        raise UsageError(f"the name of {target} must end in {suffix}")
    try:
        target.stat()
    except (FileNotFoundError, NotADirectoryError):
        pass
    except OSError as error:
        raise UsageError(f"{target} cannot be written: {error.strerror}") from None
    if target.is_dir():
        raise UsageError(f"{target} is a folder")
    if target.exists() and not overwrite:
        raise UsageError(f"{target} exists: choose another name, or pass --overwrite")
    folder = next(parent for parent in target.absolute().parents if parent.exists())
    if not folder.is_dir() or not os.access(folder, os.W_OK):
        raise UsageError(f"{target} cannot be written: {folder} is not a writable folder")
    return target


def _is_fragment(path: Path) -> bool:
    return re.fullmatch(rf"\.[0-9a-f]{{16}}\{_PARTIAL}", path.name) is not None


def is_leftover(path: Path) -> bool:
    """Whether this is a lock or a killed writer's fragment, and so nobody's result."""
    return path.name == LOCK or _is_fragment(path)


def no_locks(folder: Path) -> UsageError:
    return UsageError(
        f"the file system of {folder} has no locks, so two runs could damage each other's files "
        "there: choose an --out on a local disk, and copy the result afterwards"
    )


@contextmanager
def sole_writer(folder: Path) -> Iterator[None]:
    """Hold a folder against other runs. The system frees the lock if this process dies."""
    import filelock  # slow to import, and the process of each entry imports this module

    if folder.exists() and not folder.is_dir():
        raise UsageError(f"{folder} is a file, not a folder")
    folder.mkdir(parents=True, exist_ok=True)
    try:
        held = filelock.FileLock(folder / LOCK).acquire(blocking=False)
    except filelock.Timeout:
        raise UsageError(f"another run is writing to {folder}") from None
    except NotImplementedError:  # filelock's word for ENOSYS
        raise no_locks(folder) from None
    except OSError as error:
        if error.errno in _NO_LOCKS:
            raise no_locks(folder) from None
        raise
    with held:
        for fragment in filter(_is_fragment, folder.iterdir()):
            fragment.unlink()
        yield
