"""A run's settings as JSON, and back. There, a built-in name always means the built-in agent."""

import json
import os
from dataclasses import asdict, fields
from typing import Any

from jollycat_agents.arena.pool import Pool
from jollycat_agents.policies.built_in.spec import BuiltIn
from jollycat_agents.policies.loading.specs import AgentLike, name_of, parse_spec
from jollycat_agents.training.settings import Settings
from jollycat_env.errors import UsageError
from jollycat_env.rules import from_mapping

_BUILT_IN = "builtin:"


def stored_form(settings: Settings) -> dict[str, Any]:
    values = {field.name: getattr(settings, field.name) for field in fields(settings)}
    values |= {"rules": asdict(settings.rules), "eval_vs": _stored_name(settings.eval_vs)}
    values |= {"seats": list(map(_stored_name, settings.seats)), "device": str(settings.device)}
    values["init"] = None if settings.init is None else _stored_name(settings.init)
    values["vs"] = [_stored_name(spec) for spec, _ in _drawn_from(settings)]
    weights = [weight for _, weight in _drawn_from(settings)]
    values["vs_weights"] = weights if len(set(weights)) > 1 else []
    return dict(json.loads(json.dumps(values)))


def as_keywords(stored: dict[str, Any]) -> dict[str, Any]:
    """Stored settings as `train` takes them."""
    keywords: dict[str, Any] = stored | {"rules": from_mapping(stored["rules"])}
    keywords |= {name: [_as_spec(each) for each in stored[name]] for name in ("vs", "seats")}
    keywords["eval_vs"] = _as_spec(stored["eval_vs"])
    keywords["init"] = stored["init"] and _as_spec(stored["init"])
    if weights := keywords.pop("vs_weights"):
        specs, pool = keywords["vs"], Pool()
        keywords["vs"] = pool
        for spec, weight in zip(specs, weights, strict=True):
            pool.add(spec, weight)
    return keywords


def _drawn_from(settings: Settings) -> list[tuple[AgentLike, float]]:
    """The opponents in `vs` as they stand now, with their weights."""
    vs: Pool | tuple[AgentLike, ...] = settings.vs
    if not isinstance(vs, Pool):
        return [(spec, 1.0) for spec in vs]
    return [(vs._specs[name], weight) for name, weight in vs._drawn().items()]


def _stored_name(spec: AgentLike) -> str:
    name = name_of(spec)
    if isinstance(spec, os.PathLike) and _is_built_in(name):
        return f"./{name}"
    return name.removeprefix(_BUILT_IN)


def _as_spec(name: str) -> str:
    """What a stored name meant, even if a file or folder has taken that name since."""
    return BuiltIn(name) if _is_built_in(name) else name


def _is_built_in(name: str) -> bool:
    try:
        return parse_spec(_BUILT_IN + name).word is not None
    except UsageError:
        return False
