"""`benchmark` on 60 checkpoints, beside 60 calls of an earlier release's `exploit`; and one agent's
three scores. All on two cores."""

import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks import machine
from benchmarks.release import RELEASE, ROOT, unpacked, variables_for
from benchmarks.report import Row, show

SEEDS, CHECKPOINTS, EVERY = 3, 20, 2**15
# The calls share one process, and its start is not timed.
CALLS = """
import glob, json, time
from jollycat_agents import exploit
exploit("keep", method="exact")
start = time.perf_counter()
gains = [exploit(path, method="exact").gain for path in sorted(glob.glob("run-*/checkpoints/*"))]
print(json.dumps([time.perf_counter() - start, gains]))
"""


def run(tree: Path, folder: str, *words: str) -> tuple[float, str]:
    """The seconds that Python takes with these arguments, and what it prints."""
    start = time.perf_counter()
    command = [sys.executable, "-P", *words]
    ran = subprocess.run(command, cwd=folder, env=variables_for(tree), capture_output=True)
    if ran.returncode:
        sys.exit(ran.stderr.decode(errors="replace"))
    return time.perf_counter() - start, ran.stdout.decode()


def jollycat(folder: str, arguments: str) -> tuple[float, str]:
    return run(ROOT, folder, "-m", "jollycat_agents", *arguments.split())


def main() -> None:
    machine.pin(2)
    with tempfile.TemporaryDirectory() as folder, unpacked(RELEASE) as release:
        steps = f"--steps {(CHECKPOINTS - 1) * EVERY} --eval-every {EVERY}"
        for seed in range(SEEDS):
            unmeasured = "--no-paired --eval-games 4 --no-exact-gain"
            jollycat(folder, f"train --out run-{seed} --seed {seed} {steps} {unmeasured}")
        jollycat(folder, "benchmark a=keep")  # this fills the cache of compiled code
        before, theirs = json.loads(run(release, folder, "-c", CALLS)[1])
        now, printed = jollycat(folder, "benchmark ours=run-* --out report --json")
        alone = {agent: jollycat(folder, f"benchmark {agent}")[0] for agent in ("ppo", "random")}
    ours = [each["gain"]["value"] for each in json.loads(printed)["methods"]["ours"]["checkpoints"]]
    apart = max(abs(a - b) for a, b in zip(ours, theirs, strict=True))
    rows = [
        Row(f"{len(ours)} checkpoints, with the report", now, before, 0.5, at_most=True),
        *(Row(f"three scores of {a}", s, None, 180, at_most=True) for a, s in alone.items()),
    ]
    show(f"Seconds, beside {RELEASE}, whose gains differ by at most {apart:.0e}", rows)


if __name__ == "__main__":
    main()
