"""Settings that commands share. A field is both a keyword of the function and a flag.

To add a flag, add its field, with a docstring for the help, and use it. The command line imports
this file to print that help, so it imports nothing heavy.
"""

import functools
import inspect
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, ParamSpec, TypeVar

from cyclopts import Parameter

if TYPE_CHECKING:
    from jollycat_agents.storage import PathLike as PathLike
    from jollycat_env.rules import RulesLike as RulesLike
else:  # on the command line, these are text
    PathLike = RulesLike = str

Switch = Annotated[bool, Parameter(negative=(), show_default=False)]  # a flag with no --no- form
Fields = ParamSpec("Fields")
Settings = TypeVar("Settings")
Result = TypeVar("Result")


@dataclass(frozen=True, kw_only=True)
class TableSettings:
    players: int | None = None
    """The table size: by default the one that a run was trained at, or else 4."""
    rules: RulesLike = "builtin:jolly_cat"
    """A preset (jolly_cat, cuckoo, le_her) or a TOML file."""
    tokens: int | None = None
    """Each player's tokens at the start, if not those of the rules."""


@dataclass(frozen=True, kw_only=True)
class RoundLimit:
    max_rounds: int | None = None
    """Cut a game short after so many rounds. By default none is."""


@dataclass(frozen=True, kw_only=True)
class Shown:
    progress: Annotated[bool | None, Parameter(parse=False)] = None
    """Show progress, as the commands always do. By default a long call does if it is watched."""

    @property
    def shown(self) -> bool:
        """`progress`, once `watching.shows_progress` has settled its default."""
        return bool(self.progress)


@dataclass(frozen=True, kw_only=True)
class WorkSettings(Shown):
    seed: int = 0
    """The seed of the deals."""
    workers: int | None = None
    """Worker processes; with 1, all runs in this one. The results do not depend on it. By default,
    a long job with agents from Python files has one for each core."""
    scheduler: str | None = None
    """The address of a Dask scheduler to run on."""


def takes(
    settings: Callable[Fields, Settings],
) -> Callable[[Callable[[Settings], Result]], Callable[Fields, Result]]:
    """Turn a function of one settings object into one that is called with that object's fields."""

    def decorate(function: Callable[[Settings], Result]) -> Callable[Fields, Result]:
        @functools.wraps(function)
        def with_fields(*arguments: Fields.args, **keywords: Fields.kwargs) -> Result:
            return function(settings(*arguments, **keywords))

        returned = inspect.signature(function).return_annotation
        signature = inspect.signature(settings).replace(return_annotation=returned)
        vars(with_fields)["__signature__"] = signature
        return with_fields

    return decorate


def lists_keywords(
    settings: type,
) -> Callable[[Callable[Fields, Result]], Callable[Fields, Result]]:
    """Have `help` and a notebook's completion show these fields in place of `**settings`."""

    def decorate(function: Callable[Fields, Result]) -> Callable[Fields, Result]:
        signature = inspect.signature(function)
        *named, _ = signature.parameters.values()
        keywords = inspect.signature(settings).parameters.values()
        vars(function)["__signature__"] = signature.replace(parameters=[*named, *keywords])
        return function

    return decorate
