"""A billion random steps over every preset, table size and reward, each of them checked."""

import argparse
import time

import numpy as np
import psutil

from benchmarks import machine
from benchmarks.report import Row, show
from tests.hard_use.checked_play import CHECKS, TABLES, CheckedPlay, settings


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks soak", description=__doc__)
    parser.add_argument("--steps", type=int, default=10**9, help="in all (default: a billion)")
    each = max(-(-parser.parse_args().steps // (len(settings()) * TABLES)), 1)
    machine.pin(1)
    warm_up = CheckedPlay(*settings()[0])
    for move in warm_up.moves(10):
        warm_up.check(*move)
    at_start, started, won, cut = psutil.Process().memory_info().rss, time.process_time(), 0, 0
    for setting in settings():
        play = CheckedPlay(*setting)
        for actions, step in play.moves(each):
            play.check(actions, step)
            won += int(np.count_nonzero(step.terminated))
            cut += int(np.count_nonzero(step.truncated))
    seconds, at_end = time.process_time() - started, psutil.Process().memory_info().rss
    steps = each * TABLES * len(settings())
    rows = [
        Row("steps that passed every check", steps),
        Row("games won", won),
        Row("games truncated", cut),
        Row("CPU nanoseconds for a step and its checks", seconds / steps * 1e9),
        Row("memory at the start, MB", at_start / 1e6),
        Row("memory at the end, MB", at_end / 1e6, None, at_start // 10**6 + 10, at_most=True),
    ]
    show(f"Soak: {len(settings())} settings; checks of {', '.join(CHECKS)}", rows)


if __name__ == "__main__":
    main()
