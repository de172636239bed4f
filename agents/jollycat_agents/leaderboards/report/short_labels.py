"""Labels cut to a length, in such a way that those that begin alike stay apart."""

import re
from collections.abc import Sequence

_WORD_START = re.compile(r"(?<![^\W_])[^\W_]")
_TELLING = 5  # a cut shows this many characters past the place where labels part


def shorten(labels: Sequence[str], limit: int) -> list[str]:
    """Each is a part that no other label has. If there is none, the label stays whole."""
    closed = [f"{label}\n" for label in labels]  # so that a label's end can tell it from another
    return [
        _cut(label, closed[:index] + closed[index + 1 :], limit) if len(label) > limit else label
        for index, label in enumerate(labels)
    ]


def _cut(label: str, others: list[str], limit: int) -> str:
    if not any(other.startswith(label[: limit - _TELLING]) for other in others):
        return f"{label[: limit - 1]}…"
    tail = len(label) - limit + 1
    for start in (*(word.start() for word in _WORD_START.finditer(label, 1)), tail):
        part = label[start:] if start >= tail else label[start : start + limit - 2]
        telling = f"{part}\n" if start >= tail else part[: 1 - _TELLING]
        if not any(telling in other for other in others):
            return f"…{part}{'…' * (start < tail)}"
    return label
