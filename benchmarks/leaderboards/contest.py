"""A class of 40 functions at four players, with gains, as precisely as 100,000 plain games."""

import tempfile
import time
import warnings
from pathlib import Path
from typing import Any

from benchmarks import machine
from benchmarks.report import Row, show

GAMES, PLAIN_GAMES = 6000, 100_000
AGENT = """
def policy(view):
    if view.card != view.dealt:
        return view.card < min(view.dealt, {handed})
    if view.is_dealer:
        return view.card < {dealer}
    return {chance} if view.card < {usual} + (view.tokens[0] == 1) else 0
"""


def widths(board: Any) -> dict[str, float]:
    """The widest interval of each kind."""
    entries = board.entries
    kinds = {
        "mixed tables": entries,
        "leads": [entry.lead for entry in entries[:-1]],
        "panel": [entry.panel for entry in entries],
        "head to head": [rate for entry in entries for rate in entry.head_to_head.values()],
    }
    return {kind: 100 * max(x.ci95[1] - x.ci95[0] for x in found) for kind, found in kinds.items()}


def main() -> None:
    machine.pin(2)
    from jollycat_agents import leaderboard

    with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings(action="ignore"):
        entries, out = Path(folder, "class"), Path(folder, "board")
        entries.mkdir()
        for k in range(40):
            style = {"usual": 2 + k % 5, "dealer": 3 + k // 10, "handed": 3 + k % 7}
            text = AGENT.format(**style, chance=1 - k // 5 % 2 / 5)
            (entries / f"student_{k:02}.py").write_text(text, encoding="utf-8")
        start = time.perf_counter()
        board = leaderboard(
            entries, out=out, games=GAMES, adjust=True, gain=True, seed=0, progress=True
        )
        seconds = time.perf_counter() - start
        if any(entry.gain is None for entry in board.entries):
            raise SystemExit("an entry has no gain")
        plain = widths(leaderboard(entries, out=out, adjust=False))
    scale = (GAMES / PLAIN_GAMES) ** 0.5
    rows = [Row("seconds", seconds, None, 600, at_most=True)]
    rows += [
        Row(kind, x, scale * plain[kind], 1, at_most=True) for kind, x in widths(board).items()
    ]
    show(f"40 functions; widest intervals, beside those of {PLAIN_GAMES:,} plain games", rows)


if __name__ == "__main__":
    main()
