"""The sandbox for strangers' code. Only this module knows that it is `sandlock`.

We use the library's `fork`, which applies Landlock and a seccomp filter and has no supervisor. Its
supervised modes cannot refuse `socket` or `setsid` outright, and slow down every `open`.
"""

import ctypes
import os
import sys
from collections.abc import Callable, Sequence
from pathlib import Path

from jollycat_env.errors import UsageError

_SIGNAL_SCOPE = 6
# The library's protections, by the version of Landlock that brought each.
_PROTECTIONS = {
    "FS_TRUNCATE": 3,
    "NET_TCP": 4,
    "FS_IOCTL_DEV": 5,
    "SIGNAL_SCOPE": _SIGNAL_SCOPE,
    "ABSTRACT_UNIX_SOCKET_SCOPE": 6,
}
# Without the other protections nothing is lost, since there are no sockets.
_LACKS = {
    "FS_TRUNCATE": "an entry can empty your files (Linux 6.2 stops that)",
    "FS_IOCTL_DEV": "an entry can send commands to your devices (Linux 6.10 stops that)",
    "SIGNAL_SCOPE": "an entry can signal your other processes (Linux 6.12 stops that)",
}
# The system calls that we refuse, beyond the library's own list, which has ptrace and System V IPC.
_REFUSED = (
    # The network. One end of a socket pair could otherwise still be pointed at a path.
    "socket connect bind sendto sendmsg sendmmsg",
    # Leaving the process group, by which we end all that an entry has started.
    "setsid setpgid",
    # What Landlock leaves open of other people's files.
    "chmod fchmod fchmodat fchmodat2 chown fchown lchown fchownat truncate file_setattr",
    "utime utimes utimensat futimesat",
    "setxattr lsetxattr fsetxattr setxattrat removexattr lremovexattr fremovexattr removexattrat",
    "getxattr lgetxattr fgetxattr getxattrat inotify_init inotify_init1 fanotify_init",
    # And of their processes.
    "prlimit64 setpriority ioprio_set",
    "sched_setaffinity sched_setattr sched_setparam sched_setscheduler",
    # Storage that would outlast the entry, or that it would not be charged for.
    "mq_open mq_unlink memfd_create memfd_secret fallocate syslog",
)
_SIGNALS = "kill tkill tgkill rt_sigqueueinfo rt_tgsigqueueinfo pidfd_send_signal"
_CAPABILITIES_VERSION, _CAP_DAC_READ_SEARCH = 0x20080522, 1 << 2


class NoSandboxError(UsageError):
    """A fault of the machine, and never of an entry."""

    @staticmethod
    def because(cause: str) -> "NoSandboxError":
        return NoSandboxError(
            f"entries that are code run in a sandbox, and there is none here: {cause}. "
            "To run them as you, with your files and your network, give --trust"
        )


def lacks() -> tuple[str, ...]:
    """What this machine's kernel leaves unenforced. Where there is no sandbox, it raises."""
    have = version()
    return tuple(words for name, words in _LACKS.items() if _PROTECTIONS[name] > have)


def version() -> int:
    """Of the kernel's Landlock. Where there is no sandbox, it raises."""
    if sys.platform != "linux":
        raise NoSandboxError.because("it needs Linux")
    try:
        import sandlock
    except (ImportError, OSError, RuntimeError):
        raise NoSandboxError.because("the package sandlock is missing or does not load") from None
    found: int = sandlock.landlock_abi_version()
    if found < 1:
        raise NoSandboxError.because("it needs Linux 5.13 or later, with Landlock switched on")
    return found


def run_confined(
    work: Callable[[], None], readable: Sequence[str], scratch: Path, landlock: int
) -> None:
    """Do the work in a fork of this process, which must have no other thread, and wait for it.

    The fork leads a process group that nothing can leave, and that is killed when the work is done.
    If it could not be confined, the work is not done. `landlock` is the version to use.
    """
    import sandlock

    outside = f"/proc/{os.getpid()}/stat"

    def confined() -> None:
        try:
            # The library goes on in silence if the kernel turns down its rules.
            if _is_refused(lambda: open(outside).close()) and _is_refused(lambda: os.setpgid(0, 0)):
                _drop_privileges()
                work()
        finally:
            os._exit(0)

    refused = [*_REFUSED, *([_SIGNALS] if landlock < _SIGNAL_SCOPE else [])]
    sandlock.Sandbox(
        fs_readable=[path for path in readable if os.path.exists(path)],
        fs_writable=[str(scratch), os.devnull],
        extra_deny_syscalls=" ".join(refused).split(),
        disable=[sandlock.Protection[name] for name, n in _PROTECTIONS.items() if n > landlock],
        allow_degraded=[sandlock.Protection.FS_REFER],  # to be without it is stricter
        init_fn=confined,
        work_fn=lambda _: None,
    ).fork(0)


def _is_refused(attempt: Callable[[], None]) -> bool:
    try:
        attempt()
    except PermissionError:
        return True
    return False


def _drop_privileges() -> None:
    """The library leaves root its powers, such as to make a device file for the whole disk.

    One stays, so that root can still read an installation that belongs to another user.
    """
    libc, words = ctypes.CDLL(None, use_errno=True), ctypes.c_uint32
    header, held = (words * 2)(_CAPABILITIES_VERSION, 0), (words * 6)()
    libc.capget(header, held)
    kept = held[0] & _CAP_DAC_READ_SEARCH
    if libc.capset(header, (words * 6)(kept, kept)):
        raise OSError(ctypes.get_errno(), "capset failed")
