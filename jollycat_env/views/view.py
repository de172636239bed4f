"""The name under which `arena/consistency.py` imports `decode`."""

from jollycat_env.views.decoding import decode

__all__ = ["decode"]
