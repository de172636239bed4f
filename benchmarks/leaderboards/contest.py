"""40 functions, ranked with no flags, beside an earlier release; then a 41st, and 100."""

import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median
from typing import Any

from benchmarks import machine
from benchmarks.release import RELEASE, ROOT, unpacked, variables_for
from benchmarks.report import Row, show

AS_PRECISE = "--adjust --games 6000"  # what that release needs
AGENT = """
def policy(view):
    if view.card != view.dealt:
        return view.card < min(view.dealt, {handed})
    if view.is_dealer:
        return view.card < {dealer}
    return {chance} if view.card < {usual} + (view.tokens[0] == 1) else 0
"""


def write_class(folder: Path, size: int) -> None:
    folder.mkdir(exist_ok=True)
    for k in range(size):
        style = {"usual": 2 + k % 5, "dealer": 3 + k // 10 % 4, "handed": 3 + k % 7}
        text = AGENT.format(**style, chance=1 - k // 5 % 2 / 5 - k // 40 / 20)
        (folder / f"student_{k:02}.py").write_text(text, encoding="utf-8")


def rank(tree: Path, folder: Path, size: int, out: str, flags: str = "") -> tuple[float, list[Any]]:
    """The seconds that the command takes, and its entries."""
    write_class(folder / f"{out}-class", size)
    command = [sys.executable, "-P", "-m", "jollycat_agents", "leaderboard", f"{out}-class"]
    command += ["--out", out, *flags.split()]
    start = time.perf_counter()
    ran = subprocess.run(command, cwd=folder, env=variables_for(tree), capture_output=True)
    seconds = time.perf_counter() - start
    if ran.returncode:
        sys.exit(ran.stderr.decode(errors="replace"))
    entries = json.loads((folder / out / "results.json").read_bytes())["entries"]
    if len(entries) != size or any(entry["gain"] is None for entry in entries):
        sys.exit("an entry is missing, or has no gain")
    return seconds, entries


def half_widths(entries: list[Any], key: str) -> list[float]:
    return [50 * (entry[key][1] - entry[key][0]) for entry in entries]


def main() -> None:
    machine.pin(2)
    with tempfile.TemporaryDirectory() as name, unpacked(RELEASE) as release:
        folder = Path(name)
        for number, tree in enumerate((ROOT, release)):  # this fills the caches of compiled code
            rank(tree, folder, 4, f"warm-{number}", "--adjust --games 100")
        before, theirs = rank(release, folder, 40, "theirs", AS_PRECISE)
        forty, ours = rank(ROOT, folder, 40, "ours")
        late, _ = rank(ROOT, folder, 41, "ours")
        few, many = (rank(ROOT, folder, n, f"{n}", "--head-to-head 0")[0] for n in (40, 100))
    now, then = half_widths(ours, "score_ci95"), half_widths(theirs, "ci95")
    rows = [
        Row(f"seconds, beside {RELEASE} with {AS_PRECISE}", forty, before, 1, at_most=True),
        Row("the score's median half-width in points", median(now), median(then), 1, at_most=True),
        Row("and its widest", max(now), max(then), 1, at_most=True),
        Row("seconds for a 41st, beside ours for 40", late, forty, 1 / 5, at_most=True),
        Row("seconds for 100 without the map, beside 40", many, few, 3, at_most=True),
    ]
    show("40 functions at four players, with gains", rows)


if __name__ == "__main__":
    main()
