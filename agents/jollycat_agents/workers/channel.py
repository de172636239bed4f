"""Length-prefixed messages between a process and its child, over the child's standard streams."""

import os
import struct
import sys
from typing import IO

USAGE = struct.Struct("<dq")  # how an agent's process tells its CPU time, and its own id
COMPILE = b"?"  # in place of an answer: it waits until the cache of compiled code is filled


def write_message(stream: IO[bytes], message: bytes) -> None:
    stream.write(len(message).to_bytes(8, "little"))
    stream.write(message)
    stream.flush()


def read_message(stream: IO[bytes], most: int = 2**40) -> bytes | None:
    """The next message, or `None` if the stream has ended or holds something else."""
    header = stream.read(8)
    size = int.from_bytes(header, "little")
    if len(header) < 8 or size > most:
        return None
    message = stream.read(size)
    return message if len(message) == size else None


def take_standard_streams(*, quiet: bool) -> tuple[IO[bytes], IO[bytes]]:
    """In the child: keep the pipes for messages, out of reach of `print` and `input`."""
    inbox, outbox = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    nothing = os.open(os.devnull, os.O_RDWR)
    os.dup2(nothing, 0)
    if quiet:
        os.dup2(nothing, 2)
        # On Windows, a console's stream raises once its descriptor points anywhere else.
        sys.stderr = os.fdopen(nothing, "w", errors="replace")
    os.dup2(2, 1)
    sys.stdout = sys.__stdout__ = sys.__stderr__ = sys.stderr  # type: ignore[misc,assignment]
    return inbox, outbox
