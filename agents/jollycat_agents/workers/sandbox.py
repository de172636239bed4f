"""The sandbox for strangers' code. Only this module knows that it is `sandlock`."""

import sys

from jollycat_env.errors import UsageError

_OLDEST = 3  # Landlock's version in Linux 6.2, the first that stops a file from being emptied


def lacks() -> tuple[str, ...]:
    """What this machine's kernel leaves unenforced. Where there is no sandbox, it raises."""
    if sys.platform != "linux":
        raise _refusal("it needs Linux")
    try:
        import sandlock
    except (ImportError, OSError):
        raise _refusal("the package sandlock is not installed") from None
    version = sandlock.landlock_abi_version()
    if version < _OLDEST:
        raise _refusal("it needs Linux 6.2 or later, with Landlock switched on")
    return () if version >= 6 else ("an entry can send signals to your other processes",)


def _refusal(cause: str) -> UsageError:
    return UsageError(
        f"entries that are code run in a sandbox, and there is none here: {cause}. "
        "To run them as you, with your files and your network, give --trust"
    )
