"""Whole numbers as people type them. The parser of flags would round a fraction without a word."""

import re
from collections.abc import Sequence
from decimal import Decimal
from typing import get_args

from cyclopts import App

_FACTORS = {"": 1, "k": 10**3, "m": 10**6, "b": 10**9}
_GROUPED = r"[1-9][0-9]{0,2}(,[0-9]{3})+"
_DECIMAL = r"(?P<number>[+-]?([0-9_]+\.?[0-9_]*|\.[0-9]+)(e[+-]?[0-9]{1,2})?)(?P<unit>[kmb]?)"
_IN_MEGABYTES = "--memory-limit"  # where 8M would hardly mean eight million


def plain_numbers(app: App, words: Sequence[str]) -> list[str]:
    """The command line, with the value of each flag that takes whole numbers in plain digits."""
    if not words or words[0].startswith("-") or words[0] not in app:
        return list(words)
    hints = {
        name: argument.hint
        for argument in app[words[0]].assemble_argument_collection()
        for name in argument.names
        if int in (argument.hint, *get_args(argument.hint))
    }
    plain, flag = [], ""
    for word in words:
        if word.startswith("--"):
            name, equals, value = word.partition("=")
            flag = name.replace("_", "-")
            if not equals:
                plain.append(word)
                continue
            word = f"{name}={_whole(flag, value)}" if flag in hints else word
        elif flag in hints:
            word = _whole(flag, word)
        plain.append(word)
        if ... not in get_args(hints.get(flag)):  # it takes one value only
            flag = ""
    return plain


def _whole(flag: str, word: str) -> str:
    text = word.strip().lower()
    if text.startswith("[") and text.endswith("]"):  # the parser takes a list as JSON too
        return f"[{','.join(_whole(flag, item) for item in text[1:-1].split(','))}]"
    if re.fullmatch(_GROUPED, text):
        return text.replace(",", "")
    if not re.match(r"[+-]?\.?\d", text) or re.fullmatch(r"[+-]?(0[xob]\w+|\d+)", text):
        return word  # the parser reads these rightly, or refuses them
    from jollycat_env.checks import brief
    from jollycat_env.errors import UsageError

    match = re.fullmatch(_DECIMAL, text)
    if match and match["unit"] and flag == _IN_MEGABYTES:
        raise UsageError(f"{flag} is in megabytes: write a number such as 2048, not {brief(word)}")
    if re.fullmatch(r"[+-]?[1-9][0-9]*(\.[0-9]{3})+[kmb]?", text):
        raise UsageError(
            f"{flag} {word} is ambiguous, since a point marks thousands in some countries and a "
            f"fraction in others: write {word.replace('.', '')} if you mean thousands"
        )
    if match:
        above, below = Decimal(match["number"].replace("_", "")).as_integer_ratio()
        whole, rest = divmod(above * _FACTORS[match["unit"]], below)
        if not rest:
            return str(whole)
    raise UsageError(
        f"{flag} must be a whole number, such as 8, 100k, 8M or 1,000,000, not {brief(word)}"
    )
