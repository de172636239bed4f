"""What a process does when compiled code is missing from the cache, besides compiling it.

This is apart from the cache so that a process need not load Numba to have its say.
"""

import sys
from collections.abc import Callable

# For a process that may not write the cache. At the first miss each is called once, to have another
# process fill it, and then the cache is read again.
fillers: list[Callable[[], None]] = []
has_told = False  # of a job's workers, only the first tells, and only if their parent has not
failed_saves: list[OSError] = []


def tell(line: str) -> None:
    """Explain the wait, once in a process."""
    global has_told
    if not has_told and sys.stderr is not None:
        print(line, file=sys.stderr, flush=True)
    has_told = True
