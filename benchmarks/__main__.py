"""Run the named benchmarks, each in a process of its own.

`release`, `soak` and `crashes` take flags when named alone: `python -m benchmarks soak --help`.
"""

import argparse
import subprocess
import sys

from benchmarks import ONLY_WHEN_NAMED, SPEEDS

MODULES = {module.rpartition(".")[2]: module for module in SPEEDS + ONLY_WHEN_NAMED}
TAKE_FLAGS = ("release", "soak", "crashes")


def run(module: str, *flags: str) -> int:
    return subprocess.run([sys.executable, "-m", f"benchmarks.{module}", *flags]).returncode


def main(arguments: list[str]) -> int:
    if len(arguments) > 1 and arguments[0] in TAKE_FLAGS and arguments[1] not in MODULES:
        return run(MODULES[arguments[0]], *arguments[1:])
    known = ", ".join(MODULES)
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument(
        "names", nargs="*", metavar="NAME", help=f"{known} (default: those before release)"
    )
    names = parser.parse_args(arguments).names
    for name in names:
        if name not in MODULES:
            parser.error(f"there is no benchmark {name!r}; choose from {known}")
    statuses = [run(module) for module in [MODULES[name] for name in names] or SPEEDS]
    return int(any(statuses))


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
