"""The flags that commands share."""

from dataclasses import dataclass
from typing import Annotated

from cyclopts import Parameter

Switch = Annotated[bool, Parameter(negative=(), show_default=False)]
Json = Annotated[Switch, Parameter(help="Print one JSON object instead of text.")]
Seed = Annotated[int, Parameter(help="The seed of the deals.")]
MaxRounds = Annotated[int, Parameter(help="Rounds after which a game is truncated.")]
Overwrite = Annotated[Switch, Parameter(help="Replace what is at the output path.")]


@Parameter(name="*")
@dataclass(frozen=True, kw_only=True)
class Table:
    players: int | None = None
    """The table size: by default 4, or the nearest that the rules allow."""
    rules: str = "jolly_cat"
    """A preset (jolly_cat, cuckoo, le_her) or a TOML file."""
    tokens: int | None = None
    """Each player's tokens at the start, if not those of the rules."""


DEFAULT_TABLE = Table()
