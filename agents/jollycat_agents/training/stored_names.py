"""Opponents' names in a run's settings. There, a built-in name always means the built-in agent."""

import os

from jollycat_agents.policies.built_in.spec import BuiltIn
from jollycat_agents.policies.loading.specs import AgentLike, name_of, parse_spec
from jollycat_env.errors import UsageError

_BUILT_IN = "builtin:"


def stored_name(spec: AgentLike) -> str:
    name = name_of(spec)
    if isinstance(spec, os.PathLike) and _is_built_in(name):
        return f"./{name}"
    return name.removeprefix(_BUILT_IN)


def as_spec(name: str) -> str:
    """What a stored name meant, even if a file or folder has taken that name since."""
    return BuiltIn(name) if _is_built_in(name) else name


def _is_built_in(name: str) -> bool:
    try:
        return parse_spec(_BUILT_IN + name).word is not None
    except UsageError:
        return False
