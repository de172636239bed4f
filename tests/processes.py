"""Finding the processes that one test started, by a mark in their environment."""

import os
from contextlib import suppress

import psutil


def marked(mark):
    found = []
    for process in psutil.process_iter():
        with suppress(psutil.Error):
            if process.environ().get("JOLLYCAT_TEST") == mark and process.pid != os.getpid():
                found.append(process)
    return found


def running(mark, module):
    found = []
    for process in marked(mark):
        with suppress(psutil.Error):
            if any(word.endswith(module) for word in process.cmdline()):
                found.append(process)
    return found
