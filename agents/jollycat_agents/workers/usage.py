"""What a process has used, with its threads and the processes that it started."""

import sys
import time
from contextlib import suppress

import psutil

_SECONDS_BETWEEN_READINGS = 0.1
_SECONDS_BETWEEN_SEARCHES = 1.0  # to find children is to read about every process of the machine


class Usage:
    """The system counts CPU time in coarse ticks, so the process that answers may `report` its own.

    That need not be `pid`, which on Windows is a launcher. If `pid` is a keeper, only those below
    it are charged.
    """

    def __init__(self, pid: int, *, is_keeper: bool = False) -> None:
        self.peak_bytes = 0
        self.seconds = 0.0  # of CPU time
        self._pid, self._is_keeper, self._family = pid, is_keeper, list[psutil.Process]()
        self._own: dict[int, float] = {}  # the seconds of each member, at the last reading
        self._of_ended = 0.0
        self._reported = (0.0, pid)
        self._read = self._searched = -_SECONDS_BETWEEN_SEARCHES

    def report(self, seconds: float, pid: int) -> None:
        self._reported = (seconds, pid)
        self._add_up()

    def update(self, *, at_once: bool = False) -> None:
        now = time.monotonic()
        if now - self._read < _SECONDS_BETWEEN_READINGS and not at_once:
            return
        if now - self._searched >= _SECONDS_BETWEEN_SEARCHES or at_once:
            with suppress(psutil.Error):
                process = psutil.Process(self._pid)
                self._family = [process, *process.children(recursive=True)]
            self._searched = now
        held, self._own, self._of_ended = 0, {}, 0.0
        for member in self._family:  # parents first, so a child that ends is not counted twice
            with suppress(psutil.Error):
                times = member.cpu_times()
                self._of_ended += times.children_user + times.children_system
                if not (self._is_keeper and member.pid == self._pid):
                    self._own[member.pid] = times.user + times.system
                    held += _bytes_held(member)
        self.peak_bytes, self._read = max(self.peak_bytes, held), now
        self._add_up()

    def _add_up(self) -> None:
        seconds, pid = self._reported
        unread = max(0.0, seconds - self._own.get(pid, 0.0))
        self.seconds = max(self.seconds, self._of_ended + sum(self._own.values()) + unread)


def _bytes_held(process: psutil.Process) -> int:
    """On Linux, a page that several processes share is divided among them (PSS)."""
    if sys.platform == "linux":
        with suppress(psutil.AccessDenied):
            return process.memory_full_info().pss
    return process.memory_info().rss
