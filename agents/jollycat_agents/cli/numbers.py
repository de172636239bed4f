"""Whole numbers as people type them. Cyclopts alone would round a fraction without a word."""

import re
from collections.abc import Sequence
from contextlib import suppress
from fractions import Fraction
from typing import Any, get_args

from cyclopts import UNSET, CoercionError, Token, convert

_FACTORS = {"": 1, "k": 10**3, "m": 10**6, "b": 10**9}
_GROUPED = r"[1-9][0-9]{0,2}(,[0-9]{3})+"
_POINTED = r"[+-]?[1-9][0-9]*(\.[0-9]{3})+[kmb]?"
_DECIMAL = r"(?P<number>[+-]?[0-9_.]+(e[+-]?[0-9]{1,2})?)(?P<unit>[kmb]?)"
_IN_MEGABYTES = ("--memory-limit", "--memory_limit")  # where 8M would hardly mean eight million


def convert_flag(hint: Any, tokens: Sequence[Token]) -> Any:
    """The converter of every flag."""
    if int in (hint, *get_args(hint)):
        tokens = [_in_digits(token) for token in tokens]
    return convert(hint, tokens)


def _in_digits(token: Token) -> Token:
    text = token.value.strip().lower()
    if token.implicit_value is not UNSET:  # an empty list
        return token
    if re.fullmatch(_GROUPED, text):
        return token.evolve(value=text.replace(",", ""))
    if re.fullmatch(_POINTED, text):
        raise _refusal(
            token,
            "is ambiguous, since a point marks thousands in some countries and a fraction in "
            f"others: write {token.value.replace('.', '')} if you mean thousands",
        )
    if match := re.fullmatch(_DECIMAL, text):
        if match["unit"] and token.keyword in _IN_MEGABYTES:
            raise _refusal(token, "has a unit, but the flag is in megabytes: write 2048, say")
        with suppress(ValueError):
            if (number := Fraction(match["number"]) * _FACTORS[match["unit"]]).denominator == 1:
                return token.evolve(value=str(number))
    raise _refusal(token, "is not a whole number, such as 8, 100k, 8M or 1,000,000")


def _refusal(token: Token, reason: str) -> CoercionError:
    return CoercionError(msg=f"{token.value[:80]!r} {reason}", token=token)
