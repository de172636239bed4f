"""Where Python, the installed packages and the system's libraries lie: all that an entry may read.

A folder is never taken for lying on `sys.path`, nor a whole prefix such as /usr or a virtual
environment, since a class or a board may lie there too.
"""

import os
import sys
from pathlib import Path

import jollycat_agents
import jollycat_env

CPU_INFO = "/proc/cpuinfo"
_SYSTEM = (
    *("/bin", "/usr/bin", "/lib", "/lib64", "/usr/lib", "/usr/lib64"),
    *("/usr/local/lib", "/usr/local/lib64", "/etc/ld.so.cache"),
    *("/usr/share/zoneinfo", "/etc/localtime", "/etc/mime.types"),
    *("/dev/zero", "/dev/random", "/dev/urandom", CPU_INFO, "/sys/devices/system/cpu"),
)


def own_packages() -> list[Path]:
    return [Path(package.__path__[0]).absolute() for package in (jollycat_env, jollycat_agents)]


def import_path() -> list[str]:
    """The part of `sys.path` that is the standard library or holds installed packages."""
    standard = Path(os.__file__).parent
    return [
        str(entry)
        for entry in (Path(os.path.abspath(each)) for each in sys.path)
        if entry == standard or entry.name in ("lib-dynload", "site-packages", "dist-packages")
    ]


def readable() -> list[str]:
    interpreter = [sys.executable, os.path.join(sys.prefix, "pyvenv.cfg")]
    interpreter += [os.path.join(sys.base_prefix, name) for name in {"lib", sys.platlibdir}]
    whole = [*_SYSTEM, *interpreter, *import_path(), *map(str, own_packages())]
    # Of these folders, only the shared libraries.
    shared = [os.path.join(sys.prefix, "lib"), *os.environ.get("LD_LIBRARY_PATH", "").split(":")]
    return whole + [
        str(file)
        for folder in shared
        if os.path.isabs(folder) and folder not in whole
        for file in Path(folder).glob("lib*.so*")
        if file.is_file()
    ]
