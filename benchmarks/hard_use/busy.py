"""A board that is run beside four busy processes, or suspended for a minute, equals a quiet one.

Its time limit is tight: the entry needs most of it for a call, so that wall time would fail it.
"""

import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import psutil

from benchmarks import machine
from benchmarks.report import Row, show

# With one worker the command itself keeps the entry's time, so Ctrl-Z stops the timekeeper.
FLAGS = "--games 400 --tokens 1 --no-gain --seed 1 --workers 1 --time-limit 0.5 --load-limit 2"
BUSY_PROCESSES, SUSPENDED_SECONDS = 4, 60
ENTRY = """
from pathlib import Path
from time import process_time

warm = False

def policy(view, memory):
    global warm
    if not warm:
        end, warm = process_time() + 0.35, True
        Path({sign!r}).touch()
        while process_time() < end:
            pass
    memory["turns"] = memory.get("turns", 0) + 1
    return view.card < 2 + memory["turns"]
"""


@contextmanager
def _busy() -> Iterator[None]:
    with ExitStack() as stack:
        for _ in range(BUSY_PROCESSES):
            process = subprocess.Popen([sys.executable, "-c", "while True: pass"])
            stack.enter_context(process)
            stack.callback(process.kill)
        yield


def _suspend(command: psutil.Process, *, whole: bool) -> None:
    """Ctrl-Z stops the command alone, since its children have sessions of their own. A laptop's
    lid stops them all."""
    family = [command, *(command.children(recursive=True) if whole else ())]
    try:
        _tell(family, signal.SIGSTOP)
        time.sleep(SUSPENDED_SECONDS)
    finally:
        _tell(family, signal.SIGCONT)


def _tell(family: list[psutil.Process], number: int) -> None:
    for process in family:
        with suppress(psutil.NoSuchProcess):
            process.send_signal(number)


def _board(root: Path, disturb: Callable[[psutil.Process], None] = lambda command: None) -> str:
    """The results. `disturb` runs while the heavy entry is in the middle of a call."""
    sign, out = root / "in a call", root / "board"
    sign.unlink(missing_ok=True)
    arguments = ["leaderboard", root / "class", "odds", "--out", out, "--overwrite", *FLAGS.split()]
    with subprocess.Popen(
        [sys.executable, "-m", "jollycat_agents", *map(str, arguments)],
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        text=True,
    ) as command:
        while not sign.exists() and command.poll() is None:
            time.sleep(0.01)
        if command.returncode is None:
            disturb(psutil.Process(command.pid))
        said = command.communicate()[1]
    if command.returncode:
        raise SystemExit(said)
    return (out / "results.json").read_text(encoding="utf-8")


def main() -> None:
    machine.pin(2)
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder)
        (root / "class").mkdir()
        (root / "class" / "heavy.py").write_text(
            ENTRY.format(sign=str(root / "in a call")), "utf-8"
        )
        quiet = _board(root)
        if quiet.count('"status": "ok"') != 2:
            raise SystemExit("an entry failed on the quiet board")
        with _busy():
            boards = {f"beside {BUSY_PROCESSES} busy processes": _board(root)}
        boards["the command suspended"] = _board(root, lambda it: _suspend(it, whole=False))
        boards["all its processes suspended"] = _board(root, lambda it: _suspend(it, whole=True))
    rows = [Row(name, board == quiet, target=1) for name, board in boards.items()]
    show(f"Boards that equal a quiet one (suspended for {SUSPENDED_SECONDS} s)", rows)
    if not all(row.ours for row in rows):
        raise SystemExit("a disturbed board differs")


if __name__ == "__main__":
    main()
