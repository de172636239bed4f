"""The README's picture: `python -m benchmarks.baselines.picture OUT.png`."""

import sys
from dataclasses import asdict
from pathlib import Path

from jollycat_agents import Benchmark, extras, storage
from jollycat_agents.benchmarking.baselines import shipped_baselines
from jollycat_agents.benchmarking.report.figure import picture
from jollycat_env import Rules


def main(out: Path) -> None:
    alone = Benchmark(
        players=4,
        methods={},
        differences=(),
        baselines=shipped_baselines(),
        notes=(),
        seed=0,
        rules=asdict(Rules()),
        versions=extras.versions(),
    )
    storage.write_atomically(out, picture(alone, "png"))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
