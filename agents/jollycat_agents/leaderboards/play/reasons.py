"""Why an entry failed, in words that may be published."""

import builtins
import os
import re
import sys
import tempfile
from collections.abc import Sequence
from pathlib import PurePosixPath

from jollycat_agents.leaderboards.intake import finding
from jollycat_agents.leaderboards.intake.entries import Entry
from jollycat_agents.policies import advice
from jollycat_agents.workers.limits import Failure
from jollycat_agents.workers.packing import FOLDER

_ROOT = r"(?:/|[A-Za-z]:[/\\]|\\\\)"
_QUOTED_FOLDERS = re.compile(rf"""(?<=['"]){_ROOT}[^'"]*[/\\](?=[^'"/\\]+['"])""")
_FOLDERS = re.compile(rf"""(?<![^\s'"(\[=]){_ROOT}(?:[^\s'"/\\]+[/\\]+)+""")
_UNPACKED = re.compile(rf"(?<![\w.])\.[/\\]+({FOLDER}[/\\]+)?")
_IN_GENERAL = {
    "invalid": "it is no agent that can play here",
    "error": "it raised an exception",
    "exited": "it ended its process",
    "timeout": "it took too long",
    "memory": "it used too much memory",
    "nonsense": "its answers are no probabilities, or differ for the same observation",
}


def own_reason(entry: Entry, failure: Failure, entries: Sequence[Entry]) -> str:
    """The reason without any local path. Entries with the same content share one process, and so
    it may have named another's file."""
    reason = failure.reason
    for twin in entries if entry.packed else ():
        if twin.packed and entry.packed and twin.packed.digest == entry.packed.digest:
            reason = reason.replace(f"agent {twin.name}: ", "")
            if twin.path and entry.path:
                theirs, own = (PurePosixPath(each.path or "").name for each in (twin, entry))
                reason = own.join(re.split(rf"(?<![\w.-]){re.escape(theirs)}", reason))
    # These may have spaces in them, which would end a path that is not in quotes.
    for folder in (os.getcwd(), os.path.expanduser("~"), sys.prefix, tempfile.gettempdir()):
        if " " in folder:
            reason = reason.replace(folder, folder.replace(" ", "_"))
    return _FOLDERS.sub("", _QUOTED_FOLDERS.sub("", _UNPACKED.sub("", reason)))


def nameless_reason(status: str, reason: str) -> str:
    """Only our own words, Python's names for exceptions, and a line's number. Any other text, be
    it a file's name or an exception's message, could tell whose the entry is."""
    for whole in (finding.EMPTY, finding.NO_AGENT, finding.SEVERAL, finding.UNDATED):
        if reason.startswith(whole):
            return whole
    for suffix, lines in finding.ADVICE.items():
        if reason.startswith(lines.partition("{")[0]):
            return lines.format(file=f"model{suffix}")
    text = _IN_GENERAL.get(status, "it failed")
    if (raised := re.search(r"\braised (\w+Error):", reason)) and hasattr(builtins, raised[1]):
        text = f"it raised {raised[1]}"
    if numbers := re.findall(r", line (\d{1,6})\)", reason):
        text += f" (line {numbers[-1]})"
    return ": ".join([text, *(change for change in advice.ALL if change in reason)])
