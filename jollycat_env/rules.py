"""The settings of a game, their presets, and rules files."""

import os
import re
import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any, Literal, TypeAlias

from jollycat_env import checks
from jollycat_env.errors import UsageError

TIES = ("all_pay", "dealer_wins")
JOLLY_PAIRS = ("nobody_pays", "next_lowest_pays", "off")
FILE_VERSION = 1
MAX_FILE_BYTES = 64 * 1024
BUILT_IN = "builtin:"  # before a preset's name, it rules out a file of that name
DEFAULT_RULES = "builtin:jolly_cat"


@dataclass(frozen=True, kw_only=True)
class Rules:
    """The rules of one game of the Cuckoo family. The defaults are Jolly Cat's.

    Attributes:
        copies: The number of cards of each rank, from rank 0 (the Jolly Cat).
        tokens: Each player's tokens at the start.
        block_from: The lowest rank that blocks a trade; the number of ranks if none does.
        draw_blocked: Whether a dealer who draws a blocking rank keeps the old card.
        ties: With `dealer_wins`, a dealer who ties for lowest does not pay.
        jolly_pair: What two or more Jollies at a showdown do.
        min_players: The smallest table.
        max_players: The largest table.
    """

    copies: Sequence[int] = (4,) * 11
    tokens: int = 5
    block_from: int = 6
    draw_blocked: bool = False
    ties: Literal["all_pay", "dealer_wins"] = "all_pay"
    jolly_pair: Literal["nobody_pays", "next_lowest_pays", "off"] = "nobody_pays"
    min_players: int = 4
    max_players: int = 10

    def __post_init__(self) -> None:
        copies = checks.whole_numbers("copies", self.copies, 0, checks.MAX_CARDS, checks.MAX_RANKS)
        object.__setattr__(self, "copies", copies)
        self._check_number("tokens", 1, checks.MAX_TOKENS)
        self._check_number("min_players", 2, checks.MAX_PLAYERS)
        self._check_number("max_players", 2, checks.MAX_PLAYERS)
        if self.min_players > self.max_players:
            raise UsageError(
                f"min_players ({self.min_players}) is above max_players ({self.max_players})"
            )
        if not self.min_players < sum(copies) <= checks.MAX_CARDS:
            raise UsageError(
                f"copies must add up to between {self.min_players + 1} cards (one for each player "
                f"and one to draw) and {checks.MAX_CARDS:,}, not {sum(copies):,}"
            )
        self._check_number("block_from", 0, len(copies))
        if not isinstance(self.draw_blocked, bool):
            raise UsageError(
                f"draw_blocked must be true or false, not {checks.brief(self.draw_blocked)}"
            )
        checks.one_of("ties", self.ties, TIES)
        checks.one_of("jolly_pair", self.jolly_pair, JOLLY_PAIRS)

    def _check_number(self, name: str, low: int, high: int) -> None:
        object.__setattr__(self, name, checks.whole_number(name, getattr(self, name), low, high))

    @staticmethod
    def load(rules: "RulesLike") -> "Rules":
        """The rules that a `Rules`, a preset's name or the path of a TOML file stands for."""
        if isinstance(rules, Rules):
            return rules
        if not isinstance(rules, str | os.PathLike):
            raise UsageError(
                f"rules must be a Rules, a preset's name or a path, not {checks.brief(rules)}"
            )
        if isinstance(rules, str) and rules.startswith(BUILT_IN):
            return PRESETS[checks.one_of("a preset", _plain(rules.removeprefix(BUILT_IN)), PRESETS)]
        if isinstance(rules, str) and _plain(rules) in PRESETS:
            if os.path.isfile(rules):
                raise UsageError(
                    f"rules {checks.brief(rules)} is both a preset and a file: write "
                    f"./{rules} for the file, or {BUILT_IN}{_plain(rules)} for the preset"
                )
            return PRESETS[_plain(rules)]
        path = Path(os.path.expanduser(rules))
        if not os.path.exists(path):
            raise UsageError(
                f"rules {checks.brief(os.fspath(rules))} is neither a file nor a preset: "
                f"{', '.join(PRESETS)}{checks.suggestion(rules, PRESETS)}"
            )
        try:
            # Rules are ASCII, so the encoding of their comments need not be known.
            return _parse(checks.read_text(path, MAX_FILE_BYTES, errors="surrogateescape"))
        except UsageError as error:
            raise UsageError(f"rules file {path}: {error}") from None


