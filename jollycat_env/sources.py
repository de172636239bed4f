"""A digest of the source that a module is made from: its own, and all of ours that it imports."""

import hashlib
import re
import sys
import time
from collections.abc import Iterator
from functools import cache
from importlib.util import find_spec, resolve_name
from pathlib import Path

_IMPORTED_AT = time.time()
_OURS = "jollycat_"
# Parsing whole files would slow every start. A false match only adds a file to the digest.
_IMPORT = re.compile(r"^[ \t]*(?:from +([\w.]+) +)?import +(\([^)]*\)|.*)", re.MULTILINE)


def digest(module_name: str) -> str | None:
    """`None` if a file is missing, or has changed since this process may have imported it."""
    module = sys.modules.get(module_name)
    file = getattr(module, "__file__", None)
    if module is None or file is None or not file.endswith(".py"):
        return None
    try:
        files = _with_imports(Path(file), module.__package__ or "")
        hashes = sorted(hashlib.sha256(_read(path)).digest() for path in files)
        if any(map(_changed, files)):
            return None
    except (OSError, ImportError):
        return None
    return hashlib.sha256(b"".join(hashes)).hexdigest()


def _changed(path: Path) -> bool:
    status = path.stat()
    return any(_IMPORTED_AT <= when <= time.time() for when in (status.st_mtime, status.st_ctime))


@cache
def _read(path: Path) -> bytes:
    return path.read_bytes()


def _with_imports(path: Path, package: str) -> set[Path]:
    found, waiting = set(), [(path, package)]
    while waiting:
        path, package = waiting.pop()
        if path not in found:
            found.add(path)
            waiting += _imports(path, package)
    return found


@cache
def _imports(path: Path, package: str) -> list[tuple[Path, str]]:
    """What a file imports of this project or of its own package: each file, and its package."""
    imports = []
    for parent, name in _imported_names(_read(path).decode(errors="replace"), package):
        module = f"{parent}.{name}" if parent else name
        top = module.partition(".")[0]
        if top.startswith(_OURS) or top == package.partition(".")[0]:
            # `from a import b` takes the module a.b if there is one, and otherwise a name in a.
            source = _source(module) or _source(parent)
            if source is None:
                raise ImportError(f"{module} has no source file")
            imports.append(source)
    return imports


def _imported_names(text: str, package: str) -> Iterator[tuple[str, str]]:
    for parent, names in _IMPORT.findall(re.sub(r"#.*|\\\r?\n", "", text)):
        for name in re.findall(r"([\w.*]+)(?: +as +\w+)?", names):
            yield resolve_name(parent, package), name
            if not parent:  # `import a.b` gives access to the names in a too
                yield "", name.partition(".")[0]


def _source(module: str) -> tuple[Path, str] | None:
    """A module's file and package, found without importing it."""
    top, *below = module.split(".")
    spec = find_spec(top) if top else None
    for folder in (spec and spec.submodule_search_locations) or ():
        path = Path(folder, *below)
        if _is_listed(path / "__init__.py"):
            return path / "__init__.py", module
        if _is_listed(path.with_suffix(".py")):
            return path.with_suffix(".py"), module.rpartition(".")[0]
    return None


def _is_listed(path: Path) -> bool:
    """Whether the file exists with this very spelling: some systems take Rules.py for rules.py."""
    return path.is_file() and any(path.name == other.name for other in path.parent.iterdir())
