"""Lets a process that may not write the cache of compiled code have another one fill it.

This is apart from the cache so that such a process need not load Numba to say so.
"""

from collections.abc import Callable

# At the first miss each is called once, and then the cache is read again.
fillers: list[Callable[[], None]] = []