RulesLike: TypeAlias = Rules | str | os.PathLike[str]

_FRENCH_DECK: dict[str, Any] = {
    "copies": (4,) * 13,
    "block_from": 12,
    "draw_blocked": True,
    "jolly_pair": "off",
    "min_players": 2,
}
PRESETS = {
    "jolly_cat": Rules(),
    "cuckoo": Rules(**_FRENCH_DECK, tokens=3),
    "le_her": Rules(**_FRENCH_DECK, tokens=1, ties="dealer_wins", max_players=2),
}
KEYS = tuple(field.name for field in fields(Rules))


def is_jolly(rules: Rules, rank: int) -> bool:
    """Where a pair does nothing, as in Cuckoo, the lowest card is a card like any other."""
    return rank == 0 and rules.jolly_pair != "off"


def check_players(rules: Rules, players: object, name: str = "num_players") -> int:
    """The table size, if these rules allow it and have cards enough for it."""
    count = checks.whole_number(name, players, rules.min_players, rules.max_players)
    if count >= sum(rules.copies):
        raise UsageError(
            f"{name} is {count}, which takes {count + 1} cards, but copies has {sum(rules.copies)}"
        )
    return count


def from_mapping(values: object) -> Rules:
    """Rules from the keys of a file. What it leaves out comes from `jolly_cat`."""
    if not isinstance(values, Mapping):
        raise UsageError(f"rules must be keys with values, not {checks.brief(values)}")
    for key in values:
        if key not in KEYS:
            hint = checks.suggestion(key, KEYS) or f" (the keys are {', '.join(KEYS)})"
            raise UsageError(f"unknown key {checks.brief(key)}{hint}")
    return Rules(**values)


def _plain(word: str) -> str:
    return word.strip().lower().replace("-", "_").replace(" ", "_")


def _parse(text: str) -> Rules:
    values: dict[str, Any] = {}
    for key, value in _parse_toml(text).items():
        if _plain(key) in values:
            raise UsageError(f"the key {checks.brief(_plain(key))} is given twice")
        values[_plain(key)] = _plain(value) if isinstance(value, str) else value
    version = values.pop("version", FILE_VERSION)
    if type(version) is not int or version != FILE_VERSION:
        raise UsageError(
            f"version must be the number {FILE_VERSION}, the one format that this release reads, "
            f"not {checks.brief(version)}"
        )
    if not values:
        raise UsageError("it sets no rule: add one, or for the standard rules name no file")
    return from_mapping(values)


def _parse_toml(text: str) -> dict[str, Any]:
    # No value of ours has a letter case, so `True` may mean `true`. Text pasted from a web page
    # brings no-break spaces, which TOML forbids and nobody can see. In a code page, one is \xa0.
    try:
        return tomllib.loads(re.sub(r"[^\S\n]|\udca0", " ", text).lower())
    except RecursionError:
        raise UsageError("it is nested too deeply") from None
    except tomllib.TOMLDecodeError as error:
        # The parser gives a line number; the line itself names the key.
        lines = text.split("\n")
        number = str(error).rpartition("at line ")[2].partition(",")[0]
        line = lines[int(number) - 1] if number.isdigit() else text.rstrip().rpartition("\n")[2]
        if re.search(r"[\udc80-\udcff]", line.partition("#")[0]):  # a byte that is not UTF-8
            raise UsageError(checks.NOT_TEXT) from None
        raise UsageError(f"it is not valid TOML: {error}: {checks.brief(line)}") from None
    except ValueError:  # Python reads no integer of more than 4,300 digits
        raise UsageError("it holds a number that is too long") from None
