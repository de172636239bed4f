"""Limits, and the checks that every value from a user passes before it reaches compiled code."""

import difflib
import importlib.util
import io
import json
import operator
import reprlib
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from jollycat_env.errors import UsageError

MAX_PLAYERS = 10
MAX_RANKS = 64
MAX_CARDS = 1024
MAX_TOKENS = 100
MAX_ROUNDS = 1_000_000
MAX_TABLES = 4_000_000
MAX_THREADS = 256
MAX_SEED = 2**64 - 1
NOT_TEXT = "it is not text in an encoding that can be known: save it as UTF-8"


def brief(value: object) -> str:
    """A value as a message shows it: quoted, escaped and short."""
    printer = reprlib.Repr()
    printer.maxstring = printer.maxother = 80
    printer.maxlist = printer.maxtuple = 12
    try:
        return printer.repr(value)
    except ValueError:  # Python will not print an integer of thousands of digits
        return "a huge number"


def whole_number(name: str, value: Any, low: int, high: int) -> int:
    try:
        number = None if isinstance(value, bool) else operator.index(value)
    except TypeError:
        number = None
    if number is None or not low <= number <= high:
        raise UsageError(
            f"{name} must be a whole number from {low:,} to {high:,}, not {brief(value)}"
        )
    return number


def whole_numbers(name: str, values: Any, low: int, high: int, most: int) -> tuple[int, ...]:
    values = values.tolist() if hasattr(values, "tolist") else values
    if not isinstance(values, list | tuple | range):
        raise UsageError(f"{name} must be a list of whole numbers, not {brief(values)}")
    if len(values) > most:
        raise UsageError(f"{name} has {len(values):,} items; the most is {most:,}")
    return tuple(whole_number(f"each item of {name}", value, low, high) for value in values)


def one_of(name: str, value: Any, choices: Iterable[str]) -> str:
    choices = tuple(choices)
    if not isinstance(value, str) or value not in choices:
        raise UsageError(
            f"{name} must be one of {', '.join(choices)}, not {brief(value)}"
            + suggestion(value, choices)
        )
    return value


def suggestion(word: object, choices: Iterable[str]) -> str:
    """The end of a message that names the nearest choice, or nothing if none is near."""
    if not isinstance(word, str):
        return ""
    nearest = difflib.get_close_matches(word[:80].lower(), list(choices), n=1)
    return f" (did you mean {nearest[0]}?)" if nearest else ""


def read_bytes(path: Path, most: int) -> bytes:
    """A regular file's content. A pipe or a device is refused, since reading it may never end."""
    try:
        if not path.is_file():
            raise UsageError("it is not a file" if path.exists() else "there is no such file")
        if (size := path.stat().st_size) > most:
            raise UsageError(f"it has {size:,} bytes; the most is {most:,}")
        return path.read_bytes()
    except OSError as error:
        raise UsageError(f"it cannot be read: {error.strerror}") from None


def read_text(path: Path, most: int, errors: str = "strict") -> str:
    """A text file in UTF-8 or UTF-16, with any line ending. `errors` is as in `bytes.decode`."""
    data = read_bytes(path, most)
    try:
        text = io.TextIOWrapper(io.BytesIO(data), json.detect_encoding(data), errors).read()
    except UnicodeError:
        raise UsageError(NOT_TEXT) from None
    if "\0" in text:
        raise UsageError(NOT_TEXT)
    return text


def read_source(path: Path, most: int) -> str:
    """A Python file as Python reads it, or in UTF-16, which PowerShell writes."""
    data = read_bytes(path, most)
    if json.detect_encoding(data).startswith("utf-16"):
        return read_text(path, most)
    try:
        return importlib.util.decode_source(data)
    except (SyntaxError, UnicodeError, LookupError):
        raise UsageError(NOT_TEXT) from None
