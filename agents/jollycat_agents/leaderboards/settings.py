"""The settings of `leaderboard` and `check`.

To add a flag, add its field, with a docstring for the help, and use it. It is then a keyword and a
flag, a board keeps it from run to run, and the page's command has it. The command line imports this
file to print its help, so it imports nothing heavy.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, fields, make_dataclass
from typing import TYPE_CHECKING, Annotated, Literal, TypeAlias

from cyclopts import Parameter

from jollycat_agents.settings import PathLike, RulesLike, Switch

if TYPE_CHECKING:
    Sizes: TypeAlias = int | str | Sequence[int | str]
    Pools: TypeAlias = Sequence[str]
    NamesFile: TypeAlias = PathLike | Literal[False]
    Folder: TypeAlias = PathLike
else:  # on the command line, these are text
    Sizes = NamesFile = Folder = str
    Pools = list[str]


@dataclass(frozen=True, kw_only=True)
class EntrySettings:
    """How entries are read and run. `check` shares these with a board."""

    folders: Literal["auto", "classes", "entries"] = "auto"
    """Whether each folder or archive is a class or one entry. With auto, its files tell."""
    gain: bool = True
    """Compute an entry's exact gain where that is quick, which asks it about every situation."""
    players: Sizes | None = None
    """The table sizes, such as 4, or 4,6,8, or 4-10. By default 4."""
    rules: RulesLike = "builtin:jolly_cat"
    """A preset (jolly_cat, cuckoo, le_her) or a TOML file."""
    tokens: int | None = None
    """Each player's tokens at the start, if not those of the rules."""
    max_rounds: int | None = None
    """Cut a game short after so many rounds. By default no ordinary one is."""
    time_limit: float = 10.0
    """Seconds of CPU time that an entry may take for one call, of at most 1,024 observations."""
    load_limit: float = 25.0
    """Seconds of CPU time that it may take to start and load."""
    memory_limit: int = 2048
    """Megabytes that it may use."""
    trust: Switch = False
    """Run entries that are code without the sandbox: as you, with your files and your network."""


@dataclass(frozen=True, kw_only=True)
class CheckSettings(EntrySettings):
    games: int = 1000
    """Games against each member of the panel."""
    seed: int = 0
    """The seed of the deals."""


@dataclass(frozen=True, kw_only=True)
class BoardSettings(EntrySettings):
    """The defaults are those of a new board."""

    games: int = 6000
    """Games for each entry against each pool, and at the mixed tables."""
    head_to_head: int | None = None
    """Games for each pair of entries: by default a twentieth of --games. 0 leaves them out."""
    adjust: bool = True
    """Take the luck of the cards out of every score."""
    rank_by: Literal["population", "population:test", "panel", "gain", "field"] = "population"
    """A pool, the fixed panel of heuristics, the gain, or the mixed tables (field)."""
    pools: Pools = field(default_factory=list)
    """Also score against these pools: population, population:test or both."""
    sampled_gain: bool = False
    """Estimate the gain at the table sizes that have no exact one."""
    names: NamesFile = False
    """A CSV file of hand-ins and their pseudonyms. The page then names no entrant."""
    final: bool = False
    """Close the contest: the page then shows a seed that was drawn."""
    seed: int | None = None
    """The seed of the deals. A new board draws one, and keeps it."""
    private: Folder | None = None
    """Where the seed, the real names and the games are kept: by default beside --out."""
    workers: int | None = None
    """Worker processes: by default one for each core, up to 8."""
    scheduler: str | None = None
    """The address of a Dask scheduler to run on."""
    overwrite: Switch = False
    """Replace the board that is there."""
    progress: Annotated[bool, Parameter(parse=False)] = False
    """Show progress, as the command does. Left out, a long call does if it is watched."""


DEFAULTS = vars(BoardSettings())
_FOR_ONE_RUN = ("private", "workers", "scheduler", "overwrite", "progress", "trust")
_WITH_THE_GAMES = ("rules", "max_rounds", "seed")  # in the store's header, where they cannot change
KEPT = tuple(name for name in DEFAULTS if name not in (*_FOR_ONE_RUN, *_WITH_THE_GAMES))
# The path of the names is private, and a board publishes its tokens with its rules.
PUBLIC = tuple(name for name in KEPT if name not in ("names", "tokens"))


def as_flag(name: str) -> str:
    return f"--{name.replace('_', '-')}"


def as_text(value: object) -> str:
    """A setting's value, for people."""
    if isinstance(value, bool):
        return "on" if value else "off"
    if isinstance(value, list):
        return ",".join(map(str, value)) or "none"
    return "the default" if value is None else str(value).removesuffix(".0")


def _help_for(default: object) -> Parameter:
    return Parameter(show_default=as_text(default) if default else False)


# The fields of `BoardSettings` as a caller gives them: `None` is left out, and so the board keeps
# the value that it has.
GivenSettings = make_dataclass(
    "GivenSettings",
    [
        (each.name, Annotated[each.type, _help_for(DEFAULTS[each.name])], None)
        for each in fields(BoardSettings)
    ],
    bases=(BoardSettings,),
    namespace={"__module__": __name__},
    frozen=True,
    kw_only=True,
)
