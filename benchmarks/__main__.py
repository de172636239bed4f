"""Run the named benchmarks, each in a process of its own."""

import argparse
import subprocess
import sys

from benchmarks import BENCHMARKS, LONG_CHECKS


def main() -> int:
    known = ", ".join(BENCHMARKS + LONG_CHECKS)
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument(
        "names", nargs="*", metavar="NAME", help=f"{known} (default: all that measure speed)"
    )
    names = parser.parse_args().names or BENCHMARKS
    for name in names:
        if name not in BENCHMARKS + LONG_CHECKS:
            parser.error(f"there is no benchmark {name!r}; choose from {known}")
    runs = [subprocess.run([sys.executable, "-m", f"benchmarks.{name}"]) for name in names]
    return int(any(run.returncode for run in runs))


if __name__ == "__main__":
    sys.exit(main())
