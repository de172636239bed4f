"""What a process has used, with its threads and the processes that it started."""

import time
from contextlib import suppress

import psutil

_SECONDS_BETWEEN_READINGS = 0.1
_SECONDS_BETWEEN_SEARCHES = 1.0  # to find children is to read about every process of the machine


class Usage:
    """The system counts CPU time in coarse ticks, so the process may also `report` its own."""

    def __init__(self, pid: int) -> None:
        self.peak_bytes = 0
        self._pid, self._family = pid, list[psutil.Process]()
        self._own = self._others = 0.0
        self._read = self._searched = -_SECONDS_BETWEEN_SEARCHES

    @property
    def seconds(self) -> float:
        """Of CPU time."""
        return self._own + self._others

    def report(self, seconds: float) -> None:
        self._own = max(self._own, seconds)

    def update(self, *, at_once: bool = False) -> None:
        now = time.monotonic()
        if now - self._read < _SECONDS_BETWEEN_READINGS and not at_once:
            return
        if now - self._searched >= _SECONDS_BETWEEN_SEARCHES or at_once:
            with suppress(psutil.Error):
                process = psutil.Process(self._pid)
                self._family = [process, *process.children(recursive=True)]
            self._searched = now
        held, others = 0, 0.0
        for member in self._family:  # parents first, so a child that ends is not counted twice
            with suppress(psutil.Error):
                times = member.cpu_times()
                others += times.children_user + times.children_system
                if member.pid == self._pid:
                    self.report(times.user + times.system)
                else:
                    others += times.user + times.system
                held += member.memory_info().rss
        self._others, self.peak_bytes = max(self._others, others), max(self.peak_bytes, held)
        self._read = now
