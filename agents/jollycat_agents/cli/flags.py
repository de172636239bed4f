"""The flags that commands share."""

from typing import Annotated, Any, TypeVar

from cyclopts import Parameter

import jollycat_agents
from jollycat_agents.settings import Switch as Switch

_Settings = TypeVar("_Settings")
Flat = Annotated[_Settings, Parameter(name="*")]  # each field of these settings is a flag
Json = Annotated[Switch, Parameter(help="Print one JSON object instead of text.")]
Pool = Annotated[
    list[str] | None, Parameter(help="Agents from which each other seat is drawn for each game.")
]
Overwrite = Annotated[Switch, Parameter(help="Replace what is at the output path.")]


def keywords(settings: object, pool: list[str] | None = None) -> dict[str, Any]:
    """A command's settings, for the function behind it."""
    fields = vars(settings) | {"progress": True}
    return fields if pool is None else fields | {"vs": vs_or_pool(fields["vs"], pool)}


def vs_or_pool(vs: Any, pool: list[str] | None) -> Any:
    """`--pool` in the form that the functions take."""
    if pool is None:
        return vs
    if vs is not None:
        raise jollycat_agents.UsageError("choose one of --vs, --seats and --pool")
    return jollycat_agents.Pool(pool)
